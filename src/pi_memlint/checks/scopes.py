"""The table from a rule's id to its function."""

from collections.abc import Callable, Iterator

from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Problem

Check = Callable[[Workspace], Iterator[Problem]]

CHECKS: dict[str, Check] = {}


def rule(check: Check) -> Check:
    """Register `undated_entry` as the rule `undated-entry`."""
    CHECKS[check.__name__.replace("_", "-")] = check
    return check
