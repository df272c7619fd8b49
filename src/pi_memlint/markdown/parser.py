"""From a file's text to its document."""

import re

from pi_memlint.markdown import dialects
from pi_memlint.markdown.dialects import piagent, whole_file
from pi_memlint.markdown.document import Document
from pi_memlint.markdown.entries import KEYWORDS_LINE, build_entry, front_matter_name
from pi_memlint.markdown.file_dates import file_dates
from pi_memlint.markdown.page import Page
from pi_memlint.markdown.references import find_mentions, find_pointers
from pi_memlint.model import Span
from pi_memlint.patterns import pattern
from pi_memlint.text import containing

_CONTENT_LINE = pattern(r"^(?![ \t]*+(?:#|>|<!--|\| ?\d+ ?\|))[^\w\n]*+\w", re.MULTILINE)
_KEYWORDS_WITHIN = 4000


def parse(text: str, name: str, order: str | None, *, maybe_index: bool = False) -> Document:
    """Parse the text of a file called `name`. `order` is the configured order of day and month."""
    page = Page(text, name, order)
    outline = page.outline
    extents = dialects.extents(page)
    dates = file_dates(page, extents)
    entries = tuple(filter(None, (build_entry(page, extent, dates) for extent in extents)))
    return Document(
        body_start=outline.body_start,
        title=outline.title and outline.heading_text(outline.title),
        keywords=_keywords(page),
        name=front_matter_name(page),
        is_front_matter_note=whole_file.front_matter_note(page) is not None,
        has_entries_heading=piagent.entries_heading(page, len(text)) is not None,
        content_lines=len(_CONTENT_LINE.findall(text, outline.body_start)) if maybe_index else 0,
        code_blocks=tuple(outline.code_blocks),
        comments=tuple(outline.comments),
        pointers=tuple(find_pointers(outline, maybe_index=maybe_index)),
        mentions=tuple(find_mentions(outline, entries)),
        cuts=tuple(entry.span for entry in entries),
        dates=tuple(dates),
        entries=entries,
    )


def _keywords(page: Page) -> Span | None:
    for line in KEYWORDS_LINE.finditer(page.text, 0, _KEYWORDS_WITHIN):
        if not containing(page.outline.code_blocks, line.start()):
            return line.span(1)
    return None
