"""pi-memlint's own files, which only their owner can read and git never tracks."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from datetime import date

from pi_memlint.errors import UserError
from pi_memlint.paths import cache_folder, clock_tick
from pi_memlint.patterns import pattern
from pi_memlint.text import digest

_DAY = 86_400
_SCRATCH = pattern(r"\.pi-memlint-(?:(\d+)-)?[0-9a-f]{12}\.(tmp|md|beside)")


def disk_version(status: os.stat_result) -> object:
    """A value that changes whenever a file does.

    It is None for a file so new that another write could still get the same time stamp.
    """
    changed = max(status.st_mtime_ns, status.st_ctime_ns)
    if abs(time.time_ns() - changed) < clock_tick(changed):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def current_day() -> date:
    """Today, or the day that `PI_MEMLINT_TODAY` sets."""
    written = os.environ.get("PI_MEMLINT_TODAY")
    return read_day(written, "PI_MEMLINT_TODAY") if written else date.today()


def read_day(written: str, source: str) -> date:
    try:
        return date.fromisoformat(written)
    except ValueError:
        raise UserError(
            f"{source} is `{written}`, which is not a date in the form YYYY-MM-DD."
        ) from None


def state_folder(root: str, git_dir: str | None) -> str:
    """Where a project's own files are: in its git directory, else in the user's cache."""
    if git_dir:
        return os.path.join(git_dir, "pi-memlint")
    return os.path.join(cache_folder(), digest(os.fsencode(root)))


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


def scratch_name(folder: str, suffix: str = "tmp") -> str:
    """A new name for a passing file. It tells `sweep` which process the file belongs to."""
    return os.path.join(folder, f".pi-memlint-{os.getpid()}-{os.urandom(6).hex()}.{suffix}")


def sweep(folder: str) -> None:
    """Delete the scratch files that a killed command left, since they are not masked.

    One that had to lie beside its target, on another disk, is named in a `.beside` file.
    """
    with suppress(OSError):
        for name in os.listdir(folder):
            match, path = (
                name.startswith(".") and _SCRATCH.fullmatch(name),
                os.path.join(folder, name),
            )
            if match and _is_abandoned(path, int(match[1] or 0)):
                elsewhere = (
                    os.fsdecode(read_if_present(path) or b"") if match[2] == "beside" else ""
                )
                if _SCRATCH.fullmatch(os.path.basename(elsewhere)):
                    with suppress(FileNotFoundError):
                        os.unlink(elsewhere)
                os.unlink(path)


def _is_abandoned(path: str, process: int) -> bool:
    if os.name == "nt" or not process:  # On Windows, the signal below would end the process.
        return time.time() - os.stat(path).st_mtime > (_DAY if path.endswith(".md") else 60)
    try:
        os.kill(process, 0)
    except (OSError, OverflowError) as error:
        return not isinstance(error, PermissionError)
    return False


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
