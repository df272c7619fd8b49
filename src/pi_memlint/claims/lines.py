"""Claims that a name stands at a line of a file."""

import re
from collections.abc import Iterator, Mapping
from copy import copy
from typing import TYPE_CHECKING, Self

from pi_memlint.claims.claim import GONE, UNSURE, Claim, ClaimSpans, Refutation, Wording
from pi_memlint.claims.files import _AboutAFile
from pi_memlint.claims.names import Symbol
from pi_memlint.claims.path_spans import paths_in
from pi_memlint.history import declarations
from pi_memlint.history.code import Code, CodeFile
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span
from pi_memlint.patterns import pattern
from pi_memlint.similar import closest_lines

if TYPE_CHECKING:
    from pi_memlint.markdown.parser import Scan

_LINE_NUMBER = pattern(r"(?::L?|#L)([1-9]\d{0,5}+(?:[-–]L?\d{1,6}+)?)(?![.:]?\d)")

_CODE = pattern(r"`([^`\n]++)`")
_NAME = pattern(r"(?a)(?<![\w/-])[A-Za-z_]\w{3,}+(?![/-]|\.\w{1,4}(?:[:`]|$))")
_MOST_NAMES = 8
_NEIGHBOURHOOD = 400
_SEVERAL_WORDS = pattern(r"[^\W_]_[^\W_]|[a-z][A-Z]")
"""In a name such as `max_size`, which stands nowhere by chance."""
_NEARBY = 5
"""A cited line may be off by so many, and still lead a reader there."""


class CitedLine(_AboutAFile):
    """A name stands at a line of a file, as in "`charge()` is at `pay.py:120`"."""

    rule = "moved-line"
    word = ""
    """The name that this reading takes to stand there."""
    words: tuple[str, ...] = ()
    """All the names that the note may mean."""

    @classmethod
    def find(cls, scan: "Scan") -> Iterator[ClaimSpans]:
        for span in scan.derived(paths_in):
            if number := _LINE_NUMBER.match(scan.text, span[1]):
                yield ClaimSpans(span, number.span(1))

    @property
    def statement(self) -> tuple[str, ...]:
        return *super().statement, self.word, *self.words

    def readings(self) -> Iterator[Self]:
        words = _names_near(self.file, self.spans.name) if self.path else ()
        for word in words:
            reading = copy(self)
            reading.word, reading.words = word, words
            yield reading

    def may_fail(self, now: Code) -> bool:
        return bool(self.evidence(now))

    def held_in(self, file: CodeFile) -> bool:
        first, last = self._range
        cited = "\n".join(file.text.split("\n")[first - 1 : last])
        # A plain word may stand there by chance, unless that is where it is declared.
        is_telling = _SEVERAL_WORDS.search(self.word) or declarations.declares(
            file.path, cited, self.word
        )
        return bool(is_telling and _lines_with(cited, self.word))

    def still_holds_in(self, file: CodeFile) -> bool:
        return self._is_near(file, self.word, _NEARBY)

    def correction(self, then: CodeFile, now: list[CodeFile]) -> str | None:
        candidates = [file for file in now if file.path == then.path] or now
        if len(candidates) != 1:
            return UNSURE
        today = candidates[0]
        if any(self._is_near(then, w, 0) and self._is_near(today, w, _NEARBY) for w in self.words):
            return UNSURE
        before, after = (_lines_with(file.text, self.word) for file in (then, today))
        if not after:
            return GONE
        first, last = self._range
        old = next(number for number in before if first <= number <= last)
        shift = max(_counterpart(old, before, after) - old, 1 - first)
        return re.sub(r"\d+", lambda number: str(int(number[0]) + shift), self.value)

    def describe(self, refutation: Refutation) -> Wording:
        (name, number), new = self.spans, refutation.correction
        path, span = self.file.quote(name, 120), (name[0], number[1])
        if not new:
            return Wording(f"`{self.word}` was taken out of `{path}`{refutation.when}", span)
        message = f"`{self.word}` is at line {new} of `{path}` now, not {self.file.quote(number)}"
        advice = "Write the new line, or leave the number out: a name is found wherever it moves."
        return Wording(message, span, advice, (number, new), is_slight=True)

    def is_redundant(self, refutation: Refutation, refuted: Mapping[int, Claim]) -> bool:
        dead_symbols = (other.name for other in refuted.values() if isinstance(other, Symbol))
        return not refutation.correction and self.word in dead_symbols

    @property
    def _range(self) -> tuple[int, int]:
        numbers = list(map(int, re.findall(r"\d+", self.value)))
        return numbers[0], max(numbers)

    def _is_near(self, file: CodeFile, word: str, slack: int) -> bool:
        first, last = self._range
        return any(first - slack <= n <= last + slack for n in _lines_with(file.text, word))


def _names_near(file: MemoryFile, span: Span) -> tuple[str, ...]:
    """The names of code on a line; if it has none, those on the next, which often goes on."""
    start, end = file.lines.around(span[0])
    for last in (end, file.lines.around(min(end + 1, len(file.text)))[1]):
        text = file.masked(
            (max(start, span[0] - _NEIGHBOURHOOD), min(last, span[1] + _NEIGHBOURHOOD))
        )
        quoted = {name for code in _CODE.findall(text) for name in _NAME.findall(code)}
        names = [
            name
            for name in dict.fromkeys(_NAME.findall(text))
            if _SEVERAL_WORDS.search(name)
            or (name in quoted and (len(name) > 6 or f"`{name}" in text))
        ]
        if names:
            break
    return tuple(sorted(names, key=lambda name: not _SEVERAL_WORDS.search(name))[:_MOST_NAMES])


def _counterpart(old: int, before: dict[int, str], after: dict[int, str]) -> int:
    """The number of the line that is most like an old one. Among equals, that in the same turn."""
    equals = closest_lines(before[old], after)
    turn = [number for number in before if before[number] == before[old]].index(old)
    return equals[min(turn, len(equals) - 1)]


def _lines_with(text: str, word: str) -> dict[int, str]:
    """The lines that hold a word, by their numbers."""
    lines = enumerate(text.split("\n"), 1) if word in text else ()
    return {n: line.strip() for n, line in lines if declarations.has_word(line, word)}
