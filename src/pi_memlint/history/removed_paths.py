"""What became of paths that git once had and no longer has."""

from collections.abc import Collection, Iterable
from datetime import date
from functools import cached_property
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.git.repository import Repository, split_paths
from pi_memlint.history.log import commits, pathspecs_for
from pi_memlint.memory.workspace import Workspace

_MAX_RENAMES_IN_A_ROW = 5
_MAX_COMMITS_NAMED = 500
"""What a command line holds. Past it, a renamed file is reported as deleted."""
_STAGED = ""


class Event(NamedTuple):
    commit: str
    day: date
    is_removal: bool


class Departures:
    def __init__(self, workspace: Workspace, repository: Repository, gone: Collection[str]) -> None:
        self._view = workspace.view
        self._today = workspace.today
        self._repository = repository
        self.gone = gone
        self._folders: set[str] = set()

    @cached_property
    def _events(self) -> dict[str, list[Event]]:
        return self._timelines(self.gone)

    def removed_on(self, path: str) -> date | None:
        return next((event.day for event in self._events[path] if event.is_removal), None)

    def existed_on(self, path: str, day: date) -> bool:
        """A note from the very day of a removal may be about that removal, so that is a no."""
        events = self._events[path]
        removed_later = any(event.is_removal and event.day > day for event in events)
        earlier = [event for event in events if event.day <= day]
        if not earlier:
            return False
        # A folder loses its files one by one, and is there until the last has gone.
        is_folder = paths.nfc(path) in self._folders
        return removed_later and (is_folder or not earlier[0].is_removal)

    def existed_in(self, pairs: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
        """Those (commit, path) pairs where the commit has the path."""
        asked = [
            (commit, path, spelling)
            for commit, path in set(pairs)
            for spelling in paths.spellings(path)
            if "\n" not in path
        ]
        names = b"".join(paths.to_bytes(f"{commit}:{name}\n") for commit, _, name in asked)
        answers = self._repository.run("cat-file", "--batch-check", stdin=names) if asked else b""
        found = zip(asked, answers.split(b"\n"), strict=False)
        return {question[:2] for question, answer in found if not answer.endswith(b" missing")}

    @cached_property
    def new_names(self) -> dict[str, str]:
        """Today's name of each path that was renamed, through a chain of renames if need be."""
        names: dict[str, str] = {}
        pending = {path: path for path in self.gone}
        events = self._events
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
            changes += [(path, Event(_STAGED, self._today, True)) for path in removed]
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
            self._folders.update(map(paths.nfc, paths.ancestors(path)))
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
        if _STAGED in wanted and self._view.commit:
            diff = ("diff-index", "--cached", "-z", "-M", "--name-status", "--diff-filter=R")
            with self._repository.unless_unfetched("which deleted files were renamed"):
                fields = split_paths(self._repository.run(*diff, self._view.commit))
                renames[_STAGED] = dict(
                    zip(map(paths.nfc, fields[1::3]), fields[2::3], strict=True)
                )
        if committed := sorted(wanted - {_STAGED})[:_MAX_COMMITS_NAMED]:
            options = ("--no-walk", "-M", "--diff-filter=R", *committed)
            with self._repository.unless_unfetched("which deleted files were renamed"):
                for commit in commits(self._repository, options):
                    renames[commit.id] = {paths.nfc(c.renamed_from): c.path for c in commit.changes}
        return renames


def _moved_to(path: str, renames: dict[str, str]) -> str | None:
    """A folder has moved if all its renamed files went to one place under their old names."""
    path = paths.nfc(path)
    if path in renames:
        return renames[path]
    inside = [(old[len(path) :], new) for old, new in renames.items() if old.startswith(f"{path}/")]
    homes = {new.removesuffix(tail) for tail, new in inside if new.endswith(tail)}
    return homes.pop() if len(homes) == 1 else None
