"""Git's own line-by-line merge of three versions of a file."""

import os
import tempfile
from typing import Generic, NamedTuple, TypeVar

from pi_memlint.errors import UserError
from pi_memlint.git.processes import git_environment, run_git
from pi_memlint.git.repository import complaint
from pi_memlint.state import write_private

T = TypeVar("T")
_MOST_CONFLICTS = 127
"""`git merge-file` exits with their number, up to this. A higher status is a failure."""


class Versions(NamedTuple, Generic[T]):
    """The common ancestor and the two sides of a merge."""

    base: T
    ours: T
    theirs: T


class Merged(NamedTuple):
    data: bytes
    is_clean: bool


def merge_lines(versions: Versions[bytes], marker_size: int = 7) -> Merged:
    """What git makes of them. It marks conflicts in the user's `merge.conflictStyle`."""
    names = ("ours", "base", "theirs")
    with tempfile.TemporaryDirectory() as folder:
        files = [os.path.join(folder, name) for name in names]
        for name, file in zip(names, files, strict=True):
            write_private(file, getattr(versions, name), durable=False)
        labels = [word for name in names for word in ("-L", name)]
        command = ["merge-file", "-p", f"--marker-size={marker_size}", *labels, *files]
        done = run_git(command, ".", git_environment())
    if not 0 <= done.returncode <= _MOST_CONFLICTS:
        raise UserError(f"`git merge-file` failed: {complaint(done.stderr)}")
    return Merged(done.stdout, done.returncode == 0)
