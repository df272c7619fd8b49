"""Finds secrets that need no cue: values that were found elsewhere, and configured formats.

A password is recognised by the words around it, but people repeat it without them.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import compress, count

from pi_memlint.model import REDACTED, Span
from pi_memlint.secrets.secret import Secret
from pi_memlint.text import merged

SHORTEST_KNOWN = 6
"""A shorter value counts only where it was found; elsewhere it is likely a coincidence."""
CONFIGURED = "secret of a configured pattern"


_FEW = 32


class KnownValues:
    """Some values, to be searched for in linear time however many there are."""

    def __init__(self, values: Iterable[str]) -> None:
        self._values = {value for value in values if len(value) >= SHORTEST_KNOWN}
        self.longest = max(map(len, self._values), default=0)
        self._lengths: dict[str, set[int]] = {}
        if len(self._values) > _FEW:
            for value in self._values:
                self._lengths.setdefault(value[:SHORTEST_KNOWN], set()).add(len(value))

    def find(self, text: str) -> list[Span]:
        """Wherever one of the values stands, sorted, with those that touch joined."""
        if not self._lengths:
            return merged(span for value in self._values for span in _occurrences(text, value))
        openings = map(text.__getitem__, map(slice, range(len(text)), count(SHORTEST_KNOWN)))
        starts = compress(count(), map(self._lengths.__contains__, openings))
        return merged(
            (start, min(start + length, len(text)))
            for start in starts
            for length in self._lengths[text[start : start + SHORTEST_KNOWN]]
            if text[start : start + length] in self._values
        )


def _occurrences(text: str, value: str) -> Iterator[Span]:
    start = text.find(value)
    while start >= 0:
        yield start, start + len(value)
        start = text.find(value, start + len(value))


def searchable(text: str) -> str:
    """The text with `?` for each undecoded byte, which native search libraries refuse."""
    return text if text.isascii() else text.encode(errors="replace").decode()


class ConfiguredPatterns:
    """Finds the secrets of the formats that a configuration adds."""

    def __init__(self, sources: Iterable[str]) -> None:
        self._patterns = []
        for source in sources:
            import re2

            self._patterns.append(re2.compile(source))

    def find(self, text: str) -> Iterator[Secret]:
        for regex in self._patterns:
            for match in regex.finditer(text):
                start, end = match.span()
                around = text[max(0, start - len(REDACTED)) : end + len(REDACTED)]
                if start < end and not (match[0] in REDACTED and REDACTED in around):
                    yield Secret(start, end, CONFIGURED, False)
