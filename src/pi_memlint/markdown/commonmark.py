"""Runs the CommonMark parser, and keeps only where things are, in characters."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, Literal

import pyromark

BlockKind = Literal["heading", "item", "paragraph", "html", "code", "quote", "table", "rule"]
Ranges = dict[str, list[Any]]
"""(start, end) by what they are. Those under "blocks" also have a kind and a heading's level."""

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
_NAMES = ("blocks", "CodeBlock", "Code", "Strikethrough", "Link", "Definition")
# Editors put wide and no-break spaces after `#` and `-`, and only a line feed ends a line here.
_AS_SPACE = "\xa0\u3000\r\v\f"


def ranges(text: str, bounds: list[int]) -> Ranges:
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
    depth = 0
    events: Iterator[tuple[Any, Any]] = pyromark.events_with_range(body, options=_OPTIONS)
    for event, place in events:
        if isinstance(event, str):
            if event == "Rule" and depth == 0:
                found["blocks"].append((place["start"], place["end"], "rule", 0))
        elif "Text" in event:
            continue
        elif "End" in event:
            depth -= 1
        elif tag := event.get("Start"):
            _note_start(found, tag, place["start"], place["end"], depth)
            depth += 1
        elif "Code" in event:
            found["Code"].append((place["start"], place["end"]))
    definitions = pyromark.reference_definitions(body).items() if "]:" in body else ()
    found["Definition"] = [
        (link["span"]["start"], link["span"]["end"])
        for label, link in definitions
        if not label.startswith("^") and ("." in link["dest"] or "/" in link["dest"])
    ]
    return found


def _note_start(found: Ranges, tag: Any, start: int, end: int, depth: int) -> None:
    name = tag if isinstance(tag, str) else next(iter(tag))
    if name in _BLOCK_KINDS and depth == (name == "Item"):
        level = int(tag[name]["level"][1]) if name == "Heading" else 0
        found["blocks"].append((start, end, _BLOCK_KINDS[name], level))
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
