"""What a file's links lead to, and whether a `MEMORY.md` is an index or a handbook."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.markdown.document import MARKED_DIALECTS, Entry, PointerKind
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
_NO_HEADING = pattern(r"L\d+.*|top|\^.*|:~:.*|\d+")
_LINK_TARGET = pattern(r"(?<=\])\([^()]*\)|\{#[\w-]+\}|<[^<>]*>")
_OWN_ANCHOR = pattern(r"(?:\b(?:id|name)=[\"']?|\{#)([\w-]+)")
_LONGEST_LEAD = 600


class Link(NamedTuple):
    """A place where one file points at another."""

    kind: PointerKind
    span: Span
    path: str
    file: MemoryFile | None
    """The memory file that it leads to."""
    is_missing: bool
    is_to_memory: bool


class Linker:
    """Resolves the links of one store's files."""

    def __init__(self, view: View, files: Sequence[MemoryFile]) -> None:
        self._view = view
        self._listed = files
        self._links: dict[str, list[Link]] = {}

    def links(self, file: MemoryFile) -> list[Link]:
        if file.path not in self._links:
            resolved = (self._resolve(file, *target) for target in file.derived(_targets))
            self._links[file.path] = [link for link in resolved if link]
        return self._links[file.path]

    def is_index(self, file: MemoryFile) -> bool:
        """Whether a handbook by its name is mostly a list of the files beside it."""
        document = file.document
        if TOPIC_INDEX_HEADING in file.text and not _has_markers(file):
            return True
        if document.has_entries_heading or _has_markers(file):
            return False
        listing = file.derived(_row_of_pointer)
        links = (link for link in self.links(file) if link.is_to_memory and link.file is not file)
        rows = sorted({listing[link.span] for link in links if link.span in listing})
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

    def named(self, name: str) -> list[MemoryFile]:
        """The files of this name, in any folder of the store."""
        return self._by_name.get(paths.nfc(name).casefold(), [])

    @cached_property
    def _by_name(self) -> dict[str, list[MemoryFile]]:
        by_name: dict[str, list[MemoryFile]] = {}
        for place, file in self._files.items():
            by_name.setdefault(paths.name_of(place).casefold(), []).append(file)
        return by_name

    @cached_property
    def _files(self) -> dict[str, MemoryFile]:
        return {paths.nfc(file.place): file for file in self._listed}

    @cached_property
    def _by_wiki_name(self) -> dict[str, MemoryFile]:
        named = {f.raw(f.document.name): f for f in self._files.values() if f.document.name}
        stems = {paths.stem_of(place): file for place, file in self._files.items()}
        return {paths.nfc(name).casefold(): file for name, file in (named | stems).items()}

    def _resolve(
        self, file: MemoryFile, kind: PointerKind, span: Span, candidates: list[str]
    ) -> Link | None:
        if kind == "wiki":
            name = paths.nfc(paths.name_of(file.raw(span).strip())).casefold().removesuffix(".md")
            named = self._by_wiki_name.get(name)
            return Link(kind, span, named.place, named, False, True) if named else None
        if file.text.startswith("#", span[0]):
            return None
        for path in candidates:
            if target := self._files.get(paths.nfc(path)):
                return Link(kind, span, target.place, target, False, True)
        meant = _resolve_in(paths.parent(file.place), _readings(file.raw(span))[-1])
        if kind == "name" or meant is None:
            return None
        if present := next(filter(self._view.has, candidates), None):
            return Link(kind, span, present, None, False, False)
        folder, store_folder = paths.parent(meant), _store_folder(file)
        is_in_store = folder in (store_folder, paths.parent(file.place)) or (
            paths.is_within(folder, store_folder) and self._view.has(folder)
        )
        return Link(kind, span, meant, None, True, is_in_store and paths.is_markdown(meant))


def has_anchor(file: MemoryFile, target: str) -> bool:
    """Whether the file has the heading that a link's target names, if it names one.

    Renderers differ in how they spell an anchor, so only its letters and digits are compared.
    """
    _, _, anchor = target.partition("#")
    if not (anchor and file.is_markdown and file.source) or _NO_HEADING.fullmatch(anchor):
        return True
    anchor, known = paths.unescaped(anchor).removeprefix("user-content-"), file.derived(_anchors)
    unnumbered = anchor.rstrip("0123456789") if anchor.rpartition("-")[2].isdecimal() else anchor
    return _letters(anchor) in known or _letters(unnumbered) in known


def _anchors(file: MemoryFile) -> set[str]:
    headings = [_LINK_TARGET.sub("", file.raw(span)) for span in file.document.headings]
    return {"", *map(_letters, [*headings, *_OWN_ANCHOR.findall(file.text)])}


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, paths.nfc(text).casefold()))


def _targets(file: MemoryFile) -> list[tuple[PointerKind, Span, list[str]]]:
    """Each pointer with the paths that it may mean, the likeliest first."""
    # Models often write a link from the project's root rather than from the file.
    bases = dict.fromkeys((paths.parent(file.place), _store_folder(file), file.layout.folder))

    def candidates(written: str) -> list[str]:
        found = (_resolve_in(base, reading) for base in bases for reading in _readings(written))
        return [path for path in found if path is not None]

    return [(kind, span, candidates(file.raw(span))) for kind, span in file.document.pointers]


def _store_folder(file: MemoryFile) -> str:
    return file.store.folder if file.store else paths.parent(file.place)


def _resolve_in(base: str, written: str) -> str | None:
    if base.startswith("/"):
        inside = paths.resolve(base[1:], written)
        return inside and f"/{inside}"
    return paths.resolve(base, written)


def _readings(written: str) -> list[str]:
    """A link's target as it is written, then as a Markdown renderer would read it."""
    plain = _PLACE_IN_FILE.sub("", _ESCAPED.sub(r"\1", written))
    return list(dict.fromkeys((written, paths.unescaped(plain))))


def _has_markers(file: MemoryFile) -> bool:
    return any(e.dialect in MARKED_DIALECTS for e in file.document.entries)


def _has_lifetime(entry: Entry) -> bool:
    return any(field.own and field.kind not in ("written", "category") for field in entry.fields)


def _is_dated(entry: Entry) -> bool:
    return bool(entry.marked) or any(field.kind != "category" for field in entry.fields)


def _row_of_pointer(file: MemoryFile) -> dict[Span, Span]:
    """The line of each pointer that opens a row. A file named in mid-sentence is not listed."""
    rows = {}
    for kind, span in file.document.pointers:
        line = file.lines.around(span[0])
        if span[0] - line[0] <= _LONGEST_LEAD:
            lead = file.raw((line[0], span[0]))
            if _ROW_LEAD.fullmatch(lead.rpartition("[")[0] if kind == "link" else lead):
                rows[span] = line
    return rows
