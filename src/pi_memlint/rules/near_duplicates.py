"""Finds texts that say nearly the same, in near-linear time.

Texts are compared as sets of word pairs, with each Chinese character a word. Each gets a few keys,
of which two close texts share one almost surely (MinHash). The keys depend on that text alone, so
changing one note leaves the others' as they are.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, combinations
from zlib import crc32

from pi_memlint.patterns import pattern
from pi_memlint.text import encoded_words_of

THRESHOLD = 0.75
"""The least Jaccard similarity of two texts that say the same."""
_SAMPLED = 32
_PAIRS_PER_KEY = 4
# Each prime orders the sample in another way, and the first pairs in that order make a key.
_PRIMES = (251, 257, 263, 269, 271, 277, 281, 283, 293, 307, 311, 313, 317, 331, 337, 347, 349, 353)
_TEXTS_PER_KEY = 24
_COMPARED = 4
_NUMBER = pattern(r"[0-9０-９]\d*")


class Sketch:
    """A text, with the keys under which its repeats are looked for."""

    __slots__ = ("body", "keys", "sample", "title")

    def __init__(self, title: str, body: str) -> None:
        self.title = title
        self.body = body
        sample = _lowest(self.pairs())
        groups: Sequence[Sequence[int]] = [sample] if sample else []
        if len(sample) == _PAIRS_PER_KEY:
            groups = [sample, *combinations(sample, _PAIRS_PER_KEY - 1)]
        elif len(sample) > _PAIRS_PER_KEY:
            groups = [sample, *(sorted(sample, key=p.__rmod__)[:_PAIRS_PER_KEY] for p in _PRIMES)]
        self.sample = array("I", sample)
        self.keys = tuple(set(map(sum, groups)))

    def pairs(self) -> set[int]:
        words = encoded_words_of(f"{self.title}\n{self.body}")
        return set(map(crc32, words[1:], map(crc32, words)))


def _lowest(pairs: set[int]) -> list[int]:
    """The lowest checksums, in order. They are spread evenly, so most need no sorting."""
    bound = (2 * _SAMPLED << 32) // max(len(pairs), 1)
    low = sorted(filter(bound.__gt__, pairs))
    return (low if len(low) >= _SAMPLED or len(low) == len(pairs) else sorted(pairs))[:_SAMPLED]


def repeats(sketches: Sequence[Sketch]) -> list[tuple[int, int]]:
    """(later, first) positions of texts that say the same. Each later one appears once."""
    seen, shared = set[int](), set[int]()
    for sketch in sketches:
        if not seen.isdisjoint(sketch.keys):
            shared |= seen.intersection(sketch.keys)
        seen.update(sketch.keys)
    holders: dict[int, list[int]] = defaultdict(list)
    found = []
    for position, sketch in enumerate(sketches):
        if shared.isdisjoint(sketch.keys):
            continue
        keys = sorted(shared.intersection(sketch.keys))
        votes = Counter(chain.from_iterable(holders[key][-_TEXTS_PER_KEY:] for key in keys))
        for earlier, _ in votes.most_common(_COMPARED):
            if _say_the_same(sketch, sketches[earlier]):
                found.append((position, earlier))
                break
        else:
            for key in keys:
                holders[key].append(position)
    return found


@lru_cache(maxsize=4096)
def _say_the_same(one: Sketch, other: Sketch) -> bool:
    # The samples of close texts share most of their pairs, and are far quicker to compare.
    if 2 * len(set(one.sample).intersection(other.sample)) < len(one.sample):
        return False
    # `Port 8080` and `Port 9090` are two facts, however alike the rest is.
    numbers, others = (set(_NUMBER.findall(text.body or text.title)) for text in (one, other))
    if not (numbers <= others or others <= numbers):
        return False
    pairs, other_pairs = one.pairs(), other.pairs()
    return len(pairs & other_pairs) >= THRESHOLD * len(pairs | other_pairs)
