"""Loads the detector's data as builtin values, which the caller can cache with `marshal`."""

from __future__ import annotations

from typing import Any

Rulebook = dict[str, Any]


def load_rulebook() -> Rulebook:
    return {
        "formats": [
            ("GitHub token", r"gh[pousr]_[A-Za-z0-9]{36,}"),
            ("AWS access key", r"AKIA[A-Z0-9]{16}"),
            ("API key", r"\bsk-[A-Za-z0-9_-]{32,}"),
        ]
    }
