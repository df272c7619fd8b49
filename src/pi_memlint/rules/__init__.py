"""The rules. Each is a generator marked with its scope, and has a page of its name in `rules/`."""

from pi_memlint.rules import (  # noqa: F401 - importing a module registers its rules
    ages,
    context_index,
    duplicates,
    evidence,
    ignore_rules,
    indexes,
    losses,
    open_loops,
    overlaps,
    packaging,
    piagent_json,
    reading,
    secrets,
    sharing,
    size,
    topics,
    truth,
    unsafe_text,
)
from pi_memlint.rules.scopes import RULES

__all__ = ["RULES"]
