"""Finds a known secret again. A password is recognised by the words around it, but people
repeat it without them."""

from collections.abc import Iterable

from pi_memlint.model import Span
from pi_memlint.text import merged

SHORTEST_TRACED = 6
"""A shorter value is masked only where it was found; elsewhere it is likely a coincidence."""
LONGEST_TRACED = 256


class Tracer:
    def __init__(self, values: Iterable[str]) -> None:
        traced = {_searchable(v[:LONGEST_TRACED]) for v in values if len(v) >= SHORTEST_TRACED}
        self._automaton = None
        if traced:
            from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

            self._automaton = AhoCorasick(
                traced, MatchKind.LeftmostLongest, implementation=Implementation.NoncontiguousNFA
            )

    def find(self, text: str) -> list[Span]:
        if self._automaton is None:
            return []
        found = self._automaton.find_matches_as_indexes(_searchable(text))
        return merged((start, end) for _, start, end in found)


def _searchable(text: str) -> str:
    return text.encode(errors="replace").decode()
