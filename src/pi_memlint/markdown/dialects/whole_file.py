"""Dialects in which a file is one entry, whatever sections it has."""

import re

from pi_memlint.markdown.page import Extent, Page
from pi_memlint.markdown.topic_name import parse_topic_name
from pi_memlint.patterns import pattern

FRONT_MATTER = "front-matter"
TOPIC = "topic"

_NOTE_KEY = pattern(r"^[ \t]*+(?:name|description|type)[ \t]*+[:：=]", re.IGNORECASE | re.MULTILINE)
_COLLECTIONS = ("memory.md", "scratchpad.md")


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
