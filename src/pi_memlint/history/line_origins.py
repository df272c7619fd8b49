"""The commit in which each line of tracked memory was written."""

from collections import Counter
from collections.abc import Collection, Iterable
from datetime import date
from typing import NamedTuple

from pi_memlint.git.repository import Repository
from pi_memlint.history.log import added_lines
from pi_memlint.markdown.document import Entry
from pi_memlint.memory.file import MemoryFile

_LAYOUT_BYTES = b"\0 \t\r\n\xef\xbb\xbf\xfe\xff"


class Origin(NamedTuple):
    commit: str
    day: date | None
    """None at the edge of a shallow clone, where the line may be any age."""


class LineOrigins:
    """The first commit of each line under `roots`.

    Lines are known by their text, so one that moved between files keeps its date.
    """

    def __init__(
        self, repository: Repository | None, commit: str | None, roots: Collection[str]
    ) -> None:
        self._origins: dict[bytes, dict[str, Origin]] = {}
        if repository and commit and roots:
            with repository.unless_missing("when lines were written"):
                origins: dict[bytes, dict[str, Origin]] = {}
                for name, day, path, line in added_lines(repository, commit, roots):
                    origins.setdefault(_key(line), {})[path] = Origin(name, day)
                self._origins = origins

    def of_line(self, file: MemoryFile, line: str) -> Origin | None:
        """The first commit that had this line, or None if none has."""
        return _oldest(self._by_path(file, line).values())

    def of_entry(self, file: MemoryFile, entry: Entry) -> Origin | None:
        """The first commit with the entry's longest line or its title; others may be
        boilerplate."""
        origins = [self.of_line(file, max(file.raw(entry.span).split("\n"), key=len))]
        title = file.raw(file.lines.around(entry.title[0]))
        # A title such as "Notes" says nothing if it stands twice, or in another file.
        if file.derived(_line_counts)[title] == 1:
            origins.append(self._by_path(file, title).get(file.path))
        return _oldest(filter(None, origins))

    def _by_path(self, file: MemoryFile, line: str) -> dict[str, Origin]:
        if not (file.tracked and file.source):
            return {}
        return self._origins.get(_key(line.encode(file.source.encoding, "replace")), {})


def _line_counts(file: MemoryFile) -> Counter[str]:
    return Counter(file.text.split("\n"))


def _oldest(origins: Iterable[Origin]) -> Origin | None:
    return min(origins, key=lambda origin: origin.day or date.min, default=None)


def _key(line: bytes) -> bytes:
    """A line without what changes when a file is only saved differently."""
    return line.translate(None, _LAYOUT_BYTES).lstrip(b"-*+")
