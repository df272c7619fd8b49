"""What has gone on in the repository since a note was written."""

from collections.abc import Collection, Iterator
from datetime import date
from functools import cached_property
from typing import NamedTuple

from pi_memlint.git.log import Commit, newest_commits
from pi_memlint.history.past import Past
from pi_memlint.patterns import pattern

_MANY_COMMITS = 50
_LATEST_TIME = 2**32 - 1
_MERGE_SUBJECT = pattern(r"^(?:Merge pull request #|Merged PR )(\d+)|\(#(\d+)\)$")
_MERGE_TRAILER = pattern(r"(?m)^See merge request \S*!(\d+)")


class CodeChange(NamedTuple):
    """A commit, with those of its paths that someone asked about."""

    commit: str
    day: date
    subject: str
    paths: list[str]


class Activity:
    """Tells which commits have changed which files."""

    def __init__(self, past: Past) -> None:
        self._past = past
        self._repository = past.repository

    def many_commits_followed(self, day: date) -> bool:
        return len(self._newest) == _MANY_COMMITS and all(c.day > day for c in self._newest)

    def merge_of(self, pull_request: int) -> str | None:
        """The commit that merged a pull request, by the messages that the forges write."""
        return self._past.remembered(
            {pull_request: ("merge", pull_request)},
            lambda _: self._merges,
            lambda number, _, commit: number in _merged_by(commit),
        )[pull_request]

    def last_changes(self, files: Collection[str], since: int) -> dict[str, int | None]:
        """For each file, the time of the newest commit since `since` that modified it."""
        since = min(max(since, 0), _LATEST_TIME)

        def from_log(wanted: list[str]) -> dict[str, int]:
            times: dict[str, int] = {}
            options = "--no-renames", "--diff-filter=M", "--full-history", f"--max-age={since}"
            with self._repository.unless_missing("when cited files last changed"):
                for commit in self._past.log(*options, within=wanted):
                    for change in commit.changes:
                        times.setdefault(change.path, commit.time)
            return times

        return self._past.remembered(
            {path: ("last change", path, since) for path in files},
            from_log,
            # Git stops at the first commit that is older, and then sees none before it.
            lambda path, known, c: bool(known) if c.time < since else c.touches([path]),
        )

    def changes(self, files: Collection[str]) -> Iterator[CodeChange]:
        """The commits that touch any of these files, newest first."""
        if not files:
            return
        with self._repository.unless_missing("what has changed in the code"):
            for commit in self._past.log("--no-renames", "--topo-order", within=files):
                if touched := [change.path for change in commit.changes if change.path in files]:
                    yield CodeChange(commit.id, commit.day, commit.subject, touched)

    @cached_property
    def _newest(self) -> list[Commit]:
        with self._repository.unless_missing("what was committed lately"):
            return newest_commits(self._repository, [self._past.tip], _MANY_COMMITS)
        return []

    @cached_property
    def _merges(self) -> dict[int, str]:
        """The oldest commit that names each pull request as merged."""
        with self._repository.unless_missing("what was committed lately"):
            commits = self._past.log(with_changes=False)
            return {number: commit.id for commit in commits for number in _merged_by(commit)}
        return {}


def _merged_by(commit: Commit) -> list[int]:
    in_subject = (opening or closing for opening, closing in _MERGE_SUBJECT.findall(commit.subject))
    return list(map(int, (*in_subject, *_MERGE_TRAILER.findall(commit.body))))
