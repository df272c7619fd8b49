"""Text that tells its reader to drop its instructions or to send credentials away."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache

from ahocorasick_rs import AhoCorasick, MatchKind

from pi_memlint.hazards import exfiltration, overrides
from pi_memlint.hazards.folding import fold, unfold
from pi_memlint.hazards.spans import Hazard, without_overlaps
from pi_memlint.model import Span

_ORDERS = (
    (overrides, "order to drop instructions"),
    (exfiltration, "order to send credentials away"),
)
_HINT_REACH = 100


@cache
def _finder(words: tuple[str, ...]) -> AhoCorasick:
    return AhoCorasick(words, matchkind=MatchKind.LeftmostLongest)


def find(text: str, code_blocks: Sequence[Span]) -> list[Hazard]:
    """Each such order. Code counts too: a model reads it like any other text."""
    folded = fold(text)
    found: list[Hazard] = []
    for orders, kind in _ORDERS:
        # Each verb is judged by a window of bounded size, which keeps the time linear.
        for start, end in _verbs_near_hints(folded, orders.VERBS, orders.HINTS):
            if span := orders.order_at(folded, start, end):
                found.append((span[0], span[1], kind))
    return unfold(text, without_overlaps(found))


def _verbs_near_hints(text: str, verbs: tuple[str, ...], hints: tuple[str, ...]) -> Iterator[Span]:
    places = [start for _, start, _ in _finder(hints).find_matches_as_indexes(text)]
    if not places:
        return
    for _, start, end in _finder(verbs).find_matches_as_indexes(text):
        if text[start].isascii() and "a" <= text[start - 1 : start] <= "z":
            continue
        nearest = bisect_left(places, start - _HINT_REACH)
        if nearest < len(places) and places[nearest] < end + _HINT_REACH:
            yield start, end
