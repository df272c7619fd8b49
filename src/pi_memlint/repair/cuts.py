"""Decides where a long file is cut: between entries, else at headings, else between blocks.

From a handbook, as few entries as will do are moved, and its rules last.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from datetime import date
from functools import cached_property

from pi_memlint.errors import UserError
from pi_memlint.markdown.document import MARKED_DIALECTS, Entry
from pi_memlint.markdown.outline import Block
from pi_memlint.memory.entries import category, entry_date
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span
from pi_memlint.patterns import any_form, pattern
from pi_memlint.text import containing, count_lines, line_end

_BETWEEN_ENTRIES, _BETWEEN_BLOCKS, _BETWEEN_LINES = 0, 7, 8
_SEPARATOR_AFTER = pattern(r"\s*?^§[ \t]*+(?:\n|\Z)", re.MULTILINE)
_BLANK_TO_THE_END = pattern(r"\s*+\Z")
_BLANK_LINES = pattern(r"(?:[ \t]*+\n)*+")
_DEFINITION = pattern(r"(?m)^(\[[^\]\n^]++\]): \S.*")
_LEAST_FILL = 4
"""A better boundary is passed over if it would fill less than a quarter of a part."""

_PREFERENCE = pattern(
    r"(?i)\b(?:preferences?|rules?|conventions?|constraints?|guidelines?|feedback|always|never)\b"
    r"|偏好|规则|规范|约定|" + any_form("quy tắc|quy ước|sở thích")
)
_DECISION = pattern(r"(?i)\bdecisions?\b|决策|决定|" + any_form("quyết định"))


class Cutter:
    def __init__(self, file: MemoryFile) -> None:
        self._file = file
        self._outline = file.scan.outline
        self._headings = self._outline.headings
        self._preamble_end = file.entries[0].span[0] if file.entries else 0
        self._ranks = self._boundaries()
        self._offsets = sorted(self._ranks)

    def chunks(self, first_lines: int, max_lines: int, max_bytes: int | None) -> list[Span]:
        """Spans that together cover the text. The first has a limit of its own."""
        text, chunks, start = self._file.text, [], 0
        last = len(text.rstrip())
        while start < len(text):
            reach = self._reach(start, max_lines if start else first_lines, max_bytes)
            end = reach if reach >= last else self._best_cut(start, reach)
            end = end if end < last else len(text)
            chunks.append((start, end))
            start = end
        return chunks

    def heading_over(self, offset: int) -> Block | None:
        """The heading that the text at `offset` stands under, or begins with."""
        index = bisect_right(self._headings, offset, key=lambda block: block.start) - 1
        heading = self._headings[index] if index >= 0 else None
        return heading if heading != self._outline.title else None

    def leads_of(self, entry: Entry) -> list[Span]:
        """The heading and the introducing line without which a bullet or paragraph means little."""
        if entry.dialect not in ("bullet", "paragraph"):
            return []
        heading = self.heading_over(entry.start)
        leads = [heading and (heading.start, heading.end), self._outline.introduction(entry.start)]
        return list(filter(None, leads))

    def definitions_for(self, entries: Sequence[Entry]) -> list[Span]:
        """The link definitions elsewhere in the file that these entries use."""
        text = (
            "\n".join(self._file.raw(entry.span) for entry in entries) if self._definitions else ""
        )
        return [
            span for label, span in self._definitions if label in text and f"{label}:" not in text
        ]

    @cached_property
    def _definitions(self) -> list[tuple[str, Span]]:
        return [(match[1], match.span()) for match in _DEFINITION.finditer(self._file.text)]

    def _reach(self, start: int, max_lines: int, max_bytes: int | None) -> int:
        text, end, size = self._file.text, start, 0
        for _ in range(max_lines):
            following = text.find("\n", end) + 1 or len(text)
            size += len(text[end:following].encode())
            if max_bytes and size > max_bytes:
                break
            end = following
        return end

    def _best_cut(self, start: int, reach: int) -> int:
        possible = self._offsets[
            bisect_right(self._offsets, start) : bisect_right(self._offsets, reach)
        ]
        if not possible:
            line = self._file.lines.number(start)
            raise UserError(
                f"the code block or line at line {line} fits in no part, and is never cut. "
                "Move it to a file of its own outside memory, and link to it."
            )
        worthwhile = [
            offset
            for offset in possible
            if (self._ranks[offset] == _BETWEEN_ENTRIES and offset > self._preamble_end)
            or (
                self._ranks[offset] < _BETWEEN_LINES
                and _LEAST_FILL * (offset - start) >= reach - start
            )
        ]
        possible = [offset for offset in possible if offset > self._preamble_end] or possible
        return min(worthwhile or possible, key=lambda offset: (self._ranks[offset], -offset))

    def _boundaries(self) -> dict[int, int]:
        """The rank of each offset at which a part may begin; lower is better."""
        outline, entries = self._outline, self._file.entries
        ranks = dict.fromkeys(self._inner_lines(outline.blocks), _BETWEEN_LINES)
        starts = {entry.start for entry in entries}
        extents = [entry.span for entry in entries]
        for previous, block in zip(outline.blocks, outline.blocks[1:], strict=False):
            # A heading stays with what follows it.
            if not previous.level:
                is_between = (
                    block.level and not containing(extents, block.start) and len(entries) > 1
                )
                ranks[block.start] = (
                    _BETWEEN_ENTRIES if is_between else block.level or _BETWEEN_BLOCKS
                )
            elif block.start in starts:
                starts.remove(block.start)
        return ranks | dict.fromkeys(starts, _BETWEEN_ENTRIES)

    def _inner_lines(self, blocks: Sequence[Block]) -> list[int]:
        """The last resort, for a paragraph, table or nested list that fills a part by itself."""
        lines, outline = self._file.lines, self._outline
        starts = (
            lines.span(number)
            for block in blocks
            if not block.level
            for number in range(lines.number(block.start) + 1, lines.number(block.end) + 1)
        )
        return [
            start
            for start, end in starts
            if not (
                containing(outline.code_blocks, start) or containing(outline.code_blocks, end - 1)
            )
            and not containing(outline.comments, start)
        ]


def entries_to_move(
    file: MemoryFile, cutter: Cutter, lines: int, room: int, today: date
) -> list[list[Entry]]:
    """The entries whose going leaves `lines`, in groups of at most `room` lines.

    There are none if moving whole entries is not enough.
    """

    def rank(entry: Entry) -> tuple[int, date, int]:
        heading = cutter.heading_over(entry.start)
        label = category(file, entry)
        if label == "default":
            label = file.raw((heading.start, heading.end)) if heading else ""
        standing = 2 if _PREFERENCE.search(label) else 1 if _DECISION.search(label) else 0
        # Writers that append have the oldest first; people put what matters most first.
        place = entry.start if entry.dialect in MARKED_DIALECTS else -entry.start
        return standing, entry_date(entry, today) or date.min, place

    excess, chosen = count_lines(file.text) - lines, []
    for entry in sorted(file.entries, key=rank):
        if excess > 0 and _height(file, entry.span) <= room - 2:
            chosen.append(entry)
            excess -= file.text.count("\n", *with_spacing(file.text, entry.span))
    if excess > 0:
        return []
    groups: list[list[Entry]] = []
    used, above = room, list[Span]()
    for entry in sorted(chosen):
        leads, height = cutter.leads_of(entry), _height(file, entry.span)
        height += 2 * len(cutter.definitions_for([entry]))
        if used + height + 2 * len(leads) * (leads != above) > room:
            groups.append([])
            used, above = 0, []
        groups[-1].append(entry)
        used, above = used + height + 2 * len(leads) * (leads != above), leads
    return groups


def _height(file: MemoryFile, span: Span) -> int:
    return file.text.count("\n", *span) + 2


def with_spacing(text: str, span: Span) -> Span:
    """The entry's lines, and one side of whatever set it apart from its neighbours."""
    start, end = span[0], min(line_end(text, span[1]) + 1, len(text))
    if separator := _SEPARATOR_AFTER.match(text, end):
        end = separator.end()
    elif _BLANK_TO_THE_END.match(text, end) and text[:start].rstrip().endswith("\n§"):
        start = text.rindex("§", 0, start)
    if (start == 0 or text.endswith("\n\n", 0, start)) and (blank := _BLANK_LINES.match(text, end)):
        end = blank.end()
    if end == len(text) and text.endswith("\n\n", 0, start):
        start -= 1
    return start, end
