"""Reads a file's text into its document: entries, dates, and where it points at other files."""

import re

from pi_memlint.markdown import dialects, freeform
from pi_memlint.markdown.document import Document, PointerKind, Reading
from pi_memlint.markdown.entries import KEYWORDS_LINE, build_entry, file_dates, front_matter_name
from pi_memlint.markdown.loose_ends import find_loose_ends
from pi_memlint.markdown.outline import Outline
from pi_memlint.markdown.page import Page
from pi_memlint.markdown.tense import Tense
from pi_memlint.markdown.wording import says
from pi_memlint.model import Span, Unchanging
from pi_memlint.paths import FILE_NAME, stem_of
from pi_memlint.patterns import any_form, pattern
from pi_memlint.text import containing, merged, replace_spans

_CONTENT_LINE = pattern(r"^(?![ \t]*+(?:#|>|<!--|\| ?\d+ ?\|))[^\w\n]*+\w", re.MULTILINE)
_FINISHED = pattern(
    rf"(?im)^[^\w\n]*+{any_form('status|state|状态|trạng thái')}[*_` ]*+[:：=\n]\W{{0,12}}"
    r"(?:done|completed?|finished|implemented|shipped|merged|resolved|closed|archived|superseded"
    rf"|abandoned|cancell?ed|rejected|已?完成|已解决|已归档|{any_form('đã xong|xong|hoàn thành')})"
    r"(?![a-z]| *+[|/] *+\W* *+(?!\d)\w)"
)
_BARE_TIME = pattern(r"(?i)(?:[\W\d_年月日]|[TZ]\b|T(?=\d)|utc|[ap]m)*+")
_KEYWORDS_WITHIN = 4000
_NAME_BREAK = pattern(r"[_.-]++|(?<=[a-z])(?=[A-Z])")

_ITEM = r"^[ \t]*+(?:[-*+]|\d{1,4}[.)])[^\S\n]++"
# The topic writer does not escape its links, so CommonMark misses those with a space.
_UNESCAPED_ROW = pattern(_ITEM + r"\[[^\]\n]*+\]\(([^<\n].{0,255}?\.md)\)", re.MULTILINE)
_WHOLE_ITEM = pattern(
    _ITEM + r"(?:`([^`/\\\n]{1,255}\.md)`|([^\s`/\\\[*]{1,255}\.md))[^\S\n]*+$", re.MULTILINE
)
_NAME = pattern(r"`([^`\n]{1,255}\.md)`|(?<![^\s|*：])([^\s`|*：()\[\]]{1,255}\.md)\b")
_WIKI = pattern(r"\[\[([^\[\]|#\n]{1,255})(?:[|#][^\[\]\n]*+)?\]\]")
_NOT_A_FILE = pattern(r"[A-Za-z][A-Za-z0-9+.-]*+:(?!\d)|[#/~\\$<{]|www\.")


class Scan(Unchanging):
    """The one pass over a file's Markdown. Its document and its claims are both read from it."""

    def __init__(
        self, text: str, name: str, date_order: str | None, reading: Reading = "notes"
    ) -> None:
        super().__init__()
        self.text = text
        self.reading = reading
        self._name = name
        self._page = page = Page(text, name, date_order)
        self.outline = page.outline
        extents = freeform.orders(page) if reading == "instructions" else dialects.extents(page)
        self._dates = file_dates(page, extents)
        entries = (build_entry(page, extent, self._dates) for extent in extents)
        self.entries = tuple(filter(None, entries))
        self.tense = Tense(page, self.entries)

    def document(self) -> Document:
        """What is kept of it. Of a possible index, also what tells one from a handbook."""
        maybe_index = self.reading == "maybe an index"
        page, outline, text = self._page, self.outline, self.text
        content_lines = _CONTENT_LINE.findall(text, outline.body_start) if maybe_index else []
        return Document(
            body_start=outline.body_start,
            title=outline.title and outline.heading_text(outline.title),
            keywords=_keywords(page),
            name=front_matter_name(page),
            is_front_matter_note=dialects.front_matter_note(page) is not None,
            is_about_the_past=_is_finished(page) or _is_a_diary(page),
            is_a_plan=says(_NAME_BREAK.sub(" ", stem_of(self._name)), "plan"),
            has_entries_heading=dialects.entries_heading(page, len(text)) is not None,
            content_lines=len(content_lines),
            code_blocks=tuple(outline.code_blocks),
            comments=tuple(outline.comments),
            headings=tuple(map(outline.heading_text, outline.headings)),
            pointers=tuple(find_pointers(outline, maybe_index=maybe_index)),
            # Committed records know these spans. If entries come to be cut otherwise, keep them.
            cuts=tuple(entry.span for entry in self.entries),
            loose_ends=tuple(find_loose_ends(page, self.tense)),
            dates=tuple(self._dates),
            entries=self.entries,
        )


def _keywords(page: Page) -> Span | None:
    for line in KEYWORDS_LINE.finditer(page.text, 0, _KEYWORDS_WITHIN):
        if not containing(page.outline.code_blocks, line.start()):
            return line.span(1)
    return None


def _is_finished(page: Page) -> bool:
    """Whether a status at the top, before any section but its own, says so."""
    outline = page.outline
    if not outline.has_any(("stat", "状态", "ng th")):
        return False
    sections = (
        heading.start
        for heading in outline.headings[:4]
        if heading != outline.title and page.text[slice(*outline.heading_text(heading))] != "Status"
    )
    status = _FINISHED.search(page.text, 0, min(next(sections, _KEYWORDS_WITHIN), _KEYWORDS_WITHIN))
    # An indented one belongs to an item of a list.
    is_nested = status and status.start() >= outline.body_start and status[0].startswith(" ")
    return bool(status and not is_nested and not containing(outline.code_blocks, status.start()))


def _is_a_diary(page: Page) -> bool:
    outline = page.outline
    level = min((h.level for h in outline.headings if h != outline.title), default=0)
    spans = [outline.heading_text(h) for h in outline.headings if h.level == level]
    if len(spans) < 3:
        return False
    return 5 * sum(_is_a_bare_time(page, span) for span in spans) >= 4 * len(spans)


def _is_a_bare_time(page: Page, heading: Span) -> bool:
    dates = [(found.start, found.end) for found in page.dates(*heading)]
    rest = replace_spans(page.text, dates, "", heading)
    return bool((dates or ":" in rest) and _BARE_TIME.fullmatch(rest))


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
        and not (text.endswith("]](", 0, span[0]) and not FILE_NAME.fullmatch(text, *span))
    ]
