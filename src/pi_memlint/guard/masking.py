"""Finds memory's secrets and notes in text that is on its way to a model, or back."""

import json
import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from pi_memlint.guard.calls import letters_of
from pi_memlint.guard.watchlist import keys_in, keys_of
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.notes import Note
from pi_memlint.model import REDACTED, Span
from pi_memlint.patterns import pattern
from pi_memlint.secrets.known import KnownValues
from pi_memlint.text import complement, line_start, merged

_CONTEXT = 24
_HEADING = pattern("(?m)^#.*")
_LAYOUT = " \t-*>#"
_BEFORE_A_LONE_VALUE = ("\n", "\\n", " ", "\t", ":", "→", '"', "'")


class SecretLine(NamedTuple):
    """A secret, or one line of it, with the words on one side."""

    before: str
    value: str
    after: str

    @property
    def is_prose(self) -> bool:
        """Whether it is a sentence, unlike a setting that code may have in the same words."""
        words = self.before or self.after
        return bool(words) and {*"=:\"'`"}.isdisjoint(words)

    def is_masked_in(self, letters: str) -> bool:
        return letters_of(f"{self.before}{REDACTED}{self.after}") in letters


def secret_lines(file: MemoryFile) -> Iterator[SecretLine]:
    for first, last in _hidden_in(file):
        start, end = file.lines.around(first)[0], file.lines.around(last)[1]
        before = file.raw((max(start, first - _CONTEXT), first)).lstrip(_LAYOUT)
        after = file.raw((last, min(end, last + _CONTEXT))).rstrip()
        value, *more = file.raw((first, last)).split("\n")
        yield SecretLine(before, value, "" if before or more else after)
        yield from (SecretLine("", line.strip(), "") for line in more if len(line) > _CONTEXT)


def _hidden_in(file: MemoryFile) -> list[Span]:
    """The secrets that a model must not see. Instructions may mean it to see an example."""
    if file.role != "instructions":
        return file.secrets_within((0, len(file.text)))
    return [
        secret.span
        for secret in file.secrets
        if (secret.has_a_format or not file.is_skill) and not secret.doubtful
        if not file.has_pragma(file.lines.number(secret.start))
    ]


class MemoryLines:
    """Finds the secrets of some files in other text.

    A value is known for memory's by the words beside it: a package may cut or indent a line, and
    the same value in source code is the agent's business.
    """

    def __init__(self, lines: Iterable[SecretLine]) -> None:
        self._needles = {form for line in lines for form in (line, *_as_in_json(line))}

    def __bool__(self) -> bool:
        return bool(self._needles)

    def find(self, text: str, *, is_memory: bool = False) -> list[Span]:
        """Where a text has them. In one that `is_memory`, a value counts wherever it stands."""
        spans = []
        for before, value, after in self._needles:
            for at, _ in _each(f"{before}{value}{after}" if value else "", text):
                # With no words beside it in memory, it has to stand alone here too.
                if before or after or not at or text.endswith(_BEFORE_A_LONE_VALUE, 0, at):
                    spans.append((at + len(before), at + len(before) + len(value)))
        known = KnownValues(value for _, value, _ in self._needles).find(text) if is_memory else []
        return merged([*spans, *known])


def occurrences(values: Iterable[str], text: str) -> list[Span]:
    """Wherever one of the values stands, however short it is."""
    return merged(span for value in values for span in _each(value, text))


def beside_their_files_name(secrets: Mapping[str, list[SecretLine]], text: str) -> Iterator[Span]:
    """The values on the lines that name their file, as the hits of a search do."""
    for path, lines in secrets.items():
        if (name := os.path.basename(path)) in text:
            for start, end in KnownValues(line.value for line in lines).find(text):
                if name in text[line_start(text, start) : start]:
                    yield start, end


def line_keys(file: MemoryFile) -> frozenset[int]:
    """The keys of a file's own sentences. Its code and its headings may stand anywhere."""
    prose = complement(file.document.code_blocks, len(file.text))
    text = _HEADING.sub("", "\n".join(map(file.masked, prose)))
    return frozenset(keys_of(letters_of(text)))


def files_in(letters: str, files: Collection[MemoryFile]) -> list[MemoryFile]:
    """The files of which a text has a line that no other file has."""
    shown = set(keys_in(letters))
    holders = Counter(key for file in files for key in file.derived(line_keys) & shown)
    telling = {key for key, count in holders.items() if count == 1}
    return [file for file in files if not telling.isdisjoint(file.derived(line_keys))]


def has_a_line_of(note: Note, letters: str) -> bool:
    """Whether a text has a line that only this note has in its file."""
    file = note.file
    lines = [line for line in file.raw(note.span).split("\n") if letters_of(line)]
    own = [line for line in lines if file.text.count(line) == 1] or lines
    return any(letters_of(line).strip() in letters for line in own)


def _each(value: str, text: str) -> Iterator[Span]:
    at = -1
    while value and (at := text.find(value, at + 1)) >= 0:
        yield at, at + len(value)


def _as_in_json(line: SecretLine) -> Iterator[SecretLine]:
    """A tool's arguments, and many tools' results, reach the model as JSON in a string."""
    for only_ascii in (False, True):
        yield SecretLine(*(json.dumps(part, ensure_ascii=only_ascii)[1:-1] for part in line))
