"""Cuts a file into entries, by the dialect that it is written in.

The stored records digest these cuts, so they stay as they are. To read entries differently, refine
them in `parser.py`, which leaves `Document.cuts` alone.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from pi_memlint.markdown import freeform
from pi_memlint.markdown.outline import Block
from pi_memlint.markdown.page import Extent, Page
from pi_memlint.markdown.topic_name import parse_topic_name
from pi_memlint.patterns import pattern
from pi_memlint.text import containing, line_end, line_start

PIAGENT = "piagent"

_FIELD_LIST = pattern(r"(?:\s*+[-*+][^\S\n]++[*_]{0,2}[\w -]{1,24}[*_]{0,2}[:：].*+){1,12}")
_KEY = pattern(r"^[-*+\s_]*+(recorded|category|source)[*_ ]*+[:：]", re.IGNORECASE | re.MULTILINE)

STAMPED = "stamped"
SECTION_SIGNS = "section-signs"

_STAMP = pattern(
    r"<!-- *+(?:last updated: *+|HANDOFF +)?"
    r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d\S*+ *+(?:\[[^\]\n]*+\] *+)?-->",
    re.IGNORECASE,
)
_SECTION_SIGN = pattern(r"^[^\S\n]*+§[^\S\n]*+$", re.MULTILINE)
_VISIBLE = pattern(r"\S")

FRONT_MATTER = "front-matter"
TOPIC = "topic"

_NOTE_KEY = pattern(r"^[ \t]*+(?:name|description|type)[ \t]*+[:：=]", re.IGNORECASE | re.MULTILINE)
_COLLECTIONS = ("memory.md", "scratchpad.md")


def extents(page: Page) -> list[Extent]:
    """Where each entry of a file is.

    A marker of any dialect opens an entry, which runs to the next marker. The text before the first
    is free-form.
    """
    whole = front_matter_note(page) or topic_file(page)
    # Piagent appends its entries to any file that the profile names.
    openings = [*piagent_entries(page)]
    openings += [whole] if whole else [*stamps(page), *section_signs(page)]
    marked = _each_to_the_next(page, sorted(openings, key=lambda opening: opening.start))
    end = marked[0].start if marked else len(page.text)
    marked = [extent for extent in marked if not _is_a_bare_heading(page, extent)]
    if heading := entries_heading(page, end):
        return freeform.below_entries_heading(page, heading.end, end) + marked
    layouts = (freeform.sections, freeform.headed_note, freeform.bullets)
    answers = (layout(page, page.outline.body_start, end) for layout in layouts)
    return next((found for found in answers if found is not None), []) + marked


def _is_a_bare_heading(page: Page, extent: Extent) -> bool:
    return extent.continues and not page.text[extent.head : extent.end].strip()


def _each_to_the_next(page: Page, openings: list[Extent]) -> list[Extent]:
    kept: list[Extent] = []
    for opening in openings:
        if kept and kept[-1].dialect != opening.dialect:
            previous = kept[-1]
            is_empty = not page.text[previous.head : opening.start].strip()
            if opening.continues or (is_empty and previous.dialect == STAMPED):
                continue
        if kept:
            kept[-1] = kept[-1]._replace(end=opening.start)
        kept.append(opening)
    return kept


def entries_heading(page: Page, end: int) -> Block | None:
    """`## Entries`, if it stands before `end`. What precedes it is the handbook's preamble."""
    for block in takewhile(lambda heading: heading.start < end, page.outline.headings):
        if (
            block.level == 2
            and page.text[slice(*page.outline.heading_text(block))].lower() == "entries"
        ):
            return block
    return None


def begins_before(page: Page, offset: int) -> bool:
    first = next(piagent_entries(page), None)
    return first is not None and first.start < offset


def piagent_entries(page: Page) -> Iterator[Extent]:
    opening = entries_heading(page, len(page.text))
    begun = opening.end if opening else len(page.text)
    for block in page.outline.headings:
        if block.level != 3:
            continue
        is_complete = _has_fields(page.text, block)
        if is_complete or block.start > begun:
            begun = min(begun, block.start)
            heading = block.start, block.end
            end = len(page.text)
            yield Extent(block.start, end, PIAGENT, "list", block.end, heading, not is_complete)


def _has_fields(text: str, heading: Block) -> bool:
    listed = _FIELD_LIST.match(text, heading.end)
    keys = {key.lower() for key in _KEY.findall(listed[0].strip())} if listed else set()
    return "recorded" in keys or keys >= {"category", "source"}


def stamps(page: Page) -> Iterator[Extent]:
    text = page.text
    for start, end in page.outline.comments:
        opens_line = start == 0 or text[start - 1] == "\n"
        if opens_line and _STAMP.fullmatch(text, start, end):
            yield Extent(start, len(text), STAMPED, "comment", line_end(text, end))


def section_signs(page: Page) -> Iterator[Extent]:
    text = page.text
    signs = _SECTION_SIGN.finditer(text) if "§" in text else ()
    starts = [
        sign.end() for sign in signs if not containing(page.outline.code_blocks, sign.start())
    ]
    # A sign below piagent's first note is part of a note's free text.
    if not starts or begins_before(page, starts[0]):
        return
    title = page.outline.title
    preamble = page.outline.body_start
    for block in page.outline.between(0, starts[0]):
        if block != title and block.kind != "quote":
            break
        preamble = block.end
    for start in (preamble, *starts):
        if visible := _VISIBLE.search(text, start):
            first = line_start(text, visible.start())
            yield Extent(first, len(text), SECTION_SIGNS, "comment", first, appends=True)


def front_matter_note(page: Page) -> Extent | None:
    end = page.outline.body_start
    describes_a_note = _NOTE_KEY.search(page.text, 0, end) or page.candidates(0, end)
    if not describes_a_note or page.name.lower() in _COLLECTIONS:
        return None
    return _titled(page, FRONT_MATTER)._replace(style="front-matter")


def topic_file(page: Page) -> Extent | None:
    return _titled(page, TOPIC) if parse_topic_name(page.name) else None


def _titled(page: Page, dialect: str) -> Extent:
    title = page.outline.title
    head = title.end if title else page.outline.body_start
    return Extent(0, len(page.text), dialect, "line", head, title and (title.start, title.end))
