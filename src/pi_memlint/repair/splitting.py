"""Splits an over-long file into linked parts that are as visible as it was."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import date

from pi_memlint import paths
from pi_memlint.edits.fields import add_field, field_text, keywords_line, language_of
from pi_memlint.edits.ignore_files import keep_ignored
from pi_memlint.edits.indexes import add_row, link_target, moved_anchors, moved_links
from pi_memlint.errors import UserError
from pi_memlint.markdown.document import FILE_DATE_KEY, Entry
from pi_memlint.markdown.topic_name import parse_topic_name
from pi_memlint.memory.entries import entry_date, lifetime_fields, own_date
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import REDACTED, REDACTED_IN_A_NAME, Span
from pi_memlint.patterns import pattern
from pi_memlint.records.review import Record
from pi_memlint.repair.cuts import Cutter, entries_to_move, with_spacing
from pi_memlint.repair.draft import Draft, Piece
from pi_memlint.repair.fixing import tidy_indexes
from pi_memlint.repair.naming import free_paths, topic_part
from pi_memlint.repair.visibility import expose, require_hidden
from pi_memlint.rules.size import MAX_TOPIC_BYTES
from pi_memlint.stores.layout import Store
from pi_memlint.text import complement, count_lines, line_end, merged

_HEADER_LINES = 14
_HEADER_BYTES = 3000
_POINTER_LINES = 3
_CONTINUED = {"en": "Continued in: ", "zh": "续篇：", "vi": "Xem tiếp: "}
_POINTER = pattern(rf"(?m)^> (?:{'|'.join(_CONTINUED.values())})\[.*\)$")

Moved = tuple[Span, list[Piece]]
"""From where to where a part's text was taken, and that text."""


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
        self._context = self._cutter.context
        self._starts = [entry.start for entry in file.entries]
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

    def run(self) -> list[str]:
        draft, file = self._draft, self._file
        limit = self._workspace.settings.max_lines
        room = limit - _HEADER_LINES - count_lines(file.text[: file.document.body_start])
        if room < 2:
            raise UserError(
                f"a limit of {limit} lines leaves no room for a part's header and text."
            )
        # A fifth is left free, or the next note would put it over again.
        lines = limit - limit // 5 - _POINTER_LINES
        is_handbook = file.role == "handbook" and len(file.entries) > 1
        groups = (
            entries_to_move(file, self._cutter, lines, room, self._run.today) if is_handbook else []
        )
        moved, kept = self._by_entry(groups) if groups else self._by_chunk(lines, room)
        parts: list[str] = []
        for number, (extent, pieces) in enumerate(moved, 2):
            parts.append(target := self._target(extent))
            draft.compose(file.path, [*self._header(extent, target, number), *pieces], target)
        stays = [span for span in kept if span[0] < span[1]]
        remainder = [*self._remainder(kept, parts), *self._definitions(stays)]
        draft.compose(file.path, remainder, file.path)
        draft.settle()
        self._restore_date()
        self._match_visibility(parts)
        self._list_in_index(parts)
        self._mend_links(parts)
        return parts

    def _by_entry(self, groups: list[list[Entry]]) -> tuple[list[Moved], list[Span]]:
        """The parts that hold these entries, and the spans that stay."""
        text, moved = self._file.text, list[Moved]()
        for group in groups:
            pieces: list[Piece] = []
            spans = self._context.with_leads([entry.span for entry in group])
            for previous, entry in zip([None, *group], group, strict=False):
                after = previous.end if previous else entry.start  # The header has the first's.
                if new := [span for span in spans if after <= span[0] < entry.start]:
                    pieces += [
                        "\n" if previous else "",
                        *(p for lead in new for p in (lead, "\n\n")),
                    ]
                elif previous and entry.dialect == "section-signs":
                    pieces.append("§\n")
                elif previous and not previous.dialect == entry.dialect == "bullet":
                    pieces.append("\n")
                pieces += [(entry.start, line_end(text, entry.end)), "\n"]
            pieces += self._definitions([entry.span for entry in group])
            moved.append(((group[0].span[0], group[-1].span[1]), pieces))
        taken = merged(with_spacing(text, entry.span) for group in groups for entry in group)
        return moved, complement(taken, len(text))

    def _by_chunk(self, lines: int, room: int) -> tuple[list[Moved], list[Span]]:
        """Split a file that has to be cut within an entry. Its beginning stays."""
        size = MAX_TOPIC_BYTES - _HEADER_BYTES if self._file.role == "topic" else None
        first = min(room, lines) if self._file.role == "handbook" else room
        kept, *chunks = self._cutter.chunks(first, room, size)
        return [(chunk, [chunk, *self._definitions([chunk])]) for chunk in chunks], [kept]

    def _definitions(self, parts: list[Span]) -> list[Piece]:
        """The link definitions to put after these parts, which use them."""
        spans = self._context.definitions_for(self._context.with_leads(parts))
        return [piece for span in spans for piece in ("\n", span, "\n")]

    def _remainder(self, kept: list[Span], parts: Sequence[str]) -> list[Piece]:
        """What stays, with a line that links to the parts."""
        file, (first, *rest) = self._file, kept
        links = ", ".join(
            f"[{paths.stem_of(p).partition('--')[0]}]({link_target(file.path, p)})" for p in parts
        )
        if earlier := _POINTER.search(file.text, *first):
            return [(0, earlier.end()), f", {links}", (earlier.end(), first[1]), *rest]
        pointer = f"> {_CONTINUED[language_of(file.text)]}{links}\n"
        # Among several entries it goes first, where it is part of none of them.
        at = min(file.entries[0].span[0], first[1]) if len(file.entries) > 1 else first[1]
        is_followed = at < first[1] or any(start < end for start, end in rest)
        return [
            (0, at),
            _gap(file.text, at),
            pointer,
            "\n" if is_followed else "",
            (at, first[1]),
            *rest,
        ]

    def _mend_links(self, parts: Sequence[str]) -> None:
        """Keep links on their targets: those in the parts, and those to a moved heading."""
        draft, place = self._draft, self._file.place
        moved = filter(None, map(draft.workspace.files.get, parts))
        draft.apply([e for part in moved for e in moved_links(draft.workspace.view, part, place)])
        family = list(filter(None, map(draft.workspace.files.get, (self._file.path, *parts))))
        draft.apply(moved_anchors(draft.workspace, family))

    def _target(self, chunk: Span) -> str:
        file, draft = self._file, self._draft
        stem, folder = (
            paths.stem_of(file.name).replace(REDACTED, REDACTED_IN_A_NAME),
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
        """What a part needs to stand by itself: a title, its leads, and a cut entry's date."""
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
        entry, today = file.entry_at(chunk[0]), self._run.today
        inside = file.entries[slice(*(bisect_left(self._starts, at) for at in chunk))]
        dialects = {e.dialect for e in inside}
        if day := next((entry_date(e, today) for e in inside if not own_date(e, today)), None):
            pieces.append(f"<!-- {FILE_DATE_KEY}: {day} -->\n\n")
        wide = (span for span in document.comments if "pi-memlint: ignore-file" in file.raw(span))
        pieces += [
            piece for span in wide if not chunk[0] <= span[0] < chunk[1] for piece in (span, "\n\n")
        ]
        if "piagent" in dialects and document.has_entries_heading:
            pieces.append("## Entries\n\n")
        if "section-signs" in dialects:
            pieces.append("§\n")
        is_cut = entry is not None and entry.start < chunk[0] < entry.end
        is_single = len(file.entries) <= 1 and (topic or document.is_front_matter_note)
        fields = self._fields(entry) if entry and is_cut else []
        for lead in self._context.leads(chunk[0]):
            # The fields of a cut entry go under its own heading.
            if entry and (is_single or lead[0] > entry.start):
                pieces, fields = pieces + fields, []
            is_a_tables_head = file.text.startswith("|", lead[0])
            pieces += [lead, "\n" if is_a_tables_head else "\n\n"]
        return pieces + fields

    def _fields(self, entry: Entry) -> list[Piece]:
        file, day = self._file, self._date_of(entry)
        pieces: list[Piece] = [f"{field_text(file, entry, 'recorded', str(day))}\n"] if day else []
        for field in lifetime_fields(entry):
            if field.own and field.start >= file.document.body_start:
                pieces += ["**" if "**" in file.raw(field.span) else "", field.span, "\n"]
        return [*pieces, "\n"] if pieces else []

    def _date_of(self, entry: Entry) -> date | None:
        """The entry's own date, or git's. The day of the split would pass it off as new."""
        if written := entry_date(entry, self._run.today):
            return written
        saved = self._run.last_saved(self._file)
        origins = self._run.history.origins
        return origins.last_written(self._file, entry.span, saved) if self._file.tracked else None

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
