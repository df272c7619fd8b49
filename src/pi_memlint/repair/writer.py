"""The one writer. Everything that a command changes goes through it, and so can be undone."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress

from filelock import FileLock, Timeout

from pi_memlint import paths
from pi_memlint.engine.core import Engine
from pi_memlint.errors import UserError
from pi_memlint.git.repository import Repository
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.journal import Journal, Step, digest_of
from pi_memlint.repair.replacing import FileWrite, missing_folders, mode_of, replace_files
from pi_memlint.state import make_private_folder, read_if_present

_LOCK_SECONDS = 30


class DiskWriter:
    """Writes one command's changes, and keeps the backup that takes them back."""

    def __init__(self, engine: Engine, command: str) -> None:
        self._engine = engine
        self._folder = engine.state_folder
        self.journal = Journal(self._folder, engine.location.root, engine.redactor.mask(command))
        self.is_global = engine.location.is_home
        self.has_secret = False
        """Whether the backup holds one."""

    @property
    def has_written(self) -> bool:
        return bool(self.journal.steps or self.journal.index_entries)

    def write(self, draft: Draft, *, keeps_copies: bool = True) -> None:
        """Back up and write a draft's files. Later calls join the same backup."""
        if not (writes := draft.writes()):
            return
        self.has_secret |= draft.replaces_a_secret()
        journal, earlier = self.journal, list(self.journal.steps)
        steps = [Step(w.path, w.before, mode_of(w.path), digest_of(w.after)) for w in writes]
        done: list[FileWrite] = []

        def back_up() -> None:
            journal.steps = earlier + steps
            journal.folders += missing_folders(writes)
            journal.save()

        try:
            with self._locked():
                replace_files(writes, self._folder, back_up, done.append)
        except (OSError, UserError) as error:
            if journal.steps != earlier:
                journal.steps = earlier + steps[: len(done)]
                with suppress(OSError):
                    journal.save()
            raise _failure(error, is_partial=bool(done)) from None
        if keeps_copies:
            written = self._engine.reopen(draft.base, draft.base.view.with_changes(draft.files))
            self._engine.record_private_notes(written, is_ours=True)

    @contextmanager
    def watching(self, files: Sequence[str]) -> Iterator[None]:
        """Back up files that another program is about to write."""
        before = [(path, read_if_present(path), mode_of(path)) for path in files]
        try:
            yield
        finally:
            steps = [
                Step(path, data, mode, digest_of(read_if_present(path)))
                for path, data, mode in before
            ]
            if changed := [step for step in steps if step.after != digest_of(step.before)]:
                self.journal.steps += changed
                with self._locked():
                    self.journal.save()

    def untrack(self, repository: Repository, files: Sequence[str]) -> None:
        """Remove files from git's index, and leave them on disk."""
        index = repository.index
        if tracked := [path for path in files if path in index]:
            self.journal.index_entries += [
                f"{index.mode(p)} {index.object_id(p)}\t{p}" for p in tracked
            ]
            with self._locked():
                self.journal.save()
                repository.run(
                    "update-index", "-z", "--force-remove", "--stdin", stdin=_listed(tracked)
                )

    def undo(self) -> list[str]:
        """Restore what the last command changed, and return those files."""
        journal = self.journal
        journal.load()
        writes = _reversal(journal)
        try:
            with self._locked():
                replace_files(writes, self._folder)
        except OSError as error:
            raise UserError(
                f"cannot undo: {error.strerror}. The backup is kept; try again."
            ) from None
        if journal.index_entries:
            repository = self._engine.git("undoing `unshare`")
            repository.run(
                "update-index", "-z", "--index-info", stdin=_listed(journal.index_entries)
            )
        for folder in reversed(journal.folders):
            with suppress(OSError):
                os.rmdir(folder)
        os.unlink(journal.path)
        return [write.path for write in writes]

    def _locked(self) -> AbstractContextManager[None]:
        return locked(self._folder, "lock")


@contextmanager
def locked(state_folder: str, name: str) -> Iterator[None]:
    """Keep out the other commands that take the lock of this name."""
    make_private_folder(state_folder)
    try:
        with FileLock(os.path.join(state_folder, name), timeout=_LOCK_SECONDS, mode=0o600):
            yield
    except Timeout:
        raise UserError(
            "another pi-memlint command is writing here; wait for it to finish."
        ) from None


def _reversal(journal: Journal) -> list[FileWrite]:
    """The writes that undo a journal. A step that never happened, as after a crash, needs none."""
    by_path: dict[str, list[Step]] = {}
    for step in reversed(journal.steps):
        by_path.setdefault(step.path, []).append(step)
    writes = []
    for path, steps in by_path.items():
        current, original = read_if_present(path), steps[-1]
        if current == original.before:
            continue
        content = current
        for step in steps:
            if digest_of(content) != step.after and content != step.before:
                raise UserError(
                    f"{path} has changed since `{journal.command}`, and undoing would lose that "
                    f"change. Nothing was undone; the backup is in {journal.path}."
                )
            content = step.before
        writes.append(FileWrite(path, current, original.before, original.mode))
    return writes


def _failure(error: OSError | UserError, *, is_partial: bool) -> UserError:
    state = "Some files were written; `pi-memlint undo` restores them." if is_partial else ""
    if isinstance(error, UserError):
        return UserError(f"{error} {state}".strip())
    return UserError(f"cannot write: {error.strerror}. {state or 'Nothing was changed.'}")


def _listed(lines: Sequence[str]) -> bytes:
    return b"".join(paths.to_bytes(line) + b"\0" for line in lines)
