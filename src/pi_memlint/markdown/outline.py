"""One CommonMark parse of a file, reduced to the spans that memory needs."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import pyromark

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
_DEFINITION = pattern(r"(?m)^ {0,3}\[([^\[\]\n]++)\]:[ \t]*+\n?[ \t]*+\S.*(?:\n[ \t]++[^\s\[].*)*")
_TARGET = pattern(r"\s*+(?:<([^<>\n]*+)>|(\S++))")

BlockKind = Literal["heading", "item", "paragraph", "html", "code", "quote", "table", "rule"]
Ranges = dict[str, list[Any]]
"""Pairs of offsets by what they are: mostly a start and an end.

"blocks" also have a kind and a heading's level. "inner" blocks, such as nested items and
rows, have their own start, and that of the list item around them or else their own again.
"""

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
_BLOCK_KINDS: dict[str, BlockKind] = {
    "Heading": "heading",
    "Item": "item",
    "Paragraph": "paragraph",
    "HtmlBlock": "html",
    "CodeBlock": "code",
    "BlockQuote": "quote",
    "Table": "table",
}
_NAMES = ("blocks", "inner", "CodeBlock", "Code", "Strikethrough", "Link", "Definition")
_PASSAGE_TAGS = frozenset((*_BLOCK_KINDS, "TableHead", "TableRow"))
# Editors put wide and no-break spaces after `#` and `-`, and only a line feed ends a line here.
_AS_SPACE = "\xa0\u3000\r\v\f"

# Only what a tool writes to the letter: piagent's heading and time, or a stamp with its id.
_APPENDED = pattern(
    r"\n(?=### [^\n]*+\s++[-*] Recorded: \d{4}-\d\d-\d\dT\d\d:"
    r"|<!-- (?:last updated: |HANDOFF )?\d{4}-\d\d-\d\d \d\d:\d\d:\d\d \[\w++\] -->)"
)
_LONGEST_INTRODUCTION = 1500
_FENCE = pattern(r" {0,3}(`{3,}+|~{3,}+)")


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
        found = _parse_pieces(text, [self.body_start, len(text)])
        self._fresh_starts = [at for at in _swallowed_notes(text, found) if at > self.body_start]
        if self._fresh_starts:
            found = _parse_pieces(text, [self.body_start, *self._fresh_starts, len(text)])
        self._has_hash_headings = "\n## " in text
        self.blocks = [self._block(*block) for block in found["blocks"]]
        self.headings = [block for block in self.blocks if block.level]
        self._inner: list[tuple[int, int]] = found["inner"]
        self.code_blocks: list[Span] = found["CodeBlock"]
        self.code_spans: list[Span] = found["Code"]
        self.struck = _outermost(found["Strikethrough"])
        self.link_targets = sorted(_targets(text, found["Link"], found["Definition"]))
        self.comments = list(self._comments())

    @cached_property
    def passage_starts(self) -> list[int]:
        """The start of the line on which each paragraph, list item, row or other block opens."""
        starts = {line_start(self.text, start) for start, _ in self._inner}
        return sorted({0, self.body_start, *(block.start for block in self.blocks), *starts})

    def items_around(self, passage_start: int) -> Iterator[int]:
        """The starts of the list items that a passage is nested in, innermost first."""
        while (passage_start := self._item_around.get(passage_start, -1)) >= 0:
            yield passage_start

    @cached_property
    def _item_around(self) -> dict[int, int]:
        nested = ((start, item) for start, item in self._inner if item != start)
        lines = ((line_start(self.text, a), line_start(self.text, b)) for a, b in nested)
        return {start: item for start, item in lines if item < start}

    def introduction(self, at: int) -> Span | None:
        """The line that leads up to the list, table or code block around an offset."""
        index = bisect_right(self.blocks, at, key=lambda block: block.start) - 1
        return self._introductions[index] if index >= 0 else None

    @cached_property
    def _introductions(self) -> list[Span | None]:
        text, found, lead = self.text, list[Span | None](), None
        for block in self.blocks:
            found.append(lead if block.kind in ("item", "code", "table") else None)
            if block.kind != "item":
                start = max(line_start(text, block.end), block.end - _LONGEST_INTRODUCTION)
                line = text[start : block.end].strip()
                leads_up = line.rstrip("*_").endswith((":", "：")) or line.startswith("**")
                is_lead = block.kind == "paragraph" and leads_up
                lead = trimmed(text, start, block.end) if is_lead else None
        return found

    @cached_property
    def definitions(self) -> dict[str, Span]:
        """Each link definition and footnote by its label. Of two, the first counts."""
        found = reversed(list(_DEFINITION.finditer(self.text, self.body_start)))
        return {link_label(m[1]): m.span() for m in found if not self.in_code(m.start(1))}

    def has_any(self, words: Iterable[str]) -> bool:
        """Whether the text has one of these words, in any ASCII case. A pattern is far slower."""
        return any(map(self._lowered.__contains__, map(str.encode, words)))

    @cached_property
    def _lowered(self) -> bytes:
        return self.text.encode(errors="replace").lower()

    def in_code(self, offset: int) -> bool:
        return bool(containing(self.code_blocks, offset) or containing(self.code_spans, offset))

    def block_at(self, offset: int) -> Block | None:
        """The last top-level block that starts at or before an offset."""
        index = bisect_right(self.blocks, offset, key=lambda block: block.start)
        return self.blocks[index - 1] if index else None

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
        first = next((block for block in self.blocks if block.kind not in ("html", "rule")), None)
        return first if first and first.level == 1 else None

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


def link_label(written: str) -> str:
    """A reference link's label as Markdown compares it."""
    return " ".join(written.casefold().split())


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


def _parse_pieces(text: str, bounds: list[int]) -> Ranges:
    """Parses the text between each two neighbouring bounds as a document of its own."""
    found: Ranges = {name: [] for name in _NAMES}
    for start, end in pairwise(bounds):
        piece = text[start:end]
        for character in _AS_SPACE:
            piece = piece.replace(character, " ")
        in_bytes = _collect(piece)
        convert = _offset_converter(piece, in_bytes, start)
        for name, items in in_bytes.items():
            found[name] += [(convert(item[0]), convert(item[1]), *item[2:]) for item in items]
    return found


def _collect(body: str) -> Ranges:
    """Parse one piece of text, and give its ranges in UTF-8 bytes."""
    found: Ranges = {name: [] for name in _NAMES}
    items: list[int | None] = []  # For each open tag, the start of the list item around it.
    events: Iterator[tuple[Any, Any]] = pyromark.events_with_range(body, options=_OPTIONS)
    for event, place in events:
        if isinstance(event, str):
            if event == "Rule" and not items:
                found["blocks"].append((place["start"], place["end"], "rule", 0))
        elif "Text" in event:
            continue
        elif "End" in event:
            items.pop()
        elif tag := event.get("Start"):
            _note_start(found, tag, place["start"], place["end"], items)
        elif "Code" in event:
            found["Code"].append((place["start"], place["end"]))
    definitions = pyromark.reference_definitions(body).items() if "]:" in body else ()
    found["Definition"] = [
        (link["span"]["start"], link["span"]["end"])
        for label, link in definitions
        if not label.startswith("^") and ("." in link["dest"] or "/" in link["dest"])
    ]
    return found


def _note_start(found: Ranges, tag: Any, start: int, end: int, items: list[int | None]) -> None:
    name = tag if isinstance(tag, str) else next(iter(tag))
    depth, item = len(items), items[-1] if items else None
    items.append(start if name == "Item" else item)
    top_depth = 1 if name == "Item" else 0  # An item is inside its list.
    if name in _BLOCK_KINDS and depth == top_depth:
        level = int(tag[name]["level"][1]) if name == "Heading" else 0
        found["blocks"].append((start, end, _BLOCK_KINDS[name], level))
    elif name in _PASSAGE_TAGS:
        found["inner"].append((start, start if item is None else item))
    if name in ("CodeBlock", "Strikethrough"):
        found[name].append((start, end))
    elif name in ("Link", "Image") and tag[name]["link_type"] == "Inline":
        found["Link"].append((start, end))


def _offset_converter(body: str, found: Ranges, shift: int) -> Callable[[int], int]:
    if body.isascii():
        return shift.__add__
    data = body.encode()
    offsets = {offset for ranges in found.values() for item in ranges for offset in item[:2]}
    characters, previous, position = {}, 0, shift
    for offset in sorted(offsets):
        position += len(data[previous:offset].decode())
        characters[offset], previous = position, offset
    return characters.__getitem__


def _swallowed_notes(text: str, found: Ranges) -> list[int]:
    """The start of every appended note from the first swallowed one on. Mostly there is none."""
    verbatim = [block[:2] for block in found["blocks"] if block[2] in ("code", "html")]
    starts = [match.end() for match in _APPENDED.finditer(text)] if verbatim else []
    holders = dict.fromkeys(containing(verbatim, start - 1) for start in starts)
    # One missing fence turns each later opening into a closing, so the last is left open.
    is_shifted = bool(starts) and is_open_fence(text[slice(*verbatim[-1])])
    for start, end in filter(None, holders):
        swallowed = starts[bisect_left(starts, start + 1) : bisect_left(starts, end)]
        block = text[start:end]
        if swallowed and (
            _is_open(block) or (is_shifted and _may_be_open(block, swallowed[0] - start))
        ):
            return starts[bisect_left(starts, swallowed[0]) :]
    return []


def _is_open(block: str) -> bool:
    """Whether nothing closed it, or only the end of a later block of the same kind."""
    if fence := _FENCE.match(block):
        inside = block.rstrip().rpartition("\n")[0]
        return is_open_fence(block) or f"\n{fence[1]}" in inside
    return not block.rstrip().endswith(">") or block.count("<!--") > 1


def is_open_fence(block: str) -> bool:
    fence = _FENCE.match(block)
    _, newline, last_line = block.rstrip().rpartition("\n")
    closing = last_line.strip()
    return fence is not None and not (
        newline and closing.startswith(fence[1]) and not closing.strip("`~")
    )


def _may_be_open(block: str, note: int) -> bool:
    """A fence that holds the note from its first line on quotes it as an example."""
    return _FENCE.match(block) is not None and "\n" in block[:note].strip()
