"""The questions that rules put to git's history. Each is answered once, and only when asked."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from pi_memlint import paths
from pi_memlint.cache import Cache
from pi_memlint.decoding import decode
from pi_memlint.git.tree import Tree
from pi_memlint.views.layers import MAX_BYTES
from pi_memlint.views.view import View

if TYPE_CHECKING:
    from pi_memlint.history.line_origins import LineOrigins
    from pi_memlint.history.refs import Refs
    from pi_memlint.history.removed_paths import RemovedPaths


class History:
    """The history that leads to a view. Outside git it is empty.

    Its parts are imported on demand: most commits need none, and GitPython is slow to load.
    """

    def __init__(self, view: View, roots: Collection[str], cache: Cache, today: date) -> None:
        """`roots` are the folders and files in which git tracks memory."""
        self._view = view
        self._repository = view.repository
        self._roots = roots
        self._cache = cache
        self._today = today
        self._may_be_removed: dict[str, bool] = {}

    def serves(self, view: View, roots: Collection[str], today: date) -> bool:
        """Whether its answers hold for another view."""
        return view.shares_git_state(self._view) and (roots, today) == (self._roots, self._today)

    @property
    def has_all_refs(self) -> bool:
        return self._repository is not None and not self._repository.shallow

    @property
    def is_whole(self) -> bool:
        """Whether every question so far could be answered."""
        return self.has_all_refs and not (self._repository and self._repository.gaps)

    @cached_property
    def refs(self) -> "Refs | None":
        from pi_memlint.history.refs import Refs

        return Refs(self._repository) if self._repository else None

    @cached_property
    def origins(self) -> "LineOrigins":
        from pi_memlint.history.line_origins import LineOrigins

        return LineOrigins(self._repository, self._view.commit, self._roots)

    def removed_among(self, candidates: Collection[str]) -> set[str]:
        """The paths that git once had and has removed. `removed` then tells more of them."""
        if unknown := {path for path in candidates if path not in self._may_be_removed}:
            self._may_be_removed |= dict.fromkeys(unknown, False)
            if suspects := self._possibly_removed(unknown):
                self.removed.learn(suspects)
                self._may_be_removed |= {p: bool(self.removed.removed_on(p)) for p in suspects}
        return set(filter(self._may_be_removed.get, candidates))

    @cached_property
    def removed(self) -> "RemovedPaths":
        from pi_memlint.history.removed_paths import RemovedPaths

        assert self._repository
        return RemovedPaths(self._view, self._repository, self._today)

    def last_changes(self, files: Sequence[str], since: int) -> dict[str, int]:
        """For each file, the time of the newest commit since `since` that modified it, or 0."""
        from pi_memlint.history.last_changes import last_changes

        repository, commit = self._repository, self._view.commit
        if repository and commit:
            with repository.unless_missing("when cited files last changed"):
                times = last_changes(repository, commit, files, since, self._cache)
                return dict(zip(files, times, strict=True))
        return {}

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
        from pi_memlint.history.log import renames_since

        with repository.unless_missing("which files were moved"):
            for parent in view.parents or ():
                renames = renames_since(repository, parent, None if is_staged else view.commit)
                moves |= {new: old for old, new in renames.items()}
        return moves

    @cached_property
    def staged_paths(self) -> set[str]:
        """The paths that git's index has otherwise than HEAD, if it has any memory."""
        if self._repository is None or not self._roots:
            return set()
        return {change.path for change in self._repository.staged}

    def texts_at_head(self, wanted: Sequence[str]) -> dict[str, str]:
        """The text of each file in the last commit. It is empty for one that has none there."""
        repository, texts = self._repository, dict.fromkeys(wanted, "")
        if repository and repository.head:
            names = {f"{repository.head}:{path}": path for path in wanted if "\n" not in path}
            repository.read_ahead(names, MAX_BYTES)
            for name, path in names.items():
                source = decode(repository.read_object(name, MAX_BYTES) or b"")
                texts[path] = source.text if source else ""
        return texts

    def was_ever_committed(self, path: str, object_id: str | None = None) -> bool:
        """Whether any commit has the path, or that version of it."""
        if self._repository:
            from pi_memlint.history.log import any_commit_has

            with self._repository.unless_missing("whether a lost file was ever committed"):
                return any_commit_has(self._repository, path, object_id)
        return False

    def is_first_staging(self, path: str) -> bool:
        """Whether git's index adds a version of the file that no commit has."""
        repository = self._repository
        if repository is None or ("A", path) not in repository.staged:
            return False
        return not self.was_ever_committed(path, repository.index.object_id(path))

    def _possibly_removed(self, candidates: set[str]) -> set[str]:
        from pi_memlint.history.deletion_filter import possibly_removed, with_folders

        repository, commit, found = self._repository, self._view.commit, set[str]()
        if repository and commit:
            with repository.unless_missing("which files were deleted"):
                found = possibly_removed(repository, commit, self._cache, candidates)
                if self._view.moment != "committed":
                    deleted = (change.path for change in repository.staged if change.status == "D")
                    staged = with_folders(map(paths.nfc, deleted))
                    found |= {path for path in candidates if paths.nfc(path) in staged}
        return found
