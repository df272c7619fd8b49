"""Claims about the repository that held when they were written, and hold no longer."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

from pi_memlint import paths
from pi_memlint.markdown.document import Claim
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Edit, Problem, Span, as_one, unsafe_fix
from pi_memlint.rules.scopes import Run, file_rule
from pi_memlint.stores.layout import CURRENT

if TYPE_CHECKING:
    from pi_memlint.history.verdicts import Verdict

_KINDS = {
    "dead-reference": ("path",),
    "dead-symbol": ("symbol", "script", "target"),
    "changed-value": ("constant", "version"),
    "moved-line": ("line",),
}
_SHORT_ENTRY = 16
"""In lines. One dead name is no reason to archive a longer entry."""
_ALL_KINDS = tuple(kind for kinds in _KINDS.values() for kind in kinds)
TRUTH_RULES = tuple(_KINDS)
Wording = Callable[[Run, MemoryFile, Claim, "Verdict"], Problem | None]


def judge_claims(files: Sequence[MemoryFile], run: Run, kinds: Sequence[str] = _ALL_KINDS) -> None:
    """Put the claims of all the files to history at once, and keep its verdicts with the run."""
    doubted = [
        (f, c) for f in files for c in f.document.claims if c[0] in kinds and _may_fail(run, f, c)
    ]
    if doubted:
        from pi_memlint.rules.claims import verdicts_on

        for (file, claim), verdict in verdicts_on(doubted, run).items():
            run.verdicts.setdefault(file, {})[claim] = verdict


def _may_fail(run: Run, file: MemoryFile, claim: Claim) -> bool:
    """Spares most commits the rest: nearly every path is there, just as it is written."""
    return claim[0] != "path" or not run.view.tracked.has(file.raw(claim[1]).rstrip("/"))


def _rule(id: str) -> Callable[[Wording], Wording]:
    """Make a rule of a function that words the verdict on one claim."""

    def register(word: Wording) -> Wording:
        def check(file: MemoryFile, run: Run) -> Iterator[Problem]:
            problems = (
                problem._replace(is_staged=verdict.is_staged)
                for claim, verdict in run.verdicts.get(file, {}).items()
                if claim[0] in _KINDS[id] and (problem := word(run, file, claim, verdict))
            )
            by_line = groupby(problems, lambda found: file.lines.number((found.span or (0, 0))[0]))
            return (as_one(list(group)) for _, group in by_line)

        file_rule(*CURRENT, id=id, ask_ahead=partial(judge_claims, kinds=_KINDS[id]))(check)
        return word

    return register


@_rule("dead-reference")
def dead_reference(run: Run, file: MemoryFile, claim: Claim, verdict: Verdict) -> Problem:
    span, written = claim[1], file.raw(claim[1])
    named = f"`{file.quote(span, 120)}`"
    if not verdict.instead:
        message = f"{named} was deleted" + (
            f" on {verdict.day}" if verdict.commit else _when(verdict)
        )
        return Problem(file.path, message, _update(run, file, span), span)
    # The new name leaves out the folders that the old one did, if it is still in them.
    omitted = paths.nfc(verdict.path).removesuffix(paths.nfc(written).strip("/")).rstrip("/")
    folders = (omitted, file.layout.folder, "")
    base = next(folder for folder in folders if paths.is_within(verdict.instead, folder))
    new_name = paths.like(written, run.redactor.mask(paths.relative_to(verdict.instead, base)))
    return Problem(
        file.path,
        f"{named} was renamed to `{new_name}`",
        "Write the new name, and check that the rest still holds.",
        span,
        fix=unsafe_fix(Edit(file.path, span, new_name)),
    )


@_rule("dead-symbol")
def dead_symbol(run: Run, file: MemoryFile, claim: Claim, verdict: Verdict) -> Problem:
    kind, span, _ = claim
    what = "" if kind == "symbol" else f"the {kind} "
    message = f"{what}`{file.quote(span, 120)}` was removed from {verdict.path}{_when(verdict)}"
    message += ", and no code has it now" if kind == "symbol" else ""
    return Problem(file.path, message, _update(run, file, span), span)


@_rule("changed-value")
def changed_value(run: Run, file: MemoryFile, claim: Claim, verdict: Verdict) -> Problem:
    _, name, value = claim
    written, new = file.raw(value), run.redactor.mask(verdict.instead)
    if written[0] in "\"'":
        value = value[0] + 1, value[1] - 1
    elif written in ("True", "False"):
        new = new.capitalize()
    message = (
        f"`{file.quote(name)}` is {new} now, not {file.quote(value)}: "
        f"it was changed in {verdict.path}{_when(verdict)}"
    )
    advice = "Write the new value, and check that the rest still holds."
    fix = unsafe_fix(Edit(file.path, value, new))
    return Problem(file.path, message, advice, (name[0], claim[2][1]), fix=fix)


@_rule("moved-line")
def moved_line(run: Run, file: MemoryFile, claim: Claim, verdict: Verdict) -> Problem | None:
    _, path, number = claim
    word, _, new = verdict.instead.partition(" ")
    if not new:
        others = (other for other in run.verdicts[file] if other[0] == "symbol")
        if any(file.raw(other[1]) == word for other in others):
            return None  # It is `dead-symbol`'s matter.
        message = f"`{word}` was taken out of `{file.quote(path, 120)}`{_when(verdict)}"
        return Problem(file.path, message, _update(run, file, path), (path[0], number[1]))
    message = (
        f"`{word}` is at line {new} of `{file.quote(path, 120)}` now, not {file.quote(number)}"
    )
    advice = "Write the new line, or leave the number out: a name is found wherever it moves."
    fix = unsafe_fix(Edit(file.path, number, new))
    return Problem(file.path, message, advice, (path[0], number[1]), fix=fix)


def _when(verdict: Verdict) -> str:
    if verdict.commit:
        return f" by {verdict.commit[:7]} on {verdict.day}"
    return " by the staged changes" if verdict.is_staged else ""


def _update(run: Run, file: MemoryFile, span: Span) -> str:
    if (entry := file.entry_at(span[0])) is None:
        return "Correct or delete the line. To keep it as history, strike the text through."
    place = run.argument(file.path, file.lines.number(span[0]))
    is_short = file.text.count("\n", *entry.span) < _SHORT_ENTRY
    first = (
        f"Correct the note, or run `pi-memlint archive {place}`" if is_short else "Correct the line"
    )
    return f"{first}. If it is right as it stands, `pi-memlint renew {place}`."
