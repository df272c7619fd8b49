"""Finds the folders that hold a writer's marker, and instructions, without walking huge trees."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from itertools import filterfalse, islice
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.git.tree import Tree
from pi_memlint.stores import instructions
from pi_memlint.stores.instructions import SIGNS
from pi_memlint.stores.writers import MARKERS
from pi_memlint.views.view import View

_FOREIGN = frozenset(("node_modules", "site-packages", ".venv", "__pycache__", ".git", *MARKERS))
_FOREIGN_SIGNS = frozenset(("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"))
_FOLDER_COST = 5
_DEAREST_FOLDER = 500
"""One folder of data must not use up the budget of the projects beside it."""
IGNORED_BUDGET = 10_000
"""Names read in one ignored tree, breadth first, before it counts as build output."""
UNTRACKED_BUDGET = 500_000


class Places(NamedTuple):
    """Where in a view there is something to load."""

    folders: frozenset[str] = frozenset()
    """Those of projects."""
    instructions: frozenset[str] = frozenset()
    """Instruction files, and folders of rules or skills. Some may not exist."""

    def joined(self, other: Places) -> Places:
        return Places(self.folders | other.folders, self.instructions | other.instructions)


def places_around(files: Collection[str]) -> Places:
    """The projects and the instructions that these paths lie in."""
    inside = [path for path in _with_any((*MARKERS, *SIGNS), files) if not paths.is_outside(path)]
    roots = {instructions.root_of(path) for path in inside}
    roots.update(root for path in inside for root in instructions.roots_in(path))
    return Places(frozenset(marked_folders(inside)), frozenset(filter(None, roots)))


def marked_folders(files: Iterable[str]) -> set[str]:
    """The project folders that these paths lie in."""
    folders = set()
    for path in _with_any(MARKERS, files):
        parts = path.split("/")
        depth = next((n for n, part in enumerate(parts) if part in _FOREIGN), None)
        if depth is not None and parts[depth] in MARKERS:
            folders.add("/".join(parts[:depth]))
    return folders


def _with_any(names: Iterable[str], candidates: Iterable[str]) -> Iterator[str]:
    """The paths that hold one of the names. One search of them all is quicker than one of each."""
    listing = "\0" + "\0".join(candidates) + "\0"
    for name in dict.fromkeys(names):
        end = 0
        while (found := listing.find(name, end)) >= 0:
            end = listing.index("\0", found)
            yield listing[listing.rindex("\0", 0, found) + 1 : end]


@lru_cache(maxsize=1)  # A running linter searches one index again and again.
def _tracked_places(tree: Tree) -> Places:
    return places_around(tree)


class Search:
    """The places of a view: those that git tracks, and those on disk."""

    def __init__(self, view: View, is_excluded: Callable[[str], bool]) -> None:
        self._view = view
        self._is_excluded = is_excluded
        self.cut_short: list[str] = []
        """Trees that git does not ignore and that were too large to search to the end."""
        self._seen: list[str] = []
        """The paths on disk that may be a marker or hold instructions."""
        if view.repository is None:
            self._walk("")
        elif view.sees_private_files:
            untracked = [p for p in view.repository.untracked() if not self._is_vendored(p)]
            self._seen += (path.rstrip("/") for path in untracked)
            for path in untracked:
                if path.endswith("/") and _FOREIGN.isdisjoint(path.split("/")):
                    self._walk(path[:-1])
        tracked = (filterfalse(self._is_in_environment, of) for of in _tracked_places(view.tracked))
        self.places = Places(*map(frozenset, tracked)).joined(places_around(self._seen))

    def _is_in_environment(self, folder: str) -> bool:
        above = (folder, *paths.ancestors(folder))
        return any(f"{step}/pyvenv.cfg" in self._view.tracked for step in above)

    def _is_vendored(self, path: str) -> bool:
        """Whether it lies in an ignored `vendor/`, whose memory is a dependency's."""
        above, vendor, _ = f"/{path}".partition("/vendor/")
        return bool(vendor) and self._view.is_ignored(f"{above}{vendor}_".lstrip("/"))

    def _walk(self, top: str) -> None:
        pending, spent, budget = deque([top]), 0, IGNORED_BUDGET
        while pending:
            folder = pending.popleft()
            is_vendored = paths.name_of(folder) == "vendor" and self._is_vendored(f"{folder}/")
            if folder and (is_vendored or self._is_excluded(folder)):
                continue
            spent += _FOLDER_COST + min(self._visit(folder, pending), _DEAREST_FOLDER)
            if spent > budget and pending:
                if budget == UNTRACKED_BUDGET:
                    self.cut_short.append(top or ".")
                    return
                if top and self._view.is_ignored(f"{top}/"):
                    self._glance_at(islice(pending, IGNORED_BUDGET // _FOLDER_COST))
                    return
                budget = UNTRACKED_BUDGET

    def _glance_at(self, folders: Iterable[str]) -> None:
        """Look for markers in the folders that were next in line, which is cheaper than listing."""
        kind = self._view.disk.kind
        for folder in folders:
            found = [path for marker in MARKERS if kind(path := f"{folder}/{marker}")]
            self._seen += found if found and not kind(f"{folder}/.git") else ()

    def _visit(self, folder: str, pending: deque[str]) -> int:
        try:
            with os.scandir(self._view.disk.native(folder)) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError:
            return 0
        # A repository inside this one has its own hook, index and configuration.
        is_other_repository = self._view.repository is not None and ".git" in entries
        if folder and (is_other_repository or not _FOREIGN_SIGNS.isdisjoint(entries)):
            return 0
        self._seen += (paths.join(folder, name) for name in (*MARKERS, *SIGNS) if name in entries)
        pending.extend(
            paths.join(folder, paths.from_native(name))
            for name in sorted(entries)
            if name not in _FOREIGN and entries[name].is_dir(follow_symlinks=False)
        )
        return len(entries)
