"""When the lines of memory were written, as far as git or the file system knows."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache, cached_property

from pi_memlint.history.log import Origin, line_key, line_origins
from pi_memlint.markdown.document import Entry
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace


class Origins:
    """Lines are known by their text, so one that moved between files keeps its first date."""

    def __init__(self, workspace: Workspace, files: Sequence[MemoryFile]) -> None:
        self._workspace = workspace
        self._files = [file for file in files if file.tracked]
        self._line_counts = cache(lambda file: Counter(file.text.split("\n")))

    def of_line(self, file: MemoryFile, line: str) -> Origin | None:
        """None for a line that no commit has."""
        return _oldest(self._by_path(file, line).values())

    def of_entry(self, file: MemoryFile, entry: Entry) -> Origin | None:
        """The older of its longest line and its title; other lines may be boilerplate."""
        origins = [self.of_line(file, max(file.raw(entry.span).split("\n"), key=len))]
        title = file.raw(file.lines.around(entry.title[0]))
        # A title such as "Notes" says nothing if it stands twice, or in another file.
        if self._line_counts(file)[title] == 1:
            origins.append(self._by_path(file, title).get(file.path))
        return _oldest(filter(None, origins))

    def _by_path(self, file: MemoryFile, line: str) -> dict[str, Origin]:
        return self._origins.get(_key(file, line), {}) if file.tracked else {}

    @cached_property
    def _origins(self) -> dict[bytes, dict[str, Origin]]:
        view = self._workspace.view
        if not (view.repository and view.commit and self._files):
            return {}
        keys = {_key(file, line) for file in self._files for line in file.text.split("\n")}
        roots = {file.store.roots[0] for file in self._files if file.store and file.store.roots[0]}
        roots |= {
            file.path for file in self._files if not file.is_at_top or file.path != file.place
        }
        with view.repository.unless_unfetched("when lines were written"):
            return line_origins(view.repository, view.commit, roots, keys)
        return {}


def last_saved(workspace: Workspace, file: MemoryFile) -> date:
    try:
        saved = date.fromtimestamp(os.stat(workspace.view.disk.native(file.path)).st_mtime)
    except (OSError, ValueError, OverflowError):
        return workspace.today
    return min(saved, workspace.today)


def _oldest(origins: Iterable[Origin]) -> Origin | None:
    return min(origins, key=lambda origin: origin.day or date.min, default=None)


def _key(file: MemoryFile, line: str) -> bytes:
    return line_key(line.encode(file.source.encoding if file.source else "utf-8", "replace"))
