"""One CommonMark parse of a file, reduced to the spans that memory needs."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

import pyromark

from pi_memlint.lazy import pattern
from pi_memlint.model import Span
from pi_memlint.text import containing, line_start, trimmed

BlockKind = Literal["heading", "item", "paragraph", "html", "code", "quote", "table", "rule"]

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
# Front matter is found by its look, since much of it is not valid YAML.
_FRONT_MATTER_START = pattern(
    r"\n*+(---|\+\+\+)[ \t]*+\n(?:[ \t]*+(?:#.*+)?\n)*+[ \t]*+[\w\"' -]{1,60}[:：=]"
)
_FRONT_MATTER_END = pattern(r"^(?:---|\+\+\+|\.\.\.)[ \t]*$\n?", re.MULTILINE)
_TARGET = pattern(r"\s*+(?:<([^<>\n]*+)>|(\S++))")


class Block(NamedTuple):
    """A top-level block, or an item of a top-level list."""

    kind: BlockKind
    start: int
    end: int
    level: int = 0


class Outline:
    def __init__(self, text: str) -> None:
        self.text = text
        self.body_start = _front_matter_end(text)
        # Editors put no-break spaces after `#` and `-`; swapping them keeps every offset.
        body = text[self.body_start :].replace("\xa0", " ")
        found = _collect(body)
        convert = _offset_converter(body, found, self.body_start)

        def spans(name: str) -> list[Span]:
            return [(convert(start), convert(end)) for start, end, *_ in found[name]]

        self.blocks = [
            Block(
                kind,
                line_start(text, convert(start)),
                trimmed(text, convert(start), convert(end))[1],
                level,
            )
            for start, end, kind, level in found["blocks"]
        ]
        self.code_blocks = spans("CodeBlock")
        self.code_spans = spans("Code")
        self.struck = _outermost(spans("Strikethrough"))
        self.link_targets = sorted(_targets(text, spans("Link"), spans("Definition")))
        self.comments = list(self._comments())

    def in_code(self, offset: int) -> bool:
        return bool(containing(self.code_blocks, offset) or containing(self.code_spans, offset))

    def between(self, start: int, end: int) -> list[Block]:
        """The blocks that begin in this range, cut off at its end."""
        first, last = (bisect_left(self.blocks, at, key=lambda b: b.start) for at in (start, end))
        return [b if b.end <= end else b._replace(end=end) for b in self.blocks[first:last]]

    def heading_text(self, heading: Block) -> Span:
        first_line = self.text[heading.start : heading.end].partition("\n")[0]
        return trimmed(self.text, heading.start, heading.start + len(first_line), "# \t\xa0")

    @property
    def title(self) -> Block | None:
        first = next((block for block in self.blocks if block.kind not in ("html", "rule")), None)
        return first if first and first.level == 1 else None

    def _comments(self) -> Iterator[Span]:
        position = self.body_start
        while (start := self.text.find("<!--", position)) >= 0:
            if self.in_code(start):
                position = start + 4
            elif (close := self.text.find("-->", start + 4)) >= 0:
                position = close + 3
                yield self.text.rfind("<!--", start, close), position
            else:
                return


def _front_matter_end(text: str) -> int:
    opening = _FRONT_MATTER_START.match(text)
    closing = opening and _FRONT_MATTER_END.search(text, opening.end())
    return closing.end() if closing else 0


def _collect(body: str) -> dict[str, list[Any]]:
    """Ranges in UTF-8 bytes, by what they are."""
    found: dict[str, list[Any]] = {
        name: [] for name in ("blocks", "CodeBlock", "Code", "Strikethrough", "Link")
    }
    depth = 0
    events: Iterator[tuple[Any, Any]] = pyromark.events_with_range(body, options=_OPTIONS)
    for event, place in events:
        if isinstance(event, str):
            if event == "Rule" and depth == 0:
                found["blocks"].append((place["start"], place["end"], "rule", 0))
        elif "End" in event:
            depth -= 1
        elif "Code" in event:
            found["Code"].append((place["start"], place["end"]))
        elif tag := event.get("Start"):
            _note_start(found, tag, place["start"], place["end"], depth)
            depth += 1
    definitions = pyromark.reference_definitions(body).items() if "]:" in body else ()
    found["Definition"] = [
        (link["span"]["start"], link["span"]["end"])
        for label, link in definitions
        if not label.startswith("^") and ("." in link["dest"] or "/" in link["dest"])
    ]
    return found


def _note_start(found: dict[str, list[Any]], tag: Any, start: int, end: int, depth: int) -> None:
    name = tag if isinstance(tag, str) else next(iter(tag))
    if name in _BLOCK_KINDS and depth == (name == "Item"):
        level = int(tag[name]["level"][1]) if name == "Heading" else 0
        found["blocks"].append((start, end, _BLOCK_KINDS[name], level))
    if name in ("CodeBlock", "Strikethrough"):
        found[name].append((start, end))
    elif name in ("Link", "Image") and tag[name]["link_type"] == "Inline":
        found["Link"].append((start, end))


def _offset_converter(body: str, found: dict[str, list[Any]], shift: int) -> Callable[[int], int]:
    if body.isascii():
        return shift.__add__
    data = body.encode()
    offsets = {offset for ranges in found.values() for item in ranges for offset in item[:2]}
    characters, previous, position = {}, 0, shift
    for offset in sorted(offsets):
        position += len(data[previous:offset].decode())
        characters[offset], previous = position, offset
    return characters.__getitem__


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
