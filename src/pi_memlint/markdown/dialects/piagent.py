"""Piagent's entries: a `###` heading and a list of fields, up to the next `###`."""

import re
from collections.abc import Iterator
from itertools import takewhile

from pi_memlint.markdown.outline import Block
from pi_memlint.markdown.page import Extent, Page
from pi_memlint.patterns import pattern

DIALECT = "piagent"

_FIELD_LIST = pattern(r"(?:\s*+[-*+][^\S\n]++[*_]{0,2}[\w -]{1,24}[*_]{0,2}[:：].*+){1,12}")
_KEY = pattern(r"^[-*+\s_]*+(recorded|category|source)[*_ ]*+[:：]", re.IGNORECASE | re.MULTILINE)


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
    first = next(entries(page), None)
    return first is not None and first.start < offset


def entries(page: Page) -> Iterator[Extent]:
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
            yield Extent(block.start, end, DIALECT, "list", block.end, heading, not is_complete)


def _has_fields(text: str, heading: Block) -> bool:
    listed = _FIELD_LIST.match(text, heading.end)
    keys = {key.lower() for key in _KEY.findall(listed[0].strip())} if listed else set()
    return "recorded" in keys or keys >= {"category", "source"}
