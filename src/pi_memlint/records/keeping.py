"""One update of the kept copies: copies what has changed, and sets aside what has left."""

from collections import Counter
from collections.abc import Iterator

from pi_memlint import paths
from pi_memlint.analysis import Analyser
from pi_memlint.history.history import History
from pi_memlint.memory.file import FileInfo, MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.records.copies import (
    Alarm,
    Copy,
    CopyStore,
    Fate,
    GoneNotes,
    Index,
    KeptFile,
    KeptNote,
    has_expired,
)
from pi_memlint.records.missing_notes import (
    BranchSearch,
    NoteSearch,
    classify_missing,
    copy_of,
    lines_of,
)
from pi_memlint.records.review import Record
from pi_memlint.redaction import Redactor
from pi_memlint.state import current_day
from pi_memlint.stores.layout import Role

MOST_BYTES = 50_000_000
_FEWEST_LOST = 3


class CopyUpdate:
    """One pass over the copies, for a workspace in which something has changed."""

    def __init__(
        self,
        store: CopyStore,
        redactor: Redactor,
        workspace: Workspace,
        history: History,
        analyser: Analyser,
    ) -> None:
        self._store = store
        self._redactor = redactor
        self._workspace = workspace
        self._history = history
        self._analyser = analyser
        self._today = current_day()
        self._index = self._store.read_index()
        self._files = dict(self._index.files)
        self._names = store.names()
        self._gone = {name: gone for name, gone in self._index.gone.items() if name in self._names}
        self._anywhere = NoteSearch(list(workspace.files.values()))
        self._branches = BranchSearch(history, redactor.mask)
        self._spent: set[str] = set()
        """The copies that can go, once the index no longer names them."""

    def run(
        self, files: dict[str, MemoryFile], states: dict[str, str], secrets: str, *, is_ours: bool
    ) -> None:
        """Update a checkout's own copies, from its `files` and the `states` that they are in."""
        watched = Counter[str]()
        for known in self._files.values():
            watched[known.store] += known.watched_entries

        self._files = {
            path: known
            for path, known in self._files.items()
            if (known.state == states[path] if path in states else self._is_unread(path))
            and (not known.copy or known.copy in self._names)
        }
        changed = {label: file for label, file in files.items() if label not in self._files}
        just_written = NoteSearch(list(changed.values()), is_just_written=True)
        strays = self._names - Index(self._files, self._gone).names
        former = list(self._take(strays))
        departures = [d for copy in former if (d := self._departure(copy, just_written))]
        if secrets != self._index.secrets:
            self._mask_again()
        # What a command has just put back is settled only later, so that `undo` brings the alarm
        # back.
        if not is_ours:
            self._settle_alarms([copy for copy in former if copy.path in files])
            departures = _with_alarms(departures, watched, self._workspace)
        for copy in departures:
            self._set_aside(copy)
        self._copy(changed, states)
        self._finish(secrets)
        for path, _ in self._personal_files():
            self._store.delete_format_1(paths.nfc(path))

    def run_on_orphans(self, secrets: str) -> None:
        """Update the copies of removed worktrees. A note is lost unless this checkout has it."""
        for copy in list(self._take(self._names - self._gone.keys())):
            notes = copy.notes if copy.left_on else list(self._orphaned(copy))
            # Home memory does not go with a worktree.
            is_loud = (
                copy.alarm if copy.left_on else copy.is_watched and not paths.is_outside(copy.path)
            )
            alarm: Alarm = "removed-worktree" if is_loud else ""
            self._set_aside(copy._replace(notes=notes, alarm=alarm, alarm_at=copy.store))
        if secrets != self._index.secrets:
            self._mask_again()
        self._settle_alarms([])
        self._finish(secrets)

    def _finish(self, secrets: str) -> None:
        self._make_room()
        index = Index(self._files, self._gone, secrets)
        if index != self._index:
            self._store.write_index(index)
        for name in self._spent - index.names:
            self._store.delete(name)

    def _is_unread(self, path: str) -> bool:
        """Whether a file is still there, though excluded or unreadable, and so has lost nothing."""
        return bool(self._workspace.view.kind(path)) and self._redactor.mask(path) == path

    def _take(self, names: set[str]) -> Iterator[Copy]:
        """The copies that no file answers to any more, those of format 1 included."""
        for name in sorted(names):
            if copy := self._store.read(name):
                self._spent.add(name)
                yield self._masked(copy)
        for path, info in self._personal_files():
            for text, is_lost in self._store.format_1_texts(paths.nfc(path)):
                file = MemoryFile(info, text.encode(), self._analyser, self._redactor)
                copy = copy_of(file, is_shared=False)
                yield copy._replace(alarm="overwritten-memory") if is_lost else copy

    def _personal_files(self) -> Iterator[tuple[str, FileInfo]]:
        if not self._store.has_format_1:
            return
        for layout in self._workspace.layouts:
            roles: dict[str, Role] = {layout.handbook: "handbook", layout.summary: "summary"}
            for place, role in roles.items():
                if path := self._workspace.view.real_path(place):
                    yield path, FileInfo(path, place, role, layout, layout.main_store, None)

    def _departure(self, copy: Copy, just_written: NoteSearch) -> Copy | None:
        """A former copy with the fates of its notes, if any is neither on disk nor committed."""
        if copy.left_on:
            return copy
        file = self._workspace.files.get(copy.path)
        committed = lines_of(
            self._redactor.mask(self._history.committed.texts_at_head([copy.path])[copy.path])
        )
        notes = [note for note in copy.notes if not committed.issuperset(lines_of(note.text))]
        left = classify_missing(notes, just_written, self._anywhere, is_file_gone=file is None)
        if left and (copy.alarm or self._was_replaced_by_git(copy, file, left)):
            missing = [n._replace(fate="lost") for n in left if not self._anywhere.has_text(n)]
            copy, left = copy._replace(alarm="overwritten-memory", alarm_at=copy.path), missing
        left = [self._unless_committed(copy, note) for note in left]
        gone = {note.text for note in left}
        stayed = [note for note in copy.notes if note.text not in gone]
        return copy._replace(notes=left + stayed) if left else None

    def _unless_committed(self, copy: Copy, note: KeptNote) -> KeptNote:
        """A note that has left, with another fate than "lost" if a commit accounts for it."""
        if note.fate == "lost" and self._branches.holds(copy, note):
            return note._replace(fate="reworded" if copy.alarm else "committed")
        if note.fate == "lost" and copy.alarm and self._branches.holds(copy, note, or_did=True):
            return note._replace(fate="reworded")
        return note

    def _orphaned(self, copy: Copy) -> Iterator[KeptNote]:
        """The notes of a removed worktree that this checkout lacks. Each has titles of its own."""
        for note in copy.notes:
            if not self._anywhere.has_text(note):
                is_reworded = note.title and self._anywhere.has_words(note)
                fate: Fate = "reworded" if is_reworded else "lost"
                yield self._unless_committed(copy, note._replace(fate=fate))

    def _was_replaced_by_git(
        self, copy: Copy, file: MemoryFile | None, left: list[KeptNote]
    ) -> bool:
        if copy.was_tracked:
            return False
        if file and file.tracked:
            return not self._history.committed.is_first_staging(copy.path)
        # A visit to a branch that tracks it leaves nothing, or a file begun afresh.
        entries = sum(bool(note.title) for note in copy.notes)
        is_wiped = file is None or 0 < entries == _lost_entries(copy._replace(notes=left))
        is_personal = copy.role in ("handbook", "summary")
        return is_wiped and is_personal and self._history.committed.was_ever_committed(copy.path)

    def _settle_alarms(self, edited: list[Copy]) -> None:
        """Let go of the notes that are back, or were until their file was `edited`."""
        for name, (_, _, alarm) in list(self._gone.items()):
            if alarm and (copy := self._store.read(name)):
                were_back = {note.text.strip() for former in edited for note in former.notes}
                notes = [
                    note
                    for note in copy.notes
                    if not (self._anywhere.has_text(note) or note.text.strip() in were_back)
                ]
                self._replace_gone(name, copy, copy._replace(notes=notes))

    def _mask_again(self) -> None:
        """Take out of every copy what has since turned out to be secret."""
        for name in list(self._gone):
            if copy := self._store.read(name):
                self._replace_gone(name, copy, self._masked(copy))
        for path, known in list(self._files.items()):
            copy = self._store.read(known.copy) if known.copy else None
            if copy and (masked := self._masked(copy)) != copy:
                self._spent.add(known.copy)
                name, size = self._store.write(masked)
                self._files[path] = known._replace(copy=name, size=size)

    def _replace_gone(self, name: str, copy: Copy, revised: Copy) -> None:
        if revised != copy:
            del self._gone[name]
            self._spent.add(name)
            self._set_aside(revised)

    def _masked(self, copy: Copy) -> Copy:
        mask = self._redactor.mask
        notes = [KeptNote(mask(note.title), mask(note.text), note.fate) for note in copy.notes]
        return copy._replace(notes=notes).with_paths(mask)

    def _set_aside(self, copy: Copy) -> None:
        if notes := copy.with_fate("lost", "reworded", "committed"):
            alarm = copy.alarm if copy.with_fate("lost") else ""
            copy = copy._replace(notes=notes, left_on=copy.left_on or str(self._today), alarm=alarm)
            name, size = self._store.write(copy)
            self._gone[name] = GoneNotes(copy.left_on, size, alarm)

    def _copy(self, changed: dict[str, MemoryFile], states: dict[str, str]) -> None:
        """Copy the private notes of these files, as far as there is room."""
        record, room = Record(self._workspace.view), MOST_BYTES
        room -= sum(known.size for known in self._files.values())
        committed = self._history.committed.texts_at_head(
            [file.path for file in changed.values() if file.tracked]
        )
        for label, file in changed.items():
            name, size, entries, text = "", 0, 0, committed.get(file.path, "")
            if len(file.data) > room and not file.tracked:
                size = -1
            elif text != file.text:
                copy = copy_of(file, is_shared=file.path in record, committed=text)
                entries = len(file.entries) if copy.is_watched else 0
                name, size = (
                    self._store.write(copy.with_paths(self._redactor.mask))
                    if copy.notes
                    else ("", 0)
                )
                room -= size
            store = self._redactor.mask(file.store.roots[0]) if file.store else ""
            self._files[label] = KeptFile(states[label], name, size, store, entries)

    def _make_room(self) -> None:
        total = sum(f.size for f in self._files.values()) + sum(g.size for g in self._gone.values())
        for name, (day, size, _) in sorted(self._gone.items(), key=lambda item: item[1].left_on):
            if total > MOST_BYTES or has_expired(
                day, self._today, self._workspace.settings.keep_days
            ):
                total -= size
                del self._gone[name]
                self._spent.add(name)


def _with_alarms(departures: list[Copy], watched: Counter[str], workspace: Workspace) -> list[Copy]:
    """Mark the losses that are worth a warning, on their store if several files share one."""
    fresh = [copy for copy in departures if copy.is_watched and not (copy.left_on or copy.alarm)]
    lost, files = Counter[str](), Counter[str]()
    for copy in fresh:
        lost[copy.store] += _lost_entries(copy)
        files[copy.store] += _lost_entries(copy) > 0
    present = {content.store.roots[0] for content in workspace.stores}
    alarmed = {}
    for copy in filter(_lost_entries, fresh):
        store, entries = copy.store, sum(bool(note.title) for note in copy.notes)
        is_gone = copy.role == "handbook" and copy.path not in workspace.files
        is_stores = store not in present or _is_much(lost[store], watched[store])
        if is_gone or is_stores or _is_much(_lost_entries(copy), entries):
            place = store if is_stores and files[store] > 1 else copy.path
            alarmed[id(copy)] = copy._replace(alarm="lost-notes", alarm_at=place)
    return [alarmed.get(id(copy), copy) for copy in departures]


def _lost_entries(copy: Copy) -> int:
    return sum(bool(note.title) for note in copy.with_fate("lost"))


def _is_much(lost: int, before: int) -> bool:
    return lost >= _FEWEST_LOST and 2 * lost >= before
