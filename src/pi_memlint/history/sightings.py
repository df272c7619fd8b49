"""When pi-memlint first saw each line that makes a claim. Git cannot say that of private memory."""

import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from pi_memlint.memory.ages import verified_on
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span
from pi_memlint.state import read_if_present, write_private
from pi_memlint.text import digest

_VERSION = b"1"


class Sighting(NamedTuple):
    commit: str
    """What HEAD was; empty before the first commit."""
    time: int
    """That commit's own, by which its place is found once it is amended or rebased away."""
    day: int
    """The day on which the file had last been saved."""
    was_staging: bool


class Sightings:
    """The record, in the state folder. It is no cache: without it, lines are seen anew.

    Its first line is a version and a digest of the files last seen, which is all that most runs
    read. The rest is JSON: the sightings, and for each file's digest those of its lines.
    """

    def __init__(self, state_folder: str) -> None:
        self._path = os.path.join(state_folder, "first-seen")
        self._data = b""
        self._files: dict[str, dict[str, Sighting]] | None = None

    def note(
        self, files: Iterable[MemoryFile], now: Callable[[MemoryFile], Sighting], *, is_all: bool
    ) -> None:
        """Record the lines that are new. If these files are all, drop those that are gone."""
        claiming = {f.key: f for f in files if f.document.claims or f.document.loose_ends}
        header = b"%s %s\n" % (_VERSION, digest(" ".join(sorted(claiming)), str(is_all)).encode())
        self.refresh()
        if self._data.startswith(header) or not (claiming or self._data):
            return
        known, seen = self._by_file(), dict[str, Sighting]()
        for lines in known.values():
            seen |= lines
        recorded = {key: lines for key, lines in known.items() if key in claiming or not is_all}
        for key in claiming.keys() - known.keys():
            sighting = now(claiming[key])
            recorded[key] = {line: seen.get(line, sighting) for line in _lines_of(claiming[key])}
        self._save(header, recorded)

    def forget(self, file: MemoryFile, span: Span) -> None:
        """Have the lines in a part of a file seen anew."""
        self.refresh()
        if lines := self._by_file().get(file.key):
            dropped = _lines_of(file, span)
            kept = {name: seen for name, seen in lines.items() if name not in dropped}
            others = {key: known for key, known in self._by_file().items() if key != file.key}
            self._save(_VERSION + b" -\n", others | {"-": kept})

    def of(self, file: MemoryFile, line: str) -> Sighting | None:
        """The first sighting of the line with this `line_key`."""
        files = self._by_file()
        places = [files[file.key]] if file.key in files else files.values()
        return next((lines[line] for lines in places if line in lines), None)

    def refresh(self) -> None:
        """Read the record as it is now, since another process may have written it."""
        data = b""
        with suppress(OSError):
            data = read_if_present(self._path) or b""
        if data != self._data:
            self._data, self._files = data, None

    def _by_file(self) -> dict[str, dict[str, Sighting]]:
        if self._files is None:
            self._files = {}
            with suppress(ValueError, LookupError, TypeError, AttributeError):
                listed, files = json.loads(self._data.partition(b"\n")[2])
                sightings = [Sighting(str(c), int(t), int(d), bool(s)) for c, t, d, s in listed]
                self._files = {
                    key: {line: sightings[index] for line, index in lines.items()}
                    for key, lines in files.items()
                }
        return self._files

    def _save(self, header: bytes, files: dict[str, dict[str, Sighting]]) -> None:
        numbers: dict[Sighting, int] = {}
        numbered = {
            key: {line: numbers.setdefault(seen, len(numbers)) for line, seen in lines.items()}
            for key, lines in files.items()
        }
        self._data, self._files = header + json.dumps([list(numbers), numbered]).encode(), files
        with suppress(OSError):
            write_private(self._path, self._data, durable=False)


def line_around(file: MemoryFile, offset: int) -> Span:
    """The line, or of a very long one the part near an offset."""
    start, end = file.lines.around(offset)
    return (start, end) if end - start < 4000 else (max(start, offset - 80), min(end, offset + 80))


def line_key(file: MemoryFile, offset: int) -> str:
    """A digest of the masked line. Verifying its entry makes it a new one."""
    words = " ".join(file.masked(line_around(file, offset)).split())
    return digest(words, str(verified_on(file, offset)))[:16]


def _lines_of(file: MemoryFile, within: Span | None = None) -> set[str]:
    start, end = within or (0, len(file.text))
    places = (found[1][0] for found in (*file.document.claims, *file.document.loose_ends))
    lines = {line_around(file, at): at for at in places if start <= at <= end}
    return {line_key(file, at) for at in lines.values()}
