"""What the detector knows of language: its word lists, and what reads as a word."""

from __future__ import annotations

from functools import cached_property

from pi_memlint.patterns import pattern
from pi_memlint.secrets.rulebook import Rulebook
from pi_memlint.secrets.terms import Terms, spaced

PIECE = pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_ENDING = pattern(r"(?:ed|ing|able|ible|ly|less|ive|tion|ment|ness|al|ous|ic|ent|ant|ory|er|e?s)$")
_VOWEL = pattern(r"[aeiouy]")
_TRAILING_LINK = pattern(r"(?: (?:is|was|of|the|a|are|là|la|是|为|為))+ $")
_SHADE = pattern(r"[A-Za-z]+-?\d00")  # A colour in a style sheet: "indigo600".
# Not the index of a host, as in "falcon02".
_CHOSEN_NUMBER = pattern(r"[a-z][_.-]?(?!00)\d{3,}$|[A-Z][a-z]+[_.-]?[A-Za-z][a-z]+[_.-]?[1-9]\d$")
_LABEL_REACH = 32
# Enough of a long value to judge it by.
_SAMPLE = 160


class Lexicon:
    """Tells words from made-up strings."""

    def __init__(self, rulebook: Rulebook) -> None:
        self._rulebook = rulebook
        self.lists = {name: frozenset(items) for name, items in rulebook["lists"].items()}
        self.terms = {name: Terms(terms) for name, terms in rulebook["terms"].items()}
        self._letter_pairs = frozenset(rulebook["letter_pairs"])

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(self._rulebook["vocabulary"].split())

    def is_common(self, word: str) -> bool:
        """Whether a lower-case word, or its stem, is usual in technical writing."""
        if word in self.vocabulary:
            return True
        stem = _ENDING.sub("", word)
        stems = (stem, stem + "e", stem.removeprefix("un"), stem.removeprefix("re"))
        return any(len(form) > 3 and form in self.vocabulary for form in stems)

    def is_a_word(self, value: str) -> bool:
        """Whether the value is one that also stands in ordinary text."""
        lower = value.lower()
        return lower in self.lists["defaults"] or (lower.isalpha() and self.is_common(lower))

    def is_evocative(self, word: str) -> bool:
        """Whether a lower-case word is likelier in a password than in a remark about one."""
        return word in self.lists["favourites"] or not self.is_common(word)

    def is_favoured(self, value: str) -> bool:
        """Whether the value's words, of which it has some, are all favourites for passwords."""
        words = [piece.lower() for piece in PIECE.findall(value[:_SAMPLE]) if piece.isalpha()]
        return bool(words) and not _SHADE.fullmatch(value) and all(map(self._is_favourite, words))

    def is_chosen(self, value: str) -> bool:
        """Whether it is made as people make passwords: words from outside work, and a number."""
        if self.is_favoured(value):
            return True
        words = [piece.lower() for piece in PIECE.findall(value[:_SAMPLE]) if piece.isalpha()]
        if not (words and _CHOSEN_NUMBER.search(value)) or _SHADE.fullmatch(value):
            return False
        everyday = [word for word in words if len(word) > 3 and self._is_wordlike(word)]
        telling = (self.is_evocative(w) or w in self.lists["usual_users"] for w in everyday)
        return len(everyday) == len(words) and any(telling)

    def _is_favourite(self, word: str) -> bool:
        favourites = self.lists["favourites"]
        return word in favourites or any(
            word[:at] in favourites and word[at:] in favourites for at in range(3, len(word) - 2)
        )

    def wordiness(self, value: str) -> float:
        """The share of the value's letters and digits that stand in something pronounceable."""
        pieces = PIECE.findall(value[:_SAMPLE])
        worded = sum(len(p) for p in pieces if len(p) > 2 and self._is_wordlike(p.lower()))
        return worded / (sum(map(len, pieces)) or 1)

    def _is_wordlike(self, piece: str) -> bool:
        if piece in self.vocabulary:
            return True
        if len(piece) < 4 or not _VOWEL.search(piece):
            return False
        odd = sum(piece[at : at + 2] not in self._letter_pairs for at in range(len(piece) - 1))
        return odd <= (len(piece) - 1) // 4 if len(piece) > 8 else odd == 0

    def is_quantity(self, text: str, end: int) -> bool:
        """Whether a unit follows the number that ends at `end`."""
        return self.terms["units"].start(spaced(text[end : end + 14]))

    def is_labelled_harmless(self, text: str, start: int, labels: str = "labels") -> bool:
        """Whether the words before `start` call the value an id, a commit or the like."""
        before = text[max(0, start - _LABEL_REACH) : start].rpartition("\n")[2]
        return self.terms[labels].end(_TRAILING_LINK.sub(" ", spaced(before)))
