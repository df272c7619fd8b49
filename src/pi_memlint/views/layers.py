"""Places that files come from. A view stacks them; the first that knows a path answers for it."""

from __future__ import annotations

import os
import stat
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Literal, Protocol

from pi_memlint import paths
from pi_memlint.errors import UnreadableError
from pi_memlint.git.repository import Repository
from pi_memlint.git.tree import GITLINK_MODE, LINK_MODE, Tree
from pi_memlint.state import disk_version

Kind = Literal["file", "folder", "link", "special", "removed"]

Listed = tuple[str, Kind, object]
"""A path, what it is, and a value that changes with its content, or None if that is unknown."""

MAX_BYTES = 10 * 1024 * 1024
FILTERED = (b"version https://git-lfs.github.com/spec/", b"\0GITCRYPT\0")
"""How a Git LFS pointer and git-crypt's cipher text begin."""
_NEVER_LISTED = frozenset((".git", "node_modules"))


class Layer(Protocol):
    """A source of files, such as the disk or a commit."""

    def kind(self, path: str) -> Kind | None:
        """What is at `path`, without following a link there."""

    def read(self, path: str) -> bytes:
        """A file's content, cut after `MAX_BYTES + 1` bytes, or a link's target."""

    def below(self, folder: str) -> Iterator[Listed]:
        """Everything under `folder` but readable folders, without following links."""

    def names_in(self, folder: str) -> Iterable[str]:
        """The names of the files and folders right inside `folder`."""


class Disk:
    """Files as they are on disk, but for the `hidden` ones."""

    def __init__(self, root: str, hidden: Container[str] = ()) -> None:
        self._root = root
        self._hidden = hidden
        self._listings: dict[str, list[Listed]] = {}

    def native(self, path: str) -> str:
        return os.path.join(self._root, paths.to_native(path))

    def kind(self, path: str) -> Kind | None:
        if path in self._hidden:
            return None
        try:
            return _kind_of(os.lstat(self.native(path)).st_mode)
        except PermissionError:
            return "special"
        except (OSError, ValueError):
            return None

    def read(self, path: str) -> bytes:
        native = self.native(path)
        try:
            status = os.lstat(native)
            if stat.S_ISLNK(status.st_mode):
                return paths.to_bytes(paths.from_native(os.readlink(native)))
            if stat.S_ISDIR(status.st_mode):
                os.scandir(native).close()
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableError(
                    "it is not a regular file", "Keep pipes, sockets and devices out of memory."
                )
            with open(native, "rb") as file:
                # Asking for the limit outright would allocate it for every small file.
                data = file.read(min(status.st_size, MAX_BYTES) + 1)
                grew = status.st_size < len(data) <= MAX_BYTES
                return data + file.read(MAX_BYTES + 1 - len(data)) if grew else data
        except OSError as error:
            reason = (error.strerror or "it cannot be opened").lower()
            raise UnreadableError(reason, "Give your user permission to read it.") from None

    def below(self, folder: str) -> Iterator[Listed]:
        """Lazily, since a caller may stop at a limit. A draft lists a folder again and again."""
        if folder in self._listings:
            yield from self._listings[folder]
            return
        listing = []
        for found in self._walk(folder):
            listing.append(found)
            yield found
        self._listings[folder] = listing

    def _walk(self, folder: str) -> Iterator[Listed]:
        pending = [folder]
        while pending:
            current = pending.pop()
            try:
                with os.scandir(self.native(current)) as listing:
                    entries = [entry for entry in listing if entry.name not in _NEVER_LISTED]
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                yield current, "folder", None
                continue
            prefix = f"{current}/" if current else ""
            for entry in entries:
                path = prefix + paths.from_native(entry.name)
                if path in self._hidden:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending.append(path)
                    continue
                try:
                    status = entry.stat(follow_symlinks=False)
                except PermissionError:
                    yield path, "special", None
                except OSError:
                    continue
                else:
                    yield path, _kind_of(status.st_mode), disk_version(status)

    def names_in(self, folder: str) -> Iterable[str]:
        try:
            return map(paths.from_native, os.listdir(self.native(folder)))
        except OSError:
            return ()


class Objects:
    """Files as a commit or git's index holds them."""

    def __init__(self, repository: Repository, tree: Tree) -> None:
        self._repository = repository
        self._tree = tree

    def kind(self, path: str) -> Kind | None:
        if path not in self._tree:
            return "folder" if self._tree.has(path) else None
        mode = self._tree.mode(path)
        return "link" if mode == LINK_MODE else "folder" if mode == GITLINK_MODE else "file"

    def read(self, path: str) -> bytes:
        return read_blob(self._repository, self._tree.object_id(path))

    def read_ahead(self, wanted: Iterable[str]) -> None:
        files = (path for path in wanted if path in self._tree and self.kind(path) == "file")
        self._repository.read_ahead(map(self._tree.object_id, files), MAX_BYTES + 1)

    def below(self, folder: str) -> Iterator[Listed]:
        for path in self._tree.below(folder):
            if (mode := self._tree.mode(path)) != GITLINK_MODE:
                yield path, "link" if mode == LINK_MODE else "file", self._tree.object_id(path)

    def names_in(self, folder: str) -> Iterable[str]:
        return _first_steps(self._tree.below(folder), folder)


class Pending:
    """Changes that are not written yet. None stands for a removed file."""

    def __init__(self, files: Mapping[str, bytes | None]) -> None:
        self._files = dict(files)
        self._folders = {folder for path in files for folder in paths.ancestors(path)}

    def kind(self, path: str) -> Kind | None:
        if path in self._files:
            return "removed" if self._files[path] is None else "file"
        return "folder" if path in self._folders else None

    def read(self, path: str) -> bytes:
        return self._files[path] or b""

    def below(self, folder: str) -> Iterator[Listed]:
        for path, data in self._files.items():
            if paths.is_within(path, folder):
                yield path, "removed" if data is None else "file", data

    def names_in(self, folder: str) -> Iterable[str]:
        return _first_steps((p for p in self._files if paths.is_within(p, folder)), folder)


def _first_steps(inside: Iterable[str], folder: str) -> set[str]:
    return {path[len(folder) :].lstrip("/").partition("/")[0] for path in inside} - {""}


def _kind_of(mode: int) -> Kind:
    if stat.S_ISREG(mode):
        return "file"
    return "folder" if stat.S_ISDIR(mode) else "link" if stat.S_ISLNK(mode) else "special"


def read_blob(repository: Repository, object_id: str) -> bytes:
    data = repository.read_object(object_id, MAX_BYTES + 1)
    if data is None:
        raise UnreadableError(
            "this clone lacks its content", "Fetch it again, or clone without `--filter`."
        )
    return data
