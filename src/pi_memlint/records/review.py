"""The review record: for each shared file, the digests of the parts that someone has read."""

from collections.abc import Iterable

from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.records.format1 import path_label, read_list, write_list
from pi_memlint.records.parts import Part, parts_of

RECORD = ".pi-memlint.shared"
_SHARED = "0" * 32
"""Stands for the decision itself, which holds even for a file with no text."""


class Record:
    def __init__(self, workspace: Workspace) -> None:
        self._digests: dict[str, set[str]] = {}
        data = workspace.read_record(RECORD)
        for label, digest in read_list(RECORD, data) if data else ():
            self._digests.setdefault(label, set()).add(digest)

    def __contains__(self, path: str) -> bool:
        return bool(self._digests) and path_label(path) in self._digests

    def unreviewed(self, file: MemoryFile) -> list[Part]:
        reviewed = self._digests.get(path_label(file.path), set())
        return [part for part in parts_of(file) if part.digest not in reviewed]

    def approve(self, path: str, parts: Iterable[Part]) -> None:
        self._digests[path_label(path)] = {_SHARED, *(part.digest for part in parts)}

    def drop(self, path: str) -> None:
        self._digests.pop(path_label(path), None)

    def to_bytes(self) -> bytes:
        items = [(label, digest) for label, digests in self._digests.items() for digest in digests]
        return write_list("review record", items)
