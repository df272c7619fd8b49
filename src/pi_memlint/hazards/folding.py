"""Text reduced to what a reader takes from it, with the way back to the original offsets."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache

from pi_memlint.hazards import Hazard
from pi_memlint.hazards.hidden import INVISIBLE
from pi_memlint.patterns import pattern

_DROPPED = pattern(f"[\u0300-\u036f{INVISIBLE}]")
_NOT_ASCII = pattern(r"[^\x00-\x7f][^\x00-\x7f]*")
_LONGEST_EXPANSION = 4
# Vietnamese đ, typographic quotes, and Cyrillic and Greek letters that pass for Latin ones.
_PLAIN_FORMS = str.maketrans("đ’‘“”аеорсухіѕοι", "d''\"\"aeopcyxisoi")


class _Folds(dict[int, str]):
    """A table for `str.translate`, filled as characters are met.

    Normalising a whole text would take quadratic time on a long run of combining marks.
    """

    def __missing__(self, code: int) -> str:
        folded = _DROPPED.sub("", unicodedata.normalize("NFKD", chr(code)).lower())
        self[code] = folded.translate(_PLAIN_FORMS)[:_LONGEST_EXPANSION]
        return self[code]


@cache
def _folds() -> _Folds:
    return _Folds()


def fold(text: str) -> str:
    """The text in lower case and compatibility forms, without diacritics or invisible
    characters."""
    if text.isascii():
        return text.lower()
    folds = _folds()
    if len(text.encode("ascii", "ignore")) < 0.95 * len(text):
        return text.translate(folds)
    return _NOT_ASCII.sub(lambda run: run[0].translate(folds), text).lower()


def unfold(text: str, hazards: list[Hazard]) -> list[Hazard]:
    """Sorted, disjoint spans of `fold(text)`, as spans of `text`."""
    if text.isascii() or not hazards:
        return hazards
    origins = _origins(text, (edge for start, end, _ in hazards for edge in (start, end - 1)))
    return [
        Hazard(next(origins), _past_marks(text, next(origins) + 1), hazard.kind)
        for hazard in hazards
    ]


def _origins(text: str, folded_offsets: Iterable[int]) -> Iterator[int]:
    folds = _folds()
    consumed = produced = 0
    for offset in folded_offsets:
        while produced <= offset:
            produced += len(folds[ord(text[consumed])])
            consumed += 1
        yield consumed - 1


def _past_marks(text: str, end: int) -> int:
    while "\u0300" <= text[end : end + 1] <= "\u036f":
        end += 1
    return end
