"""Base64 that decodes to text, in which the detector then looks again."""

import binascii
from collections.abc import Iterator
from functools import cache
from typing import Any

import re2

_URL_SAFE = bytes.maketrans(b"-_", b"+/")
# One run, or the lines of a wrapped one.
_RUN = rb"(?:[\w+/-]{60,76}\r?\n *)+[\w+/-]+={0,2}|[\w+/-]{20,}={0,2}"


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
