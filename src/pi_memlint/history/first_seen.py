"""When pi-memlint first saw each line that makes a claim. Git cannot say that of private memory."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from pi_memlint.history.sentences import line_around, mention_at, sentence_around
from pi_memlint.memory.entries import verified_on
from pi_memlint.memory.file import MemoryFile
from pi_memlint.state import read_if_present, write_private
from pi_memlint.text import digest

_VERSION = b"1"


class Sighting(NamedTuple):
    """The state of the repository when a line was first seen."""

    commit: str
    """What HEAD was; empty before the first commit."""
    time: int
    """That commit's own, by which its place is found once it is amended or rebased away."""
    day: int
    """The day on which the file had last been saved."""
    was_staging: bool


class FirstSeen:
    """The commit at which each private line was first seen. It cannot be rebuilt.

    The record opens with a version and a digest of the files last seen, which is all that most runs
    read. The rest is JSON: the sightings, and for each file's digest those of its lines.
    """

    def __init__(self, path: str) -> None:
        self._path = path
        self._data = b""
        self._files: dict[str, dict[str, Sighting]] | None = None

    def record(
        self,
        offsets: Mapping[MemoryFile, Collection[int]],
        now: Callable[[MemoryFile], Sighting],
        *,
        is_all: bool,
    ) -> None:
        """Record those of the lines at these offsets that are new.

        If these files are all that there are, the lines of any others are dropped.
        """
        files = {_file_key(file): file for file, places in offsets.items() if places}
        header = b"%s %s\n" % (_VERSION, digest(" ".join(sorted(files)), str(is_all)).encode())
        self.refresh()
        if self._data.startswith(header) or not (files or self._data):
            return
        known = self._by_file()
        recorded = {key: lines for key, lines in known.items() if key in files or not is_all}
        seen = {line: sighting for lines in known.values() for line, sighting in lines.items()}
        for key in files.keys() - known.keys():
            file, sighting = files[key], now(files[key])
            recorded[key] = {}
            for at in offsets[file]:
                names = keys_at(file, at)
                first = earliest(seen[name] for name in names if name in seen) or sighting
                names.append(_mention_key(file, at))
                recorded[key] |= {name: seen.get(name, first) for name in names}
        self._save(header, recorded)

    def forget(self, file: MemoryFile, offsets: Iterable[int]) -> None:
        """Have the lines at these offsets seen anew."""
        self.refresh()
        if lines := self._by_file().get(_file_key(file)):
            dropped = {
                name for at in offsets for name in (*keys_at(file, at), _mention_key(file, at))
            }
            kept = {name: seen for name, seen in lines.items() if name not in dropped}
            others = {
                key: known for key, known in self._by_file().items() if key != _file_key(file)
            }
            self._save(_VERSION + b" -\n", others | {"-": kept})

    def of(self, file: MemoryFile, offset: int) -> Sighting | None:
        """The first sighting of the line or the sentence at an offset."""
        return self._earliest(file, keys_at(file, offset))

    def of_mention(self, file: MemoryFile, offset: int) -> Sighting | None:
        """The first sighting of the mention at an offset."""
        return self._earliest(file, [_mention_key(file, offset)])

    def _earliest(self, file: MemoryFile, names: list[str]) -> Sighting | None:
        files, key = self._by_file(), _file_key(file)
        places = [files[key]] if key in files else files.values()
        return earliest(lines[name] for lines in places for name in names if name in lines)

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


def keys_at(file: MemoryFile, offset: int) -> list[str]:
    """Digests of the masked line and sentence. Verifying their entry makes them new ones."""
    words = " ".join(file.masked(line_around(file, offset)).split())
    texts = filter(None, (words, sentence_around(file, offset)))
    return [digest(text, str(verified_on(file, offset)))[:16] for text in texts]


def _file_key(file: MemoryFile) -> str:
    """A file's name in the record. An earlier release's has no mark, nor the file's mentions."""
    return f"{file.key}+"


def _mention_key(file: MemoryFile, offset: int) -> str:
    return digest(*mention_at(file, offset), str(verified_on(file, offset)))[:16]


def earliest(sightings: Iterable[Sighting]) -> Sighting | None:
    return min(sightings, key=lambda sighting: (sighting.time, sighting.day), default=None)
