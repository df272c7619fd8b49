"""The commits that stand for "then": when a line was written, or its entry last verified."""

from collections.abc import Collection, Iterable
from datetime import date
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.git.repository import PLAIN_LOG, Repository, split_paths
from pi_memlint.git.tree import Tree
from pi_memlint.history.sightings import Sighting

_DAY = 86_400
_EPOCH = date(1970, 1, 1).toordinal()
_DAYS_TO_COMMIT = 2
"""A note is often about work that is committed a little later."""


class Step(NamedTuple):
    id: str
    time: int
    day: int
    parents: list[str]


class Timeline:
    """The commits that lead to `tip`, as far back as some days and sightings need."""

    def __init__(
        self, repository: Repository, tip: str, days: Iterable[int], seen: Iterable[Sighting]
    ) -> None:
        times = [*((day - _EPOCH) * _DAY for day in days), *(sighting.time for sighting in seen)]
        since = max(0, min(times, default=2**31) - _DAY)
        listing = repository.run(
            "log", *PLAIN_LOG, "--format=%H %ct %cs %P", f"--max-age={since}", tip, "--"
        )
        rows = (row.split() for row in listing.decode().splitlines())
        steps = {row[0]: Step(row[0], int(row[1]), _ordinal(row[2]), row[3:]) for row in rows}
        self._next = {parent: step.id for step in steps.values() for parent in step.parents or [""]}
        self._tip = tip
        self._main: list[Step] = []
        """Along first parents, newest first. The last may only be known to be old enough."""
        at: str | None = tip
        while at:
            self._main.append(steps.get(at) or Step(at, 0, 0, []))
            at = next(iter(self._main[-1].parents), None)

    def at_end_of(self, day: int, *, or_soon_after: bool = False) -> list[str]:
        """The last commit of that day or before it, if there is one."""
        later = None
        for step in self._main:
            if step.day <= day:
                is_soon = or_soon_after and later and later.day <= day + _DAYS_TO_COMMIT
                return [step.id, later.id] if later and is_soon else [step.id]
            later = step
        return []

    def at_sighting(self, sighting: Sighting) -> tuple[str | None, str | None]:
        """The commit at which a line was first seen, and the one that followed."""
        commit: str | None = sighting.commit
        if commit != self._tip and commit not in self._next:
            commit = next((step.id for step in self._main if step.time <= sighting.time), None)
        return commit or None, None if commit is None else self._next.get(commit)


def changed_since(
    repository: Repository, commits: Collection[str], tip: str, *, with_staged: bool
) -> dict[str, Tree]:
    """For each commit, its versions of the files that are otherwise or gone now."""
    options = ("-z", "-r", "--raw", "--no-abbrev", "--no-renames")
    since_tip = b""
    if with_staged and repository.staged:
        since_tip = repository.run("diff-index", "--cached", *options, tip, "--")
    staged = _earlier(split_paths(since_tip)).get("", {})
    changes = {commit: dict(staged) for commit in commits}
    if older := [commit for commit in commits if commit != tip]:
        # Each line names a commit, and a parent to compare it with. Answers open with the first.
        pairs = "".join(f"{commit} {tip}\n" for commit in older).encode()
        listing = repository.run("diff-tree", "--stdin", "-R", *options, stdin=pairs)
        for commit, records in _earlier(split_paths(listing)).items():
            changes[commit] |= records
    return {
        commit: Tree({path: record for path, record in records.items() if record[:6] != "000000"})
        for commit, records in changes.items()
    }


def _earlier(fields: list[str]) -> dict[str, dict[str, str]]:
    """The old side of each change in git's raw format, as a tree's record, by commit."""
    found: dict[str, dict[str, str]] = {}
    commit, rest = "", iter(fields)
    for field in rest:
        if field.startswith(":"):
            mode, _, object_id, *_ = field[1:].split()
            found.setdefault(commit, {})[paths.nfc(next(rest))] = f"{mode} blob {object_id}"
        else:
            commit = field.strip()
    return found


def _ordinal(written: str) -> int:
    try:
        return date.fromisoformat(written).toordinal()
    except ValueError:
        return 0
