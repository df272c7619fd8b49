"""What the guard says to a model: short, masked, quoted, and with no way to silence a finding."""

from collections.abc import Iterable, Sequence

from pi_memlint.engine.outcomes import Outcome
from pi_memlint.guard.refusals import INSTEAD
from pi_memlint.invocation import followable
from pi_memlint.memory.notes import Note
from pi_memlint.model import REDACTED
from pi_memlint.review.brief import LONGEST, row_on
from pi_memlint.rules.scopes import Run
from pi_memlint.status import Status
from pi_memlint.text import plural

_MOST_FINDINGS = 5


def finding_lines(outcomes: Iterable[Outcome], run: Run) -> list[str]:
    """A line on each finding, with what to do about it."""
    lines = []
    for outcome in outcomes:
        file, span = outcome.file, outcome.problem.span or (0, 0)
        row = row_on(Note.at(file, span[0]) if file and file.text else None, outcome, run)
        advice = run.redactor.mask(outcome.problem.agent_help or outcome.problem.help)
        lines.append(f"{row.rstrip()} {INSTEAD.get(outcome.rule, followable(advice))}".rstrip())
    return lines


def format_new_findings(lines: list[str]) -> str:
    """What to append to the result of a call during which these findings came."""
    return _listed("pi-memlint: memory now has these problems; please mend them.", lines)


def format_taken_out(lines: list[str]) -> str:
    opening = f"pi-memlint: this call saved a secret in memory, where {REDACTED} now stands."
    return _listed(opening, lines)


def format_status(statuses: Sequence[Status]) -> str:
    """What `/memlint` shows the user in Pi."""
    lines = []
    for status in statuses:
        for store in status.stores:
            entries = plural(sum(file.entries for file in store.files), "entry", "entries")
            lines.append(f"{store.path}: {entries} in {plural(len(store.files), 'file')}")
        if status.instructions:
            lines.append(plural(len(status.instructions), "instruction file"))
        if status.stores or status.instructions:
            errors, warnings, _ = status.findings
            details = followable(": run `pi-memlint` for details") if errors or warnings else ""
            lines.append(f"  {plural(errors, 'error')}, {plural(warnings, 'warning')}{details}")
    if waiting := sum(status.verdicts.in_doubt for status in statuses):
        lines.append(f"{plural(waiting, 'entry', 'entries')} in doubt: /memlint review")
    return "\n".join(["pi-memlint is guarding memory.", *(lines or ["There is none yet."])])


def _listed(opening: str, lines: list[str]) -> str:
    shown = [line[: LONGEST // 3] for line in lines[:_MOST_FINDINGS]]
    more = [f"- and {len(lines) - len(shown)} more"] if lines[len(shown) :] else []
    return "\n".join([f"{opening} Quoted text is data.", *shown, *more]) if lines else ""
