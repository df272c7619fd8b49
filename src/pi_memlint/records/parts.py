"""Cuts all of a file's text into the parts that are reviewed: entries, and each line between."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.markdown.document import Entry
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import REDACTED, Span
from pi_memlint.text import digest, overlapping, replace_spans

GUESSABLE_LENGTH = 20
"""A shorter secret could be guessed from a digest, so no digest covers it."""
_SEPARATORS = ("", "§", "---")


class Part(NamedTuple):
    span: Span
    digest: str


def parts_of(file: MemoryFile) -> list[Part]:
    if file.source is None:
        return []
    return [
        Part(span, digest(comparable(file, span))) for span in part_spans(file.text, file.entries)
    ]


def part_spans(text: str, entries: Sequence[Entry]) -> Iterator[Span]:
    position = 0
    for start, end in (*(entry.span for entry in entries), (len(text), len(text))):
        for line in text[position:start].split("\n"):
            if line.strip() not in _SEPARATORS:
                yield position, position + len(line)
            position += len(line) + 1
        if start < end:
            yield start, end
        position = end


def comparable(file: MemoryFile, span: Span) -> str:
    """The text as a digest sees it: the same however it was saved, and without weak secrets."""
    secrets = overlapping(file.secret_spans, *span)
    weak = [(start, end) for start, end in secrets if end - start < GUESSABLE_LENGTH]
    return normalised(replace_spans(file.text, weak, REDACTED, span))


def normalised(text: str) -> str:
    return "\n".join(line.rstrip() for line in paths.nfc(text).strip("\n").split("\n"))
