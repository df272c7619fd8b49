"""Gives each entry its title, its fields and its dates, and finds the dates of the whole file."""

import re
from collections.abc import Iterator, Sequence

from pi_memlint.dates import WrittenDate
from pi_memlint.markdown.document import FILE_DATE_KEY, Entry, Field
from pi_memlint.markdown.fields import Candidate
from pi_memlint.markdown.page import Extent, Page
from pi_memlint.markdown.values import read_value
from pi_memlint.model import Span
from pi_memlint.patterns import any_form, pattern
from pi_memlint.text import containing, line_end, line_start, trimmed

KEYWORDS_LINE = pattern(
    rf"^[-*+> \t\xa0\u3000_`]*+{any_form('keywords|keyword|关键词|关键字|關鍵詞|từ khóa|từ khoá')}"
    r"[*_` ]*+[:：][*_ \t]*+(.*+)",
    re.IGNORECASE | re.MULTILINE,
)
_ANY_FIELD = pattern(
    r"[ \t>]*+(?:[-*+]\s++)?[*_`]{0,2}[^\s:：#>-][^:：\n]{0,23}[:：][*_ \t]*+[^\s/]"
)
_SENTENCE = pattern(r"[^-*+_].*[.。!:：]")
_HEADING = pattern(r"#{1,6}\s")
_NEXT_LINE = pattern(r"[^\S\n]*+\S[^\n]*+")
_TEXT_START = pattern(r"(?:\s|<!--.*?-->|[-*+>#]++(?=\s)|\d{1,3}[.)](?=\s))*+")
_TAG = pattern(r"(?:[\W\d]{0,20}?)(?:\[([^\W\d][\w-]*+)\](?!\()|#([^\W\d][\w-]*+))")
_ONLY_A_DATE = pattern(r"[\W\d_TZ年月日]*+")
_FRONT_MATTER_NAME = pattern(r"^(?:name|title)[ \t]*+[:=][ \t\"']*+(.*[^\s\"'])", re.MULTILINE)
_SEPARATOR_LINE = pattern(r"\s*+(?:§|(?:[-*_] *+){3,}+)")
_LONGEST_HEADING = 400
_YEAR = pattern(r"(?:19|20)\d\d")
_MAX_HEAD_LINES = 24

_LONGEST_FOOTER = 400
_RULE = pattern(r"\n[ \t]*+(?:[-*_] *+){3,}+\n")
_BLANK_LINE_ABOVE = pattern(r"\n[ \t]*+\n[^\n]*+\Z")


def build_entry(page: Page, extent: Extent, of_file: Sequence[Field]) -> Entry | None:
    """The entry in an extent, or None if it holds nothing but separators."""
    text = page.text
    start, end = extent.start, _content_end(text, extent.start, extent.end)
    if extent.style == "front-matter":  # Its closing line is no separator.
        end = max(end, trimmed(text, start, page.outline.body_start)[1])
    if end <= start:
        return None
    head_end, heading = _head(page, extent, end)
    title = _title(page, extent, heading, end)
    fields = list(_fields(page, start, end, head_end))
    if tag := _TAG.match(text, title[0], title[1]):
        fields.append(Field("category", tag.span(tag.lastindex or 0), tag.span(tag.lastindex or 0)))
    marks, prose = _dates(page, (start, end), heading, fields)
    mentioned = sorted({found.last for found in prose if found.first == found.last and found.last})
    is_dated = mentioned or marks or any(field.kind == "written" for field in fields)
    doubts = marks if is_dated else [found for found in prose if found.fault == "ambiguous"][:1]
    fields += [
        Field("written", (found.start, found.end), (found.start, found.end), fault=found.fault)
        for found in doubts
        if found.fault and start <= found.start and _was_meant_as_a_day(text, found)
    ]
    if of_file:
        taken = {field.value for field in of_file}
        fields = [field for field in fields if field.value not in taken]
    named = page.dates_in_name
    marked = tuple((found.first, found.last) for found in (*marks, *named) if not found.fault)
    inherited = tuple(field.numbers for field in of_file if not field.fault)
    anchor = _anchor(page, extent, head_end, end)
    return Entry(
        (start, end),
        title,
        extent.dialect,
        extent.style,
        anchor,
        marked,
        tuple(mentioned),
        inherited,
        tuple(fields),
    )


def front_matter_name(page: Page) -> Span | None:
    name = _FRONT_MATTER_NAME.search(page.text, 0, page.outline.body_start)
    return name.span(1) if name else None


def _was_meant_as_a_day(text: str, found: WrittenDate) -> bool:
    """Whether a faulty date was meant as one, unlike the season `2025-26` or the part
    `4711-30-02`."""
    written = text[found.start : found.end]
    return len(written) > len("2025-26") and _YEAR.search(written) is not None


def _content_end(text: str, start: int, end: int) -> int:
    end = start + len(text[start:end].rstrip())
    while (last := max(start, text.rfind("\n", start, end) + 1)) < end:
        if not _SEPARATOR_LINE.fullmatch(text, last, end):
            return end
        end = last
        while end > start and text[end - 1].isspace():
            end -= 1
    return end


def _head(page: Page, extent: Extent, end: int) -> tuple[int, Span | None]:
    """Where the run of fields under the heading ends, and that heading.

    The run goes on past a blank line only to a field that is known to be about memory.
    """
    text, position, heading, has_fields = page.text, extent.head, extent.heading, False
    may_have_heading = extent.style == "comment"
    for _ in range(_MAX_HEAD_LINES):
        line = _NEXT_LINE.match(text, _next_line_start(text, position, end), end)
        if line is None or containing(page.outline.code_blocks, line.end() - 1):
            break
        if may_have_heading and heading is None and not has_fields and _HEADING.match(line[0]):
            heading = line.span()
        elif _is_known(page, line) or (
            _ANY_FIELD.match(line[0])
            and extent.style != "comment"
            and (
                text.count("\n", position, line.start()) == 1
                if has_fields
                else not _SENTENCE.fullmatch(line[0].strip())
            )
        ):
            has_fields = True
        else:
            break
        position = line.end()
    return position, heading


def _next_line_start(text: str, position: int, end: int) -> int:
    visible = position
    while visible < end and text[visible].isspace():
        visible += 1
    return max(position, text.rfind("\n", position, visible) + 1)


def _is_known(page: Page, line: re.Match[str]) -> bool:
    text = line[0].strip()
    if KEYWORDS_LINE.match(text) or (text.startswith("<!--") and text.endswith("-->")):
        return True
    if page.dates(*line.span()) and _ONLY_A_DATE.fullmatch(text):
        return True
    first = page.fields(*line.span())[:1]
    return any(c.placement == "line" or c.field.start - line.start() <= 3 for c in first)


def _title(page: Page, extent: Extent, heading: Span | None, end: int) -> Span:
    if extent.style == "front-matter" and (name := front_matter_name(page)):
        return name
    start = heading[0] if heading and heading[0] >= extent.start else extent.start
    lead = _TEXT_START.match(page.text, max(start, page.outline.body_start), min(end, start + 400))
    start = lead.end() if lead and lead.end() < end else start
    stop = min(end, line_end(page.text, start))
    comment = page.text.find("<!--", start + 1, stop)
    return trimmed(page.text, start, stop if comment < 0 else comment)


def _fields(page: Page, start: int, end: int, head_end: int) -> Iterator[Field]:
    # A bullet's first line is its running text, unless the field is all of it.
    running_until = start if page.text.startswith("#", start) else line_end(page.text, start)
    for field, key, placement in page.fields(start, end):
        at = field.start
        under_heading = at < head_end and (at >= running_until or placement == "line")
        read = read_value(
            page.text, field._replace(own=field.own or under_heading), key, page.order
        )
        # `TTL: 60s`, and `TTL: 3600` in running text, are about someone's cache.
        if not read or read.fault == "under-a-day" or (read.fault == "no-unit" and not read.own):
            continue
        # So may `TTL: 24h` be, even under a heading: that is too doubtful for an error.
        if under_heading and read.kind == "lifetime" and not read.fault:
            plain = read_value(page.text, field, key, page.order)
            read = read._replace(own=plain is not None and not plain.fault)
        yield read


def _dates(
    page: Page, span: Span, heading: Span | None, fields: list[Field]
) -> tuple[list[WrittenDate], list[WrittenDate]]:
    """The dates outside fields: those that mark the entry, and those in its prose."""
    taken = sorted(field.span for field in fields if field.kind != "category")
    marks: list[WrittenDate] = []
    if heading and heading[0] < span[0]:
        marks += page.dates(heading[0], min(heading[1], heading[0] + _LONGEST_HEADING))
    prose: list[WrittenDate] = []
    for found in page.dates(*span):
        if not containing(taken, found.start):
            in_heading = heading and heading[0] <= found.start < heading[1]
            (marks if in_heading or page.opens_line(found) else prose).append(found)
    return marks, prose


def _has_a_known_line(page: Page, start: int, end: int) -> bool:
    return any(_is_known(page, line) for line in _NEXT_LINE.finditer(page.text, start, end))


def _anchor(page: Page, extent: Extent, head_end: int, end: int) -> int:
    if extent.style == "front-matter":
        return page.text.rfind("\n", 0, page.outline.body_start - 1)
    if extent.appends:
        return line_end(page.text, end)
    # A list that merely opens with `Name: text` items is the note itself, and stays in one piece.
    if (
        extent.style == "line"
        and extent.heading
        and not _has_a_known_line(page, extent.head, head_end)
    ):
        head_end = extent.head
    return (
        head_end
        if page.text[head_end - 1 : head_end] in ("", "\n")
        else line_end(page.text, head_end)
    )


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
    if rules := list(_RULE.finditer(text, start, fields[-1].field.start)):
        return [c for c in fields if c.field.start >= rules[-1].end()]
    at = fields[-1].field.start
    is_apart = (
        _BLANK_LINE_ABOVE.search(text, start, at) and text[start : line_start(text, at)].strip()
    )
    is_last_line = line_end(text, at) >= end and not text.startswith(" ", line_start(text, at))
    others = page.fields(extents[0].start, line_start(text, at))
    is_alone = all(other.field.kind != "written" for other in others)
    return fields[-1:] if is_apart and is_last_line and is_alone else []
