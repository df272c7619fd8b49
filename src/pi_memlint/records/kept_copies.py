"""Gives private memory a history, since git has none of it.

Each file's private notes have a current copy. When notes leave the file, they go into a copy of
their own, which lasts `keep-days` whatever is written there next.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from datetime import date

from pi_memlint.analysis import Analyser
from pi_memlint.history.history import History
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.records.copies import Copy, CopyStore, Index, has_expired
from pi_memlint.records.keeping import CopyUpdate
from pi_memlint.redaction import Redactor
from pi_memlint.state import current_day
from pi_memlint.text import digest


class KeptCopies:
    """The copies of one location's private notes."""

    def __init__(self, store: CopyStore, redactor: Redactor) -> None:
        self.store = store
        self._redactor = redactor

    def update(
        self, workspace: Workspace, history: History, analyser: Analyser, *, is_ours: bool = False
    ) -> list[str]:
        """Bring the copies up to date, and return notes on what could not be kept.

        With `is_ours`, pi-memlint has just made the changes itself, so none is an accident.
        """
        try:
            if not workspace.settings.keep_days:
                self.store.delete_all()
                return []
            files, staged = _by_label(workspace, self._redactor.mask), history.staged_paths
            states = {
                label: f"{file.derived(_state)} staged"
                if file.path in staged
                else file.derived(_state)
                for label, file in files.items()
            }
            index, secrets = self.store.read_index(), _mark_of_secrets(workspace)
            if not self._is_current(index, states, secrets, workspace):
                update = CopyUpdate(self.store, self._redactor, workspace, history, analyser)
                update.run(files, states, secrets, is_ours=is_ours)
        except OSError as error:
            has_any = any(file.store and not file.tracked for file in workspace.files.values())
            cause = f"{self.store.folder}: {error.strerror}"
            return [f"no copy of private notes can be kept in {cause}."] if has_any else []
        left_out = self.store.read_index().left_out
        return (
            [f"{left_out:,} private files are past the limit for kept copies."] if left_out else []
        )

    def gone(self, today: date, keep_days: int, *, alarms: Collection[str] = ()) -> Iterator[Copy]:
        """The copies of notes that have left their files, oldest first; or those with `alarms`."""
        try:
            listed = self.store.read_index().gone
        except OSError:
            return
        for name, (day, _, alarm) in sorted(listed.items(), key=lambda item: item[1].left_on):
            is_wanted = (not alarms or alarm in alarms) and not has_expired(day, today, keep_days)
            if is_wanted and (copy := self.store.read(name)):
                yield copy

    def file_count(self) -> int:
        """How many files have a current copy."""
        return sum(bool(file.copy) for file in self.store.read_index().files.values())

    def dismiss(self, covers: Callable[[str], bool]) -> None:
        """Delete the copies of all that is gone from the paths that `covers` accepts."""
        index = self.store.read_index()
        gone = dict(index.gone)
        for name in list(gone):
            if (copy := self.store.read(name)) is None or covers(copy.path):
                self.store.delete(name)
                del gone[name]
        if gone != index.gone:
            self.store.write_index(index._replace(gone=gone))

    def _is_current(
        self, index: Index, states: dict[str, str], secrets: str, workspace: Workspace
    ) -> bool:
        files, gone = index.files, index.gone
        today, keep_days = current_day(), workspace.settings.keep_days
        return (
            all(path in files and files[path].state == state for path, state in states.items())
            and all(map(workspace.view.kind, files.keys() - states.keys()))
            and (secrets == index.secrets or not (files or gone))
            and self.store.names() == index.names
            and not any(has_expired(notes.left_on, today, keep_days) for notes in gone.values())
            and not self.store.has_format_1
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
