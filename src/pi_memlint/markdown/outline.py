"""One CommonMark parse of a file, reduced to the spans that memory needs."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from pi_memlint.markdown.commonmark import BlockKind, ranges
from pi_memlint.markdown.unclosed import fresh_starts
from pi_memlint.model import Span
from pi_memlint.patterns import pattern
from pi_memlint.text import containing, line_start, trimmed

# Front matter is found by its look, since much of it is not valid YAML.
_FRONT_MATTER_START = pattern(
    r"\n*+(---|\+\+\+)[ \t]*+\n(?:[ \t]*+(?:#.*+)?\n)*+[ \t]*+[\w\"' -]{1,60}[:：=]"
)
_FRONT_MATTER_END = pattern(r"^(?:---|\+\+\+|\.\.\.)[ \t]*$\n?", re.MULTILINE)
_UNDERLINED_TITLE = pattern(r"[^\n:：]{0,80}[^\s.。!?:：][ \t]*+\n[ \t]*+-++")
_BLANK_LINE = pattern(r"\n[ \t]*+\n")
_TARGET = pattern(r"\s*+(?:<([^<>\n]*+)>|(\S++))")


class Block(NamedTuple):
    """A top-level block, or an item of a top-level list."""

    kind: BlockKind
    start: int
    end: int
    level: int = 0


class Outline:
    """The blocks, headings, code, links and comments of a text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.body_start = _front_matter_end(text)
        found = ranges(text, [self.body_start, len(text)])
        self._fresh_starts = [at for at in fresh_starts(text, found) if at > self.body_start]
        if self._fresh_starts:
            found = ranges(text, [self.body_start, *self._fresh_starts, len(text)])
        self._has_hash_headings = "\n## " in text
        self.top_blocks: list[tuple[int, int, BlockKind, int]] = found["blocks"]
        """As the parser gave them. `blocks` refines them, which takes longer."""
        # A file that is one entry needs no other blocks, and those are most of the work.
        underlined_or_not = (self._block(*block) for block in self.top_blocks if block[3])
        self.headings = [block for block in underlined_or_not if block.level]
        self.code_blocks: list[Span] = found["CodeBlock"]
        self.code_spans: list[Span] = found["Code"]
        self.struck = _outermost(found["Strikethrough"])
        self.link_targets = sorted(_targets(text, found["Link"], found["Definition"]))
        self.comments = list(self._comments())

    @cached_property
    def blocks(self) -> list[Block]:
        return [self._block(*block) for block in self.top_blocks]

    def has_any(self, words: Iterable[str]) -> bool:
        """Whether the text has one of these words, in any ASCII case. A pattern is far slower."""
        return any(map(self._lowered.__contains__, map(str.encode, words)))

    @cached_property
    def _lowered(self) -> bytes:
        return self.text.encode(errors="replace").lower()

    def in_code(self, offset: int) -> bool:
        return bool(containing(self.code_blocks, offset) or containing(self.code_spans, offset))

    def between(self, start: int, end: int) -> list[Block]:
        """The blocks that begin in this range, cut off at its end."""
        if start >= end:
            return []
        first, last = (bisect_left(self.blocks, at, key=lambda b: b.start) for at in (start, end))
        return [b if b.end <= end else b._replace(end=end) for b in self.blocks[first:last]]

    def heading_text(self, heading: Block) -> Span:
        first_line = self.text[heading.start : heading.end].partition("\n")[0]
        return trimmed(self.text, heading.start, heading.start + len(first_line), "# \t\xa0\u3000")

    @cached_property
    def title(self) -> Block | None:
        first = next((block for block in self.top_blocks if block[2] not in ("html", "rule")), None)
        return self._block(*first) if first and first[3] == 1 else None

    def _block(self, first: int, end: int, kind: BlockKind, level: int) -> Block:
        text = self.text
        start, end = line_start(text, first), first + len(text[first:end].rstrip())
        is_underlined = level == 2 and text.find("\n", start, end) >= 0
        # `---` right below a sentence was meant as a rule, not to make a heading of it.
        if is_underlined and (
            self._has_hash_headings or not _UNDERLINED_TITLE.fullmatch(text, start, end)
        ):
            return Block("paragraph", start, end)
        return Block(kind, start, end, level)

    def _comments(self) -> Iterator[Span]:
        position = self.body_start
        while (start := self.text.find("<!--", position)) >= 0:
            if self.in_code(start):
                position = start + 4
            elif (close := self.text.find("-->", start + 4)) >= 0:
                position = close + 3
                start = max(start, self.text.rfind("<!--", start, close))
                if self._is_one_comment(start, close):
                    yield start, position
            else:
                return

    def _is_one_comment(self, start: int, close: int) -> bool:
        """Whether two marks make one comment.

        Prose may mention `<!--` in one note, and `-->` in another.
        """
        if not _BLANK_LINE.search(self.text, start, close):
            return True
        opens_line = not self.text[line_start(self.text, start) : start].strip()
        starts = self._fresh_starts
        return opens_line and bisect_left(starts, start + 1) == bisect_left(starts, close)


def _front_matter_end(text: str) -> int:
    opening = _FRONT_MATTER_START.match(text)
    closing = opening and _FRONT_MATTER_END.search(text, opening.end())
    return closing.end() if closing else 0


def _outermost(spans: list[Span]) -> list[Span]:
    kept: list[Span] = []
    for span in spans:
        if not kept or span[0] >= kept[-1][1]:
            kept.append(span)
    return kept


def _targets(text: str, links: list[Span], definitions: list[Span]) -> Iterator[Span]:
    openings = [(text.rfind("](", start, end), end - 1) for start, end in links]
    openings += [(text.find("]:", start, end), end) for start, end in definitions]
    for opening, end in openings:
        if opening >= 0 and (match := _TARGET.match(text, opening + 2, end)):
            yield match.span(match.lastindex or 0)
