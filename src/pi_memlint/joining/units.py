"""Cuts the three versions of a text into the units that are merged as a whole."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pi_memlint.markdown.document import MARKED_DIALECTS, Entry
from pi_memlint.markdown.outline import Outline
from pi_memlint.model import Span
from pi_memlint.records.format1 import part_spans
from pi_memlint.text import containing

_ROW = re.compile(r"[-*+] +\[[^\]]*\]\(([^)]+\.md)\)|\| *\d+ *\| *([^|]+)\|")
_STAMP = re.compile(r"(?m)^- Recorded:.*")
_FRONT_MATTER = re.compile(r"(?s)---\n.*?\n---")
_HEADING = re.compile(r"#{1,6}(?= )")
_NO_HEADING = 7
_OPENING = "\n"
"""The title of what stands before the first entry or section. No line can be the same."""


class Unit(NamedTuple):
    gap: str
    """The blank lines and separators before it."""
    text: str
    title: str = ""
    """What it is known by when its text has changed."""
    name: str = ""
    """What makes it the same as one that the other side has added. Often that is its text alone."""
    has_parts: bool = False
    is_note: bool = True
    """Whether it stands by itself, unlike a paragraph that goes on from the one before."""

    @property
    def level(self) -> int:
        heading = _HEADING.match(self.text)
        return len(heading[0]) if heading else _NO_HEADING


def of_file(text: str, entries: Sequence[Entry]) -> list[Unit]:
    """Each entry that opens with a marker, and each stretch of other text."""
    marked = [entry.span for entry in entries if entry.dialect in MARKED_DIALECTS]
    edges = [0, *(edge for span in marked for edge in span), len(text)]
    units: list[Unit] = []
    for gap, span in _with_gaps(text, pairwise(edges)):
        body = text[slice(*span)]
        title, stamp = body.partition("\n")[0], _STAMP.search(body)
        if not containing(marked, span[0]):
            place = f"after {units[-1].name or units[-1].text}" if units else _OPENING
            units.append(Unit(gap, body, place, place, has_parts=True))
        elif title.startswith("#"):
            units.append(Unit(gap, body, title, f"{title} {stamp[0]}" if stamp else title))
        else:
            units.append(Unit(gap, body, title if title.startswith("<!--") else ""))
    return units


def of_parts(texts: Sequence[str], *, has_paragraph_notes: bool) -> list[list[Unit]]:
    """The units inside three versions of one: its sections, or else its blocks."""
    outlines = list(map(Outline, texts))
    level = min((h.level for outline in outlines for h in outline.headings if h.start), default=0)
    if not level:
        return [_blocks(outline, has_paragraph_notes) for outline in outlines]
    versions = []
    for text, outline in zip(texts, outlines, strict=True):
        starts = {heading.start for heading in outline.headings if heading.level == level}
        units = []
        for gap, span in _with_gaps(text, pairwise(sorted({0, *starts, len(text)}))):
            body = text[slice(*span)]
            title = body.partition("\n")[0] if span[0] in starts else _OPENING
            units.append(Unit(gap, body, title, title, has_parts=True))
        versions.append(units)
    return versions


def of_ignore_file(text: str) -> list[Unit]:
    """Its lines, of which only those that `share` writes can be added by both sides."""
    lines = (match.span() for match in re.finditer(r".+", text))
    found = ((gap, text[slice(*span)]) for gap, span in _with_gaps(text, lines))
    return [Unit(gap, line, line, is_note=line.startswith("!")) for gap, line in found]


def _blocks(outline: Outline, has_paragraph_notes: bool) -> list[Unit]:
    text = outline.text
    whole = [(0, outline.body_start)] if outline.body_start else []
    whole += [(b.start, b.end) for b in outline.blocks if b.kind not in ("table", "rule")]
    items = {block.start for block in outline.blocks if block.kind == "item"}
    units = []
    for gap, span in _with_gaps(text, part_spans(text, whole)):
        body = text[slice(*span)]
        row = _ROW.match(body)
        listed = row[1] or row[2] if row else ""
        is_note = (
            (has_paragraph_notes and not body.endswith((":", "：")))
            or span[0] in items
            or body.startswith("|")
        )
        units.append(Unit(gap, body, listed, listed, is_note=is_note))
    return units


def _with_gaps(text: str, spans: Iterable[Span]) -> Iterator[tuple[str, Span]]:
    """Each span that has text, without the separators at its edges, after all since the last."""
    position = 0
    for start, end in spans:
        lines = list(part_spans(text[start:end], ()))
        if lines:
            opens_front_matter = start == 0 and _FRONT_MATTER.match(text, 0, end)
            first = start if opens_front_matter else start + lines[0][0]
            last = max(start + lines[-1][1], opens_front_matter.end() if opens_front_matter else 0)
            yield text[position:first], (first, last)
            position = last
