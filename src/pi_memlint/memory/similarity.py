"""Finds texts that say nearly the same, in near-linear time.

Texts are compared as sets of word pairs, with each Chinese character a word. Two sets that
overlap enough must share one of their rarest members, so only those are indexed.
"""

import unicodedata
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count, pairwise
from math import ceil

from pi_memlint.lazy import pattern

THRESHOLD = 0.75
"""The least Jaccard similarity of two texts that say the same."""
_INDEXED_PAIRS = 12
_TEXTS_PER_PAIR = 24
_COMPARED = 4

_WORD = pattern(r"[぀-ヿ㐀-鿿]|[^\W_぀-ヿ㐀-鿿]+")
_ASCII_WORDS = {code: chr(code).lower() if chr(code).isalnum() else " " for code in range(128)}
_NUMBER = pattern(r"\d+")


def repeats(texts: Iterable[tuple[str, str]]) -> list[tuple[int, int]]:
    """(later, earlier) positions among (title, body) pairs. Each later one appears once."""
    vocabulary: dict[str, int] = defaultdict(count().__next__)
    pairs, numbers = [], []
    for title, body in texts:
        ids = map(vocabulary.__getitem__, _words(f"{title}\n{body}"))
        # The hash of a pair of integers is the same in every run, unlike that of a string.
        pairs.append(array("q", set(map(hash, pairwise(ids)))))
        numbers.append(frozenset(_NUMBER.findall(body or title)))
    frequency = Counter(chain.from_iterable(pairs))
    holders: dict[int, list[int]] = defaultdict(list)
    found = []
    for position, own in enumerate(pairs):
        shared = _rarest_shared(own, frequency)
        votes = Counter(chain.from_iterable(holders[pair][-_TEXTS_PER_PAIR:] for pair in shared))
        for earlier, _ in votes.most_common(_COMPARED):
            if _same_numbers(numbers[position], numbers[earlier]) and _is_close(
                own, pairs[earlier]
            ):
                found.append((position, earlier))
                break
        else:
            for pair in shared:
                holders[pair].append(position)
    return found


def _words(text: str) -> list[str]:
    if text.isascii():
        return text.translate(_ASCII_WORDS).split()
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def _rarest_shared(own: Sequence[int], frequency: Counter[int]) -> list[int]:
    """Of the rarest pairs, one of which any close text must have, those that other texts have."""
    needed = len(own) - ceil(THRESHOLD * len(own)) + 1
    unique = list(map(frequency.__getitem__, own)).count(1)
    if unique >= needed:
        return []
    return sorted(sorted(own), key=frequency.__getitem__)[unique:needed][:_INDEXED_PAIRS]


def _same_numbers(one: frozenset[str], other: frozenset[str]) -> bool:
    """`Port 8080` and `Port 9090` are two facts, however alike the rest is."""
    return one <= other or other <= one


def _is_close(one: Sequence[int], other: Sequence[int]) -> bool:
    common = len(set(one).intersection(other))
    return common >= THRESHOLD * (len(one) + len(other) - common)
