"""The review record: for each shared file, the digests of the parts that someone has read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from pi_memlint import paths
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.links import TOPIC_INDEX_HEADING
from pi_memlint.model import Span
from pi_memlint.patterns import pattern
from pi_memlint.records.format1 import (
    Part,
    comparable,
    earlier_forms,
    parts_of,
    path_label,
    read_list,
    write_list,
)
from pi_memlint.text import digest
from pi_memlint.views.view import View

RECORD = ".pi-memlint.shared"
_NUMBERED = pattern(rf"(\| *|{TOPIC_INDEX_HEADING} *[(（])\d+")
_MOST_ROWS = 100
_SHARED = "0" * 32
"""Stands for the decision itself, which holds even for a file with no text."""


class Record:
    """The record as one view has it. Changes stay in this object until it is written."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._digests = dict(_by_label(view.read_record(RECORD) or b""))

    def __contains__(self, path: str) -> bool:
        return bool(self._digests) and path_label(path) in self._digests

    def covers(self, file: MemoryFile, former_path: str | None = None) -> bool:
        """Whether the file was shared, at this path or at one that it has moved from."""
        return self._label_of(file, former_path) is not None

    def unreviewed(self, file: MemoryFile, former_path: str | None = None) -> list[Part]:
        reviewed = self._digests.get(self._label_of(file, former_path) or "", set())
        return [
            part
            for part in parts_of(file)
            if part.digest not in reviewed
            and reviewed.isdisjoint(map(digest, earlier_forms(file, part.span)))
            and reviewed.isdisjoint(map(digest, _renumbered(file, part.span)))
        ]

    def approve(self, file: MemoryFile, parts: Iterable[Part]) -> None:
        self._digests.pop(self._label_of(file, None) or "", None)
        self._digests[path_label(file.path)] = {_SHARED, *(part.digest for part in parts)}

    def _label_of(self, file: MemoryFile, former_path: str | None) -> str | None:
        """A file without a record takes that of a vanished file with half of its parts."""
        known = [path for path in (file.path, former_path) if path and path in self]
        if known or not (file.tracked and self._digests and self._orphans):
            return path_label(known[0]) if known else None
        own = {part.digest for part in parts_of(file)}
        votes = Counter(label for part in own for label in self._orphans.get(part, ()))
        label = min(votes, key=lambda label: (-votes[label], label), default=None)
        if label is None or label not in self._digests:
            return None
        return label if 2 * votes[label] >= min(len(own), len(self._digests[label]) - 1) else None

    @cached_property
    def _orphans(self) -> dict[str, list[str]]:
        """The labels of the files that are gone, by their parts."""
        orphans: dict[str, list[str]] = {}
        for label, parts in self._digests.items():
            if not self._view.is_taken(paths.unescaped(label, errors="surrogateescape")):
                for part in parts:
                    orphans.setdefault(part, []).append(label)
        return orphans

    def drop(self, path: str) -> None:
        self._digests.pop(path_label(path), None)

    def to_bytes(self) -> bytes:
        items = [(label, part) for label, parts in self._digests.items() for part in parts]
        return write_list("review record", items)


def _renumbered(file: MemoryFile, span: Span) -> Iterator[str]:
    """A topic index's row or count with other numbers, since a merge numbers them anew."""
    if file.role == "index" and (number := _NUMBERED.match(file.text, *span)):
        rest = comparable(file, (number.end(), span[1])) if number.end() < span[1] else ""
        yield from (f"{number[1]}{other}{rest}" for other in range(_MOST_ROWS))


@lru_cache(maxsize=2)
def _by_label(data: bytes) -> dict[str, set[str]]:
    digests: dict[str, set[str]] = {}
    for label, part in read_list(RECORD, data):
        digests.setdefault(label, set()).add(part)
    return digests
