"""The review record: for each shared file, the digests of the parts that someone has read."""

from collections.abc import Iterable
from functools import lru_cache

from pi_memlint.memory.file import MemoryFile
from pi_memlint.records.format1 import Part, parts_of, path_label, read_list, write_list
from pi_memlint.views.view import View

RECORD = ".pi-memlint.shared"
_SHARED = "0" * 32
"""Stands for the decision itself, which holds even for a file with no text."""


class Record:
    """The record as one view has it. Changes stay in this object until it is written."""

    def __init__(self, view: View) -> None:
        self._digests = dict(_by_label(view.read_record(RECORD) or b""))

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


@lru_cache(maxsize=2)
def _by_label(data: bytes) -> dict[str, set[str]]:
    digests: dict[str, set[str]] = {}
    for label, digest in read_list(RECORD, data):
        digests.setdefault(label, set()).add(digest)
    return digests
