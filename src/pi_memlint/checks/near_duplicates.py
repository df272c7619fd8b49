"""Finds texts that say nearly the same, in near-linear time.

Texts are compared as sets of word pairs, with each Chinese character a word. Two sets that
overlap enough must share one of their rarest members, so only those are indexed.
"""

import unicodedata
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, count, pairwise
from math import ceil

from pi_memlint.patterns import pattern

THRESHOLD = 0.75
"""The least Jaccard similarity of two texts that say the same."""
_SAMPLED = 500
_SAMPLE_THRESHOLD = 0.25
"""That of their samples: one end of a long text may have been rewritten altogether."""
_INDEXED_PAIRS = 12
_TEXTS_PER_PAIR = 24
_COMPARED = 4

_WORD = pattern(r"[぀-ヿ㐀-鿿]|[^\W_぀-ヿ㐀-鿿]+")
_ASCII_WORDS = {code: chr(code).lower() if chr(code).isalnum() else " " for code in range(128)}
_NUMBER = pattern(r"\d+")


def repeats(texts: Iterable[tuple[str, str]]) -> list[tuple[int, int]]:
    """(later, earlier) positions among (title, body) pairs. Each later one appears once."""
    corpus = _Corpus(list(texts))
    frequency = Counter(chain.from_iterable(corpus.samples))
    holders: dict[int, list[int]] = defaultdict(list)
    found = []
    for position, sample in enumerate(corpus.samples):
        overlap = _SAMPLE_THRESHOLD if corpus.is_long(position) else THRESHOLD
        shared = _rarest_shared(sample, frequency, overlap)
        votes = Counter(chain.from_iterable(holders[pair][-_TEXTS_PER_PAIR:] for pair in shared))
        for earlier, _ in votes.most_common(_COMPARED):
            if corpus.say_the_same(position, earlier):
                found.append((position, earlier))
                break
        else:
            for pair in shared:
                holders[pair].append(position)
    return found


class _Corpus:
    """A long text is sampled at its two ends, and read whole only to confirm a likely repeat."""

    def __init__(self, texts: list[tuple[str, str]]) -> None:
        self._texts = texts
        self._vocabulary: dict[str, int] = defaultdict(count().__next__)
        self._whole = lru_cache(maxsize=64)(lambda at: self._pairs("\n".join(texts[at])))
        self.samples = [self._pairs(self._ends(position)) for position in range(len(texts))]

    def is_long(self, position: int) -> bool:
        return sum(map(len, self._texts[position])) > 3 * _SAMPLED

    def say_the_same(self, one: int, other: int) -> bool:
        if not (self.is_long(one) or self.is_long(other)):
            is_close = _is_close(self.samples[one], self.samples[other], THRESHOLD)
        else:
            is_likely = _is_close(self.samples[one], self.samples[other], _SAMPLE_THRESHOLD)
            is_close = is_likely and _is_close(self._whole(one), self._whole(other), THRESHOLD)
        return is_close and _same_numbers(self._texts[one], self._texts[other])

    def _ends(self, position: int) -> str:
        text = "\n".join(self._texts[position])
        return f"{text[:_SAMPLED]}\n{text[-_SAMPLED:]}" if self.is_long(position) else text

    def _pairs(self, text: str) -> Sequence[int]:
        ids = map(self._vocabulary.__getitem__, _words(text))
        # The hash of a pair of integers is the same in every run, unlike that of a string.
        return array("q", set(map(hash, pairwise(ids))))


def _words(text: str) -> list[str]:
    if text.isascii():
        return text.translate(_ASCII_WORDS).split()
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def _rarest_shared(own: Sequence[int], frequency: Counter[int], overlap: float) -> list[int]:
    """Of the rarest pairs, one of which any close text must have, those that other texts have."""
    needed = len(own) - ceil(overlap * len(own)) + 1
    unique = list(map(frequency.__getitem__, own)).count(1)
    if unique >= needed:
        return []
    return sorted(sorted(own), key=frequency.__getitem__)[unique:needed][:_INDEXED_PAIRS]


def _same_numbers(*texts: tuple[str, str]) -> bool:
    """`Port 8080` and `Port 9090` are two facts, however alike the rest is."""
    one, other = (set(_NUMBER.findall(body or title)) for title, body in texts)
    return one <= other or other <= one


def _is_close(one: Sequence[int], other: Sequence[int], threshold: float) -> bool:
    common = len(set(one).intersection(other))
    return common >= threshold * (len(one) + len(other) - common)
