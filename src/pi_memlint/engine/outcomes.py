"""A problem with what the engine adds to it, and the finding that is reported for it."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, cast

from pi_memlint import catalog
from pi_memlint.checks.scopes import Run
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import RANK, Finding, Problem, Region, Severity
from pi_memlint.records import format1


class Outcome(NamedTuple):
    """A problem with its rule, severity and fingerprint. Its text is not masked yet."""

    rule: str
    severity: Severity
    problem: Problem
    file: MemoryFile | None
    fingerprint: str
    commit: str | None = None
    folded: bool = False


def outcomes_of(
    run: Run, rule: str, problems: Iterable[Problem], files: Mapping[str, MemoryFile]
) -> list[Outcome]:
    outcomes, earlier = [], dict[str, int]()
    for problem in problems:
        file = files.get(problem.path)
        identity = problem.span if problem.identity is None else problem.identity
        if file and isinstance(identity, tuple):
            content = format1.comparable(file, identity)
        else:
            content = str(identity or "")
        fingerprint = format1.fingerprint(rule, run.redactor.mask(problem.path), content, earlier)
        outcomes.append(Outcome(rule, _severity(run, rule, problem), problem, file, fingerprint))
    return outcomes


def finding_of(outcome: Outcome, run: Run) -> Finding:
    """The outcome as it is reported, with all its text masked."""
    problem, file, mask = outcome.problem, outcome.file, run.redactor.mask
    region, excerpt = Region(), None
    if file and problem.span:
        region = file.lines.region(problem.span)
        excerpt = None if outcome.folded else run.redactor.excerpt(file, problem.span)
    fix: Literal["safe", "unsafe"] | None = None
    if problem.fix:
        fix = "safe" if problem.fix.safe else "unsafe"
    return Finding(
        outcome.rule,
        outcome.severity,
        mask(run.shown(problem.path)),
        region,
        mask(problem.message),
        mask(problem.help),
        outcome.fingerprint,
        fix,
        excerpt,
        outcome.commit,
        outcome.folded,
    )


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
