"""Finds texts that treat one subject, in near-linear time.

Two texts do if the cosine of their TF-IDF vectors is high. Each is compared with only a few others:
those with which it shares the most weight in rare terms, and recent ones with its heaviest terms.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from heapq import nlargest
from itertools import chain
from math import hypot, log
from operator import mul
from sys import intern

from pi_memlint.patterns import pattern
from pi_memlint.text import words_of

THRESHOLD = 0.5
_RARE = 12
"""A term that more texts have is no lead to another, unless it is among a text's heaviest."""
_MOST_LEADS = 64
_HEAVIEST = 4
_RECENT = 3
_COMPARED = 4
_HAN = pattern(r"[぀-ヿ㐀-鿿]++")

Terms = dict[str, float]
"""Each term of a text, weighted by how often it stands there."""


def terms_of(text: str) -> Terms:
    """Words, and pairs of Chinese characters. Numbers are left out: they are what drifts."""
    runs = [] if text.isascii() else _HAN.findall(text)
    counts = Counter(words_of(_HAN.sub(" ", text) if runs else text))
    counts.update(run[at : at + 2] for run in runs for at in range(len(run) - 1))
    return {intern(t): _dampened(n) for t, n in counts.items() if len(t) > 1 and not t.isdigit()}


@cache
def _dampened(count: int) -> float:
    return 1 + log(count)


def close_pairs(
    texts: Sequence[Terms], may_pair: Callable[[int, int], bool]
) -> list[tuple[int, int]]:
    """(later, earlier) positions of texts on one subject: enough to link each group, not all."""
    frequency = Counter(chain.from_iterable(texts))
    by_count = {n: 1 + log((1 + len(texts)) / (1 + n)) for n in set(frequency.values())}
    rarity = dict(zip(frequency, map(by_count.__getitem__, frequency.values()), strict=True))
    leads = {term for term, n in frequency.items() if 1 < n <= _RARE}
    common = {term for term, n in frequency.items() if n > _RARE}
    holders: dict[str, list[int]] = defaultdict(list)
    lengths: list[float] = []
    pairs = []
    for position, terms in enumerate(texts):
        weights = dict(
            zip(terms, map(mul, terms.values(), map(rarity.__getitem__, terms)), strict=True)
        )
        lengths.append(hypot(*weights.values()) or 1)
        votes: dict[int, float] = defaultdict(float)
        heaviest = nlargest(_HEAVIEST, sorted(common.intersection(terms)), weights.__getitem__)
        rare = sorted(sorted(leads.intersection(terms)), key=weights.__getitem__)[-_MOST_LEADS:]
        for term in (*rare, *heaviest):
            for earlier in holders[term][-_RECENT if term in common else 0 :]:
                votes[earlier] += weights[term] * texts[earlier][term] * rarity[term]
            holders[term].append(position)
        likely = {
            other: vote / lengths[other]
            for other, vote in votes.items()
            if may_pair(position, other)
        }
        for earlier in nlargest(_COMPARED, likely, likely.__getitem__):
            other = texts[earlier]
            product = sum(weights[t] * other[t] * rarity[t] for t in weights.keys() & other.keys())
            if product >= THRESHOLD * lengths[position] * lengths[earlier]:
                pairs.append((position, earlier))
                if len(texts) > 20 * _RARE:
                    break
    return pairs
