"""Tells what a note states as true today from what it says of the past, or gives as an example.

The words are in `rules/wording.toml`. This module knows where to look for them.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from pi_memlint.markdown.document import Entry
from pi_memlint.markdown.page import Page
from pi_memlint.markdown.wording import SUBJECT, says, words
from pi_memlint.model import Span
from pi_memlint.paths import nfc
from pi_memlint.patterns import pattern
from pi_memlint.text import (
    containing,
    line_end,
    merged,
    overlapping,
    replace_spans,
)

_GONE = "gone", "superseded"
_LABEL = pattern(r"[\s#/*_;<!|-]*+(.*?)[\s*_:：>-]*+(?:[(（].*)?")
_COMMENT = pattern(r"[ \t]*+(?://|#|--|/\*|<!--)")
_DIFF = pattern(r"\s*+[`~]{3,}+ *+(?:diff|patch)")
_CELL_END = pattern(r"(?<!\\)\|")
_DATE_LABEL = pattern(r"[^\w`]*+(?:(?![a-z].*[a-z] \Z)\w++(?: \w++){0,2})?[^\w`]*+")
_AFTER_A_DATE = pattern(r"[\d:TZ+. *_)\]]*+(?:[(（|,].*[^:：])?")
_LONGEST_LABEL = 80
_SENTENCE_END = pattern(r"(?<!e\.g)(?<!i\.e)(?<!etc)[.!?][*_)]*+\s|[。！？；]")
_PATH = pattern(r"(?a)(?<![\w./-])/*+[\w.-]++/[\w./-]*(?:\.[a-z]\w*+|/)(?![\w/-])")
"""It has a slash, and ends with a suffix or another: "removed/renamed" is none."""
_REACH = 1500
"""How far wording is looked for, so that one huge paragraph takes linear time."""


class Tense:
    """Judges places in one text by the wording around them."""

    def __init__(self, page: Page, entries: Sequence[Entry]) -> None:
        self._page = page
        self._outline = page.outline
        self._text = page.text
        self._entries = [entry.span for entry in entries]
        self._is_gone: dict[Span, bool] = {}
        self._has_no_claim_below: dict[Span, bool] = {}

    def is_current(self, span: Span) -> bool:
        """Whether what stands there is stated as true today."""
        at = span[0]
        if self.is_set_aside(at) or self._speaks_of_the_gone(self._passage(at)):
            return False
        block = containing(self._outline.code_blocks, at)
        if block and _DIFF.match(self._text, block[0]):
            return False
        before, after = self.sentence(span)
        # An example in brackets ends with them.
        example = max((match.end() for match in words("example").finditer(before)), default=None)
        if example and before.count(")", example) <= before.count("(", example):
            return False
        column = self._head_of_column(at)
        if column and (_is_former_label(column) or says(column, "example-label")):
            return False
        return not says(f"{before}{SUBJECT} {after}", "past", "unwanted")

    def says_of(self, span: Span, wording: str) -> bool:
        """Whether the sentence around a span has any words of a list."""
        return says(f"{SUBJECT} ".join(self.sentence(span)), wording)

    def is_set_aside(self, at: int) -> bool:
        """Whether it is struck through, in a comment, or under a heading about the past."""
        outline = self._outline
        return any(containing(s, at) for s in (outline.struck, outline.comments, self._past_parts))

    def sentence(self, span: Span) -> tuple[str, str]:
        """The words of its sentence before and after a span, without any code."""
        start, end = self._passage(span[0])
        before = self._prose((max(start, span[0] - 300), span[0]))
        after = self._prose((span[1], max(span[1], min(end, span[1] + 300))))
        return _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after)[0]

    def _passage(self, at: int) -> Span:
        """The paragraph, list item or table row around an offset; in a code block, the line."""
        text, starts = self._text, self._passage_starts
        index = bisect_right(starts, at)
        # A long one is cut at fixed places, so that its lines share their pieces.
        floor = at - at % _REACH
        start = max(starts[index - 1], floor - _REACH)
        end = min(starts[index] if index < len(starts) else len(text), floor + 2 * _REACH)
        if containing(self._outline.code_blocks, at):
            return max(start, text.rfind("\n", start, at) + 1), line_end(text, at, end)
        return start, start + len(text[start:end].rstrip())

    @cached_property
    def _passage_starts(self) -> list[int]:
        """Where passages start. A date line ends one: `Updated:` says nothing of what follows."""
        text, below_dates = self._text, []
        for day in self._page.dates(0, len(text)):
            start = text.rfind("\n", max(0, day.start - _LONGEST_LABEL), day.start) + 1
            end = line_end(text, day.end, day.end + _LONGEST_LABEL)
            is_date_line = _DATE_LABEL.fullmatch(text, start, day.start) and (
                _AFTER_A_DATE.fullmatch(text, day.end, end)
            )
            if is_date_line and not says(text[start:end], *_GONE):
                below_dates.append(end + 1)
        return sorted({*self._outline.passage_starts, *below_dates})

    def _speaks_of_the_gone(self, passage: Span) -> bool:
        if passage not in self._is_gone:
            leads = self._leads(passage[0])
            self._is_gone[passage] = says(self._prose(passage), *_GONE) or any(
                map(self._leads_to_no_claim, leads)
            )
        return self._is_gone[passage]

    def _leads_to_no_claim(self, lead: Span) -> bool:
        """Whether a line introduces what is gone, wrong or an example."""
        if lead not in self._has_no_claim_below:
            line = self._prose(lead)
            is_example = says(line[-16:], "example") or says(line[:32], "example-label")
            self._has_no_claim_below[lead] = (
                is_example or says(line, *_GONE) or _is_former_label(line)
            )
        return self._has_no_claim_below[lead]

    def _leads(self, at: int) -> Iterator[Span]:
        """The line that introduces a list or block, and the first of each item around an offset.

        In a code block, also a heading right above it, and the comment that heads its run of lines.
        """
        text, outline, starts = self._text, self._outline, self._outline.passage_starts
        if introduction := outline.introduction(at):
            yield introduction
        for item in outline.items_around(starts[bisect_right(starts, at) - 1]):
            yield item, line_end(text, item, item + _REACH)
        if block := containing(outline.code_blocks, at):
            above = outline.block_at(block[0] - 1)
            if above and above.level and above != outline.title:
                yield outline.heading_text(above)
            floor = max(block[0], at - _REACH)
            while at > floor and text[at - 2 : at] != "\n\n":
                at = max(floor, text.rfind("\n", floor, at - 1) + 1)
                if _COMMENT.match(text, at):
                    yield at, line_end(text, at, at + _REACH)
                    break

    def _head_of_column(self, at: int) -> str:
        """In a table's row, the words at the top of the column."""
        text, table = self._text, self._outline.block_at(at)
        if table is None or table.kind != "table":
            return ""
        head = table.start, line_end(text, table.start, table.start + _REACH)
        heads = _CELL_END.split(self._prose(head))
        column = len(_CELL_END.findall(text, self._passage(at)[0], at))
        return heads[column] if column < len(heads) else ""

    @cached_property
    def _past_parts(self) -> list[Span]:
        """The sections whose heading is about the past, and the entries whose status is."""
        text, outline, parts = self._text, self._outline, []
        opened = None
        for heading in outline.headings:
            if opened and heading.level <= opened.level:
                parts.append((opened.start, heading.start))
                opened = None
            title = self._prose(outline.heading_text(heading))
            is_past = says(title, *_GONE) or (
                heading != outline.title and says(title, "history-heading", "example-label")
            )
            opened = opened or (heading if is_past else None)
        parts += [(opened.start, len(text))] if opened else []
        starts = [heading.start for heading in outline.headings]
        for match in _closing_status().finditer(text):
            if entry := containing(self._entries, match.start()):
                # Under a heading inside the entry, it is that section's status.
                at = bisect_right(starts, match.start())
                is_inner = at > 1 and starts[at - 1] > entry[0]
                end = starts[at] if at < len(starts) else entry[1]
                parts.append((starts[at - 1], end) if is_inner else entry)
        return merged(parts)

    def _prose(self, span: Span) -> str:
        """The words there, with a backtick for each piece of code and each path."""
        code = overlapping(self._outline.code_spans, *span)
        return _PATH.sub("`", nfc(replace_spans(self._text, code, "`", span)))


def _is_former_label(line: str) -> bool:
    """Whether all that a line says is "Before", "Bad" or the like."""
    label = _LABEL.fullmatch(line.strip()[:_LONGEST_LABEL])
    return bool(label and words("former-label").fullmatch(label[1]))


@cache
def _closing_status() -> re.Pattern[str]:
    """A line that calls its entry settled or superseded. It needs no key to say the latter."""
    key, settled, superseded = (words(name).pattern for name in ("status", "settled", "superseded"))
    line = rf"{key}[^\w\n]*+(?:{settled}|已?{superseded})|已?{superseded}(?! [a-z]*+ [a-z])"
    return re.compile(rf"(?im)^[^\w\n]*+(?:{line}|{unicodedata.normalize('NFD', line)})")
