"""The files in which copies of private notes are kept, and their index.

A copy's name is the digest of its content, and it is deleted only once all that it alone holds has
been written elsewhere. So two runs at once, or a crash, can leave a stray copy but lose none.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any, Literal, NamedTuple

from pi_memlint.state import read_if_present, write_private
from pi_memlint.text import digest, plural

FORMAT = 2
Fate = Literal["kept", "reworded", "lost"]
Alarm = Literal["", "lost-notes", "overwritten-memory"]


class Note(NamedTuple):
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
    is_gits: bool
    """Whether git tracked the file, or was about to."""
    notes: list[Note]
    left_on: str = ""
    """The day on which a check found the notes gone. Empty for a file's current copy."""
    alarm: Alarm = ""
    alarm_at: str = ""

    def with_fate(self, *fates: Fate) -> list[Note]:
        return [note for note in self.notes if note.fate in fates]


Missing = list[tuple[Copy, list[Note]]]
"""Copies, each with those of its notes that are not in memory."""


def count_of(missing: Missing) -> str:
    """Their number in words: of entries, or of lines where there is no entry."""
    notes = [note for _, found in missing for note in found]
    entries = sum(bool(note.title) for note in notes)
    return plural(entries, "note") if entries else plural(len(notes), "line")


def has_expired(left_on: str, today: date, keep_days: int) -> bool:
    return (today - date.fromisoformat(left_on)).days > keep_days


class Shelf:
    """The folder of copies. Only its owner can read it."""

    def __init__(self, state_folder: str) -> None:
        self.folder = os.path.join(state_folder, "kept")
        self._former = os.path.join(state_folder, "copies")
        self._index: tuple[bytes | None, dict[str, Any]] = None, {}

    def names(self) -> set[str]:
        with suppress(FileNotFoundError, NotADirectoryError):
            return {name for name in os.listdir(self.folder) if name.endswith(".copy")}
        return set()

    def read(self, name: str) -> Copy | None:
        """The copy of that name, or None if it is gone, damaged or from a newer release."""
        with suppress(ValueError, TypeError, KeyError):
            facts = json.loads(read_if_present(self._at(name)) or b"")
            if facts.pop("format") == FORMAT:
                return Copy(**facts | {"notes": [Note(*note) for note in facts["notes"]]})
        return None

    def write(self, copy: Copy) -> tuple[str, int]:
        """Store a copy, and return its name and size."""
        document = json.dumps({"format": FORMAT, **copy._asdict()}, ensure_ascii=False)
        data = document.encode(errors="backslashreplace")
        name = f"{digest(data)}.copy"
        write_private(self._at(name), data, durable=bool(copy.left_on))
        return name, len(data)

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self._at(name))

    def read_index(self) -> dict[str, Any]:
        """What the last run knew of the copies. Without it they are all read again."""
        data = read_if_present(self._at("index"))
        if data != self._index[0]:
            self._index = data, {}
            with suppress(ValueError, TypeError, KeyError):
                index = json.loads(data or b"")
                self._index = data, index if index["format"] == FORMAT else {}
        return self._index[1]

    def write_index(self, index: dict[str, Any]) -> None:
        data = json.dumps({"format": FORMAT, **index}).encode()
        write_private(self._at("index"), data, durable=False)
        self._index = data, index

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
        for suffix in (".lost.json", ".md"):
            with suppress(FileNotFoundError):
                os.unlink(os.path.join(self._former, digest(path) + suffix))
        with suppress(OSError):
            os.rmdir(self._former)

    def delete_all(self) -> None:
        for folder in filter(os.path.isdir, (self.folder, self._former)):
            import shutil

            shutil.rmtree(folder)

    def _at(self, name: str) -> str:
        return os.path.join(self.folder, name)
