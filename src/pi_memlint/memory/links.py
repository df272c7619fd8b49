"""What a file's links lead to, and whether a `MEMORY.md` is an index or a handbook."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.lazy import pattern
from pi_memlint.markdown.document import PointerKind
from pi_memlint.memory.files import MemoryFile
from pi_memlint.model import Span
from pi_memlint.views.view import View

TOPIC_INDEX_HEADING = "## 文件清单"

_PLACE_IN_FILE = pattern(r"(?:[#?].*|:\d+(?:[-:]\d+)?)$")
_ESCAPED = pattern(r"\\([!-/:-@\[-`{-~])")
_INDEX_TITLE = pattern(r"(?i)\bindex\b|索引|mục lục")
_ROW_LEAD = pattern(r"[\W\d]*+(?:[^\n:：|]{1,40}+[:：|][\W\d]*+)?")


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
        rows = {file.lines.number(link.span[0]) for link in self.links(file) if _is_row(file, link)}
        has_index_title = bool(document.title and _INDEX_TITLE.search(file.raw(document.title)))
        other_lines = document.content_lines - len(rows)
        if not rows:
            return other_lines <= 2 and has_index_title
        has_notes = sum(entry.dialect == "bullet" for entry in document.entries) > len(rows)
        return other_lines <= len(rows) or (
            other_lines <= (8 if has_index_title else 2) and not has_notes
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


def _is_row(file: MemoryFile, link: Link) -> bool:
    """A name in mid-sentence lists nothing; a link does."""
    if not link.is_to_memory or link.file is file:
        return False
    start = file.lines.around(link.span[0])[0]
    return link.kind == "link" or _ROW_LEAD.fullmatch(file.text, start, link.span[0]) is not None
