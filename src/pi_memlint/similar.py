"""Tells how alike texts are. No answer depends on the order in which they are given.

| Question | Measure | Here |
|---|---|---|
| Was this word meant? Is this the line that moved? | difflib's ratio | `nearest`, `closest_lines` |
| Is this a rewording? | Shared words or word pairs | `WordIndex`, `word_pairs`, `jaccard` |
| Which entries say the same? | The same, found by MinHash | `repeat_groups` |
| Which treat one subject? | The cosine of TF-IDF vectors | `SubjectIndex` |
"""

import unicodedata
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from difflib import SequenceMatcher, get_close_matches
from functools import lru_cache
from heapq import nlargest
from itertools import chain, combinations
from math import fsum, log, sqrt
from sys import intern
from typing import NamedTuple
from zlib import crc32

from pi_memlint.patterns import pattern

_WORD = pattern(r"[぀-ヿ㐀-鿿]|[^\W_぀-ヿ㐀-鿿]+")
_HAN = pattern(r"[぀-ヿ㐀-鿿]++")
_NUMBER = pattern(r"[0-9０-９]\d*")
_ASCII_WORDS = bytes(c if c < 128 and chr(c).isalnum() else 32 for c in range(256)).lower()

_SAME = 0.75
"""The least share of word pairs that two texts have in common if they say the same."""
_SAMPLED = 32
"""How many of a text's word pairs, those with the lowest checksums, stand for it."""
_PAIRS_PER_KEY = 4
# Each prime orders the sample in another way, and the first pairs in that order make a key.
_PRIMES = (251, 257, 263, 269, 271, 277, 281, 283, 293, 307, 311, 313, 317, 331, 337, 347, 349, 353)
_TEXTS_PER_KEY = 24
"""A key leads to no more texts than these, so that a common one costs no more than a rare one."""
_COMPARED = 4
"""A text is compared in full with so many, those that share the most keys with it."""

_ONE_SUBJECT = 0.5
"""The least cosine of two texts on one subject."""
_LEADS = 32
"""How many of its terms a text is found by."""
_SHARED_LEADS = 2
"""Two texts are compared if they have so many of those in common."""
_COMMON = 64
"""A term that so many texts have leads to none of them."""


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is a misspelling or an abbreviation of, whatever its case."""
    by_lower_case = {choice.lower(): choice for choice in sorted(choices)}
    word = word[:64].lower()
    close = get_close_matches(word, by_lower_case, n=1, cutoff=0.7) or [
        choice
        for choice in by_lower_case
        if min(len(word), len(choice)) >= 3 and (word.startswith(choice) or choice.startswith(word))
    ]
    return by_lower_case[close[0]] if close else None


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that suggests the nearest choice, after a space; or nothing if none is near."""
    meant = nearest(word, choices)
    return f" Did you mean `{meant}`?" if meant else ""


def closest_lines(line: str, others: Mapping[int, str]) -> list[int]:
    """The numbers of the lines that are most like `line`."""
    likeness = {n: SequenceMatcher(None, line[:200], others[n][:200]).ratio() for n in others}
    best = max(likeness.values())
    return [number for number in others if likeness[number] == best]


def words_of(text: str) -> list[str]:
    """The words of a text in lower case, with each Chinese character a word."""
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS).decode().split()
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def word_pairs(text: str) -> set[int]:
    """A checksum of each two words in a row. Pairs tell apart texts on one topic."""
    words = " ".join(words_of(text)).encode().split()
    return set(map(crc32, words[1:], map(crc32, words)))


def jaccard(one: Set[object], other: Set[object]) -> float:
    """The share of all their members that two sets have in common."""
    common = len(one & other)
    return common / max(1, len(one) + len(other) - common)


class WordIndex:
    """Many sets of words, to be asked whether one of them covers a text."""

    def __init__(self, sets: Iterable[Set[str]]) -> None:
        self._holders: dict[str, list[Set[str]]] = defaultdict(list)
        for words in sets:
            for word in words:
                self._holders[word].append(words)

    def any_has(self, words: Set[str], share: float) -> bool:
        """Whether a set has more than this share of the words."""
        needed = int(share * len(words)) + 1
        # Such a set has one of any so many words, and the rarest lead to the fewest sets.
        rarest = sorted((self._holders.get(word, []) for word in words), key=len)
        suspects = chain.from_iterable(rarest[: len(words) - needed + 1])
        return any(len(words & suspect) >= needed for suspect in suspects)


class Sketch:
    """A text with a few keys, of which any repeat of it almost surely has one too (MinHash)."""

    __slots__ = ("body", "keys", "sample", "title")

    def __init__(self, title: str, body: str) -> None:
        self.title = title
        self.body = body
        sample = _lowest(word_pairs(f"{title}\n{body}"))
        groups: Sequence[Sequence[int]] = [sample] if sample else []
        if len(sample) == _PAIRS_PER_KEY:
            groups = [sample, *combinations(sample, _PAIRS_PER_KEY - 1)]
        elif len(sample) > _PAIRS_PER_KEY:
            groups = [
                sample,
                *(sorted(sample, key=lambda pair: pair % p)[:_PAIRS_PER_KEY] for p in _PRIMES),
            ]
        self.sample = array("I", sample)
        self.keys = tuple(set(map(sum, groups)))  # A sum is a checksum that ignores order.


def repeat_groups(sketches: Sequence[Sketch]) -> list[list[int]]:
    """The positions of the texts that say nearly the same, in groups. It takes near-linear time."""
    seen, shared = set[int](), set[int]()
    for sketch in sketches:
        if not seen.isdisjoint(sketch.keys):
            shared |= seen.intersection(sketch.keys)
        seen.update(sketch.keys)
    suspects = [at for at, sketch in enumerate(sketches) if not shared.isdisjoint(sketch.keys)]
    groups: dict[int, list[int]] = {}
    holders: dict[int, list[int]] = defaultdict(list)
    # A text joins the first group that it is close to, so their turn is set by what they say.
    for at in sorted(suspects, key=lambda at: (sketches[at].body, sketches[at].title)):
        keys = sorted(shared.intersection(sketches[at].keys))
        votes = Counter(chain.from_iterable(holders[key][-_TEXTS_PER_KEY:] for key in keys))
        likely = (other for other, _ in votes.most_common(_COMPARED))
        first = next((o for o in likely if _say_the_same(sketches[at], sketches[o])), at)
        groups.setdefault(first, []).append(at)
        if first == at:
            for key in keys:
                holders[key].append(at)
    return sorted(sorted(group) for group in groups.values() if len(group) > 1)


def _lowest(pairs: set[int]) -> list[int]:
    """The lowest checksums, in order. They are spread evenly, so most need no sorting."""
    bound = (2 * _SAMPLED << 32) // max(len(pairs), 1)
    low = sorted(filter(bound.__gt__, pairs))
    return (low if len(low) >= _SAMPLED or len(low) == len(pairs) else sorted(pairs))[:_SAMPLED]


@lru_cache(maxsize=4096)
def _say_the_same(one: Sketch, other: Sketch) -> bool:
    # The samples of close texts share most of their pairs, and are far quicker to compare.
    if 2 * len(set(one.sample).intersection(other.sample)) < len(one.sample):
        return False
    # `Port 8080` and `Port 9090` are two facts, however alike the rest is.
    numbers, others = (set(_NUMBER.findall(text.body or text.title)) for text in (one, other))
    if not (numbers <= others or others <= numbers):
        return False
    return jaccard(*(word_pairs(f"{text.title}\n{text.body}") for text in (one, other))) >= _SAME


class SourcedText(NamedTuple):
    """A text, and where it is from. Two from one source are never compared."""

    source: str
    text: str


class SubjectIndex:
    """Finds the texts that treat one subject, and after a change compares only what it touches.

    A text's leads are its heaviest terms among those that a few other texts have too. Two texts are
    compared if they share leads. Counts are rounded, so one new note moves the weights of few.
    """

    def __init__(self) -> None:
        self._terms: dict[SourcedText, dict[str, float]] = {}
        self._holders: dict[str, set[SourcedText]] = defaultdict(set)
        self._vectors: dict[SourcedText, dict[str, float]] = {}
        self._leads: dict[SourcedText, list[str]] = {}
        self._led_to: dict[str, set[SourcedText]] = defaultdict(set)
        self._close: dict[SourcedText, dict[SourcedText, int]] = defaultdict(dict)

    def close_pairs(self, texts: Set[SourcedText]) -> list[tuple[SourcedText, SourcedText, int]]:
        """Each two of these texts that treat one subject, with how many terms they share."""
        gone, new = self._terms.keys() - texts, texts - self._terms.keys()
        reweighed = self._count(gone, new)
        for text in (gone | reweighed) & self._vectors.keys():
            self._take_out(text)
        for text in reweighed:
            self._put_in(text)
        return [
            (one, other, shared)
            for one, close in self._close.items()
            for other, shared in close.items()
            if one < other
        ]

    def _count(self, gone: Set[SourcedText], new: Set[SourcedText]) -> set[SourcedText]:
        """Update which texts hold each term, and return those whose weights that changes."""
        size_before, holders = _rounded(len(self._terms)), self._holders
        self._terms |= {text: _terms_of(text.text) for text in new}
        touched = set[str]().union(*(self._terms[text] for text in (*gone, *new)))
        before = {term: _rounded(len(holders[term])) for term in touched}
        for text in gone:
            for term in self._terms.pop(text):
                holders[term].remove(text)
        for text in new:
            for term in self._terms[text]:
                holders[term].add(text)
        if _rounded(len(self._terms)) != size_before:
            return set(self._terms)
        changed = (term for term in touched if _rounded(len(holders[term])) != before[term])
        return set(new).union(*map(holders.__getitem__, changed))

    def _take_out(self, text: SourcedText) -> None:
        del self._vectors[text]
        for lead in self._leads.pop(text):
            self._led_to[lead].remove(text)
        for other in self._close.pop(text, ()):
            del self._close[other][text]

    def _put_in(self, text: SourcedText) -> None:
        size, counts = len(self._terms), {t: len(self._holders[t]) for t in self._terms[text]}
        weights = {t: w * _rarity(counts[t], size) for t, w in self._terms[text].items()}
        length = sqrt(fsum(weight * weight for weight in weights.values()))
        self._vectors[text] = vector = {term: weight / length for term, weight in weights.items()}
        eligible = ((weights[term], term) for term, n in counts.items() if 1 < n < _COMMON)
        self._leads[text] = leads = [term for _, term in nlargest(_LEADS, eligible)]
        votes = Counter(chain.from_iterable(self._led_to[lead] for lead in leads))
        for other, shared_leads in votes.items():
            if shared_leads >= _SHARED_LEADS and other.source != text.source:
                theirs = self._vectors[other]
                shared = vector.keys() & theirs.keys()
                if fsum(vector[term] * theirs[term] for term in shared) >= _ONE_SUBJECT:
                    self._close[text][other] = self._close[other][text] = len(shared)
        for lead in leads:
            self._led_to[lead].add(text)


def _terms_of(text: str) -> dict[str, float]:
    """Words and pairs of Chinese characters, weighted by frequency. Numbers drift, so not those."""
    runs = [] if text.isascii() else _HAN.findall(text)
    counts = Counter(words_of(_HAN.sub(" ", text) if runs else text))
    counts.update(run[at : at + 2] for run in runs for at in range(len(run) - 1))
    return {intern(t): 1 + log(n) for t, n in counts.items() if len(t) > 1 and not t.isdigit()}


@lru_cache(maxsize=4096)
def _rarity(holders: int, texts: int) -> float:
    return 1 + log((1 + _rounded(texts)) / (1 + _rounded(holders)))


def _rounded(count: int) -> int:
    """The count with its four highest bits only."""
    dropped = max(0, count.bit_length() - 4)
    return count >> dropped << dropped
