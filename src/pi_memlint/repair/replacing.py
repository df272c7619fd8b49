"""Replaces files so that each is whole at every moment, and no one else's write is lost."""

import os
import stat
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import BinaryIO, NamedTuple

from pi_memlint.errors import UserError
from pi_memlint.state import read_if_present, scratch_name, write_new

_SETTLE_SECONDS = 0.05
"""Time for an agent that opened a file before it was replaced to finish its append."""


class FileWrite(NamedTuple):
    """One file's content before and after. None stands for an absent file."""

    path: str
    before: bytes | None
    after: bytes | None
    mode: int | None = None
    """By default the file's own, or the user's default for a new one."""


def mode_of(path: str) -> int | None:
    with suppress(FileNotFoundError, NotADirectoryError):
        return stat.S_IMODE(os.stat(path).st_mode)
    return None


def missing_folders(writes: Sequence[FileWrite]) -> list[str]:
    """The folders that the writes need and that do not exist, outermost first."""
    needed: set[str] = set()
    for write in writes:
        folder = os.path.dirname(write.path)
        while write.after is not None and not os.path.lexists(folder):
            needed.add(folder)
            folder = os.path.dirname(folder)
    return sorted(needed)


def replace_files(
    writes: Sequence[FileWrite],
    scratch_folder: str,
    before_first: Callable[[], None] = lambda: None,
    after_each: Callable[[FileWrite], None] = lambda _: None,
) -> None:
    """Carry out the writes. All new content is on disk first, so a full disk changes no file."""
    with ExitStack() as cleanup:
        staged = [_stage(write, scratch_folder, cleanup) for write in writes]
        for write in writes:
            _require_unchanged(write, read_if_present(write.path))
        before_first()
        watched = []
        try:
            for write, scratch in zip(writes, staged, strict=True):
                watched.append((write, _swap(write, scratch, cleanup)))
                after_each(write)
        finally:
            _rescue_appends([(write, old) for write, old in watched if old])


def _stage(write: FileWrite, scratch_folder: str, cleanup: ExitStack) -> str | None:
    if (
        write.before is not None
        and os.path.exists(write.path)
        and not os.access(write.path, os.W_OK)
    ):
        raise UserError(f"{write.path} is read-only, so nothing was changed.")
    if write.after is None:
        return None
    beside = os.path.dirname(write.path)
    while not os.path.isdir(beside):
        beside = os.path.dirname(beside)
    # Left beside its target by a crash, a private file's copy would not be ignored.
    is_one_disk = os.stat(beside).st_dev == os.stat(scratch_folder).st_dev
    scratch = scratch_name(scratch_folder if is_one_disk else beside)
    if not is_one_disk:
        write_new(pointer := scratch_name(scratch_folder, "beside"), os.fsencode(scratch))
        cleanup.callback(_remove_if_present, pointer)
    cleanup.callback(_remove_if_present, scratch)
    mode = write.mode if write.mode is not None else mode_of(write.path)
    write_new(scratch, write.after, 0o666 if mode is None else 0o600)
    if mode is not None:
        os.chmod(scratch, mode)
    if hasattr(os, "chown"):
        owner = os.stat(beside if write.before is None else write.path)
        with suppress(OSError):
            os.chown(scratch, owner.st_uid, owner.st_gid)
    return scratch


def _swap(write: FileWrite, scratch: str | None, cleanup: ExitStack) -> BinaryIO | None:
    """Replace one file, and return the old one still open, to see whether anyone goes on writing to
    it."""
    old = None
    with suppress(FileNotFoundError):
        old = cleanup.enter_context(open(write.path, "rb"))  # noqa: SIM115
    _require_unchanged(write, old.read() if old else None)
    if old and os.name == "nt":
        # Windows replaces no file that is open, ours or the agent's.
        old.close()
    if scratch is None:
        os.unlink(write.path)
    else:
        os.makedirs(os.path.dirname(write.path), exist_ok=True)
        _move(scratch, write)
    return None if old is None or old.closed else old


def _move(scratch: str, write: FileWrite) -> None:
    if write.before is None:
        try:
            # Unlike a rename, a link fails if someone has created the file in the meantime.
            return os.link(scratch, write.path)
        except FileExistsError:
            raise _changed(write) from None
        except OSError:
            pass
    return os.replace(scratch, write.path)


def _rescue_appends(watched: list[tuple[FileWrite, BinaryIO]]) -> None:
    time.sleep(_SETTLE_SECONDS if watched else 0)
    for write, old in watched:
        if appended := old.read():
            with open(write.path, "ab") as file:
                # A file that was removed comes back whole.
                file.write(
                    appended if write.after is not None else (write.before or b"") + appended
                )


def _require_unchanged(write: FileWrite, found: bytes | None) -> None:
    if found != write.before:
        raise _changed(write)


def _changed(write: FileWrite) -> UserError:
    return UserError(
        f"{write.path} changed while the command ran, and was left alone. Run it again."
    )


def _remove_if_present(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)
