"""One state of a project's files. Every rule reads through a view, and so works on any of them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from typing import Any, Literal, TypeVar

from pi_memlint import paths
from pi_memlint.errors import UnreadableError, UserError
from pi_memlint.git.ignores import Ignores
from pi_memlint.git.repository import Repository
from pi_memlint.git.tree import Tree
from pi_memlint.views.layers import Disk, Kind, Layer, Listed, Objects, Pending

Moment = Literal["working", "staged", "committed"]

_MAX_LINK_HOPS = 16
_NOTHING = Tree({})


T = TypeVar("T")


class View:
    """The files of the working tree, of git's index or of a commit, perhaps with pending changes.

    It notes what it is asked about single paths, so that a later view can tell whether it would
    have given the same answers.
    """

    def __init__(
        self,
        root: str,
        repository: Repository | None,
        layers: Sequence[Layer],
        tracked: Tree,
        moment: Moment,
        commit: str | None,
    ) -> None:
        self.root = root
        self.repository = repository
        self.tracked = tracked
        self.moment = moment
        self.commit = commit
        """The commit whose history leads to this state."""
        self.parents: Sequence[str] | None = None
        """The commits to which this state is about to be added, if it is."""
        self.disk = Disk(root)
        self.trusted: list[str] = []
        """Folders outside the root, with links resolved, that may be read all the same."""
        self._layers = layers
        self._located: dict[str, tuple[Layer, Kind] | None] = {}
        self._answers: dict[tuple[Callable[[View, str], Any], str], Any] = {}

    def agrees_with(self, earlier: View) -> bool:
        """Whether git's state is the same, and so is all that `earlier` was asked."""
        return self.shares_git_state(earlier) and all(
            self._ask(*asked) == answer for asked, answer in list(earlier._answers.items())
        )

    def shares_git_state(self, other: View) -> bool:
        return (
            self.repository is other.repository
            and self.tracked is other.tracked
            and (self.moment, self.commit, self.parents)
            == (other.moment, other.commit, other.parents)
        )

    @property
    def sees_private_files(self) -> bool:
        return any(isinstance(layer, Disk) for layer in self._layers)

    def kind(self, path: str) -> Kind | None:
        return self._ask(View._kind, path)

    def saved_on(self, path: str) -> date | None:
        """The day on which the file on disk was last written."""
        return self._ask(View._saved_on, path)

    def read(self, path: str) -> bytes:
        """The content at a path that `follow` gave. Raises UnreadableError."""
        found = self._locate(path)
        if found is None:
            raise UnreadableError("it vanished during the run", "Run again.", doubtful=True)
        if found[1] == "folder" and not isinstance(found[0], Disk):
            raise UnreadableError("it is a folder", "Put a file in its place.")
        return found[0].read(path)

    def read_ahead(self, wanted: Iterable[str]) -> None:
        """A hint that these files are about to be read."""
        if isinstance(first := self._layers[0], Objects):
            first.read_ahead(wanted)

    def read_if_present(self, path: str) -> bytes | None:
        """The content of a file that is not memory, or None. Raises UnreadableError."""
        target = self.follow(path)
        return self._noted_read(target) if self.kind(target) not in (None, "folder") else None

    def read_record(self, name: str) -> bytes | None:
        """A record at the root. A commit can count only on one that it includes."""
        if self.moment != "working" and name not in self.tracked:
            return None
        try:
            return self.read_if_present(name)
        except UnreadableError as error:
            raise UserError(f"cannot read {name}: {error.reason}.") from None

    def real_path(self, place: str) -> str | None:
        """`place` with its links resolved, or None if one leaves the project."""
        with suppress(UnreadableError):
            return paths.like(place, self.follow(place.rstrip("/")))
        return None

    def follow(self, path: str) -> str:
        """`path` with every link resolved. Raises UnreadableError for one that leaves the root."""
        for _ in range(_MAX_LINK_HOPS):
            steps = reversed([path, *paths.ancestors(path)])
            link = next((step for step in steps if self.kind(step) == "link"), None)
            if link is None:
                return path
            path = paths.join(self._target(link), path[len(link) + 1 :])
        raise UnreadableError("its links form a loop", "Remove the link.", doubtful=True)

    def below(self, folder: str) -> Iterator[str]:
        """The files and links under a folder, in no order."""
        return (path for path, _, _ in self.listing(folder))

    def listing(self, folder: str) -> Iterator[Listed]:
        """The files and links under a folder, each with its kind and version."""
        seen: set[str] = set()
        for layer in self._layers:
            for spelled, kind, version in layer.below(folder):
                path = spelled if spelled.isascii() else self._as_git_spells(spelled)
                if path not in seen:
                    seen.add(path)
                    if kind != "removed":
                        self._located[path] = layer, kind
                        yield path, kind, version

    def names_in(self, folder: str) -> list[str]:
        """The sorted names of the files and folders right inside a folder."""
        return sorted({name for layer in self._layers for name in layer.names_in(folder)})

    def has(self, path: str) -> bool:
        """Whether anything is there, tracked or not, however its accents are composed."""
        for spelling in paths.spellings(path):
            try:
                if self.kind(self.follow(spelling)):
                    return True
            except UnreadableError:
                return True
        return any(self._is_submodule(folder) for folder in paths.ancestors(path))

    def is_taken(self, path: str) -> bool:
        """Whether a new file cannot go there: something is on disk, or git tracks the path."""
        return path in self.tracked or self.has(path)

    def has_for_everyone(self, path: str) -> bool:
        """Whether a teammate would find the path too: a commit has only what it tracks."""
        if self.moment == "working":
            return self.has(path)
        in_link_or_submodule = any(folder in self.tracked for folder in paths.ancestors(path))
        return in_link_or_submodule or any(map(self.tracked.has, paths.spellings(path)))

    def is_private(self, path: str) -> bool:
        return not self.tracked.has(path) and self._kind(path) is not None

    @cached_property
    def ignores(self) -> Ignores | None:
        """The ignore rules as this view has them. None outside git."""
        if self.repository is None:
            return None
        return Ignores(
            self.repository.ignore_oracle, self._ignore_file, self._ignore_file_is_on_disk
        )

    def is_ignored(self, path: str) -> bool:
        return bool(path) and self.ignores is not None and self.ignores.ignores(path)

    def is_hidden_from_git(self, path: str) -> bool:
        """Whether `git add -A` would leave it out."""
        return path not in self.tracked and self.is_ignored(path)

    def with_changes(self, files: Mapping[str, bytes | None], tracked: Iterable[str] = ()) -> View:
        """This view once `files` are written and the `tracked` paths are added to git."""
        layers = [Pending(files), *self._layers]
        tree = self.tracked.with_files(tracked)
        view = View(self.root, self.repository, layers, tree, self.moment, self.commit)
        view.trusted, view.parents = self.trusted, self.parents
        return view

    def _ask(self, question: Callable[[View, str], T], path: str) -> T:
        if (question, path) not in self._answers:
            self._answers[question, path] = question(self, path)
        answer: T = self._answers[question, path]
        return answer

    def _kind(self, path: str) -> Kind | None:
        found = self._locate(path)
        return found[1] if found else None

    def _saved_on(self, path: str) -> date | None:
        with suppress(OSError, ValueError, OverflowError):
            return date.fromtimestamp(os.stat(self.disk.native(path)).st_mtime)
        return None

    def _content(self, path: str) -> bytes | None:
        with suppress(UnreadableError):
            return self.read(path)
        return None

    def _noted_read(self, path: str) -> bytes:
        content = self._ask(View._content, path)
        return self.read(path) if content is None else content

    def _as_git_spells(self, path: str) -> str:
        """The path as git's index has it. macOS may list a name decomposed that git composed."""
        composed = paths.nfc(path)
        if composed != path and composed in self.tracked and path not in self.tracked:
            with suppress(OSError):
                if os.path.samefile(self.disk.native(path), self.disk.native(composed)):
                    return composed
        return path

    def _locate(self, path: str) -> tuple[Layer, Kind] | None:
        if path not in self._located:
            kinds = ((layer, layer.kind(path)) for layer in self._layers)
            found = next(((layer, kind) for layer, kind in kinds if kind), None)
            self._located[path] = None if found and found[1] == "removed" else found
        return self._located[path]

    def _target(self, link: str) -> str:
        written = paths.from_bytes(self._noted_read(link))
        is_on_disk_only = self.trusted or paths.is_outside(link)
        target = None if is_on_disk_only else paths.resolve(paths.parent(link), written)
        if target is None and self.sees_private_files:
            real = os.path.realpath(self.disk.native(link))
            base = os.path.realpath(self.root)
            beside = [paths.to_native(paths.parent(link))] if paths.is_outside(link) else []
            if paths.is_native_within(real, base):
                target = paths.resolve("", paths.from_native(os.path.relpath(real, base)))
            elif any(paths.is_native_within(real, folder) for folder in (*self.trusted, *beside)):
                target = paths.from_native(real)
        if target is None:
            raise UnreadableError(
                "it is a link that leaves the project",
                "Links out of the project are never followed. Check its target where it lives.",
                doubtful=True,
            )
        return target

    def _is_submodule(self, folder: str) -> bool:
        return (
            folder in self.tracked and self.kind(folder) == "folder" and not self._is_filled(folder)
        )

    def _is_filled(self, submodule: str) -> bool:
        return self.kind(f"{submodule}/.git") is not None

    def _ignore_file(self, folder: str) -> bytes | None:
        path = paths.join(folder, ".gitignore")
        # Git does not follow a link here either.
        return self._ask(View._content, path) if self.kind(path) == "file" else None

    def _ignore_file_is_on_disk(self, folder: str) -> bool:
        if not self.sees_private_files or (folder and self.disk.kind(folder) == "link"):
            return False
        path = paths.join(folder, ".gitignore")
        if self.disk.kind(path) == "special":
            # Git would wait for ever to open a pipe.
            return False
        with suppress(UnreadableError):
            on_disk = self.disk.read(path) if self.disk.kind(path) == "file" else None
            return self._ignore_file(folder) == on_disk
        return False


def working_tree(root: str, repository: Repository | None) -> View:
    """The files on disk. Those outside a sparse checkout come from the index."""
    disk = Disk(root)
    if repository is None:
        return View(root, None, [disk], _NOTHING, "working", None)
    layers: list[Layer] = [disk, Objects(repository, repository.outside_checkout)]
    return View(root, repository, layers, repository.index, "working", repository.head)


def staged(repository: Repository) -> View:
    """The commit being made: tracked files from the index, the rest and conflicts from disk."""
    layers: list[Layer] = [Objects(repository, repository.without_conflicts), Disk(repository.root)]
    view = View(repository.root, repository, layers, repository.index, "staged", repository.head)
    view.parents = repository.parents_to_be()
    return view


def before_staging(repository: Repository, parent: str | None, without: Iterable[str] = ()) -> View:
    """An earlier commit, beside today's private files but `without` some."""
    tree = repository.tree(parent) if parent else Tree({})
    layers: list[Layer] = [
        Objects(repository, tree),
        Disk(repository.root, repository.index.with_files(without)),
    ]
    return View(repository.root, repository, layers, tree, "committed", parent)


def committed(repository: Repository, commit: str | None) -> View:
    """A commit's tree, and nothing from disk."""
    tree = repository.tree(commit) if commit else Tree({})
    return View(repository.root, repository, [Objects(repository, tree)], tree, "committed", commit)
