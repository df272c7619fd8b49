"""Tells what a note states as true today from what it says of the past, or gives as an example."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

from pi_memlint.markdown.document import Entry
from pi_memlint.markdown.page import Page
from pi_memlint.model import Span
from pi_memlint.patterns import any_form, pattern
from pi_memlint.text import (
    containing,
    line_end,
    merged,
    overlapping,
    replace_spans,
)

_SUPERSEDED = r"superseded|deprecated|obsolete|outdated|废弃|弃用|过时|作废|取代|" + any_form(
    "lỗi thời|đã thay thế|đã bị thay"
)
# One of these puts its whole paragraph in the past, and what that paragraph introduces.
_GONE = pattern(
    rf"(?ai){_SUPERSEDED}|(?<![a-z_-])(?:removed|deleted|dropped|retired|renamed|replaced|legacy"
    r"|former(?:ly)?|previously|no longer|(?<!is )(?<!are )(?<!be )used to be|shipped|eliminated"
    r"|discovered (?:during|in)|historical|resolved|reverted|abandoned|(?:is|are|now) gone"
    r"|(?:do|does)(?: not|n't) exist"
    r"|(?:moved|merged|split|migrated|extracted) (?:from|to|into|out)|(?-i:FIXED|DONE|OLD)"
    r"|fixed(?= *+(?:[:)(*\]—]|$|in |by |on )))(?![a-z_-])"
    r"|删除了|删掉|已删|移除|已落地|已修复|已解决|已退役|已迁移|改名|更名|重命名|不再|曾经|原先|原来|旧版|"
    + any_form("đã xóa|đã xoá|đã bỏ|đã gỡ|đổi tên|không còn|trước đây|đã sửa")
)
# These do so for their own sentence, as does a supposition about the name, for which ¤ stands.
_PAST = pattern(
    r"(?ai)(?<![a-z_-])(?:didn't|did not|was|were|had|old|originally"
    r"|(?<!is )(?<!are )(?<!be )used to|(?:instead of|rather than)(?=[^,;]*¤)"
    r"|replaces|supersedes|upgraded|downgraded|bumped)(?![a-z_-])"
    r"|(?:^[\W\d]*+|[—:]\W*+(?=(?-i:[A-Z])))(?:built|added|created|fixed|implemented|wrote|rewrote"
    r"|refactored|updated|changed|moved|tried|corrected)\b(?! (?:with|on|using)\b)"
    r"|\b(?:would|might|may)\b[^¤,]{0,40}¤|\ban? \W{0,2}¤[^,]{0,60}\b(?:would|might)\b"
    r"|之前|以前|当时|旧的|替代|并入|" + any_form("đã từng|bản cũ")
)
# What a note denies, or says to remove or rename, is not claimed to be there.
_TO_BE_GONE = pattern(
    r"(?i)(?:\b(?:(?:remov|delet|renam|replac)(?:e|ing)|drop|not|no(?: [\w-]++)?)"
    r"|[删原]|删除|清理|没有)(?:[\W_]|\bn?or\b)*+\Z"
)
_HISTORY_HEADING = pattern(
    r"(?i)\b(?:history|change ?log|completed|done|fixed|archived?|old|recent changes|session \d)\b"
    r"|历史|已完成|变更记录|" + any_form("lịch sử|đã xong")
)
_EXAMPLE = pattern(
    r"(?ai)(?<![a-z])(?:e\.g\b|eg[:.]|for (?:example|instance)|such as|examples?\W{0,3}[:：]"
    r"|like(?= `)|(?:pascal|camel|snake_|kebab-)case)|例如|比如|示例|譬如|如[:： `]|"
    + any_form("ví dụ|chẳng hạn")
)
_EXAMPLE_HEADING = pattern(r"(?i)\bexamples?\b|示例|" + any_form("ví dụ"))
_STATUS = pattern(
    rf"(?im)^[^\w\n]*+(?:{any_form('status|状态|trạng thái')}[^\w\n]*+"
    r"(?:resolved|fixed|已解决|已修复"
    rf"|已?(?:{_SUPERSEDED}))|已?(?:{_SUPERSEDED})(?![a-z]| [a-z]*+ [a-z]))"
)
_STATUS_WORDS = re.findall(r"[^|()?:]+", f"{_SUPERSEDED}|resolved|fixed|已解决|已修复")
_DATE_LABEL = pattern(r"[^\w`]*+(?:(?![a-z].*[a-z] \Z)\w++(?: \w++){0,2})?[^\w`]*+")
_AFTER_A_DATE = pattern(r"[\d:TZ+. *_)\]]*+(?:[(（|,].*[^:：])?")
_LONGEST_LABEL = 80
_SENTENCE_END = pattern(r"(?<!e\.g)(?<!i\.e)(?<!etc)[.!?][*_)]*+\s|[。！？；]")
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

    def is_current(self, span: Span) -> bool:
        """Whether what stands there is stated as true today."""
        at = span[0]
        if self.is_set_aside(at) or self._speaks_of_the_gone(self._passage(at)):
            return False
        before, after = self.sentence(span)
        # An example in brackets ends with them.
        example = max((match.end() for match in _EXAMPLE.finditer(before)), default=None)
        if example and before.count(")", example) <= before.count("(", example):
            return False
        return not (_TO_BE_GONE.search(before[-32:]) or _PAST.search(f"{before}¤ {after}"))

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
            if is_date_line and not _GONE.search(text, start, end):
                below_dates.append(end + 1)
        return sorted({*self._outline.passage_starts, *below_dates})

    def _speaks_of_the_gone(self, passage: Span) -> bool:
        if passage not in self._is_gone:
            leads = map(self._prose, self._leads(passage[0]))
            self._is_gone[passage] = bool(_GONE.search(self._prose(passage))) or any(
                _GONE.search(lead)
                or _EXAMPLE.search(lead[-16:])
                or _EXAMPLE_HEADING.search(lead[:32])
                for lead in leads
            )
        return self._is_gone[passage]

    def _leads(self, at: int) -> Iterator[Span]:
        """The line that introduces a list or block, and the first of each item around an offset."""
        outline, starts = self._outline, self._outline.passage_starts
        if introduction := outline.introduction(at):
            yield introduction
        for item in outline.items_around(starts[bisect_right(starts, at) - 1]):
            yield item, line_end(self._text, item, item + _REACH)

    @cached_property
    def _past_parts(self) -> list[Span]:
        """The sections whose heading is about the past, and the entries whose status is."""
        text, outline, parts = self._text, self._outline, []
        opened = None
        for heading in outline.headings:
            if opened and heading.level <= opened.level:
                parts.append((opened.start, heading.start))
                opened = None
            words = self._prose(outline.heading_text(heading))
            is_past = _GONE.search(words) or (
                heading != outline.title
                and (_HISTORY_HEADING.search(words) or _EXAMPLE_HEADING.search(words))
            )
            opened = opened or (heading if is_past else None)
        parts += [(opened.start, len(text))] if opened else []
        starts = [heading.start for heading in outline.headings]
        for match in _STATUS.finditer(text) if outline.has_any(_STATUS_WORDS) else ():
            if entry := containing(self._entries, match.start()):
                # Under a heading inside the entry, it is that section's status.
                at = bisect_right(starts, match.start())
                is_inner = at > 1 and starts[at - 1] > entry[0]
                end = starts[at] if at < len(starts) else entry[1]
                parts.append((starts[at - 1], end) if is_inner else entry)
        return merged(parts)

    def _prose(self, span: Span) -> str:
        code = overlapping(self._outline.code_spans, *span)
        return replace_spans(self._text, code, "`", span)
