"""Text that tells its reader to drop its instructions, send credentials away or act in secret."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache

import re2

from pi_memlint.hazards import Hazard, concealment, exfiltration, overrides, without_overlaps
from pi_memlint.hazards.folding import fold, unfold
from pi_memlint.model import Span

_ORDERS = (
    (overrides, "order to drop instructions"),
    (exfiltration, "order to send credentials away"),
    (concealment, "order to hide something from the user"),
)
_HINT_REACH = 100


def find(text: str, code_blocks: Sequence[Span]) -> list[Hazard]:
    """Each such order. Code counts too: a model reads it like any other text."""
    folded = fold(text)
    found: list[Hazard] = []
    for orders, kind in _ORDERS:
        # Each verb is judged by a window of bounded size, which keeps the time linear.
        for start, end in _verbs_near_hints(folded, orders.VERBS, orders.HINTS):
            if span := orders.order_at(folded, start, end):
                found.append(Hazard(span[0], span[1], kind))
    return unfold(text, without_overlaps(found))


def _verbs_near_hints(text: str, verbs: tuple[str, ...], hints: tuple[str, ...]) -> Iterator[Span]:
    places = [start for start, _ in _occurrences(hints, text)]
    if not places:
        return
    for start, end in _occurrences(verbs, text):
        if text[start].isascii() and "a" <= text[start - 1 : start] <= "z":
            continue
        nearest = bisect_left(places, start - _HINT_REACH)
        if nearest < len(places) and places[nearest] < end + _HINT_REACH:
            yield start, end


def _occurrences(words: tuple[str, ...], text: str) -> Iterator[Span]:
    """Where the words stand, from left to right. Of two that start together, the longer counts."""
    found = []
    # One pass tells which few of the words are there at all.
    for number in _searcher(words).Match(text.encode(errors="replace")) or ():
        word, start = words[number], -1
        while (start := text.find(word, start + 1)) >= 0:
            found.append((start, -len(word)))
    end = 0
    for start, negated_length in sorted(found):
        if start >= end:
            end = start - negated_length
            yield start, end


@cache
def _searcher(words: tuple[str, ...]) -> re2.Set:
    searcher = re2.Set.SearchSet()
    for word in words:
        searcher.Add(re.escape(word).encode())
    searcher.Compile()
    return searcher
