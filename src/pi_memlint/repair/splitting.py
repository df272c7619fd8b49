"""Splits an over-long file into linked parts that are as visible as it was."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import date

from pi_memlint import paths
from pi_memlint.checks.size import MAX_TOPIC_BYTES
from pi_memlint.edits.fields import add_field, field_text, keywords_line, language_of
from pi_memlint.edits.ignore_files import keep_ignored
from pi_memlint.edits.indexes import add_row, link_target
from pi_memlint.errors import UserError
from pi_memlint.markdown.document import Entry
from pi_memlint.markdown.topic_name import parse_topic_name
from pi_memlint.memory.ages import entry_date, lifetime_fields
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import REDACTED, Span
from pi_memlint.records.review import Record
from pi_memlint.repair.cuts import Cutter
from pi_memlint.repair.draft import Draft, Piece
from pi_memlint.repair.fixing import tidy_indexes
from pi_memlint.repair.naming import free_paths, topic_part
from pi_memlint.repair.visibility import expose, require_hidden
from pi_memlint.stores.layout import Store
from pi_memlint.text import count_lines

_HEADER_LINES = 14
_HEADER_BYTES = 3000
_APPENDED_TO = ("piagent", "stamped")
"""Their writers append, so the newest entries are the ones that stay."""
_CONTINUED = {"en": "Continued in: ", "zh": "续篇：", "vi": "Xem tiếp: "}


def split(draft: Draft, file: MemoryFile) -> list[str]:
    """Split the file, and return its new parts: none if it is within its limits."""
    shown = draft.run.shown(file.path)
    if file.store is None or not file.has_length_limit:
        raise UserError(f"{shown} has no limit on its length, so it needs no splitting.")
    is_too_big = file.role == "topic" and len(file.text.encode()) > MAX_TOPIC_BYTES
    if count_lines(file.text) <= draft.workspace.settings.max_lines and not is_too_big:
        return []
    if file.role == "index":
        raise UserError(
            f"{shown} is an index, and agents load only one. Merge or archive its files."
        )
    return _Split(draft, file, file.store).run()


class _Split:
    def __init__(self, draft: Draft, file: MemoryFile, store: Store) -> None:
        self._draft = draft
        self._file = file
        self._store = store
        self._workspace = workspace = draft.workspace
        self._cutter = Cutter(file)
        self._starts = [entry.span[0] for entry in file.entries]
        self._names: dict[tuple[str, str], Iterator[str]] = {}
        self._run = draft.run
        self._topics = [
            name
            for f in workspace.files.values()
            if f.store is store and (name := parse_topic_name(f.name))
        ]
        is_shared = file.tracked or file.path in Record(workspace.view)
        is_handbook = file.role in ("handbook", "summary")
        self._is_private = workspace.view.is_hidden_from_git(file.path) or (
            is_handbook and not is_shared
        )
        self._keeps_newest = (
            bool(file.entries)
            and file.entries[-1].dialect in _APPENDED_TO
            and len(file.entries) > 1
        )

    def run(self) -> list[str]:
        draft, file = self._draft, self._file
        preamble, kept, moved = self._chunks()
        parts: list[str] = []
        for number, chunk in enumerate(moved, 2):
            parts.append(target := self._target(chunk))
            draft.compose(file.path, [*self._header(chunk, target, number), chunk], target)
        draft.compose(file.path, self._remainder(preamble, kept, parts), file.path)
        draft.settle()
        self._restore_date()
        self._match_visibility(parts)
        self._list_in_index(parts)
        return parts

    def _chunks(self) -> tuple[Span, Span, list[Span]]:
        """The preamble, what stays after it, and what moves."""
        file, limit = self._file, self._workspace.settings.max_lines
        start = file.entries[0].span[0] if self._keeps_newest else 0
        if 2 * file.lines.number(start) > limit:
            start, self._keeps_newest = 0, False
        repeated = count_lines(file.text[: max(start, file.document.body_start)])
        room = limit - _HEADER_LINES - repeated
        if room < 2:
            raise UserError(
                f"a limit of {limit} lines leaves no room for a part's header and text."
            )
        chunks = self._cutter.chunks(
            start, room, MAX_TOPIC_BYTES - _HEADER_BYTES if file.role == "topic" else None
        )
        if self._keeps_newest and any(entry.span[0] == chunks[-1][0] for entry in file.entries):
            return (0, start), chunks[-1], chunks[:-1]
        return (0, start), chunks[0], chunks[1:]

    def _remainder(self, preamble: Span, kept: Span, parts: Sequence[str]) -> list[Piece]:
        file = self._file
        links = ", ".join(
            f"[{paths.stem_of(p).partition('--')[0]}]({link_target(file.path, p)})" for p in parts
        )
        pointer = f"> {_CONTINUED[language_of(file.text)]}{links}\n"
        # Among several entries it goes first, where it is part of none of them.
        first = file.entries[0].span[0] if len(file.entries) > 1 else kept[1]
        if kept[0]:
            return [preamble, _gap(file.text, preamble[1]), pointer, "\n", kept]
        at = min(first, kept[1])
        return [(0, at), _gap(file.text, at), pointer, "\n" if at < kept[1] else "", (at, kept[1])]

    def _target(self, chunk: Span) -> str:
        file, draft = self._file, self._draft
        stem, folder = (
            paths.stem_of(file.name).replace(REDACTED, "redacted"),
            paths.parent(file.path),
        )
        if topic := parse_topic_name(file.name):
            heading = self._cutter.heading_over(chunk[0])
            words = (
                file.quote((heading.start, heading.end)).replace(REDACTED, "") if heading else ""
            )
            self._topics.append(
                name := topic_part(
                    topic._replace(topic=topic.topic.replace(REDACTED, "")), words, self._topics
                )
            )
            stem = paths.stem_of(str(name))
        elif file.role in ("handbook", "summary") or (
            self._store.writer.has_topic_names
            and file.is_at_top
            and not file.document.is_front_matter_note
        ):
            # At the top of this store only topic names are allowed.
            stem, folder = stem.lower(), paths.join(self._store.folder, "parts")
        elif not self._store.holds(folder):
            folder = self._store.folder
        is_main = file.role in ("handbook", "summary")
        if self._is_private and (
            is_main or not self._workspace.view.is_ignored(f"{folder}/{stem}-2.md")
        ):
            folder = self._store.local
        names = self._names.setdefault(
            (folder, stem), free_paths(draft, folder, stem, 1 if topic else 2)
        )
        target = next(names)
        return self._workspace.view.real_path(target) or target

    def _header(self, chunk: Span, target: str, number: int) -> list[Piece]:
        """What a part needs to stand by itself: a title, and the date of an entry that was cut."""
        file, document = self._file, self._file.document
        pieces: list[Piece] = []
        if document.is_front_matter_note:
            name_end = document.name[1] if document.name else 0
            pieces += [
                (0, name_end),
                f"-{number}" if name_end else "",
                (name_end, document.body_start),
                "\n",
            ]
        pieces += ["# ", document.title or paths.stem_of(file.name), f" ({number})\n\n"]
        if topic := parse_topic_name(paths.name_of(target)):
            pieces.append(f"{keywords_line(topic, file.text)}\n\n")
        entry = file.entry_at(chunk[0])
        dialects = {
            e.dialect for e in file.entries[slice(*(bisect_left(self._starts, at) for at in chunk))]
        }
        if "piagent" in dialects and document.has_entries_heading:
            pieces.append("## Entries\n\n")
        if "section-signs" in dialects:
            pieces.append("§\n")
        heading = self._cutter.heading_over(chunk[0])
        is_cut = entry is not None and entry.span[0] < chunk[0] < entry.span[1]
        is_single = len(file.entries) <= 1 and (topic or document.is_front_matter_note)
        context: list[Piece] = []
        if heading and heading.start < chunk[0] and (is_cut or dialects & {"bullet", "paragraph"}):
            context = [(heading.start, heading.end), "\n\n"]
        fields = self._fields(entry) if entry and is_cut else []
        return pieces + (fields + context if is_single else context + fields)

    def _fields(self, entry: Entry) -> list[Piece]:
        file, day = self._file, self._date_of(entry)
        pieces: list[Piece] = [f"{field_text(file, entry, 'recorded', str(day))}\n"] if day else []
        for field in lifetime_fields(entry):
            if field.own and field.span[0] >= file.document.body_start:
                pieces += ["**" if "**" in file.raw(field.span) else "", field.span, "\n"]
        return [*pieces, "\n"] if pieces else []

    def _date_of(self, entry: Entry) -> date | None:
        """The entry's own date, or git's. The day of the split would pass it off as new."""
        if written := entry_date(entry, self._run.today):
            return written
        origin = (
            self._run.history.origins.of_entry(self._file, entry) if self._file.tracked else None
        )
        return origin.day if origin else None

    def _restore_date(self) -> None:
        """Date what stays of a single entry, if the line that dated it has moved."""
        today, left = self._run.today, self._draft.workspace.files[self._file.path]
        if len(self._file.entries) == len(left.entries) == 1:
            day = self._date_of(self._file.entries[0])
            if day and entry_date(left.entries[0], today) != day:
                self._draft.apply([add_field(left, left.entries[0], "recorded", str(day))])

    def _match_visibility(self, parts: Sequence[str]) -> None:
        draft, layout = self._draft, self._file.layout
        if not self._is_private:
            expose(draft, dict.fromkeys(filter(draft.workspace.view.is_ignored, parts), layout))
            return
        local = [part for part in parts if paths.is_within(part, self._store.local)]
        if edits := local and keep_ignored(
            draft.workspace.view, layout, self._store.local, local[0]
        ):
            draft.apply(edits)
        for part in parts:
            require_hidden(draft, part)

    def _list_in_index(self, parts: Sequence[str]) -> None:
        draft = self._draft
        content = draft.workspace.store_with(self._file)
        is_hidden = draft.workspace.view.is_hidden_from_git
        edits = [
            edit
            for index in content.with_role("index")[:1]
            for part in filter(None, map(draft.workspace.files.get, parts))
            if not paths.is_within(part.place, self._store.local)
            and (is_hidden(index.path) or not is_hidden(part.path))
            for edit in add_row(
                content, index, part.place, part.quote(part.document.title or (0, 0))
            )
        ]
        draft.apply(edits)
        tidy_indexes(draft)


def _gap(text: str, offset: int) -> str:
    """What it takes for a blank line to stand before `offset`."""
    if offset == 0 or text.endswith("\n\n", 0, offset):
        return ""
    return "\n" if text.endswith("\n", 0, offset) else "\n\n"
