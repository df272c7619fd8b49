"""What became of paths that git once had and no longer has."""

from collections.abc import Collection, Iterable
from datetime import date
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.git.repository import Repository
from pi_memlint.history.log import commits, pathspecs_for, renames_in, renames_since
from pi_memlint.history.verdicts import STAGED
from pi_memlint.views.view import View

_MAX_RENAMES_IN_A_ROW = 5


class Event(NamedTuple):
    """A commit that added or removed a file at or below a path."""

    commit: str
    day: date
    is_removal: bool


class RemovedPaths:
    """When each of some paths came and went, and where it went. `learn` takes them in batches."""

    def __init__(self, view: View, repository: Repository, today: date) -> None:
        self._view = view
        self._today = today
        self._repository = repository
        self._events: dict[str, list[Event]] = {}
        self._new_names: dict[str, str | None] = {}

    def learn(self, wanted: Iterable[str]) -> None:
        if unknown := set(wanted) - self._events.keys():
            self._events |= {path: [] for path in unknown}
            with self._repository.unless_missing("which files were deleted"):
                self._events |= self._timelines(unknown)

    def removal(self, path: str) -> Event | None:
        """The last removal of a path, or of a file in it."""
        return next((event for event in self._events[path] if event.is_removal), None)

    def new_name(self, path: str) -> str | None:
        """Today's name of a path that was renamed, through a chain of renames if need be."""
        if path not in self._new_names:
            unknown = self._events.keys() - self._new_names.keys()
            self._new_names |= dict.fromkeys(unknown) | self._follow_renames(unknown)
        return self._new_names[path]

    def _follow_renames(self, gone: Collection[str]) -> dict[str, str]:
        names: dict[str, str] = {}
        pending = {path: path for path in gone}
        events = {path: self._events[path] for path in gone}
        for _ in range(_MAX_RENAMES_IN_A_ROW):
            moves = self._moves(events)
            pending = {path: moves[name] for path, name in pending.items() if name in moves}
            names |= {path: name for path, name in pending.items() if self._view.tracked.has(name)}
            pending = {path: name for path, name in pending.items() if path not in names}
            if not pending:
                break
            events = self._timelines(set(pending.values()))
        return names

    def _timelines(self, wanted: Collection[str]) -> dict[str, list[Event]]:
        """Additions and removals at or below each path, newest first."""
        spelled = {spelling: path for path in wanted for spelling in paths.spellings(path)}
        changes: list[tuple[str, Event]] = []
        if self._view.moment != "committed":
            removed = (change.path for change in self._repository.staged if change.status == "D")
            changes += [(path, Event(STAGED, self._today, True)) for path in removed]
        if self._view.commit:
            options = ("--no-renames", "--diff-filter=AD", "--full-history", "--topo-order")
            for commit in commits(
                self._repository, [*options, self._view.commit], pathspecs_for(spelled)
            ):
                changes += [
                    (c.path, Event(commit.id, commit.day, c.status == "D")) for c in commit.changes
                ]
        events: dict[str, list[Event]] = {path: [] for path in wanted}
        for path, event in changes:
            for step in (path, *paths.ancestors(path)):
                if step in spelled and event not in (timeline := events[spelled[step]])[-1:]:
                    timeline.append(event)
        return events

    def _moves(self, events: dict[str, list[Event]]) -> dict[str, str]:
        last_removal = {
            path: removal.commit
            for path, timeline in events.items()
            if (removal := next((event for event in timeline if event.is_removal), None))
        }
        renames = self._renames(set(last_removal.values()))
        moved = {
            path: _moved_to(path, renames.get(commit, {})) for path, commit in last_removal.items()
        }
        return {path: name for path, name in moved.items() if name}

    def _renames(self, wanted: set[str]) -> dict[str, dict[str, str]]:
        renames = {}
        with self._repository.unless_missing("which deleted files were renamed"):
            if STAGED in wanted and self._view.commit:
                renames[STAGED] = renames_since(self._repository, self._view.commit)
            if committed := wanted - {STAGED}:
                renames |= renames_in(self._repository, committed)
        return renames


def _moved_to(path: str, renames: dict[str, str]) -> str | None:
    """Where a path went. A folder has moved if all its renamed files went to one place."""
    path = paths.nfc(path)
    if path in renames:
        return renames[path]
    inside = [(old[len(path) :], new) for old, new in renames.items() if old.startswith(f"{path}/")]
    homes = {new.removesuffix(tail) for tail, new in inside if new.endswith(tail)}
    return homes.pop() if len(homes) == 1 else None
