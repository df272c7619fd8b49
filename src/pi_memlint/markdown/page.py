"""What dialects get to look at, and what they answer with."""

import re
from bisect import bisect_left
from typing import NamedTuple

from pi_memlint.dates import WrittenDate, find_dates, is_part_of_name
from pi_memlint.markdown.document import FieldStyle
from pi_memlint.markdown.fields import Candidate, find_candidates
from pi_memlint.markdown.outline import Block, Outline
from pi_memlint.markdown.values import read_value
from pi_memlint.model import Span
from pi_memlint.patterns import any_form, pattern
from pi_memlint.text import containing

_LONGEST_LEAD = 32
_LINE_OPENING = pattern(
    rf"\n[\W_]*?(?:\d{{1,3}}[.)] |\[[xX]\] )?[\W_]*+(?:HANDOFF |{any_form('ngày|ngay')} )?\Z", re.I
)


class Extent(NamedTuple):
    """Where a dialect says an entry is."""

    start: int
    end: int
    dialect: str
    style: FieldStyle
    head: int
    """The end of its heading or stamp, or else its start. Its own fields follow."""
    heading: Span | None = None
    """The heading whose date it takes, which may be that of the section around it."""
    continues: bool = False
    """It starts an entry only after another of the same dialect."""
    appends: bool = False
    """A new field goes after its last line, since it has no heading or stamp to go below."""


class Page:
    """A file's text with its outline, dates and possible fields."""

    def __init__(self, text: str, name: str, order: str | None) -> None:
        self.text = text
        self.name = name
        self.order = order
        self.outline = Outline(text)
        self.dates_in_name = list(find_dates(name.replace("_", "-"), 0, len(name), order))
        self._fields, self._candidates = find_candidates(self.outline)
        self._dates = [
            found
            for found in find_dates(text, 0, len(text), order)
            if not containing(self.outline.code_blocks, found.start)
            and not is_part_of_name(text, found)
        ]

    def candidates(self, start: int, end: int) -> list[Candidate]:
        """The possible fields by which a dialect may cut the text."""
        return _between(self._candidates, start, end)

    def fields(self, start: int, end: int) -> list[Candidate]:
        """All the possible fields, however they were typed."""
        return _between(self._fields, start, end)

    def dates(self, start: int, end: int) -> list[WrittenDate]:
        if not self._dates:
            return []
        first, last = (bisect_left(self._dates, at, key=lambda d: d.start) for at in (start, end))
        return self._dates[first:last]

    def opens_line(self, found: WrittenDate) -> bool:
        start = max(0, found.start - _LONGEST_LEAD)
        lead = self.text[start : found.start] if start else f"\n{self.text[: found.start]}"
        return _LINE_OPENING.match(lead, max(0, lead.rfind("\n"))) is not None

    def is_field(self, block: Block) -> bool:
        """Whether the block opens with a date or lifetime field, or is a comment with one."""
        if not self._candidates:
            return False
        first_line = self.text[block.start : block.end].partition("\n")[0]
        end = block.end if block.kind == "html" else block.start + len(first_line)
        unbracketed = first_line.strip("-*+ [【]】")
        for field, key, placement in self.candidates(block.start, end):
            stands_alone = placement == "line" or (placement == "comment" and block.kind == "html")
            opens = placement == "brackets" and unbracketed == self.text[slice(*field.span)]
            if field.kind != "category" and (stands_alone or opens):
                read = read_value(self.text, field, key, self.order)
                remark = self.text[read.value[1] : field.end] if read else ""
                if read and remark.count(" ") < 4:
                    return True
        return False


def _between(candidates: list[Candidate], start: int, end: int) -> list[Candidate]:
    if not candidates:
        return []
    first, last = (bisect_left(candidates, at, key=lambda c: c.field.start) for at in (start, end))
    return candidates[first:last]
