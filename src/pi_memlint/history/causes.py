"""Finds the change of the code that made a note untrue: its commit, or its line."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import TypeVar

from pi_memlint import paths
from pi_memlint.git import log
from pi_memlint.git.hunks import change_to
from pi_memlint.history.code import LACKS_OLD_CODE, Codebase, CodeFile
from pi_memlint.model import Evidence

T = TypeVar("T")


class Causes:
    """Searches the changes that led to a codebase."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._renames_since: dict[str, dict[str, str]] = {}

    def last_commits_where(
        self, asked: Mapping[T, tuple[object, str]], was_true: Callable[[T, CodeFile], bool]
    ) -> dict[T, tuple[str, str] | None]:
        """The id and day of the newest commit before which something `was_true` of a file.

        `asked` gives a key for what is true, by which the cache knows it, and the file's path.
        """
        codebase, past = self._codebase, self._codebase.past

        def from_log(wanted: list[T]) -> dict[T, tuple[str, str]]:
            found, waiting = dict[T, tuple[str, str]](), defaultdict[str, list[T]](list)
            for asker in wanted:
                waiting[asked[asker][1]].append(asker)
            options = "--no-renames", "--topo-order", "--full-history", "--diff-filter=MD"
            with past.repository.unless_missing(LACKS_OLD_CODE):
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
                past.repository.gaps.add(LACKS_OLD_CODE)
            return found

        keys = {asker: ("last true", key) for asker, key in asked.items()}
        return past.remembered(keys, from_log, lambda a, _, commit: commit.touches([asked[a][1]]))

    def changed_line(self, since: str, evidence: Evidence) -> tuple[str, int] | None:
        """The path and line of the change to some evidence, between a commit and git's index."""
        repository = self._codebase.past.repository
        with repository.unless_missing("which change made a note untrue"):
            moved_to = None
            if not self._codebase.current().tree.has(evidence.path):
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
