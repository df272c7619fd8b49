"""pi-memlint's own files, which only their owner can read and git never tracks."""

import os
import time
from contextlib import suppress

from pi_memlint.text import digest

_SECOND = 1_000_000_000


def disk_version(status: os.stat_result) -> object:
    """A value that changes whenever a file does.

    It is None for a file so new that another write could still get the same time stamp.
    """
    changed = max(status.st_mtime_ns, status.st_ctime_ns)
    tick = _SECOND // 40 if changed % _SECOND else 2 * _SECOND
    if abs(time.time_ns() - changed) < tick:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def state_folder(root: str, git_dir: str | None) -> str:
    """Where a project's own files are: in its git directory, else in the user's cache."""
    if git_dir:
        return os.path.join(git_dir, "pi-memlint")
    caches = (
        os.environ.get("XDG_CACHE_HOME")
        or os.environ.get("LOCALAPPDATA")
        or os.path.expanduser(os.path.join("~", ".cache"))
    )
    return os.path.join(caches, "pi-memlint", digest(os.fsencode(root)))


def make_private_folder(folder: str) -> None:
    if not os.path.isdir(folder):
        make_private_folder(os.path.dirname(folder))
        with suppress(FileExistsError):
            os.mkdir(folder, 0o700)


def read_if_present(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def write_new(path: str, data: bytes, mode: int = 0o600, *, durable: bool = True) -> None:
    """Create a file that does not exist yet."""
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def scratch_name(folder: str) -> str:
    return os.path.join(folder, f".pi-memlint-{os.urandom(6).hex()}.tmp")


def write_private(path: str, data: bytes, *, durable: bool = True) -> None:
    """Replace a file atomically, so that two runs at once each see a whole one."""
    folder = os.path.dirname(path)
    make_private_folder(folder)
    scratch = scratch_name(folder)
    try:
        write_new(scratch, data, durable=durable)
        os.replace(scratch, path)
    finally:
        with suppress(OSError):
            os.unlink(scratch)
