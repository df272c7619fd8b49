"""Finds the dates that are about a whole file, and not about one of its entries."""

from collections.abc import Iterator, Sequence

from pi_memlint.markdown.document import Field
from pi_memlint.markdown.fields import Candidate
from pi_memlint.markdown.keys import FILE_DATE_KEY
from pi_memlint.markdown.page import Extent, Page
from pi_memlint.markdown.values import read_value
from pi_memlint.patterns import pattern
from pi_memlint.text import line_end, line_start

_LONGEST_FOOTER = 400
_RULE = pattern(r"\n[ \t]*+(?:[-*_] *+){3,}+\n")
_BLANK_LINE_ABOVE = pattern(r"\n[ \t]*+\n[^\n]*+\Z")


def file_dates(page: Page, extents: Sequence[Extent]) -> list[Field]:
    if not extents or extents[0].dialect in ("topic", "front-matter", "headed-note"):
        return []
    first, text = extents[0].start, page.text
    # Where no title precedes the first entry, the comment that `fix` writes is part of it.
    opening = [c for c in page.fields(first, line_end(text, first)) if c.key == FILE_DATE_KEY]
    header = [*page.fields(0, first), *(c for c in opening if text.startswith("<!--", first))]
    read = (_read(page, candidate) for candidate in (*header, *_footer(page, extents)))
    return [field for field in read if field] or list(_in_title(page, first))


def _read(page: Page, candidate: Candidate) -> Field | None:
    if candidate.field.kind != "written":
        return None
    return read_value(page.text, candidate.field, candidate.key, page.order)


def _in_title(page: Page, first_entry: int) -> Iterator[Field]:
    """The dates in the title, or opening the line below it."""
    title = page.outline.title
    if title and title.end <= first_entry:
        below = page.text[title.end : min(first_entry, title.end + _LONGEST_FOOTER)]
        end = line_end(page.text, title.end + len(below) - len(below.lstrip()))
        for found in page.dates(title.start, min(end, first_entry)):
            if not found.fault and (found.start < title.end or page.opens_line(found)):
                span = found.start, found.end
                yield Field("written", span, span, (found.first, found.last))


def _footer(page: Page, extents: Sequence[Extent]) -> list[Candidate]:
    """The fields below a closing rule, or on a last line that is set apart and has no like."""
    text, last = page.text, extents[-1]
    end = len(text.rstrip())
    headings = (heading.end for heading in page.outline.headings[-1:])
    start = max(last.start, end - _LONGEST_FOOTER, *headings)
    fields = [c for c in page.fields(start, end) if c.field.kind == "written"]
    if not fields or len(extents) == 1:
        return []
    if rules := list(_RULE.finditer(text, start, fields[-1].field.span[0])):
        return [c for c in fields if c.field.span[0] >= rules[-1].end()]
    at = fields[-1].field.span[0]
    is_apart = (
        _BLANK_LINE_ABOVE.search(text, start, at) and text[start : line_start(text, at)].strip()
    )
    is_last_line = line_end(text, at) >= end and not text.startswith(" ", line_start(text, at))
    others = page.fields(extents[0].start, line_start(text, at))
    is_alone = all(other.field.kind != "written" for other in others)
    return fields[-1:] if is_apart and is_last_line and is_alone else []
