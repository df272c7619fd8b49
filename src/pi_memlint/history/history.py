"""The questions that rules and claims put to git's history."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from datetime import date
from functools import cached_property
from typing import TypeVar

from pi_memlint import paths
from pi_memlint.cache import Cache
from pi_memlint.errors import UnreadableError
from pi_memlint.git import log
from pi_memlint.git.hunks import change_to
from pi_memlint.git.refs import Refs
from pi_memlint.git.repository import Repository, find_repository
from pi_memlint.history.activity import Activity
from pi_memlint.history.code import Codebase, CodeFile
from pi_memlint.history.committed import Committed
from pi_memlint.history.evidence import Condition, Witness
from pi_memlint.history.first_seen import FirstSeen, Sighting, earliest
from pi_memlint.history.new_commit import NewCommit
from pi_memlint.history.origins import LACKS_OLD_NOTES, LineOrigins
from pi_memlint.history.past import Past
from pi_memlint.history.removals import Removal, Removals
from pi_memlint.history.sentences import line_around
from pi_memlint.history.timeline import Dating, commits_at
from pi_memlint.memory.entries import entry_date, verified_on
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Roots
from pi_memlint.model import Evidence
from pi_memlint.stores.writers import folder_of
from pi_memlint.views.view import View, before_staging, working_tree

T = TypeVar("T")

LACKS_OLD_CODE = "what the code held when notes were written"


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
        self._renames_since: dict[str, dict[str, str]] = {}
        self._past = past = (
            Past(repository, view.commit, cache) if repository and view.commit else None
        )
        self.origins = LineOrigins(past, roots.memory | roots.instructions)
        self.committed = Committed(view, roots.memory)
        self.new_commit = NewCommit(view, tracks_memory=bool(roots.memory))
        self.activity = Activity(past) if past else None
        self.codebase = Codebase(past, view, self.memory_folders, cache) if past else None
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

    # When lines were written

    def commits_at_writing(self, lines: Mapping[T, tuple[MemoryFile, int]]) -> dict[T, list[str]]:
        """For each line, given by an offset in it, the commits at which it may have been true.

        A note is often written just before or after the change that it tells of, so there may be
        several:

        | The line is | The commits |
        |---|---|
        | Committed | The first that had it or its sentence, and that one's parent |
        | Private, or not committed yet | Where it was first seen, the next, and its day's last |
        | In an entry verified since | The same, from the day of verifying |
        | Undated, where a partial clone lacks its past | The last that changed its file |
        | Older than a shallow clone | None |
        """
        assert self._past
        commits: dict[T, list[str]] = {}
        datings: dict[T, Dating] = {}
        of_sentences = self.origins.of_sentences(lines.values())
        for asker, (file, at) in lines.items():
            verified = min(verified_on(file, at), self.today.toordinal())
            found = (
                self.origins.of_line(file, line_around(file, at)),
                of_sentences.get((file, at)),
            )
            origins = [o for o in found if o and verified < (o.day or date.min).toordinal()]
            entry = file.entry_at(at)
            day = entry and entry_date(entry, self.today)
            if origins:
                around = (commit for o in origins if o.day for commit in (o.commit, o.parent))
                commits[asker] = list(dict.fromkeys(filter(None, around)))
            elif not day and (last := self._last_change_with(file, at)):
                commits[asker] = [last]
            else:
                seen = self.sighting(file, at)
                datings[asker] = Dating(day.toordinal() if day else seen.day, verified, seen)
        by_dating = commits_at(set(datings.values()), self._past)
        commits |= {asker: by_dating[dating] or [] for asker, dating in datings.items()}
        if self._past.repository.shallow and not all(commits.values()):
            self.unknown.add("this clone is shallow")
        return commits

    def commits_at_sighting(self, seen: Mapping[T, Sighting]) -> dict[T, list[str]]:
        """The commits that the repository was at, or soon came to, at each of these moments."""
        assert self._past
        datings = {asker: Dating(sighting.day, 0, sighting) for asker, sighting in seen.items()}
        by_dating = commits_at(set(datings.values()), self._past)
        return {asker: by_dating[dating] or [] for asker, dating in datings.items()}

    def is_verified_since_writing(self, file: MemoryFile, at: int) -> bool:
        """Whether the entry around an offset was verified with that line already in it."""
        if not (verified := verified_on(file, at)):
            return False
        origin = self.origins.of_line(file, line_around(file, at))
        written = origin.day.toordinal() if origin and origin.day else self.sighting(file, at).day
        return verified >= written

    def _last_change_with(self, file: MemoryFile, at: int) -> str | None:
        """Where a clone lacks a file's old versions: its last commit, if that has the line."""
        if not (self._repository and LACKS_OLD_NOTES in self._repository.gaps and file.tracked):
            return None
        line, head = file.raw(line_around(file, at)), self._repository.head
        if self.view.moment == "committed" or (
            head and line in self.committed.text_in(head, file.path)
        ):
            return self.origins.last_change(file)
        return None

    def sighting(self, file: MemoryFile, at: int) -> Sighting:
        """When the line around an offset was first seen, which is now if it never was."""
        records = self._first_seen(file, self._repository)
        recorded = earliest(filter(None, (record.of(file, at) for record in records)))
        return recorded or self._seen_now(self.view.saved_on(file.path))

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
        return self._past.repository.time_of(self._past.tip) if self._past else 0

    # What became of the code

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

    def held_before_staging(self, witness: Witness, condition: Condition) -> bool:
        """Whether it is the staged changes that break a condition."""
        repository = self._repository
        if repository is None or self.view.moment != "staged":
            return False
        changed = (change.path for change in repository.staged)
        if condition.kind != "has" and not any(
            paths.is_within(p, condition.folder) for p in changed
        ):
            return False
        with suppress(UnreadableError):
            return not witness.on(before_staging(repository, repository.head)).breach(condition)
        return False

    def last_commits_where(
        self, asked: Mapping[T, tuple[object, str]], was_true: Callable[[T, CodeFile], bool]
    ) -> dict[T, tuple[str, str] | None]:
        """The id and day of the newest commit before which something `was_true` of a file.

        `asked` gives a key for what is true, by which the cache knows it, and the file's path.
        """
        past, codebase = self._past, self.codebase
        assert past and codebase

        def from_log(wanted: list[T]) -> dict[T, tuple[str, str]]:
            found, waiting = dict[T, tuple[str, str]](), defaultdict[str, list[T]](list)
            for asker in wanted:
                waiting[asked[asker][1]].append(asker)
            options = "--no-renames", "--topo-order", "--full-history", "--diff-filter=MD"
            with self.unless_missing(LACKS_OLD_CODE):
                for commit in past.log(*options, within=waiting):
                    for change in commit.changes:
                        askers = [a for a in waiting.get(change.path, ()) if a not in found]
                        if askers and change.before:
                            file = CodeFile(change.path, change.before.object_id, codebase.reader)
                            when = commit.id, str(commit.day)
                            found |= {asker: when for asker in askers if was_true(asker, file)}
                    if len(found) == len(wanted):
                        break
            if codebase.reader.missing:
                self.note_missing(LACKS_OLD_CODE)
            return found

        keys = {asker: ("last true", key) for asker, key in asked.items()}
        return past.remembered(keys, from_log, lambda a, _, commit: commit.touches([asked[a][1]]))

    def changed_line(self, since: str, evidence: Evidence) -> tuple[str, int] | None:
        """The path and line of the change to some evidence, between a commit and git's index."""
        repository, tracked = self._repository, self.view.tracked
        if repository is None:
            return None
        with self.unless_missing("which change made a note untrue"):
            moved_to = None
            if not tracked.has(evidence.path):
                if since not in self._renames_since:
                    self._renames_since[since] = log.renames_since(repository, since)
                moved_to = self._renames_since[since].get(paths.nfc(evidence.path))
            hunk = change_to(
                repository, since, filter(None, (evidence.path, moved_to)), evidence.words
            )
            if moved_to and not (hunk and evidence.words):
                return moved_to, 1
            return (hunk.path, hunk.line) if hunk else None
        return None
