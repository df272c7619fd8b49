"""The questions that rules and claims put to git's history."""

from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import date
from functools import cached_property

from pi_memlint import paths
from pi_memlint.cache import Cache
from pi_memlint.git.refs import Refs
from pi_memlint.git.repository import Repository, find_repository
from pi_memlint.history.activity import Activity
from pi_memlint.history.causes import Causes
from pi_memlint.history.code import Codebase
from pi_memlint.history.committed import Committed
from pi_memlint.history.evidence import Condition, Witness
from pi_memlint.history.first_seen import FirstSeen
from pi_memlint.history.new_commit import NewCommit
from pi_memlint.history.origins import LineOrigins
from pi_memlint.history.past import Past
from pi_memlint.history.removals import Removal, Removals
from pi_memlint.history.writing import WritingTimes
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Roots
from pi_memlint.stores.writers import folder_of
from pi_memlint.views.view import View, working_tree


class History:
    """The history that leads to a view. Outside git it is empty."""

    def __init__(
        self,
        view: View,
        roots: Roots,
        cache: Cache,
        today: date,
        first_seen: Callable[[MemoryFile, Repository | None], list[FirstSeen]],
        has_secret: Callable[[str], bool],
    ) -> None:
        self.view = view
        self.cache = cache
        self.today = today
        self.has_secret = has_secret
        self.unknown: set[str] = set()
        """Why some of what notes say about the code could not be judged."""
        self.memory_folders = tuple(f"{root}/" for root in (".pi", *sorted(roots.memory)))
        self._repository = repository = view.repository
        self._roots = roots
        self._first_seen = first_seen
        self._projects: dict[str, History] = {}
        past = Past(repository, view.commit, cache) if repository and view.commit else None
        self.origins = LineOrigins(past, roots.memory | roots.instructions)
        self.committed = Committed(view, roots.memory)
        self.new_commit = NewCommit(view, tracks_memory=bool(roots.memory))
        self.activity = Activity(past) if past else None
        self.codebase = Codebase(past, view, self.memory_folders, cache) if past else None
        self.causes = Causes(self.codebase) if self.codebase else None
        self.writing = WritingTimes(view, past, self.origins, self.committed, today, first_seen)
        self._removals = Removals(past, view, has_secret) if past else None

    def serves(self, view: View, roots: Roots, today: date) -> bool:
        """Whether its answers hold for another view. Nothing watches other projects."""
        is_same = view.shares_git_state(self.view) and (roots, today) == (self._roots, self.today)
        return is_same and (view is self.view or not self._projects)

    def about(self, file: MemoryFile) -> "History":
        """The history of the project that a file speaks of, which Claude Code keeps it out of."""
        if not (file.store and file.store.writer.is_named_for_a_project):
            return self
        slug = paths.name_of(paths.parent(file.store.folder))
        if slug not in self._projects:
            self._projects[slug] = self
            if (folder := folder_of(slug)) and (repository := find_repository(folder)):
                view = working_tree(repository.root, repository)
                project = History(
                    view, Roots(), Cache(), self.today, self._first_seen, self.has_secret
                )
                self._projects[slug], project.unknown = project, self.unknown
        return self._projects[slug]

    def close(self) -> None:
        """Stop the git children of other projects."""
        for project in self._projects.values():
            if project.view.repository:
                project.view.repository.close()

    @property
    def has_all_refs(self) -> bool:
        return self._repository is not None and not self._repository.shallow

    @property
    def is_whole(self) -> bool:
        """Whether every question so far could be answered."""
        return self.has_all_refs and not (self._repository and self._repository.gaps)

    @cached_property
    def refs(self) -> Refs | None:
        return Refs(self._repository) if self._repository else None

    def unless_missing(self, question: str) -> AbstractContextManager[None]:
        """Give up a question, and note that, where git lacks the objects."""
        return self._repository.unless_missing(question) if self._repository else nullcontext()

    def note_missing(self, question: str) -> None:
        if self._repository:
            self._repository.gaps.add(question)

    def require_codebase(self) -> Codebase | None:
        """The code, then and now. If there is no commit, None, with a note on why."""
        if self.codebase is None:
            cause = "there is no commit yet" if self._repository else "this is outside git"
            self.unknown.add(cause)
        return self.codebase

    def removals(self, wanted: Collection[str]) -> dict[str, Removal]:
        """What became of those of the paths that git once had, and has removed."""
        return self._removals.of(wanted) if self._removals else {}

    def never_committed(self, wanted: Collection[str]) -> set[str]:
        """Those of the paths that no commit of any branch has had, in any folder."""
        return self._removals.never_committed(wanted) if self._removals else set()

    def is_on_disk_only(self, path: str) -> bool:
        """Whether a path that git lacks is there or is ignored, as a `.env` is."""
        view = self.view
        return view.has(path) or view.is_ignored(path) or view.is_ignored(f"{path}/")

    def witness(self, view: View, is_memory: Callable[[str], bool]) -> Witness:
        """The files of a view as evidence, followed through this history's renames."""

        def moved_to(path: str) -> str:
            removal = self.removals([path]).get(path)
            return removal.new_path if removal else ""

        return Witness(view, is_memory, moved_to)

    def breaches(
        self, witness: Witness, conditions: Callable[[], Sequence[Condition]], key: str
    ) -> dict[Condition, str]:
        return witness.breaches(conditions, key, self.cache)
