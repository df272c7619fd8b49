"""Edits that keep indexes and links true as files and notes come, go and move."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from pi_memlint import paths
from pi_memlint.markdown.topic_name import TopicName, parse_topic_name
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.links import TOPIC_INDEX_HEADING, Link, has_anchor
from pi_memlint.memory.workspace import StoreContent, Workspace
from pi_memlint.model import Edit, Span
from pi_memlint.patterns import pattern
from pi_memlint.views.view import View

_TABLE_ROW = pattern(r"^\| *(\d+) *\| *([^|\n]*?) *\|.*$", re.MULTILINE)
_TABLE_END = pattern(r"^\|[-| :]+\|[ \t]*$(?:\n\|.*)*", re.MULTILINE)
_COUNT = pattern(rf"^{TOPIC_INDEX_HEADING} *[(（](\d+)", re.MULTILINE)
_PLACE = pattern(r"[#?]|:\d")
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
        number = len(_TABLE_ROW.findall(index.text)) + 1
        edits.append(Edit(index.path, (table.end(),) * 2, f"\n{_table_row(number, topic)}"))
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
            changes.append(Edit(other.path, link.span, respelled(other, link, place)))
            if topic:
                rows = _rows_for(content, other, link)
                changes += [Edit(other.path, row, _table_row(0, topic)) for row in rows]
    return changes


def renumber(index: MemoryFile) -> list[Edit]:
    """Make a topic index's row numbers and its count right."""
    numbers = numbering(index.text)
    return [Edit(index.path, span, str(n)) for span, n in numbers if index.raw(span) != str(n)]


def numbering(text: str) -> list[tuple[Span, int]]:
    """Where a topic index has its row numbers and its count, and what each should be."""
    count = _COUNT.search(text)
    rows = list(_TABLE_ROW.finditer(text)) if count else []
    numbered = [*enumerate(rows, 1), (len(rows), count)] if count else []
    return [(match.span(1), number) for number, match in numbered]


def moved_links(view: View, file: MemoryFile, old_place: str, start: int = 0) -> list[Edit]:
    """Keep relative links on their targets, in the text from `start` on that was at `old_place`."""
    old_folder = paths.parent(old_place)
    if old_folder == paths.parent(file.place):
        return []
    edits = []
    for kind, span in file.document.pointers:
        written = _PLACE.split(file.raw(span))[0]
        target = paths.resolve(old_folder, paths.unescaped(written))
        if (
            kind == "link"
            and span[0] >= start
            and written
            and target is not None
            and view.has(target)
        ):
            new = paths.like(written, link_target(file.place, target))
            edits.append(Edit(file.path, (span[0], span[0] + len(written)), new))
    return edits


def moved_anchors(workspace: Workspace, family: Sequence[MemoryFile]) -> list[Edit]:
    """Point links at the part that has their heading. `family` is a split file, then its parts."""
    content, edits = workspace.store_with(family[0]), []
    for file in content.files:
        spans = [link.span for link in content.linker.links(file) if link.file is family[0]]
        own = [span for _, span in file.document.pointers if file.text[span[0]] == "#"]
        for span in (*spans, *(own if file in family else ())):
            written = file.raw(span)
            if "#" not in written or has_anchor(file if span in own else family[0], written):
                continue
            holder = next((part for part in family if has_anchor(part, written)), None)
            if holder:
                path = span[0], span[0] + written.index("#")
                edits.append(Edit(file.path, path, link_target(file.place, holder.place)))
    return edits


def respelled(source: MemoryFile, link: Link, place: str) -> str:
    """A link's target once its file is at another place. It keeps its anchor."""
    if link.kind == "wiki":
        by_stem = paths.nfc(source.raw(link.span)) == paths.nfc(paths.stem_of(link.path))
        return paths.stem_of(place) if by_stem else source.raw(link.span)
    target, fragment = link_target(source.place, place), source.raw(link.span).partition(".md#")[2]
    return f"{target}#{fragment}" if fragment else target


def _table_row(number: int, topic: TopicName) -> str:
    return f"| {number} | {topic.topic} | {', '.join(topic.keywords)} |"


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
