"""The rules. Each is a generator marked `@rule`, with a page of the same name in `rules/`."""

from pi_memlint.checks import (
    ages,
    citations,
    context_index,
    duplicates,
    ignore_rules,
    indexes,
    profile,
    reading,
    references,
    secrets,
    sharing,
    size,
    topics,
    unsafe_text,
)
from pi_memlint.checks.registry import CHECKS

__all__ = [
    "CHECKS",
    "ages",
    "citations",
    "context_index",
    "duplicates",
    "ignore_rules",
    "indexes",
    "profile",
    "reading",
    "references",
    "secrets",
    "sharing",
    "size",
    "topics",
    "unsafe_text",
]
