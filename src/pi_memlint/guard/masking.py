"""Finds memory's secrets in text that is on its way to a model."""

import json
from collections.abc import Iterable

from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span
from pi_memlint.secrets.known import KnownValues
from pi_memlint.text import merged

_CONTEXT = 24
_LAYOUT = " \t-*>#"


class MemoryLines:
    """The secrets in some files, each with the words beside it on its line.

    A value is known for memory's by those words: a package may cut or indent a line, and the same
    value in source code is the agent's business.
    """

    def __init__(self, files: Iterable[MemoryFile]) -> None:
        self._needles: set[tuple[str, str, str]] = set()
        for file in files:
            for span in file.secrets_within((0, len(file.text))):
                self._add(file, span)

    def __bool__(self) -> bool:
        return bool(self._needles)

    def _add(self, file: MemoryFile, span: Span) -> None:
        start, end = file.lines.around(span[0])[0], file.lines.around(span[1])[1]
        before = file.raw((max(start, span[0] - _CONTEXT), span[0])).lstrip(_LAYOUT)
        after = file.raw((span[1], min(end, span[1] + _CONTEXT))).rstrip()
        first, *more = file.raw(span).split("\n")
        found = [(before, first, "" if before or more else after)]
        found += [("", line.strip(), "") for line in more if len(line) > _CONTEXT]
        self._needles.update(found)
        # A tool's arguments reach the model as JSON in a string.
        self._needles.update((_escaped(a), _escaped(b), _escaped(c)) for a, b, c in found)

    def find(self, text: str, *, is_memory: bool = False) -> list[Span]:
        """Where a text has them. In one that `is_memory`, a value counts wherever it stands."""
        spans = []
        for before, value, after in self._needles:
            needle, at = f"{before}{value}{after}", -1
            while value and (at := text.find(needle, at + 1)) >= 0:
                start, end = at + len(before), at + len(before) + len(value)
                # With no words beside it in memory, it has to stand alone here too.
                if before or after or text[start - 1 : start] in ("", "\n", " ", "\t", ":"):
                    spans.append((start, end))
        known = KnownValues(value for _, value, _ in self._needles).find(text) if is_memory else []
        return merged([*spans, *known])


def occurrences(values: Iterable[str], text: str) -> list[Span]:
    """Wherever one of the values stands, however short it is."""
    spans = []
    for value in filter(None, values):
        at = -1
        while (at := text.find(value, at + 1)) >= 0:
            spans.append((at, at + len(value)))
    return merged(spans)


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
