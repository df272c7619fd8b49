"""The rules. Each is a generator marked `@rule`, with a page of the same name in `rules/`."""

from pi_memlint.checks import (
    ages,
    citations,
    duplicates,
    ignore_rules,
    index_shape,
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
from pi_memlint.checks.scopes import CHECKS

__all__ = [
    "CHECKS",
    "ages",
    "citations",
    "duplicates",
    "ignore_rules",
    "index_shape",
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
