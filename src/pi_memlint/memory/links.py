"""What a file's links lead to, and whether a `MEMORY.md` is an index or a handbook."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.markdown.document import Entry, PointerKind
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span
from pi_memlint.patterns import pattern
from pi_memlint.text import overlapping
from pi_memlint.views.view import View

TOPIC_INDEX_HEADING = "## 文件清单"

_PLACE_IN_FILE = pattern(r"(?:[#?].*|:\d+(?:[-:]\d+)?)$")
_ESCAPED = pattern(r"\\([!-/:-@\[-`{-~])")
_INDEX_TITLE = pattern(r"(?i)\bindex\b|索引|mục lục")
# What may stand before a row's file: a table's cells, a list's `See`, or a short label.
_ROW_LEAD = pattern(
    r"(?i)\s*+\|.*|\s*+[-*+]\s++(?:see|read|详?见|参见|xem)\W*+"
    r"|[\W\d]*+(?:[^:：|]{1,60}?(?:[:：|→—–]| -)[\W\d]*+)?"
)
_LONGEST_LEAD = 600


class Link(NamedTuple):
    kind: PointerKind
    span: Span
    path: str
    file: MemoryFile | None
    """The memory file that it leads to."""
    is_missing: bool
    is_to_memory: bool


class Linker:
    """Resolves the links of one store's files."""

    def __init__(self, view: View, files: Mapping[str, MemoryFile]) -> None:
        """`files` are the store's, by their place in NFC."""
        self._view = view
        self._files = files
        self._links: dict[str, list[Link]] = {}

    def links(self, file: MemoryFile) -> list[Link]:
        if file.path not in self._links:
            resolved = (self._resolve(file, *pointer) for pointer in file.document.pointers)
            self._links[file.path] = [link for link in resolved if link]
        return self._links[file.path]

    def is_index(self, file: MemoryFile) -> bool:
        """Whether a handbook by its name is mostly a list of the files beside it."""
        document = file.document
        if TOPIC_INDEX_HEADING in file.text and not _has_markers(file):
            return True
        if document.has_entries_heading or _has_markers(file):
            return False
        links = (link for link in self.links(file) if _is_row(file, link))
        rows = sorted({file.lines.around(link.span[0]) for link in links})
        has_index_title = bool(document.title and _INDEX_TITLE.search(file.raw(document.title)))
        other_lines = document.content_lines - len(rows)
        if not rows:
            return other_lines <= 2 and has_index_title
        notes = [entry for entry in document.entries if entry.dialect in ("section", "bullet")]
        # Rows neither expire nor open with a date; notes that happen to start with a link do.
        if any(map(_has_lifetime, notes)) or (notes and all(entry.marked for entry in notes)):
            return False
        notes = [entry for entry in notes if not overlapping(rows, *entry.span)]
        if sum(_is_dated(entry) for entry in notes) >= len(rows):
            return False
        has_bullets = any(entry.dialect == "bullet" for entry in notes)
        # However long its introduction, a file that only lists others is an index.
        return (
            not document.entries
            or other_lines <= len(rows)
            or (other_lines <= (8 if has_index_title else 2) and not has_bullets)
        )

    @cached_property
    def _by_wiki_name(self) -> dict[str, MemoryFile]:
        named = {f.raw(f.document.name): f for f in self._files.values() if f.document.name}
        stems = {paths.stem_of(place): file for place, file in self._files.items()}
        return {paths.nfc(name).casefold(): file for name, file in (named | stems).items()}

    def _resolve(self, file: MemoryFile, kind: PointerKind, span: Span) -> Link | None:
        written = file.raw(span)
        if kind == "wiki":
            name = paths.nfc(paths.name_of(written.strip())).casefold().removesuffix(".md")
            named = self._by_wiki_name.get(name)
            return Link(kind, span, named.place, named, False, True) if named else None
        store_folder = file.store.folder if file.store else paths.parent(file.place)
        # Models often write a link from the project's root rather than from the file.
        bases = dict.fromkeys((paths.parent(file.place), store_folder, file.layout.folder))
        readings = _readings(written)
        candidates = [
            path
            for base in bases
            for reading in readings
            if (path := _resolve_in(base, reading)) is not None
        ]
        for path in candidates:
            if target := self._files.get(paths.nfc(path)):
                return Link(kind, span, target.place, target, False, True)
        meant = _resolve_in(paths.parent(file.place), readings[-1])
        if kind == "name" or meant is None:
            return None
        if present := next(filter(self._view.has, candidates), None):
            return Link(kind, span, present, None, False, False)
        folder = paths.parent(meant)
        is_in_store = folder in (store_folder, paths.parent(file.place)) or (
            paths.is_within(folder, store_folder) and self._view.has(folder)
        )
        return Link(kind, span, meant, None, True, is_in_store and paths.is_markdown(meant))


def _resolve_in(base: str, written: str) -> str | None:
    if base.startswith("/"):
        inside = paths.resolve(base[1:], written)
        return inside and f"/{inside}"
    return paths.resolve(base, written)


def _readings(written: str) -> list[str]:
    """As written, then as a Markdown renderer would read it."""
    plain = _PLACE_IN_FILE.sub("", _ESCAPED.sub(r"\1", written))
    if "%" in plain:
        from urllib.parse import unquote

        plain = unquote(plain)
    return list(dict.fromkeys((written, plain)))


def _has_markers(file: MemoryFile) -> bool:
    return any(e.dialect in ("piagent", "stamped", "section-signs") for e in file.document.entries)


def _has_lifetime(entry: Entry) -> bool:
    return any(field.own and field.kind not in ("written", "category") for field in entry.fields)


def _is_dated(entry: Entry) -> bool:
    return bool(entry.marked) or any(field.kind != "category" for field in entry.fields)


def _is_row(file: MemoryFile, link: Link) -> bool:
    """A file that is named in mid-sentence is not being listed."""
    start = file.lines.around(link.span[0])[0]
    if not link.is_to_memory or link.file is file or link.span[0] - start > _LONGEST_LEAD:
        return False
    lead = file.raw((start, link.span[0]))
    if link.kind == "link":
        lead = lead.rpartition("[")[0]
    return _ROW_LEAD.fullmatch(lead) is not None
