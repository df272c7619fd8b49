"""What has gone on in the repository since a note was written."""

from collections.abc import Collection, Iterator
from datetime import date
from functools import cached_property
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.git.repository import PLAIN_LOG
from pi_memlint.history.past import Past
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span
from pi_memlint.patterns import pattern
from pi_memlint.text import digest

MANY_COMMITS = 50
_MERGE = pattern(
    r"(?m)^(?:Merge pull request #|Merged PR |See merge request \S*!)(\d+)|\(#(\d+)\)$"
)
_KEY = "merged pull requests"


class Change(NamedTuple):
    commit: str
    day: date
    subject: str
    paths: list[str]


class Activity:
    def __init__(self, past: Past) -> None:
        self._past = past

    def last_written(self, file: MemoryFile, span: Span) -> date | None:
        """The day on which the newest line of a part was committed. None if one is not yet."""
        past, text = self._past, file.raw(span)
        key = digest("written", file.path, text)
        day = None if past.repository.shallow else past.cache.recall(key)
        if day is None:
            origins = [past.history.origins.of_line(file, n) for n in text.split("\n") if n.strip()]
            days = [origin.day for origin in origins if origin and origin.day]
            if len(days) < len(origins) or not days:
                return None
            past.cache.store(key, day := max(days).toordinal())
        return date.fromordinal(day)

    def many_commits_followed(self, day: date) -> bool:
        days = self._newest_days
        return len(days) == MANY_COMMITS and min(days) > str(day)

    @cached_property
    def _newest_days(self) -> list[str]:
        return self._log("--format=%cs", f"--max-count={MANY_COMMITS}").split()

    @cached_property
    def merged_pull_requests(self) -> dict[int, str]:
        """The commit that merged each, by the messages that the forges write."""
        past = self._past
        merged: dict[int, str]
        tip, merged = (None if past.repository.shallow else past.cache.recall(_KEY)) or ("", {})
        if tip != past.tip:
            is_extended = tip and past.repository.descends_from(past.tip, tip)
            merged = merged if is_extended else {}
            listing = self._log("--format=%x01%H%n%B", *([f"^{tip}"] if is_extended else []))
            for record in listing.split("\x01"):
                commit, subject, *body = [*record.split("\n"), ""]
                trailers = (line for line in body if line.startswith("See merge request"))
                for match in _MERGE.finditer("\n".join([subject, *trailers])):
                    merged[int(match[1] or match[2])] = commit
            if not (past.repository.shallow or past.repository.gaps):
                past.cache.store(_KEY, (past.tip, merged))
        return dict(merged)

    def changes(self, files: Collection[str]) -> Iterator[Change]:
        """The commits that touch any of these files, newest first."""
        from pi_memlint.history.log import commits, pathspecs_for

        past = self._past
        with past.repository.unless_missing("what has changed in the code"):
            arguments = ("--no-renames", "--topo-order", past.tip)
            for commit in (
                commits(past.repository, arguments, pathspecs_for(files)) if files else ()
            ):
                if touched := [change.path for change in commit.changes if change.path in files]:
                    yield Change(commit.id, commit.day, commit.subject, touched)

    def _log(self, *options: str) -> str:
        repository = self._past.repository
        with repository.unless_missing("what was committed lately"):
            return paths.from_bytes(
                repository.run("log", *PLAIN_LOG, *options, self._past.tip, "--")
            )
        return ""
