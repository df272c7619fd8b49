"""What the commit that is being made or pushed adds and moves."""

from collections.abc import Iterable
from functools import cached_property

from pi_memlint.git import log
from pi_memlint.git.tree import Tree
from pi_memlint.views.view import View


class NewCommit:
    """A view, as a change to its parents. The working tree has none."""

    def __init__(self, view: View, *, tracks_memory: bool) -> None:
        self._view = view
        self._repository = view.repository
        self._tracks_memory = tracks_memory

    def additions(self, files: Iterable[str]) -> set[str]:
        """Those of these tracked files that are new in the commit being made or pushed."""
        repository, parents = self._repository, self._view.parents
        if repository is None or parents is None:
            return set()
        added = set(files)
        if self._view.moment == "staged":
            added &= self.staged_paths
        return {path for path in added if not any(path in tree for tree in self.parents)}

    @cached_property
    def parents(self) -> list[Tree]:
        """The trees on which the commit being made or pushed builds."""
        repository, parents = self._repository, self._view.parents
        return list(map(repository.tree, parents)) if repository and parents else []

    def former_path(self, path: str) -> str | None:
        """Where a file was before the commit being made or pushed moved it."""
        return self.moves.get(path) if self._view.parents and self.additions([path]) else None

    @cached_property
    def moves(self) -> dict[str, str]:
        """The old path of each file that the commit being made or pushed moves."""
        repository, view, moves = self._repository, self._view, dict[str, str]()
        is_staged = view.moment == "staged"
        if repository is None or (is_staged and all(c.status != "D" for c in repository.staged)):
            return moves
        with repository.unless_missing("which files were moved"):
            for parent in view.parents or ():
                renames = log.renames_since(repository, parent, None if is_staged else view.commit)
                moves |= {new: old for old, new in renames.items()}
        return moves

    @cached_property
    def staged_paths(self) -> set[str]:
        """The paths that git's index has otherwise than HEAD, if it has any memory."""
        if self._repository is None or not self._tracks_memory:
            return set()
        return {change.path for change in self._repository.staged}
