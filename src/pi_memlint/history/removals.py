"""What became of paths that git once had and no longer has."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from functools import cached_property, partial
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.git import log
from pi_memlint.git.tree import FileChange
from pi_memlint.history.past import Past
from pi_memlint.views.view import View

STAGED = "staged"
"""Stands for the commit that is being made."""

_MOST_RENAMES_IN_A_ROW = 5
_COMMITS_AT_ONCE = 500
"""What a command line holds."""


class Removal(NamedTuple):
    """The last commit that removed a file, or one in a folder."""

    commit: str
    day: str
    new_path: str
    """Where it went, if it was renamed."""
    has_namesakes: bool
    """Whether that commit deleted several files of its name."""


class _Effects:
    """What one commit renames and deletes."""

    def __init__(self, renames: dict[str, str], changes: Iterable[FileChange]) -> None:
        self._renames = renames
        gone = (paths.nfc(change.path) for change in changes if change.status == "D")
        self._deleted = Counter(paths.name_of(path) for path in gone if path not in renames)

    def removal(self, path: str, commit: str, day: str) -> Removal:
        has_namesakes = self._deleted[paths.name_of(paths.nfc(path))] > 1
        return Removal(commit, day, _moved_to(path, self._renames), has_namesakes)


class Removals:
    """Finds the commit that deleted or renamed a path."""

    def __init__(self, past: Past, view: View, has_secret: Callable[[str], bool]) -> None:
        self._past = past
        self._view = view
        self._has_secret = has_secret

    def of(self, wanted: Collection[str]) -> dict[str, Removal]:
        """Those of the paths that were removed. A `new_path` is one that git has today."""
        removals = self._last_removals(wanted)
        new_paths: dict[str, str] = {}
        moving = {path: removal.new_path for path, removal in removals.items() if removal.new_path}
        for _ in range(_MOST_RENAMES_IN_A_ROW):
            new_paths |= {path: new for path, new in moving.items() if self._view.tracked.has(new)}
            moving = {path: new for path, new in moving.items() if path not in new_paths}
            onward = {old: r.new_path for old, r in self._last_removals(moving.values()).items()}
            moving = {path: onward[new] for path, new in moving.items() if onward.get(new)}
        return {p: r._replace(new_path=new_paths.get(p, "")) for p, r in removals.items()}

    def never_committed(self, wanted: Collection[str]) -> set[str]:
        """Those of the paths that no commit of any branch has had, in any folder."""
        past, repository = self._past, self._past.repository
        if repository.shallow:
            return set()
        tips = repository.output("for-each-ref", "--format=%(objectname)").split()
        others = sorted(set(tips) - {past.tip})

        def absent_from(revisions: list[str], asked: list[str]) -> dict[str, bool]:
            options = "--no-renames", "--full-history", "--diff-filter=A", *revisions
            with repository.unless_missing("which scripts there have been"):
                found = log.commits(repository, options, asked, in_any_folder=True)
                added = [commit for commit in found if commit.changes]
                return {path: not any(_has(commit, path) for commit in added) for path in asked}
            return {}

        here = past.remembered(
            {path: ("never here", path) for path in wanted},
            partial(absent_from, [past.tip]),
            lambda path, _, commit: _has(commit, path),
        )
        # Asked apart, so that a fetch or a push does not have all of history read again.
        elsewhere = past.remembered(
            {path: ("never elsewhere", path, others) for path in wanted if here[path]},
            partial(absent_from, ["--all", f"^{past.tip}"]),
            lambda *_: False,
        )
        return {path for path, is_absent in elsewhere.items() if is_absent}

    def _last_removals(self, wanted: Collection[str]) -> dict[str, Removal]:
        staged = {
            path: self._staged_effects.removal(path, STAGED, "")
            for path in wanted
            if paths.nfc(path) in self._staged_deletions
        }
        committed = self._past.remembered(
            {path: ("removal", path) for path in wanted if path not in staged},
            self._from_log,
            lambda path, _, commit: commit.touches([path]),
            may_store=lambda found: not self._has_secret(Removal(*found).new_path),
        )
        return staged | {path: Removal(*found) for path, found in committed.items() if found}

    def _from_log(self, wanted: list[str]) -> dict[str, tuple[str, str, str, bool]]:
        repository, removed_by = self._past.repository, dict[str, log.Commit]()
        spelled = {spelling: path for path in wanted for spelling in paths.spellings(path)}
        options = "--no-renames", "--diff-filter=D", "--full-history", "--topo-order"
        with repository.unless_missing("which files were deleted"):
            for commit in self._past.log(*options, within=spelled):
                for change in commit.changes:
                    for step in spelled.keys() & (change.path, *paths.ancestors(change.path)):
                        removed_by.setdefault(spelled[step], commit)
        names = sorted({commit.id for commit in removed_by.values()})
        effects = dict.fromkeys(names, _Effects({}, ()))
        with repository.unless_missing("which deleted files were renamed"):
            for at in range(0, len(names), _COMMITS_AT_ONCE):
                arguments = (
                    "--no-walk",
                    "-M",
                    "--diff-filter=RD",
                    *names[at : at + _COMMITS_AT_ONCE],
                )
                for commit in log.commits(repository, arguments):
                    effects[commit.id] = _Effects(log.renames_among(commit.changes), commit.changes)
        return {
            path: (*effects[commit.id].removal(path, commit.id, str(commit.day)),)
            for path, commit in removed_by.items()
        }

    @cached_property
    def _staged_deletions(self) -> set[str]:
        """The files that the commit being made deletes, and the folders above them."""
        staged = [] if self._view.moment == "committed" else self._past.repository.staged
        deleted = (paths.nfc(change.path) for change in staged if change.status == "D")
        return {step for path in deleted for step in (path, *paths.ancestors(path))}

    @cached_property
    def _staged_effects(self) -> _Effects:
        repository, renames = self._past.repository, {}
        with repository.unless_missing("which deleted files were renamed"):
            renames = log.renames_since(repository, self._past.tip)
        return _Effects(renames, repository.staged)


def _has(commit: log.Commit, steps: str) -> bool:
    return any(f"/{change.path}".endswith(f"/{steps}") for change in commit.changes)


def _moved_to(path: str, renames: dict[str, str]) -> str:
    """Where a path went, if anywhere. A folder has moved if its renamed files went to one place."""
    path = paths.nfc(path)
    if path in renames:
        return renames[path]
    inside = [(old[len(path) :], new) for old, new in renames.items() if old.startswith(f"{path}/")]
    homes = {new.removesuffix(tail) for tail, new in inside if new.endswith(tail)}
    return homes.pop() if len(homes) == 1 else ""
