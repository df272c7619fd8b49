"""Undoes what can disguise a secret: Markdown's and JSON's escapes, and base64.

JSON is decoded without parsing, since a file may be broken. Each result knows its way back to the
original offsets.
"""

from __future__ import annotations

import binascii
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import re2

from pi_memlint.patterns import pattern

_ESCAPE = pattern(
    r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    r'|\\u[0-9a-fA-F]{4}|\\["\\/bfnrt]'
)
MARKDOWN_ESCAPE = pattern(r"\\([-_*#+.!~&])")
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}

_URL_SAFE = bytes.maketrans(b"-_", b"+/")
# One run, or the lines of a wrapped one.
_RUN = rb"(?:[\w+/-]{60,76}\r?\n *)+[\w+/-]+={0,2}|[\w+/-]{20,}={0,2}"


class Rewritten:
    """A text with each `(start, end, replacement)` applied, and the way back to its offsets."""

    def __init__(self, original: str, edits: Iterable[tuple[int, int, str]]) -> None:
        self._marks = [0]
        self._shifts = [0]
        pieces: list[str] = []
        copied = shift = 0
        for start, end, replacement in edits:
            pieces += (original[copied:start], replacement)
            copied = end
            shift += end - start - len(replacement)
            self._marks.append(end - shift)
            self._shifts.append(shift)
        self.text = "".join(pieces) + original[copied:]

    def origin(self, offset: int) -> int:
        """Where an offset that is not inside a replacement stands in the original."""
        return offset + self._shifts[bisect_right(self._marks, offset) - 1]


def unescape(raw: str) -> str:
    """The decoded form of a slice of JSON. A malformed escape stays as it is."""
    return decode_json_escapes(raw).text if "\\" in raw else raw


def decode_json_escapes(raw: str) -> Rewritten:
    return Rewritten(raw, ((*m.span(), _character(m[0])) for m in _ESCAPE.finditer(raw)))


def _character(escape: str) -> str:
    if escape[1] != "u":
        return _CONTROLS.get(escape[1], escape[1])
    # A lone surrogate becomes U+FFFD, since it could not be encoded again.
    return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be", "replace")


def decoded_runs(view: bytes) -> Iterator[tuple[int, int, str]]:
    """The start, end and text of each such run. The parts of a JWT are no runs."""
    for run in _runs().finditer(view):
        start, end = run.span()
        if view[start - 1 : start] == b"." or (
            view[end : end + 1] == b"." and run[0][:3] == b"eyJ"
        ):
            continue
        try:
            text = binascii.a2b_base64(run[0].translate(_URL_SAFE) + b"==").decode()
        except ValueError:
            continue
        if "".join(text.split()).isprintable():
            yield start, end, text


@cache
def _runs() -> Any:
    return re2.compile(_RUN)
