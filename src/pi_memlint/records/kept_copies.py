"""Gives private memory a history, since git has none of it.

Each file's private notes have a current copy. When notes leave the file, they go into a copy of
their own, which lasts `keep-days` whatever is written there next.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from datetime import date

from pi_memlint.analysis import Analyser
from pi_memlint.history.history import History
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.records.copies import Copy, CopyStore, has_expired
from pi_memlint.records.folders import CopyFolders
from pi_memlint.records.keeping import CopyUpdate
from pi_memlint.redaction import Redactor
from pi_memlint.state import current_day
from pi_memlint.text import digest


class KeptCopies:
    """The copies of one checkout's private notes, and those that removed worktrees left."""

    def __init__(self, folders: CopyFolders, redactor: Redactor, *, is_dry_run: bool) -> None:
        self.failure: str | None = None
        """Why the last update could not be stored."""
        self._folders = folders
        self._redactor = redactor
        self._is_dry_run = is_dry_run
        self._open(is_dry_run=is_dry_run)

    def update(
        self, workspace: Workspace, history: History, analyser: Analyser, *, is_ours: bool = False
    ) -> list[str]:
        """Bring the copies up to date, and return notes on what could not be kept.

        With `is_ours`, pi-memlint has just made the changes itself, so none is an accident.
        """
        if self.failure:
            self.failure = None
            self._open(is_dry_run=self._is_dry_run)
        try:
            self._update(workspace, history, analyser, is_ours=is_ours)
        except OSError as error:
            self.failure = f"{self._own.folder}: {error.strerror}"
            # A full disk is what empties a file, so the loss is still worked out, in memory.
            self._open(is_dry_run=True)
            with suppress(OSError):
                self._update(workspace, history, analyser, is_ours=is_ours)
            has_any = any(file.store and not file.tracked for file in workspace.files.values())
            return [f"no copy of private notes can be kept in {self.failure}."] if has_any else []
        left_out = self._own.read_index().left_out
        return (
            [f"{left_out:,} private files are past the limit for kept copies."] if left_out else []
        )

    def gone(self, today: date, keep_days: int, *, alarms: Collection[str] = ()) -> Iterator[Copy]:
        """The copies of notes that have left their files, oldest first; or those with `alarms`."""
        try:
            listed = [
                (notes, name, store)
                for store in self._stores
                for name, notes in store.read_index().gone.items()
            ]
        except OSError:
            return
        for (day, _, alarm), name, store in sorted(listed, key=lambda row: row[0].left_on):
            is_wanted = (not alarms or alarm in alarms) and not has_expired(day, today, keep_days)
            if is_wanted and (copy := store.read(name)):
                yield copy

    def file_count(self) -> int:
        """How many files have a current copy."""
        return sum(bool(file.copy) for file in self._own.read_index().files.values())

    def dismiss(self, covers: Callable[[str], bool]) -> None:
        """Delete the copies of all that is gone from the paths that `covers` accepts."""
        for store in self._stores:
            index = store.read_index()
            gone = dict(index.gone)
            for name in list(gone):
                if (copy := store.read(name)) is None or covers(copy.path):
                    store.delete(name)
                    del gone[name]
            if gone != index.gone:
                store.write_index(index._replace(gone=gone))

    def _open(self, *, is_dry_run: bool) -> None:
        own, orphans = self._folders.own, self._folders.orphans
        self._own = CopyStore(own, is_dry_run=is_dry_run, format_1_in=self._folders.state)
        self._orphans = CopyStore(orphans, is_dry_run=is_dry_run) if orphans else None
        self._stores = list(filter(None, (self._own, self._orphans)))

    def _update(
        self, workspace: Workspace, history: History, analyser: Analyser, *, is_ours: bool
    ) -> None:
        for folder, project in self._folders.former(layout.folder for layout in workspace.layouts):
            self._own.take_over(folder, project)
        if self._orphans:
            for folder in self._folders.of_removed_worktrees():
                self._orphans.take_over(folder)
        if not workspace.settings.keep_days:
            for store in self._stores:
                store.delete_all()
            return
        files, staged = _by_label(workspace, self._redactor.mask), history.new_commit.staged_paths
        states = {
            label: f"{file.derived(_state)} staged" if file.path in staged else file.derived(_state)
            for label, file in files.items()
        }
        secrets = _mark_of_secrets(workspace)
        if not self._is_current(states, secrets, workspace):
            update = CopyUpdate(self._own, self._redactor, workspace, history, analyser)
            update.run(files, states, secrets, is_ours=is_ours)
        if self._orphans and self._orphans.names():
            update = CopyUpdate(self._orphans, self._redactor, workspace, history, analyser)
            update.run_on_orphans(secrets)

    def _is_current(self, states: dict[str, str], secrets: str, workspace: Workspace) -> bool:
        index = self._own.read_index()
        files, gone = index.files, index.gone
        today, keep_days = current_day(), workspace.settings.keep_days
        return (
            all(path in files and files[path].state == state for path, state in states.items())
            and all(map(workspace.view.kind, files.keys() - states.keys()))
            and (secrets == index.secrets or not (files or gone))
            and self._own.names() == index.names
            and not any(has_expired(notes.left_on, today, keep_days) for notes in gone.values())
            and not self._own.has_format_1
        )


def _by_label(workspace: Workspace, mask: Callable[[str], str]) -> dict[str, MemoryFile]:
    """The files of notes by their masked paths, numbered where those are the same."""
    files: dict[str, MemoryFile] = {}
    for path, file in workspace.files.items():
        if file.derived(_state):
            label = mask(path)
            files[f"{label} {len(files)}" if label in files else label] = file
    return files


def _state(file: MemoryFile) -> str:
    """A value that changes when a file's private text may have. Empty if it holds no notes."""
    if not (file.store and file.source and file.is_markdown and file.role != "runtime"):
        return ""
    return f"{file.key} {file.blob.object_id if file.blob else 'private'}"


def _mark_of_secrets(workspace: Workspace) -> str:
    """A value that changes with the known secrets, and tells nothing of them."""
    holders = (f"{file.path} {file.key}" for file in workspace.files.values() if file.secret_values)
    return digest(repr(workspace.settings.secret_patterns), *holders)
