"""A problem together with what the engine adds to it: rule, severity and fingerprint."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, cast

from pi_memlint import catalog, paths
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import RANK, Problem, Severity
from pi_memlint.records.parts import comparable
from pi_memlint.text import digest


class Outcome(NamedTuple):
    """Not masked yet, so it must not leave the engine."""

    rule: str
    severity: Severity
    problem: Problem
    file: MemoryFile | None
    fingerprint: str
    commit: str | None = None
    folded: bool = False


def outcomes_of(
    workspace: Workspace, rule: str, problems: Iterable[Problem], source: MemoryFile | None = None
) -> list[Outcome]:
    """`source` is the file that the problems are in, if it is not one of the workspace's."""
    outcomes, seen = [], Counter[str]()
    for problem in problems:
        file = source or workspace.files.get(problem.path)
        identity = problem.span if problem.identity is None else problem.identity
        content = (
            comparable(file, identity)
            if file and isinstance(identity, tuple)
            else str(identity or "")
        )
        known_as = digest(rule, paths.nfc(workspace.analyser.mask_name(problem.path)), content)
        seen[known_as] += 1
        fingerprint = digest(known_as, str(seen[known_as]))
        outcomes.append(
            Outcome(rule, _severity(workspace, rule, problem), problem, file, fingerprint)
        )
    return outcomes


def _severity(workspace: Workspace, rule: str, problem: Problem) -> Severity:
    """The configuration sets a rule's level, but never raises a case that the rule lowered."""
    default = catalog.page(rule).severity
    configured = workspace.settings.rules.get(rule)
    # A rule that is off runs only when it is selected, and then at its own level.
    if configured in (None, "off"):
        return problem.severity or default
    level = cast("Severity", configured)
    if problem.severity and RANK[problem.severity] < min(RANK[default], RANK[level]):
        return problem.severity
    return level
