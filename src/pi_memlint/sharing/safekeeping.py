"""Copies of the private handbook and summary, since `git pull` replaces ignored files silently."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.memory.files import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.sharing.parts import normalised, part_spans
from pi_memlint.sharing.record import Record
from pi_memlint.state import read_if_present, write_private
from pi_memlint.text import digest


class Loss(NamedTuple):
    file: MemoryFile
    """The tracked file that replaced a private one."""
    copy: str
    missing: list[str]
    """The entries and lines of the copy that are now nowhere in the store."""


def copy_path(workspace: Workspace, path: str) -> str:
    return os.path.join(workspace.state_folder, "copies", digest(paths.nfc(path)) + ".md")


def keep_copies(workspace: Workspace) -> None:
    """Best effort: a read-only git directory must not fail a check."""
    record = Record(workspace)
    for file in _protected(workspace):
        copy = copy_path(workspace, file.path)
        with suppress(OSError):
            kept = read_if_present(copy)
            if not file.tracked and file.path not in record:
                if (current := file.masked().encode()) != kept:
                    write_private(copy, current, durable=False)
            elif file.tracked and kept is not None and not _missing(workspace, file, kept):
                os.unlink(copy)


def losses(workspace: Workspace) -> Iterator[Loss]:
    for file in _protected(workspace):
        copy = copy_path(workspace, file.path)
        with suppress(OSError):
            kept = read_if_present(copy) if file.tracked else None
            if kept and (missing := _missing(workspace, file, kept)):
                yield Loss(file, copy, missing)


def _protected(workspace: Workspace) -> Iterator[MemoryFile]:
    if workspace.view.repository and workspace.view.moment != "committed":
        for file in workspace.files.values():
            if file.source and file.place in (file.layout.handbook, file.layout.summary):
                yield file


def _missing(workspace: Workspace, file: MemoryFile, kept: bytes) -> list[str]:
    text = kept.decode(errors="replace")
    if "\0" in text and "\0" not in file.text:
        return []
    is_summary = file.role == "summary"
    entries = (
        () if is_summary else workspace.analyser.document(text, digest(text), file.name).entries
    )
    homes = (
        f
        for f in workspace.files.values()
        if f is file or paths.is_within(f.place, file.layout.local)
    )
    present = "".join(f"\n{normalised(home.masked())}\n" for home in homes)
    parts = (text[start:end] for start, end in part_spans(text, entries))
    return [part for part in parts if f"\n{normalised(part)}\n" not in present]
