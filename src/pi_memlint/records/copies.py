"""The files in which copies of private notes are kept, and their index.

A copy's name is the digest of its content, and it is deleted only once all that it alone holds has
been written elsewhere. So two runs at once, or a crash, can leave a stray copy but lose none.
"""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from functools import partial
from typing import Literal, NamedTuple

from pi_memlint import paths
from pi_memlint.state import read_if_present, write_private
from pi_memlint.text import digest, plural

FORMAT = 2
_WAS_TRACKED = "is_gits"
"""How the stored format spells that field."""
Fate = Literal["kept", "reworded", "committed", "lost"]
"""A committed note is on some branch, and would be lost with it."""
Alarm = Literal["", "lost-notes", "overwritten-memory", "removed-worktree"]


class KeptNote(NamedTuple):
    """An entry, or a line between entries, with the blank lines after it. Secrets are masked."""

    title: str
    """Empty for a line between entries."""
    text: str
    fate: Fate = "kept"


class Copy(NamedTuple):
    """The private notes of one file, or those of them that have left it. Paths are masked too."""

    path: str
    project: str
    store: str
    local: str
    role: str
    is_watched: bool
    """Whether losing its notes is worth a warning."""
    was_tracked: bool
    """Whether git tracked the file, or was about to."""
    notes: list[KeptNote]
    left_on: str = ""
    """The day on which a check found the notes gone. Empty for a file's current copy."""
    alarm: Alarm = ""
    alarm_at: str = ""

    def with_fate(self, *fates: Fate) -> list[KeptNote]:
        return [note for note in self.notes if note.fate in fates]

    def with_paths(self, change: Callable[[str], str]) -> "Copy":
        path, project, store, local = map(change, (self.path, self.project, self.store, self.local))
        alarm_at = self.alarm_at and change(self.alarm_at)
        return self._replace(
            path=path, project=project, store=store, local=local, alarm_at=alarm_at
        )


Missing = list[tuple[Copy, list[KeptNote]]]
"""Copies, each with those of its notes that are not in memory."""


class KeptFile(NamedTuple):
    """What the index knows of a file of memory."""

    state: str
    """A value that changes when its private text may have."""
    copy: str
    """The name of its current copy. Empty if it has no private text."""
    size: int
    """That copy's size; -1 if there was no room for one."""
    store: str
    watched_entries: int


class GoneNotes(NamedTuple):
    """What the index knows of a copy of notes that have left their file."""

    left_on: str
    size: int
    alarm: Alarm


class Index(NamedTuple):
    """What the last run knew of the copies. Without it they are all read again."""

    files: Mapping[str, KeptFile] = {}
    """By the file's masked path."""
    gone: Mapping[str, GoneNotes] = {}
    """By the copy's name."""
    secrets: str = ""
    """A value that changes with what is known to be secret."""

    @property
    def names(self) -> set[str]:
        """The copies that it knows."""
        return {*self.gone, *(file.copy for file in self.files.values())} - {""}

    @property
    def left_out(self) -> int:
        """How many files had no room."""
        return sum(file.size < 0 for file in self.files.values())


def count_of(missing: Missing) -> str:
    """Their number in words: of entries, or of lines where there is no entry."""
    notes = [note for _, found in missing for note in found]
    entries = sum(bool(note.title) for note in notes)
    return plural(entries, "note") if entries else plural(len(notes), "line")


def has_expired(left_on: str, today: date, keep_days: int) -> bool:
    return (today - date.fromisoformat(left_on)).days > keep_days


class CopyStore:
    """The folder of copies. Only its owner can read it."""

    def __init__(self, parent: str, *, is_dry_run: bool, format_1_in: str | None = None) -> None:
        """A dry run reads the folder, and holds what it would write or delete in memory."""
        self.folder = os.path.join(parent, "kept")
        self.is_dry_run = is_dry_run
        self._former = os.path.join(format_1_in or parent, "copies")
        self._unwritten: dict[str, bytes | None] = {}
        self._index_on_disk: bytes | None = None
        self._index = Index()

    def names(self) -> set[str]:
        names = set(self._unwritten)
        deleted = {name for name, data in self._unwritten.items() if data is None}
        with suppress(FileNotFoundError, NotADirectoryError):
            names.update(os.listdir(self.folder))
        return {name for name in names - deleted if name.endswith(".copy")}

    def read(self, name: str) -> Copy | None:
        """The copy of that name, or None if it is gone, damaged or from a newer release."""
        with suppress(ValueError, TypeError, KeyError):
            data = self._unwritten.get(name) or read_if_present(self._at(name))
            facts = json.loads(data or b"")
            if facts.pop("format") == FORMAT:
                notes = [KeptNote(*note) for note in facts.pop("notes")]
                return Copy(was_tracked=facts.pop(_WAS_TRACKED), notes=notes, **facts)
        return None

    def write(self, copy: Copy) -> tuple[str, int]:
        """Store a copy, and return its name and size."""
        facts = {_WAS_TRACKED if k == "was_tracked" else k: v for k, v in copy._asdict().items()}
        document = json.dumps({"format": FORMAT, **facts}, ensure_ascii=False)
        data = document.encode(errors="backslashreplace")
        name = f"{digest(data)}.copy"
        if self.is_dry_run:
            self._unwritten[name] = data
        else:
            write_private(self._at(name), data, durable=bool(copy.left_on))
        return name, len(data)

    def delete(self, name: str) -> None:
        if self.is_dry_run:
            self._unwritten[name] = None
        else:
            with suppress(FileNotFoundError):
                os.unlink(self._at(name))

    def take_over(self, parent: str, project: str = "") -> None:
        """Move in the copies of another folder, whose paths start at `project`, as strays."""
        other = CopyStore(parent, is_dry_run=self.is_dry_run)
        if not os.path.isdir(other.folder):
            return
        self.read_index()  # Or a dry run would forget them when it first reads that.
        for name in other.names():
            if copy := other.read(name):
                self.write(copy.with_paths(partial(paths.join, project)))
                other.delete(name)
        other.delete("index")
        if not self.is_dry_run:
            with suppress(OSError):  # A newer release's copies stay, and so do other files.
                os.rmdir(other.folder)
                os.rmdir(parent)

    def read_index(self) -> Index:
        data = read_if_present(self._at("index"))
        if data != self._index_on_disk:
            self._index_on_disk, self._index, self._unwritten = data, Index(), {}
            with suppress(ValueError, TypeError, KeyError, AttributeError):
                facts = json.loads(data or b"")
                if facts["format"] == FORMAT:
                    files = {path: KeptFile(*row) for path, row in facts["files"].items()}
                    gone = {name: GoneNotes(*row) for name, row in facts["gone"].items()}
                    self._index = Index(files, gone, facts["secrets"])
        return self._index

    def write_index(self, index: Index) -> None:
        if not self.is_dry_run:
            facts = {"format": FORMAT, **index._asdict(), "left out": index.left_out}
            data = json.dumps(facts).encode()
            write_private(self._at("index"), data, durable=False)
            self._index_on_disk = data
        self._index = index

    @property
    def has_format_1(self) -> bool:
        return os.path.isdir(self._former)

    def format_1_texts(self, path: str) -> Iterator[tuple[str, bool]]:
        """What format 1 kept of a file: its lost notes (True), and its copy."""
        stem = os.path.join(self._former, digest(path))
        with suppress(ValueError, TypeError):
            if lost := json.loads(read_if_present(f"{stem}.lost.json") or b"[]"):
                yield "".join(f"{part}\n\n" for part in lost), True
        if copy := read_if_present(f"{stem}.md"):
            yield copy.decode(errors="replace"), False

    def delete_format_1(self, path: str) -> None:
        if self.is_dry_run:
            return
        for suffix in (".lost.json", ".md"):
            with suppress(FileNotFoundError):
                os.unlink(os.path.join(self._former, digest(path) + suffix))
        with suppress(OSError):
            os.rmdir(self._former)

    def delete_all(self) -> None:
        for folder in (self.folder, self._former):
            if os.path.isdir(folder) and not self.is_dry_run:
                import shutil

                shutil.rmtree(folder)

    def _at(self, name: str) -> str:
        return os.path.join(self.folder, name)
