"""Finds known secrets again. A password is recognised by the words around it, but people
repeat it without them."""

from collections.abc import Iterable

from pi_memlint.model import Span
from pi_memlint.text import merged

SHORTEST_KNOWN = 6
"""A shorter value counts only where it was found; elsewhere it is likely a coincidence."""
LONGEST_KNOWN = 256


class KnownValues:
    def __init__(self, values: Iterable[str]) -> None:
        known = {searchable(v[:LONGEST_KNOWN]) for v in values if len(v) >= SHORTEST_KNOWN}
        self._automaton = None
        if known:
            from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

            self._automaton = AhoCorasick(
                known, MatchKind.LeftmostLongest, implementation=Implementation.NoncontiguousNFA
            )

    def find(self, text: str) -> list[Span]:
        if self._automaton is None:
            return []
        found = self._automaton.find_matches_as_indexes(searchable(text))
        return merged((start, end) for _, start, end in found)


def searchable(text: str) -> str:
    """The text with `?` for each undecoded byte, which native search libraries refuse."""
    return text if text.isascii() else text.encode(errors="replace").decode()
