"""Comments that silence findings, and `unused-suppression`, which only the engine can judge."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator

from pi_memlint import catalog
from pi_memlint.engine.outcomes import Outcome, without_accepted
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Edit, Fix, Problem, Span, safe_fix
from pi_memlint.patterns import pattern
from pi_memlint.rules.scopes import RULES, Run
from pi_memlint.rules.truth import TRUTH_RULES
from pi_memlint.similar import did_you_mean

UNUSED_SUPPRESSION = "unused-suppression"
UNSUPPRESSIBLE = (
    "hidden-characters",
    "prompt-injection",
    "private-file-tracked",
    "unreviewed-share",
    "secret",
)
_STACKED = 4
"""So many comments for one rule can be in use at one place; more are reported as unused."""

_COMMENT = pattern(
    r"(?s)<!--\s*+pi-memlint\s*+[:：]\s*+(\S*+)(.*?)(?:(?<!\S)(?:--|—|–)(?!>)(.*?))?-->"
)
_RULE = pattern(r"[^\s,，]+")
_FORM = "Write `<!-- pi-memlint: ignore RULE -- reason -->`."


class Suppression:
    """One comment, and the rules for which it has silenced something."""

    def __init__(self, file: MemoryFile, span: Span) -> None:
        match = _COMMENT.fullmatch(file.text, *span)
        self.file = file
        self.span = span
        self.directive = match[1] if match else ""
        self.rules = (
            {m[0]: m.span() for m in _RULE.finditer(file.text, *match.span(2))} if match else {}
        )
        self.has_reason = bool(match and match[3] and match[3].strip())
        self.used: set[str] = set()

    def reach(self) -> Span:
        file, (start, end) = self.file, self.span
        if self.directive == "ignore-file":
            return 0, len(file.text)
        next_line = file.lines.around(min(file.lines.around(end)[1] + 1, len(file.text)))
        entry, following = file.entry_at(start), file.entry_at(next_line[0])
        # A comment set apart from one entry and right above the next was written for the next.
        introduces = following and following is not entry and file.text.endswith("\n\n", 0, start)
        return (
            entry.span if entry and not introduces else (file.lines.around(start)[0], next_line[1])
        )


class Suppressions:
    """All the comments in some files."""

    def __init__(self, files: Iterable[MemoryFile]) -> None:
        self._all = [Suppression(file, span) for file in files for span in file.derived(_comments)]
        self._reaches: dict[tuple[str, str], list[tuple[Span, Suppression]]] = {}
        for comment in self._all:
            if comment.directive in ("ignore", "ignore-file"):
                for rule in comment.rules:
                    reaches = self._reaches.setdefault((comment.file.path, rule), [])
                    reaches.append((comment.reach(), comment))
        for reaches in self._reaches.values():
            reaches.sort(key=lambda reach: reach[0])

    def named_rules(self) -> set[str]:
        return {rule for _, rule in self._reaches}

    def unsilenced(self, outcomes: Iterable[Outcome], run: Run) -> Iterator[Outcome]:
        for outcome in outcomes:
            subject = outcome.problem.path, outcome.rule
            if subject not in self._reaches or outcome.rule in UNSUPPRESSIBLE:
                yield outcome
            elif left := without_accepted(outcome, run, self._silences):
                yield left

    def _silences(self, outcome: Outcome) -> bool:
        reaches = self._reaches.get((outcome.problem.path, outcome.rule), [])
        if outcome.problem.members:
            return False
        offset = (outcome.problem.span or (0, 0))[0]
        last = bisect_right(reaches, offset, key=lambda reach: reach[0][0])
        # Reaches sort by their start: those of the whole file come first, the nearest last.
        nearby = [*reaches[: min(last, _STACKED)], *reaches[max(0, last - _STACKED) : last]]
        covering = [comment for (_, end), comment in nearby if offset <= end]
        for comment in covering:
            comment.used.add(outcome.rule)
        return bool(covering)

    def problems(self, run: Run, rules_run: Collection[str]) -> Iterator[Problem]:
        """The comments that are malformed, or that silenced nothing of the rules that ran."""
        judged = set(rules_run) - {UNUSED_SUPPRESSION}
        if not run.history.is_whole:
            judged.difference_update(TRUTH_RULES, ["open-loop"])
        for comment in self._all:
            # An archived entry takes its comments along, and may come back with them.
            if comment.file.role == "archive":
                continue
            # A clone may lack the branches and tags that decide a binding.
            is_undecided = not run.history.has_all_refs and comment.file.derived(_has_binding)
            ran = {
                rule for rule in comment.rules if rule in judged and _runs_on(rule, comment.file)
            }
            if fault := _fault(comment, ran - {"expired-entry"} if is_undecided else ran):
                message, advice, fix = fault
                yield Problem(
                    comment.file.path,
                    message,
                    advice,
                    comment.span,
                    fix=fix,
                    agent_help="Delete the comment.",
                )


def _comments(file: MemoryFile) -> list[Span]:
    if "pi-memlint" not in file.text:
        return []
    openings = ("pi-memlint:", "pi-memlint :", "pi-memlint：")
    return [s for s in file.document.comments if file.raw(s)[4:].lstrip().startswith(openings)]


def _runs_on(rule: str, file: MemoryFile) -> bool:
    """Whether a rule looks at the file. Those on a whole store pass over its logs."""
    return any(
        known.takes(file) if known.scope == "file" else file.role != "log"
        for known in RULES
        if known.id == rule
    )


def _has_binding(file: MemoryFile) -> bool:
    return any(f.kind in ("branch", "version") for entry in file.entries for f in entry.fields)


def _fault(comment: Suppression, judged: set[str]) -> tuple[str, str, Fix | None] | None:
    if comment.directive not in ("ignore", "ignore-file") or not comment.rules:
        return "the comment names no rule to ignore", _FORM, None
    for rule, span in comment.rules.items():
        if rule not in catalog.rule_ids():
            advice = did_you_mean(rule, catalog.rule_ids()).strip() or _FORM
            return f"there is no rule `{comment.file.quote(span)}`", advice, None
        if rule in UNSUPPRESSIBLE:
            return f"a comment cannot silence `{rule}`", f"See `pi-memlint explain {rule}`.", None
    if unused := [rule for rule in comment.rules if rule in judged and rule not in comment.used]:
        message = f"the comment silences no {' or '.join(f'`{rule}`' for rule in unused)} finding"
        return message, "Remove what is unused.", safe_fix(_removal(comment, unused))
    if not comment.has_reason:
        return "the suppression gives no reason", _FORM, None
    return None


def _removal(comment: Suppression, unused: list[str]) -> Edit:
    file, spans = comment.file, list(comment.rules.values())
    if kept := [rule for rule in comment.rules if rule not in unused]:
        return Edit(file.path, (min(spans)[0], max(spans)[1]), ",".join(kept))
    start, end = comment.span
    before, after = (
        file.raw((file.lines.around(start)[0], start)),
        file.raw((end, file.lines.around(end)[1])),
    )
    if before.strip() or after.strip():
        return Edit(
            file.path,
            (start - len(before) + len(before.rstrip()) if before.strip() else start, end),
            "",
        )
    start, end = start - len(before), min(end + len(after) + 1, len(file.text))
    stood_apart = file.text.endswith("\n\n", 0, start) and file.text[end : end + 1] in ("", "\n")
    return Edit(file.path, (start - 1 if stood_apart else start, end), "")
