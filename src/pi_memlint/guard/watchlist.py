"""What the guard saw at its last look at memory, so that other work never waits for the linter.

It decides only whether a call needs a look, and errs only towards yes. It holds no text of memory.
"""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from types import SimpleNamespace
from zlib import crc32

from pi_memlint.guard.calls import Call, letters_of
from pi_memlint.paths import clock_tick, has_a_name, is_native_within

_MASK = "REDACTED_SECRET"
_LONG_END, _SHORT_END = 28, 14
"""A line is known by so many of its last letters, since tools put numbers and names before it."""
_NAMING_STORES = (".pi-memlint.toml", "pyproject.toml", ".pi/piagent-profile.json")


class CallStart(SimpleNamespace):
    """How things stood before a call ran."""

    time: int
    held: Sequence[tuple[int, int]] = ()
    """Where its letters have a secret that memory held already."""


class Watchlist(SimpleNamespace):
    """The paths to watch, and what to look for in a call. An empty one calls for a look."""

    trees: Sequence[str] = ()
    """The folders and files of memory and instructions."""
    landmarks: Sequence[str] = ()
    """Settings, and the places at which a new store or instruction file would show."""
    version: int | None = None
    """Of all those together. None if one was changing during the look."""
    names: Sequence[str] = ()
    """What stands in the paths of the usual stores and instruction files, in any project."""
    secrets: Sequence[tuple[str, int, int]] = ()
    """The file and the bytes at which each secret stands."""
    line_keys: frozenset[int] = frozenset()
    projects: Sequence[str] = ()
    """The other projects that calls have led to."""

    def set_version(self, look_began: int) -> None:
        statuses = self._statuses()
        is_settled = not any(has_changed_since(look_began, status) for status in statuses)
        self.version = _version_of(statuses) if is_settled else None

    def is_current(self) -> bool:
        return self.version is not None and self.version == _version_of(self._statuses())

    def concerns_call(self, call: Call) -> bool:
        """Whether a call that is about to run needs a look at memory."""
        if call.needs_a_person or not self.is_current():
            return True
        if self.secrets and _MASK in call.text:
            return True
        if call.file:
            return self.is_memory(call.file) and (bool(call.writes) or not self.covers(call.file))
        return (
            any(write.path is None or self.is_memory(write.path) for write in call.writes)
            or not all(map(self.covers, self.named_by(call)))
            or self._has_a_secret(call.letters)
        )

    def concerns_result(self, call: Call, output: Sequence[str]) -> bool:
        """Whether a call that has run may have changed memory, or shown any of it."""
        if self.is_other_file(call):
            may_be_a_copy = bool(self.secrets) and not call.writes
            return may_be_a_copy and self._has_a_secret(letters_of("\n".join(output)))
        if call.is_memory_tool or self.named_by(call) or not self.is_current():
            return True
        letters = letters_of("\n".join(output))
        shows_a_line = not self.line_keys.isdisjoint(keys_in(letters))
        return shows_a_line or self._has_a_secret(f"{call.letters}\n{letters}")

    def is_other_file(self, call: Call) -> bool:
        """Whether a call reads or writes one file, which is not memory."""
        return bool(self.names and call.file and not self.is_memory(call.file))

    def named_by(self, call: Call) -> list[str]:
        """The paths in a call that may be memory."""
        plain = [call.file, *(write.path for write in call.writes)]
        return [
            *(path for path in plain if path and self.is_memory(path)),
            *(path for path in call.paths if has_a_name(path, self.names) or self.covers(path)),
        ]

    def may_show_a_secret(self, call: Call) -> bool:
        return any(map(call.may_open, {path for path, _, _ in self.secrets}))

    def is_memory(self, path: str) -> bool:
        """Whether a path may be memory or instructions, in this project or any other."""
        real = os.path.realpath(path)
        is_usual = any(self.covers(p) or has_a_name(p, self.names) for p in {path, real})
        return is_usual or _may_be_configured(real)

    def covers(self, path: str) -> bool:
        return any(is_native_within(path, tree) for tree in self.trees if tree in path)

    def _has_a_secret(self, letters: str) -> bool:
        for path, start, end in self.secrets:
            with open(path, "rb") as file:
                file.seek(start)
                if letters_of(file.read(end - start).decode(errors="ignore")) in letters:
                    return True
        return False

    def _statuses(self) -> list[os.stat_result]:
        below = (status for tree in self.trees for status in _statuses_below(tree))
        return [*_statuses_of((*self.landmarks, *self.trees)), *below]


def keys_of(letters: str) -> Iterator[int]:
    """The number by which each line of memory is known. A short line has none."""
    for line in letters.split("\n"):
        if len(line) >= _SHORT_END:
            yield crc32(line[-(_LONG_END if len(line) >= _LONG_END else _SHORT_END) :].encode())


def keys_in(letters: str) -> Iterator[int]:
    """The keys of all the lines of memory that a text's lines may end with."""
    lines = [line for line in letters.split("\n") if len(line) >= _SHORT_END]
    return (crc32(line[-end:].encode()) for end in (_LONG_END, _SHORT_END) for line in lines)


def has_changed_since(moment: int, status: os.stat_result) -> bool:
    """Whether a file may have changed after a moment, as far as its disk's clock can tell."""
    changed = max(status.st_mtime_ns, status.st_ctime_ns)
    return changed > moment - clock_tick(changed)


def _may_be_configured(path: str) -> bool:
    """Whether a project above a path has a setting that may make a store of it."""
    folder, name = os.path.split(path)
    while name:
        if any(_mentions(os.path.join(folder, file), name) for file in _NAMING_STORES):
            return True
        folder, name = os.path.split(folder)
    return False


def _mentions(file: str, name: str) -> bool:
    if not (os.path.isfile(file) and os.access(file, os.R_OK)):
        return False
    with open(file, "rb") as opened:
        data = opened.read().replace(b"\0", b"")
    if file.endswith(".toml"):
        data = data.partition(b"stores")[2]
    else:
        keys = (b"File", b"Dir", b"path")
        data = b"".join(part for part in data.split(b",") if any(key in part for key in keys))
    return bool(data) and (not name.isascii() or name.encode() in data)


def _version_of(statuses: Iterable[os.stat_result]) -> int:
    return hash(tuple((s.st_mtime_ns, s.st_ctime_ns, s.st_size, s.st_ino) for s in statuses))


def _statuses_of(paths: Iterable[str]) -> Iterator[os.stat_result]:
    for path in paths:
        try:
            yield os.stat(path)
        except OSError:
            continue


def _statuses_below(folder: str) -> Iterator[os.stat_result]:
    try:
        with os.scandir(folder) as listing:
            found = [(e.path, e.stat(follow_symlinks=False)) for e in listing if e.name != ".git"]
    except OSError:
        return
    for path, status in found:
        yield status
        if stat.S_ISDIR(status.st_mode):
            yield from _statuses_below(path)
