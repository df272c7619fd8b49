"""Blocks that run from one time stamp, or one `§` line, to the next."""

import re
from collections.abc import Iterator

from pi_memlint.markdown.dialects import piagent
from pi_memlint.markdown.page import Extent, Page
from pi_memlint.patterns import pattern
from pi_memlint.text import containing, line_end, line_start

STAMPED = "stamped"
SECTION_SIGNS = "section-signs"

_STAMP = pattern(
    r"<!-- *+(?:last updated: *+|HANDOFF +)?"
    r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d\S*+ *+(?:\[[^\]\n]*+\] *+)?-->",
    re.IGNORECASE,
)
_SECTION_SIGN = pattern(r"^[^\S\n]*+§[^\S\n]*+$", re.MULTILINE)
_VISIBLE = pattern(r"\S")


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
    if not starts or piagent.begins_before(page, starts[0]):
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
