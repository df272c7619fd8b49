"""Claims about files: that a path exists, and that a name stands at a line."""

import re
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from functools import lru_cache
from typing import TYPE_CHECKING, Self

from pi_memlint import paths
from pi_memlint.claims.claim import GONE, UNSURE, Claim, ClaimSpans, Refutation, Wording
from pi_memlint.claims.names import Symbol
from pi_memlint.history import declarations
from pi_memlint.history.code import Code, CodeFile
from pi_memlint.history.history import History
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span
from pi_memlint.paths import FILE_NAME
from pi_memlint.patterns import pattern
from pi_memlint.similar import closest_lines

if TYPE_CHECKING:
    from pi_memlint.markdown.outline import Outline
    from pi_memlint.markdown.parser import Scan

_PATH_IN_CODE = pattern(
    r"(?<![^\s`=(\"'])(?:\./)?([\w.@+\[][\w.@+\[\]/\u0300-\u036f-]{1,240}+)(?=[\s`:#),\"'])"
)
_SUFFIX = pattern(r"(?a)\.[A-Za-z]\w{0,9}+(?![/@-]|\.?\w|\()")
_PATH_IN_PROSE = pattern(r"(?a)(?<![\w/:.@~\\`*<{$-])(?<!\]\()(?:\./)?([\w.][\w./@-]*+)\Z")
_BRANCH = pattern(r"(?:[├└┣┗][─━]*+|[|`+\\]--++) ?([\w.@\[][\w.@\[\]/-]*+)(?!\S)")
_LINE_NUMBER = pattern(r"(?::L?|#L)([1-9]\d{0,5}+(?:[-–]L?\d{1,6}+)?)(?![.:]?\d)")

_CODE = pattern(r"`([^`\n]++)`")
_NAME = pattern(r"(?a)(?<![\w/-])[A-Za-z_]\w{3,}+(?![/-]|\.\w{1,4}(?:[:`]|$))")
_MOST_NAMES = 8
_NEIGHBOURHOOD = 400
_SEVERAL_WORDS = pattern(r"[^\W_]_[^\W_]|[a-z][A-Z]")
"""In a name such as `max_size`, which stands nowhere by chance."""
_NEARBY = 5
"""A cited line may be off by so many, and still lead a reader there."""


class _AboutAFile(Claim):
    def __init__(self, file: MemoryFile, spans: ClaimSpans) -> None:
        super().__init__(file, spans)
        self.path = paths.resolve("", paths.nfc(self.name)) or ""

    @property
    def words_in_code(self) -> tuple[str, ...]:
        return ()

    def evidence(self, code: Code) -> list[str]:
        return code.files_ending_in(self.path)


class Path(_AboutAFile):
    """A file or folder exists. No file is read for it, so it has `refutation`, not `held_in`."""

    rule = "dead-reference"
    reads_code = False

    @classmethod
    def find(cls, scan: "Scan") -> Iterable[ClaimSpans]:
        return map(ClaimSpans, _paths(scan.outline))

    @property
    def statement(self) -> tuple[str, ...]:
        return *super().statement, *self._folders

    @property
    def _folders(self) -> list[str]:
        """Where its path may start. A nested instruction file speaks of its own folder."""
        own = [paths.parent(self.file.place)] if self.file.role == "instructions" else []
        return list(dict.fromkeys([*own, self.file.layout.folder, ""]))

    def readings(self) -> Iterable[Self]:
        # Where an index lists a file of memory, that is `broken-link`'s matter.
        is_a_row = self.file.store and self.spans.name in self.file.derived(_rows)
        is_a_branch = self.path.startswith(("origin/", "upstream/"))
        return [self] if self.path and not (is_a_row or is_a_branch) else []

    def may_fail(self, now: Code) -> bool:
        if now.tree.has(self.path):
            return False
        own = self._folders[0] if self.file.role == "instructions" else ""
        # Packages share names, so a sibling's file does not stand in for a nested file's own.
        if own and not now.tree.has(paths.join(own, self.path)):
            return not any(f"/{self.path}/" in f"{p[len(own) :]}/" for p in now.tree.below(own))
        return not (own or now.tree.has_part(self.path))

    def still_holds_in(self, file: CodeFile) -> bool:
        return False  # `may_fail` has settled that.

    def refutation(self, then: Code, now: Code) -> Refutation | None:
        if now.tree.has_part(self.path):
            own = paths.join(self._folders[0], self.path)
            return Refutation(own, GONE) if then.tree.has(own) else None
        whole = (paths.join(folder, self.path) for folder in self._folders)
        path = next(filter(then.tree.has, whole), None) or then.tree.ending_in(self.path)
        return Refutation(path, GONE) if path else None

    @classmethod
    def trace(cls, refuted: Mapping[Self, Refutation], history: History) -> dict[Self, Refutation]:
        removals = history.removals({refutation.path for refutation in refuted.values()})
        return {
            claim: Refutation(path, removal.new_path, removal.commit, removal.day)
            for claim, (path, *_) in refuted.items()
            if (removal := removals.get(path)) and not _is_untracked_on_purpose(path, history)
        }

    def describe(self, refutation: Refutation) -> Wording:
        span, moved_to = self.spans.name, refutation.correction
        named = f"`{self.file.quote(span, 120)}`"
        if not moved_to:
            when = f" on {refutation.day}" if refutation.day else refutation.when
            return Wording(f"{named} was deleted{when}", span)
        new_name = self._new_name(refutation)
        advice = "Write the new name, and check that the rest still holds."
        return Wording(f"{named} was renamed to `{new_name}`", span, advice, (span, new_name))

    def _new_name(self, refutation: Refutation) -> str:
        """It leaves out the folders that the old name did, if the file is still in them."""
        omitted = paths.nfc(refutation.path).removesuffix(paths.nfc(self.name).strip("/"))
        folders, moved_to = (omitted.rstrip("/"), *self._folders), refutation.correction
        base = next(folder for folder in folders if paths.is_within(moved_to, folder))
        return paths.like(self.name, paths.relative_to(moved_to, base))


class CitedLine(_AboutAFile):
    """A name stands at a line of a file, as in "`charge()` is at `pay.py:120`"."""

    rule = "moved-line"
    word = ""
    """The name that this reading takes to stand there."""
    words: tuple[str, ...] = ()
    """All the names that the note may mean."""

    @classmethod
    def find(cls, scan: "Scan") -> Iterator[ClaimSpans]:
        for span in _paths(scan.outline):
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
        return Wording(message, span, advice, (number, new))

    def is_redundant(self, refuted: Mapping[Claim, Refutation]) -> bool:
        dead_symbols = (other.name for other in refuted if isinstance(other, Symbol))
        return not refuted[self].correction and self.word in dead_symbols

    @property
    def _range(self) -> tuple[int, int]:
        numbers = list(map(int, re.findall(r"\d+", self.value)))
        return numbers[0], max(numbers)

    def _is_near(self, file: CodeFile, word: str, slack: int) -> bool:
        first, last = self._range
        return any(first - slack <= n <= last + slack for n in _lines_with(file.text, word))


@lru_cache(maxsize=1)  # Both kinds ask, one after the other.
def _paths(outline: "Outline") -> list[Span]:
    return [*_paths_in_code(outline), *_paths_in_prose(outline), *_paths_in_trees(outline)]


def _paths_in_code(outline: "Outline") -> Iterator[Span]:
    for start, end in outline.code_spans:
        for match in _PATH_IN_CODE.finditer(outline.text, start, end):
            if "/" in match[1] or FILE_NAME.fullmatch(match[1]):
                yield match.span(1)


def _paths_in_prose(outline: "Outline") -> Iterator[Span]:
    """The paths outside backticks, where only one that ends like a file's name is surely one."""
    text = outline.text
    for suffix in _SUFFIX.finditer(text):
        path = _PATH_IN_PROSE.search(text, max(0, suffix.start() - 240), suffix.end())
        # A link's label is `broken-link`'s matter, with its target.
        is_plain = (
            path and not outline.in_code(path.start()) and not text.startswith("](", path.end())
        )
        if path and is_plain and len(path[1]) > 3:
            yield path.span(1)


def _paths_in_trees(outline: "Outline") -> Iterator[Span]:
    text = outline.text
    if "─" in text or "━" in text or "-- " in text:
        for match in _BRANCH.finditer(text):
            if match[1].endswith("/") or FILE_NAME.fullmatch(match[1]):
                yield match.span(1)


def _rows(file: MemoryFile) -> set[Span]:
    return {span for kind, span in file.document.pointers if kind in ("item", "link")}


def _is_untracked_on_purpose(path: str, history: History) -> bool:
    """Whether it is still there, or ignored, as a `.env` that was once committed by mistake."""
    view = history.view
    return view.has(path) or view.is_ignored(path) or view.is_ignored(f"{path}/")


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
