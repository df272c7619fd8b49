"""Copies of the private handbook and summary, since git replaces ignored files silently.

A copy follows its file. Once git has replaced or deleted that file, what the copy had goes to a
list of lost notes, which nothing overwrites until they are back in the store.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.analysis import Analyser
from pi_memlint.history.queries import History
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.records.format1 import normalised, part_spans
from pi_memlint.records.review import Record
from pi_memlint.state import read_if_present, write_private
from pi_memlint.stores.layout import Layout
from pi_memlint.text import digest


class Loss(NamedTuple):
    layout: Layout
    path: str
    missing: list[str]
    """The entries and lines that are now nowhere in the store."""
    held_in: list[str]
    """Our files that hold them."""


def copy_path(state_folder: str, path: str) -> str:
    return os.path.join(state_folder, "copies", digest(paths.nfc(path)) + ".md")


class KeptCopies:
    """The copies of one repository's private notes."""

    def __init__(self, state_folder: str, history: History, analyser: Analyser) -> None:
        self.state_folder = state_folder
        self.history = history
        self.analyser = analyser

    def keep(self, workspace: Workspace) -> None:
        """Bring the copies up to date. A read-only git directory must not fail a check."""
        record = Record(workspace.view)
        for copy in self._copies(workspace):
            with suppress(OSError):
                copy.update(is_shared=copy.path in record)

    def losses(self, workspace: Workspace) -> Iterator[Loss]:
        for copy in self._copies(workspace):
            with suppress(OSError):
                if (loss := copy.loss()).missing:
                    yield loss

    def _copies(self, workspace: Workspace) -> Iterator["_Copy"]:
        if workspace.view.repository is None or workspace.view.moment == "committed":
            return
        for layout in workspace.layouts:
            for path in filter(None, map(workspace.view.real_path, layout.personal_files)):
                file = workspace.files.get(path)
                if file is None or file.source:
                    yield _Copy(self, workspace, layout, path, file)


class _Copy:
    def __init__(
        self,
        owner: KeptCopies,
        workspace: Workspace,
        layout: Layout,
        path: str,
        file: MemoryFile | None,
    ) -> None:
        self.path = path
        self._workspace = workspace
        self._history = owner.history
        self._analyser = owner.analyser
        self._layout = layout
        self._file = file
        self._copy = copy_path(owner.state_folder, path)
        self._lost = self._copy.removesuffix(".md") + ".lost.json"

    def update(self, *, is_shared: bool) -> None:
        missing = self.loss().missing
        if missing != self._listed():
            _store(self._lost, json.dumps(missing).encode() if missing else None)
        file = self._file
        if file and not file.tracked and not is_shared:
            _store(self._copy, file.masked().encode())
        elif missing or (file and file.tracked):
            _store(self._copy, None)

    def loss(self) -> Loss:
        displaced = self._displaced()
        missing = self._absent(list(dict.fromkeys([*self._listed(), *displaced])))
        held_in = [self._lost, self._copy] if displaced else [self._lost]
        return Loss(self._layout, self.path, missing, held_in)

    def _listed(self) -> list[str]:
        with suppress(ValueError, TypeError):
            return [str(part) for part in json.loads(read_if_present(self._lost) or b"[]")]
        return []

    def _displaced(self) -> list[str]:
        """The parts of the copy, if it is git and not their author that took them away."""
        file, kept = self._file, (read_if_present(self._copy) or b"").decode(errors="replace")
        if not kept or "\0" in kept or (file and file.masked().startswith(kept)):
            return []
        is_summary, name = self.path == self._layout.summary, paths.name_of(self.path)
        cuts = () if is_summary else self._analyser.document(kept, digest(kept), name).cuts
        if file and file.tracked:
            is_by_git = not self._history.is_first_staging(self.path)
        else:
            # A visit to a branch that tracks it leaves nothing, or a file begun afresh.
            notes = [kept[slice(*cut)] for cut in cuts]
            is_wiped = file is None or (bool(notes) and self._absent(notes) == notes)
            is_by_git = is_wiped and self._history.was_ever_committed(self.path)
        return [kept[slice(*span)] for span in part_spans(kept, cuts)] if is_by_git else []

    def _absent(self, parts: list[str]) -> list[str]:
        if not parts:
            return []
        homes = [
            file
            for file in self._workspace.files.values()
            if file is self._file or paths.is_within(file.place, self._layout.local)
        ]
        text = "".join(f"\n{normalised(home.masked())}\n" for home in homes)
        lines = set(text.split("\n"))
        entries = {normalised(home.masked(e.span)) for home in homes for e in home.entries}

        def is_present(part: str) -> bool:
            if part in entries or part in lines:
                return True
            return lines.issuperset(part.split("\n")) and f"\n{part}\n" in text

        return [part for part in parts if not is_present(normalised(part))]


def _store(path: str, data: bytes | None) -> None:
    if data == read_if_present(path):
        return
    if data is None:
        os.unlink(path)
    else:
        write_private(path, data, durable=path.endswith(".json"))
