"""Where the copies of private notes are kept, so that they outlive a worktree and a `git init`.

Git deletes a linked worktree's own git directory with it. So its copies lie in the directory that
all checkouts share, under the worktree's name.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from pi_memlint import paths
from pi_memlint.git.repository import Repository
from pi_memlint.state import read_if_present, state_folder


class CopyFolders:
    """The folders that hold copies for one checkout, or for one folder outside git."""

    def __init__(self, root: str, repository: Repository | None) -> None:
        self._root = root
        self._repository = repository
        self.own = self.state = state_folder(root, repository.git_dir if repository else None)
        self.orphans: str | None = None
        """Holds the copies of all removed worktrees, for every checkout to see."""
        if repository:
            shared = state_folder(root, repository.common_dir)
            self._worktrees = os.path.join(shared, "worktrees")
            self.orphans = os.path.join(shared, "removed")
            if repository.is_linked_worktree:
                self.own = os.path.join(self._worktrees, os.path.basename(repository.git_dir))

    def former(self, projects: Iterable[str]) -> Iterator[tuple[str, str]]:
        """The folders that may have this checkout's copies from before.

        Each comes with the folder of the checkout from which its paths start.
        """
        if self.own != self.state:
            yield self.state, ""
        if self._repository is None:
            return
        home = paths.home_folder()
        for project in sorted({"", *projects}):
            root = os.path.normpath(os.path.join(self._root, paths.to_native(project)))
            if root != home:  # Its copies are those of global memory.
                yield state_folder(root, None), project

    def of_removed_worktrees(self) -> Iterator[str]:
        if self._repository:
            with suppress(FileNotFoundError):
                for name in os.listdir(self._worktrees):
                    folder = os.path.join(self._worktrees, name)
                    git_dir = os.path.join(self._repository.common_dir, "worktrees", name)
                    if folder != self.own and _is_removed(git_dir):
                        yield folder


def _is_removed(git_dir: str) -> bool:
    """Whether `git worktree prune` would drop this worktree, or has."""
    link = os.fsdecode(read_if_present(os.path.join(git_dir, "gitdir")) or b"").rstrip("\r\n")
    is_there = link and os.path.lexists(os.path.join(git_dir, link))
    return not (is_there or os.path.exists(os.path.join(git_dir, "locked")))
