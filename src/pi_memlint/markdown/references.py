"""Finds where a file points at others: links, the rows of an index, and paths in prose."""

import re
from collections.abc import Iterator, Sequence

from pi_memlint.markdown.document import Entry, PointerKind
from pi_memlint.markdown.outline import Outline
from pi_memlint.model import Span
from pi_memlint.patterns import any_form, both_forms, pattern
from pi_memlint.text import containing, line_end, merged

_ITEM = r"^[ \t]*+(?:[-*+]|\d{1,4}[.)])[^\S\n]++"
# The topic writer does not escape its links, so CommonMark misses those with a space.
_UNESCAPED_ROW = pattern(_ITEM + r"\[[^\]\n]*+\]\(([^<\n].{0,255}?\.md)\)", re.MULTILINE)
_WHOLE_ITEM = pattern(
    _ITEM + r"(?:`([^`/\\\n]{1,255}\.md)`|([^\s`/\\\[*]{1,255}\.md))[^\S\n]*+$", re.MULTILINE
)
_NAME = pattern(r"`([^`\n]{1,255}\.md)`|(?<![^\s|*：])([^\s`|*：()\[\]]{1,255}\.md)\b")
_WIKI = pattern(r"\[\[([^\[\]|#\n]{1,255})(?:[|#][^\[\]\n]*+)?\]\]")
_NOT_A_FILE = pattern(r"[A-Za-z][A-Za-z0-9+.-]*+:(?!\d)|[#/~\\$<{]|www\.")

_PATH_IN_CODE = pattern(
    r"(?<![^\s`=(\"'])(?:\./)?([\w.@+\[][\w.@+\[\]/\u0300-\u036f-]{1,240}+)(?=[\s`:#),\"'])"
)
_PATH_IN_PROSE = pattern(
    r"(?a)(?<![\w/:.@~\\`-])(?<!\]\()(?:\./)?([\w.-]{1,80}+(?:/[\w.@-]{1,80}+){1,16}+/?)"
)
_FILE_NAME = pattern(r".+\.[A-Za-z]\w{0,9}|\.[a-z]{3,}|[A-Z][a-z]+file")
_SUPERSEDED_WORDS = both_forms(
    "superseded|deprecated|obsolete|outdated|"
    "废弃|弃用|过时|作废|被取代|已取代|lỗi thời|đã thay thế|đã bị thay"
)
_SUPERSEDED_LINE = pattern(rf"(?:{'|'.join(_SUPERSEDED_WORDS)})[^\n]*+", re.IGNORECASE)
_STATUS_LEAD = pattern(
    rf"[\W_]*+(?:{any_form('status|状态|trạng thái')}[\W_]*+)?已?", re.IGNORECASE
)


def find_pointers(outline: Outline, *, maybe_index: bool) -> list[tuple[PointerKind, Span]]:
    text = outline.text
    found: dict[int, tuple[PointerKind, Span]] = {}
    if maybe_index:
        forms: tuple[tuple[PointerKind, re.Pattern[str]], ...] = (
            ("name", _NAME),
            ("wiki", _WIKI),
            ("item", _WHOLE_ITEM),
            ("link", _UNESCAPED_ROW),
        )
        for kind, form in forms:
            spans = (match.span(match.lastindex or 0) for match in form.finditer(text))
            found |= {span[0]: (kind, span) for span in spans}
    found |= {span[0]: ("link", span) for span in outline.link_targets}
    targets = merged(span for kind, span in found.values() if kind == "link")
    return [
        (kind, span)
        for _, (kind, span) in sorted(found.items())
        if (kind == "link" or not containing(targets, span[0]))
        and not containing(outline.code_blocks, span[0])
        and not containing(outline.comments, span[0])
        and (not _NOT_A_FILE.match(text, *span) or (kind == "link" and text[span[0]] == "#"))
        # In `[[name]](a remark)`, the parentheses are no target.
        and not (text.endswith("]](", 0, span[0]) and not _FILE_NAME.fullmatch(text, *span))
    ]


def find_mentions(outline: Outline, entries: Sequence[Entry]) -> list[Span]:
    mentions = sorted([*_paths_in_code(outline), *_paths_in_prose(outline)])
    superseded = _superseded(outline.text, entries) if mentions else []
    return [
        span
        for span in mentions
        if not containing(outline.struck, span[0]) and not containing(superseded, span[0])
    ]


def _paths_in_code(outline: Outline) -> Iterator[Span]:
    for start, end in outline.code_spans:
        for match in _PATH_IN_CODE.finditer(outline.text, start, end):
            if "/" in match[1] or _FILE_NAME.fullmatch(match[1]):
                yield match.span(1)


def _paths_in_prose(outline: Outline) -> Iterator[Span]:
    """The paths outside backticks, where only `folder/name.ext` is surely one."""
    text, end = outline.text, 0
    while (slash := text.find("/", end)) >= 0:
        start = max(end, text.rfind("\n", end, slash) + 1)
        end = line_end(text, slash)
        for match in _PATH_IN_PROSE.finditer(text, start, end):
            path = match[1].rstrip(".")
            if _FILE_NAME.fullmatch(path.rpartition("/")[2]) and not outline.in_code(match.start()):
                yield match.start(1), match.start(1) + len(path)


def _superseded(text: str, entries: Sequence[Entry]) -> list[Span]:
    """Each line with such a word; the whole entry if it stands in its title or as its status."""
    lowered = text.lower()
    if not any(word in lowered for word in _SUPERSEDED_WORDS):  # Far quicker than the pattern.
        return []
    extents = [entry.span for entry in entries]
    spans: list[Span] = []
    for match in _SUPERSEDED_LINE.finditer(text):
        start = text.rfind("\n", 0, match.start()) + 1
        entry = containing(extents, start)
        marks_entry = entry and (
            entry[0] == start or _STATUS_LEAD.fullmatch(text, start, match.start())
        )
        span = entry if entry and marks_entry else (start, match.end())
        while spans and spans[-1][0] >= span[0]:
            span = span[0], max(span[1], spans.pop()[1])
        if not spans or spans[-1][1] <= span[0]:
            spans.append(span)
    return spans
