"""Decides where a long file is cut: between entries, else at headings, else between blocks.

From a handbook, as few entries as will do are moved, and its rules last.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from datetime import date

from pi_memlint.errors import UserError
from pi_memlint.markdown.document import MARKED_DIALECTS, Entry
from pi_memlint.markdown.outline import Block
from pi_memlint.memory.entries import category, entry_date
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span
from pi_memlint.patterns import any_form, pattern
from pi_memlint.repair.context import Context
from pi_memlint.text import complement, containing, count_lines, line_end, merged

_BETWEEN_ENTRIES, _BETWEEN_BLOCKS, _BETWEEN_LINES = 0, 7, 8
_SEPARATOR_AFTER = pattern(r"\s*?^§[ \t]*+(?:\n|\Z)", re.MULTILINE)
_BLANK_TO_THE_END = pattern(r"\s*+\Z")
_BLANK_LINES = pattern(r"(?:[ \t]*+\n)*+")
_GAP = 2
"""A line end and a blank line."""
_LEAST_FILL = 4
"""A better boundary is passed over if it would fill less than a quarter of a part."""

_PREFERENCE = pattern(
    r"(?i)\b(?:preferences?|rules?|conventions?|constraints?|guidelines?|feedback|always|never)\b"
    r"|偏好|规则|规范|约定|" + any_form("quy tắc|quy ước|sở thích")
)
_DECISION = pattern(r"(?i)\bdecisions?\b|决策|决定|" + any_form("quyết định"))


class Cutter:
    """Cuts one file into chunks that fit a limit."""

    def __init__(self, file: MemoryFile) -> None:
        self.context = Context(file)
        self._file = file
        self._outline = file.scan.outline
        self._headings = self._outline.headings
        self._preamble_end = file.entries[0].span[0] if file.entries else 0
        self._ranks = self._boundaries()
        self._offsets = sorted(self._ranks)

    def chunks(self, first_lines: int, max_lines: int, max_bytes: int | None) -> list[Span]:
        """Spans that together cover the text. The first has a limit of its own."""
        chunks, start = [], 0
        while start < len(self._file.text):
            room = lines = max_lines if start else first_lines
            end = self._end_of_chunk(start, lines, max_bytes)
            while lines > 1 and self.height([(start, end)]) - _GAP > room:
                lines -= 1
                end = self._end_of_chunk(start, lines, max_bytes)
            chunks.append((start, end))
            start = end
        return chunks

    def height(self, parts: Sequence[Span]) -> int:
        """The lines that these take with their leads and link definitions, all set apart."""
        spans = self.context.with_leads(parts)
        spans += self.context.definitions_for(spans)
        return sum(self._file.text.count("\n", *span) + _GAP for span in spans)

    def heading_over(self, offset: int) -> Block | None:
        """The heading that the text at `offset` stands under, or begins with."""
        index = bisect_right(self._headings, offset, key=lambda block: block.start) - 1
        heading = self._headings[index] if index >= 0 else None
        return heading if heading != self._outline.title else None

    def _end_of_chunk(self, start: int, max_lines: int, max_bytes: int | None) -> int:
        reach, last = self._reach(start, max_lines, max_bytes), len(self._file.text.rstrip())
        end = reach if reach >= last else self._best_cut(start, reach)
        return end if end < last else len(self._file.text)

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

    chosen: list[Entry] = []
    waiting = iter(sorted(file.entries, key=rank))
    excess = count_lines(file.text) - lines
    while excess > 0:
        for entry in waiting:
            if not cutter.context.leads_others(entry) and cutter.height([entry.span]) <= room:
                chosen.append(entry)
                excess -= file.text.count("\n", *with_spacing(file.text, entry.span))
            if excess <= 0:
                break
        else:
            return []
        excess = _lines_left(file, cutter, chosen) - lines
    groups: list[list[Entry]] = []
    for entry in sorted(chosen):
        if not groups or cutter.height([e.span for e in (*groups[-1], entry)]) > room:
            groups.append([])
        groups[-1].append(entry)
    return groups


def _lines_left(file: MemoryFile, cutter: Cutter, moved: Sequence[Entry]) -> int:
    """The lines of the file without these entries, but with the link definitions that it needs."""
    taken = merged(with_spacing(file.text, entry.span) for entry in moved)
    kept = complement(taken, len(file.text))
    added = sum(file.text.count("\n", *s) + _GAP for s in cutter.context.definitions_for(kept))
    return count_lines("".join(map(file.raw, kept))) + added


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
