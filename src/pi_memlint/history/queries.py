"""The questions that rules put to git's history. Each is answered once, and only when asked."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from pi_memlint import paths
from pi_memlint.cache import Cache
from pi_memlint.decoding import decode
from pi_memlint.git.repository import find_repository
from pi_memlint.git.tree import Tree
from pi_memlint.history.sightings import Sighting, Sightings
from pi_memlint.memory.file import MemoryFile
from pi_memlint.views.layers import MAX_BYTES, Disk
from pi_memlint.views.view import View, working_tree

if TYPE_CHECKING:
    from pi_memlint.git.refs import Refs
    from pi_memlint.history.activity import Activity
    from pi_memlint.history.line_origins import LineOrigins
    from pi_memlint.history.past import Past
    from pi_memlint.history.removed_paths import RemovedPaths
    from pi_memlint.history.truth import Truth


class History:
    """The history that leads to a view. Outside git it is empty.

    Its parts are imported on demand: most commits need none, and GitPython is slow to load.
    """

    def __init__(
        self,
        view: View,
        roots: Collection[str],
        cache: Cache,
        today: date,
        sightings: Sightings,
        mask: Callable[[str], str],
    ) -> None:
        """`roots` are the folders and files in which git tracks memory."""
        self.view = view
        self.today = today
        self.unknown: set[str] = set()
        """Why some of what notes say about the code could not be judged."""
        self._repository = view.repository
        self._roots = roots
        self.memory_folders = tuple(f"{root}/" for root in (".pi", *roots))
        self._cache = cache
        self._sightings = sightings
        self._mask = mask
        self._may_be_removed: dict[str, bool] = {}
        self._projects: dict[str, History] = {}

    def serves(self, view: View, roots: Collection[str], today: date) -> bool:
        """Whether its answers hold for another view. Nothing watches other projects."""
        is_same = view.shares_git_state(self.view) and (roots, today) == (self._roots, self.today)
        return is_same and (view is self.view or not self._projects)

    def about(self, file: MemoryFile) -> History:
        """The history of the project that a file speaks of, which Claude Code keeps it out of."""
        if not (file.store and file.store.writer.is_named_for_a_project):
            return self
        slug = paths.name_of(paths.parent(file.store.folder))
        if slug not in self._projects:
            from pi_memlint.stores.writers import folder_of

            self._projects[slug] = self
            if (folder := folder_of(slug)) and (repository := find_repository(folder)):
                view = working_tree(repository.root, repository, Disk(repository.root))
                project = History(view, (), Cache(), self.today, self._sightings, self._mask)
                self._projects[slug], project.unknown = project, self.unknown
        return self._projects[slug]

    def close(self) -> None:
        """Stop the git children of other projects."""
        for project in self._projects.values():
            if project.view.repository:
                project.view.repository.close()

    def sighting(self, file: MemoryFile, line: str) -> Sighting:
        """When the line with this key was first seen, which is now if it never was."""
        return self._sightings.of(file, line) or self._seen_now(self.view.saved_on(file.path))

    def first_sighting(self, file: MemoryFile) -> Sighting:
        """What to record of a file's lines that are new."""
        return self.about(file)._seen_now(self.view.saved_on(file.path))

    def _seen_now(self, saved_on: date | None) -> Sighting:
        repository, commit = self._repository, self.view.commit
        saved = min(saved_on or self.today, self.today).toordinal()
        is_staging = bool(repository and self.view.moment != "committed" and repository.staged)
        return Sighting(commit or "", self._time_of_tip, saved, is_staging)

    @cached_property
    def _time_of_tip(self) -> int:
        repository, commit = self._repository, self.view.commit
        return repository.parents_and_time(commit)[1] if repository and commit else 0

    @cached_property
    def truth(self) -> Truth | None:
        """The judge of claims about the code. None, with a note on why, if there is no history."""
        from pi_memlint.history.truth import Truth

        if self._past is None:
            self.unknown.add(
                "there is no commit yet" if self._repository else "this is outside git"
            )
        return Truth(self._past, self._mask) if self._past else None

    @cached_property
    def activity(self) -> Activity | None:
        from pi_memlint.history.activity import Activity

        return Activity(self._past) if self._past else None

    @cached_property
    def _past(self) -> Past | None:
        from pi_memlint.history.past import Past

        repository, tip = self._repository, self.view.commit
        return Past(self, repository, tip, self._cache) if repository and tip else None

    @property
    def has_all_refs(self) -> bool:
        return self._repository is not None and not self._repository.shallow

    @property
    def is_whole(self) -> bool:
        """Whether every question so far could be answered."""
        return self.has_all_refs and not (self._repository and self._repository.gaps)

    @cached_property
    def refs(self) -> Refs | None:
        from pi_memlint.git.refs import Refs

        return Refs(self._repository) if self._repository else None

    @cached_property
    def origins(self) -> LineOrigins:
        from pi_memlint.history.line_origins import LineOrigins

        return LineOrigins(self._repository, self.view.commit, self._roots)

    def removed_among(self, candidates: Collection[str]) -> set[str]:
        """The paths that git once had and has removed. `removed` then tells more of them."""
        suspects = self.possibly_removed(candidates)
        if suspects:
            self.removed.learn(suspects)
        return {path for path in suspects if self.removed.removal(path)}

    def possibly_removed(self, candidates: Collection[str]) -> set[str]:
        """The paths that end in the name of something that git has removed. This is quick."""
        if unknown := {path for path in candidates if path not in self._may_be_removed}:
            suspects = self._possibly_removed(unknown)
            self._may_be_removed |= {path: path in suspects for path in unknown}
        return set(filter(self._may_be_removed.get, candidates))

    @cached_property
    def removed(self) -> RemovedPaths:
        from pi_memlint.history.removed_paths import RemovedPaths

        assert self._repository
        return RemovedPaths(self.view, self._repository, self.today)

    def last_changes(self, files: Sequence[str], since: int) -> dict[str, int]:
        """For each file, the time of the newest commit since `since` that modified it, or 0."""
        from pi_memlint.history.last_changes import last_changes

        repository, commit = self._repository, self.view.commit
        if repository and commit:
            with repository.unless_missing("when cited files last changed"):
                times = last_changes(repository, commit, files, since, self._cache)
                return dict(zip(files, times, strict=True))
        return {}

    def additions(self, files: Iterable[str]) -> set[str]:
        """Those of these tracked files that are new in the commit being made or pushed."""
        repository, parents = self._repository, self.view.parents
        if repository is None or parents is None:
            return set()
        added = set(files)
        if self.view.moment == "staged":
            added &= self.staged_paths
        return {path for path in added if not any(path in tree for tree in self.parents)}

    @cached_property
    def parents(self) -> list[Tree]:
        """The trees on which the commit being made or pushed builds."""
        repository, parents = self._repository, self.view.parents
        return list(map(repository.tree, parents)) if repository and parents else []

    def former_path(self, path: str) -> str | None:
        """Where a file was before the commit being made or pushed moved it."""
        return self.moves.get(path) if self.view.parents and self.additions([path]) else None

    @cached_property
    def moves(self) -> dict[str, str]:
        """The old path of each file that the commit being made or pushed moves."""
        repository, view, moves = self._repository, self.view, dict[str, str]()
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
        from pi_memlint.history.deletion_filter import names_in, possibly_removed

        repository, commit, found = self._repository, self.view.commit, set[str]()
        if repository and commit:
            with repository.unless_missing("which files were deleted"):
                found = possibly_removed(repository, commit, self._cache, candidates)
                if self.view.moment != "committed":
                    deleted = (change.path for change in repository.staged if change.status == "D")
                    staged = names_in(deleted)
                    found |= {p for p in candidates if paths.nfc(paths.name_of(p)) in staged}
        return found
