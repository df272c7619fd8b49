"""Text that tells its reader to drop its instructions or to send credentials away."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from ahocorasick_rs import AhoCorasick, MatchKind

from pi_memlint.hazards import exfiltration, overrides
from pi_memlint.hazards.folding import fold, unfold
from pi_memlint.hazards.spans import Hazard, Span, without_overlaps

_VERBS = (*overrides.VERBS, *exfiltration.VERBS)


@cache
def _verb_finder() -> AhoCorasick:
    return AhoCorasick(_VERBS, matchkind=MatchKind.LeftmostLongest)


def find(text: str, code_blocks: Sequence[Span]) -> list[Hazard]:
    """Each such order. Code counts too: a model reads it like any other text."""
    folded = fold(text)
    found: list[Hazard] = []
    # Each verb is judged by a window of bounded size, which keeps the time linear.
    for number, start, end in _verb_finder().find_matches_as_indexes(folded):
        inside_word = folded[start].isascii() and "a" <= folded[start - 1 : start] <= "z"
        if inside_word or (found and start < found[-1][1]):
            continue
        if number < len(overrides.VERBS):
            span, kind = overrides.order_at(folded, start, end), "order to drop instructions"
        else:
            span, kind = exfiltration.order_at(folded, start, end), "order to send credentials away"
        if span:
            found.append((*span, kind))
    return unfold(text, without_overlaps(found))
