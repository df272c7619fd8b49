"""What a piece of text has to take along when it moves: its leads and its link definitions.

The leads of a block are the headings that it stands under, and the paragraph that introduces it.
"Force push" means one thing under "Never:" and another under "Always:".
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property

from pi_memlint.markdown.document import MARKED_DIALECTS, Entry
from pi_memlint.markdown.outline import Block, link_label
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span
from pi_memlint.patterns import any_form, pattern
from pi_memlint.text import containing, line_end, line_start, merged

_BOLD_LINE = pattern(r"(\*\*|__)[^\n*]+\1[:：]?")
_BRACKETED = pattern(r"\[([^\[\]]+)\]")
_POINTS_AHEAD = pattern(
    r"(?i)^\s*[-*+|]|\b(?:never|always|not|no|avoid|only|must|following|below|these|this|if|when)\b|n't"
    r"|不|禁|勿|别|必须|以下|如下|" + any_form("không|đừng|luôn|cấm|sau đây")
)
# These rank below the six levels of headings.
_BOLD, _PARAGRAPH = 7, 8


class Context:
    """The leads and link definitions of one file."""

    def __init__(self, file: MemoryFile) -> None:
        self._file = file
        self._outline = file.scan.outline
        self._marked = [entry.span for entry in file.entries if entry.dialect in MARKED_DIALECTS]
        self._leads: list[list[Block]] = []
        """For each block."""
        opened: list[Block] = []
        previous = None
        for block in self._outline.blocks:
            rank = self._rank(block)
            goes_on = rank == _PARAGRAPH and previous in opened and self._introduces(opened[-1])
            if rank and not goes_on:
                opened = [lead for lead in opened if self._rank(lead) < rank]
            self._leads.append(opened)
            opened, previous = [*opened, block] if rank else opened, block
        self.open_at_end = [b for b in opened if self._rank(b) < _PARAGRAPH or self._introduces(b)]
        """The leads under which appended text would come to stand."""

    def leads(self, offset: int) -> list[Span]:
        """The leads of the block at an offset, outermost first."""
        return [span for span in self._above(offset) if not _is_a_statement(self._file.raw(span))]

    def _above(self, offset: int) -> list[Span]:
        """Its leads, and any other paragraph that stands before its list, table or code."""
        index = bisect_right(self._outline.blocks, offset, key=lambda block: block.start) - 1
        entry = containing(self._marked, offset)
        # An entry that a tool appended is no part of the one before it.
        above = [
            (lead.start, lead.end)
            for lead in (self._leads[index] if index >= 0 else ())
            if (holder := containing(self._marked, lead.start)) == entry
            or (lead.level and not holder)
        ]
        return above + self._within(self._outline.blocks[index], offset) if index >= 0 else above

    def _within(self, block: Block, offset: int) -> list[Span]:
        """The first lines of the list items around a nested line, or the head of a row's table."""
        text, starts = self._file.text, self._outline.passage_starts
        if block.kind == "table":
            head = line_end(text, line_end(text, block.start) + 1)
            return [(block.start, head)] if head < offset < block.end else []
        items = self._outline.items_around(starts[bisect_right(starts, offset) - 1])
        return sorted((item, line_end(text, item)) for item in items if offset < block.end)

    def with_leads(self, parts: Sequence[Span]) -> list[Span]:
        """The sorted `parts` and the leads that they lack, in the file's order."""
        leads, is_led = set[Span](), False
        for start, _ in parts:
            # After a lead, the statement that ends it is needed too.
            leads.update(found := self._above(start) if is_led else self.leads(start))
            is_led |= any(not self._file.text.startswith("#", at) for at, _ in found)
        return sorted({*parts, *(lead for lead in leads if not containing(parts, lead[0]))})

    def leads_others(self, entry: Entry) -> bool:
        """Whether the text after an entry would lose a lead if the entry went."""
        blocks = self._outline.blocks
        index = bisect_left(blocks, entry.end, key=lambda block: block.start)
        leads = self.leads(blocks[index].start) if index < len(blocks) else []
        return any(start >= entry.start for start, _ in leads)

    def definitions_for(self, parts: Iterable[Span]) -> list[Span]:
        """The link definitions and footnotes that these parts use, and that lie outside them."""
        definitions = self._outline.definitions
        if not definitions:
            return []
        spans = merged(parts)
        own = {start for start, _ in definitions.values()}
        uses = (use for span in spans for use in _BRACKETED.finditer(self._file.text, *span))
        used = {link_label(use[1]) for use in uses if use.start() not in own}
        needed = (definitions[label] for label in used & definitions.keys())
        return sorted(span for span in needed if not containing(spans, span[0]))

    def _rank(self, block: Block) -> int:
        """How far a block's effect reaches, as a heading's level does. 0 if it leads nothing."""
        text = self._file.raw((block.start, block.end))
        if block == self._outline.title or text == "## Entries":
            return 0
        if block.kind == "paragraph" and "\n" not in text and block.start in self._field_lines:
            return 0
        if block.kind in ("paragraph", "rule"):
            return _BOLD if _BOLD_LINE.fullmatch(text) else _PARAGRAPH
        return block.level

    def _introduces(self, block: Block) -> bool:
        return self._file.raw((block.start, block.end)).rstrip("*_").endswith((":", "："))

    @cached_property
    def _field_lines(self) -> set[int]:
        document = self._file.document
        fields = [*document.dates, *(field for entry in document.entries for field in entry.fields)]
        spans = filter(None, (document.keywords, *(field.span for field in fields)))
        return {line_start(self._file.text, start) for start, _ in spans}


def _is_a_statement(text: str) -> bool:
    """Whether it is a whole sentence that neither points at what follows nor gives an order."""
    return (
        text.endswith((".", "。")) and not text.startswith("#") and not _POINTS_AHEAD.search(text)
    )
