"""Edits that keep an index true as files come, go and change their names."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from pi_memlint import paths
from pi_memlint.markdown.topic_name import TopicName, parse_topic_name
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.links import TOPIC_INDEX_HEADING, Link
from pi_memlint.memory.workspace import StoreContent
from pi_memlint.model import Edit, Span
from pi_memlint.patterns import pattern

_TABLE_ROW = pattern(r"^\| *(\d+) *\| *([^|\n]*?) *\|.*$", re.MULTILINE)
_TABLE_END = pattern(r"^\|[-| :]+\|[ \t]*$(?:\n\|.*)*", re.MULTILINE)
_COUNT = pattern(rf"^{TOPIC_INDEX_HEADING} *[(（](\d+)", re.MULTILINE)
_BULLET = pattern(r"[-*+] ")
_BREAKS_A_LINK = pattern(r"[ ()<>#]")


def link_target(source: str, target: str) -> str:
    relative = paths.relative_to(target, paths.parent(source))
    return _BREAKS_A_LINK.sub(lambda match: f"%{ord(match[0]):02X}", relative)


def add_row(content: StoreContent, index: MemoryFile, place: str, title: str) -> list[Edit]:
    """List a file after the last one listed. `renumber` then mends a topic table's numbers."""
    rows = (
        index.lines.around(link.span[0])
        for link in content.linker.links(index)
        if link.is_to_memory
    )
    last = max((row for row in rows if _BULLET.match(index.text, row[0])), default=None)
    topic = parse_topic_name(paths.name_of(place))
    table = _TABLE_END.search(index.text) if topic and TOPIC_INDEX_HEADING in index.text else None
    label = (topic.topic if topic and table else title).replace("[", "(").replace("]", ")")
    row = f"{index.text[last[0]] if last else '-'} [{label}]({link_target(index.place, place)})"
    if last:
        edits = [Edit(index.path, (last[1], last[1]), f"\n{row}")]
    else:
        gap = "" if index.text.endswith("\n\n") or not index.text else "\n"
        edits = [Edit(index.path, (len(index.text), len(index.text)), f"{gap}{row}\n")]
    if topic and table:
        edits.append(Edit(index.path, (table.end(), table.end()), "\n" + _table_row(topic)))
    return edits


def drop_row(content: StoreContent, index: MemoryFile, link: Link) -> list[Edit]:
    """Take a link's row out of an index, unless the line lists another file too."""
    line = index.lines.around(link.span[0])
    links = content.linker.links(index)
    first, last = (bisect_left(links, at, key=lambda other: other.span[0]) for at in line)
    on_line = links[first:last]
    if any(other.path != link.path and not other.is_missing for other in on_line):
        return []
    rows = [line, *_rows_for(content, index, link)]
    return [Edit(index.path, (start, min(end + 1, len(index.text))), "") for start, end in rows]


def mend_links(content: StoreContent, file: MemoryFile, name: str) -> list[Edit]:
    """Point the store's links to `file` at its new name."""
    place, changes = paths.join(paths.parent(file.place), name), []
    topic = parse_topic_name(name)
    for other in content.files:
        for link in content.linker.links(other):
            if link.file is not file:
                continue
            changes.append(Edit(other.path, link.span, _respelled(other, link, place)))
            if topic:
                rows = _rows_for(content, other, link)
                changes += [Edit(other.path, row, _table_row(topic)) for row in rows]
    return changes


def renumber(index: MemoryFile) -> list[Edit]:
    """Make a topic index's row numbers and its count right."""
    count = _COUNT.search(index.text)
    rows = list(_TABLE_ROW.finditer(index.text)) if count else []
    numbered = [*enumerate(rows, 1), (len(rows), count)] if count else []
    return [Edit(index.path, match.span(1), str(n)) for n, match in numbered if match[1] != str(n)]


def _respelled(source: MemoryFile, link: Link, place: str) -> str:
    if link.kind == "wiki":
        by_stem = paths.nfc(source.raw(link.span)) == paths.nfc(paths.stem_of(link.path))
        return paths.stem_of(place) if by_stem else source.raw(link.span)
    target, fragment = link_target(source.place, place), source.raw(link.span).partition(".md#")[2]
    return f"{target}#{fragment}" if fragment else target


def _table_row(topic: TopicName) -> str:
    return f"| 0 | {topic.topic} | {', '.join(topic.keywords)} |"


def _rows_for(content: StoreContent, index: MemoryFile, link: Link) -> Iterator[Span]:
    """The row of a topic table for this link, unless another file has the same topic."""
    topic = paths.nfc(paths.stem_of(link.path)).partition("--")[0]
    others = (file for file in content.with_role("topic") if file is not link.file)
    if TOPIC_INDEX_HEADING in index.text and not any(
        paths.nfc(f.name).startswith(f"{topic}--") for f in others
    ):
        yield from (
            row.span() for row in _TABLE_ROW.finditer(index.text) if paths.nfc(row[2]) == topic
        )
