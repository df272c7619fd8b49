"""Finds the commits at which a line was written, where git does not have the line itself."""

from collections.abc import Collection, Iterator
from datetime import date
from itertools import takewhile
from typing import NamedTuple

from pi_memlint.git.log import Commit
from pi_memlint.history.first_seen import Sighting
from pi_memlint.history.past import Past

_DAY = 86_400
_EPOCH = date(1970, 1, 1).toordinal()
_DAYS_TO_COMMIT = 2
"""A note is often about work that is committed a little later."""


class Dating(NamedTuple):
    """What tells when a line was written. Days are ordinals."""

    day: int
    """Its entry's date, or else the day on which it was first seen."""
    verified: int
    """The day on which its entry was last verified; 0 if it never was."""
    first_seen: Sighting


def commits_at(datings: Collection[Dating], past: Past) -> dict[Dating, list[str] | None]:
    """For each dating, the commits at which its line may have been true."""

    def from_log(wanted: list[Dating]) -> dict[Dating, list[str]]:
        timeline = _Timeline(past, wanted)
        return {dating: timeline.commits_at(dating) for dating in wanted}

    def is_outdated_by(dating: Dating, known: list[str] | None, commit: Commit) -> bool:
        is_as_early = commit.day.toordinal() <= (dating.verified or dating.day)
        follows_one = not known or commit.parents[0] in known
        return is_as_early or follows_one or commit.time <= dating.first_seen.time

    return past.remembered({d: ("written at", d) for d in datings}, from_log, is_outdated_by)


class _Timeline:
    """The commits that lead to the tip, as far back as some datings need."""

    def __init__(self, past: Past, datings: Collection[Dating]) -> None:
        days = (((dating.verified or dating.day) - _EPOCH) * _DAY for dating in datings)
        since = max(0, min(*days, *(dating.first_seen.time for dating in datings)) - _DAY)
        self._tip = past.tip
        self._commits = {c.id: c for c in past.log(f"--max-age={since}", with_changes=False)}

    def commits_at(self, dating: Dating) -> list[str]:
        seen, following = self._at_sighting(dating.first_seen)
        by_day: list[str] = []
        if not dating.verified:
            by_day = self._at_end_of(dating.day, or_soon_after=True)
        elif dating.first_seen.day > dating.verified:
            by_day = self._at_end_of(dating.verified)
        elif dating.first_seen.was_staging:
            # Verifying settled all that came before, the staged changes too.
            seen = None
        return list(dict.fromkeys(filter(None, (seen, following, *by_day))))

    def _at_end_of(self, day: int, *, or_soon_after: bool = False) -> list[str]:
        """The last commit of that day or before it, if there is one."""
        later = None
        for name, commit in self._first_parents():
            if commit is None or commit.day.toordinal() <= day:
                if or_soon_after and later and later.day.toordinal() <= day + _DAYS_TO_COMMIT:
                    return [name, later.id]
                return [name]
            later = commit
        return []

    def _at_sighting(self, sighting: Sighting) -> tuple[str | None, str | None]:
        """The commit at which a line was first seen, and the one that followed."""
        recent = takewhile(lambda c: c.time >= sighting.time - _DAY, self._commits.values())
        child_of = {parent: c.id for c in recent for parent in c.parents or [""]}
        seen: str | None = sighting.commit
        if seen != self._tip and seen not in child_of:  # It was amended or rebased away.
            main = self._first_parents()
            seen = next((name for name, c in main if c is None or c.time <= sighting.time), None)
        return seen or None, None if seen is None else child_of.get(seen)

    def _first_parents(self) -> Iterator[tuple[str, Commit | None]]:
        """The main line, newest first. The last has no facts if it is older than all needed."""
        name: str | None = self._tip
        while name:
            yield name, (commit := self._commits.get(name))
            name = commit.parents[0] if commit and commit.parents else None
