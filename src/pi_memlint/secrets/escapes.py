"""Escapes: Markdown's, and JSON's, which are decoded without parsing, since a file may be
broken."""

from __future__ import annotations

from pi_memlint.patterns import pattern
from pi_memlint.secrets.offsets import Rewritten

_ESCAPE = pattern(
    r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    r'|\\u[0-9a-fA-F]{4}|\\["\\/bfnrt]'
)
MARKDOWN_ESCAPE = pattern(r"\\([-_*#+.!~&])")
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}


def unescape(raw: str) -> str:
    """The decoded form of a slice of JSON. A malformed escape stays as it is."""
    return decode(raw).text if "\\" in raw else raw


def decode(raw: str) -> Rewritten:
    return Rewritten(raw, ((*m.span(), _character(m[0])) for m in _ESCAPE.finditer(raw)))


def _character(escape: str) -> str:
    if escape[1] != "u":
        return _CONTROLS.get(escape[1], escape[1])
    # A lone surrogate becomes U+FFFD, since it could not be encoded again.
    return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be", "replace")
