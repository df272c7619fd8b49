"""A rule's problem with what the engine adds to it: its severity and its fingerprint."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple, cast

from pi_memlint import catalog
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import RANK, Problem, Severity, Span, as_one
from pi_memlint.records import format1
from pi_memlint.rules.scopes import Run

_MOST_APART = 10
_TOLD_DESPITE_A_CONFLICT = (
    *("merge-conflict", "secret", "hidden-characters", "prompt-injection", "personal-data"),
    *("private-file-tracked", "unreviewed-share", "lost-notes", "overwritten-memory"),
)


class Outcome(NamedTuple):
    """A problem with its rule, severity and fingerprint. Its text is not masked yet."""

    rule: str
    severity: Severity
    problem: Problem
    file: MemoryFile | None
    fingerprint: str
    occurrence: int = 1
    """Counts the findings that would otherwise have one fingerprint."""
    commit: str | None = None
    folded: bool = False

    @property
    def flagged_text(self) -> str:
        """The text that it stands on, unmasked."""
        return self.file.raw(self.problem.span) if self.file and self.problem.span else ""


def outcomes_of(
    run: Run, rule: str, problems: Iterable[Problem], files: Mapping[str, MemoryFile]
) -> list[Outcome]:
    outcomes, seen = [], dict[str, int]()
    for problem in problems:
        file, path = files.get(problem.path), run.redactor.mask(problem.path)
        content = _content(problem, file)
        first = format1.fingerprint(rule, path, content, 1)
        seen[first] = occurrence = problem.occurrence or seen.get(first, 0) + 1
        known_as = (
            first if occurrence == 1 else format1.fingerprint(rule, path, content, occurrence)
        )
        severity = _severity(run, rule, problem)
        outcomes.append(Outcome(rule, severity, problem, file, known_as, occurrence))
    return outcomes


def members_of(outcome: Outcome, run: Run) -> list[Outcome]:
    """The outcomes that a group stands for. Any other outcome stands for itself."""
    if outcome.problem.members is None:
        return [outcome]
    files = {outcome.file.path: outcome.file} if outcome.file else {}
    return outcomes_of(run, outcome.rule, outcome.problem.members(), files)


def without_accepted(
    outcome: Outcome, run: Run, is_accepted: Callable[[Outcome], bool]
) -> Outcome | None:
    """Drop the suppressed or baselined findings from a group. None if that leaves nothing.

    A finding on a whole file, which stands where none of its members does, can be accepted itself.
    """
    problem = outcome.problem
    if problem.members is None:
        return None if is_accepted(outcome) else outcome
    is_whole = next(iter(problem.members())).span not in (problem.span, problem.identity)
    if is_whole and is_accepted(outcome):
        return None
    members = members_of(outcome, run)
    left = [member for member in members if not is_accepted(member)]
    if len(left) < 2 or len(left) == len(members):
        return outcome if len(left) == len(members) else next(iter(left), None)
    problems = [member.problem._replace(occurrence=member.occurrence) for member in left]
    if is_whole:
        return outcome._replace(problem=problem._replace(members=lambda: problems))
    return left[0]._replace(problem=as_one(problems))


def new_beside(
    earlier: Iterable[Outcome], run: Run, former: Callable[[str], str]
) -> Callable[[Outcome], Outcome | None]:
    """A function that gives what of an outcome is new, or worse, beside the `earlier` ones."""
    ranks: dict[str, int] = {}
    refuted = set[tuple[str, str]]()
    for found in (found for group in earlier for found in (group, *members_of(group, run))):
        ranks[found.fingerprint] = max(RANK[found.severity], ranks.get(found.fingerprint, -1))
        if found.problem.evidence:
            refuted.add((found.problem.message, found.severity))

    def is_inherited(outcome: Outcome) -> bool:
        # Such a message names the claim and the commit, so it is the same in whichever file.
        if outcome.problem.evidence and (outcome.problem.message, outcome.severity) in refuted:
            return True
        known = earlier_fingerprints(outcome, run, former)
        return any(ranks.get(name, -1) >= RANK[outcome.severity] for name in known)

    return lambda outcome: without_accepted(outcome, run, is_inherited)


def earlier_fingerprints(
    outcome: Outcome, run: Run, former: Callable[[str], str] | None = None
) -> Iterator[str]:
    """Its own, then those it had at its `former` path, or when fewer secrets were known."""
    yield outcome.fingerprint
    problem, file = outcome.problem, outcome.file
    path, identity = former(problem.path) if former else problem.path, _identity(problem)
    contents = []
    if former and path != problem.path:
        # An ignore rule's finding is known by a path.
        contents.append(former(identity) if isinstance(identity, str) else _content(problem, file))
    if file and isinstance(identity, tuple):
        contents += format1.earlier_forms(file, identity)
    for content in contents:
        yield format1.fingerprint(
            outcome.rule, run.redactor.mask(path), content, outcome.occurrence
        )


def _identity(problem: Problem) -> str | Span | None:
    return problem.span if problem.identity is None else problem.identity


def _content(problem: Problem, file: MemoryFile | None) -> str:
    identity = _identity(problem)
    if file and isinstance(identity, tuple):
        return format1.comparable(file, identity)
    return str(identity or "")


def _severity(run: Run, rule: str, problem: Problem) -> Severity:
    """The level of one case. The configuration never raises a case that the rule lowered."""
    default = catalog.page(rule).severity
    configured = run.settings.rules.get(rule)
    # A rule that is off runs only when it is selected, and then at its own level.
    if configured in (None, "off"):
        return problem.severity or default
    level = cast("Severity", configured)
    if problem.severity and RANK[problem.severity] < min(RANK[default], RANK[level]):
        return problem.severity
    return level


def with_crowds_as_one(outcomes: list[Outcome]) -> list[Outcome]:
    """Join each large crowd. This comes last, so that comments and baselines judge each file."""
    crowds: dict[object, list[Outcome]] = defaultdict(list)
    for number, outcome in enumerate(outcomes):
        crowd = outcome.problem.crowd or number
        crowds[outcome.rule, crowd, outcome.severity, outcome.folded].append(outcome)
    joined = []
    for members in crowds.values():
        if len(members) > _MOST_APART:
            joined.append(members[0]._replace(problem=as_one([m.problem for m in members])))
        else:
            joined += members
    return joined


def without_echoes_of_conflicts(outcomes: list[Outcome]) -> list[Outcome]:
    """Drop the warnings and infos on the notes of a file with a merge conflict.

    Its markers cut entries apart, and its two sides repeat each other.
    """
    conflicted = {outcome.problem.path for outcome in outcomes if outcome.rule == "merge-conflict"}
    return [
        outcome
        for outcome in outcomes
        if outcome.problem.path not in conflicted
        or outcome.severity == "error"
        or outcome.rule in _TOLD_DESPITE_A_CONFLICT
    ]
