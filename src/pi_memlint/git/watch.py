"""Tells a long-lived process, without starting git, whether a repository has changed."""

import os
from collections.abc import Iterator
from contextlib import suppress

from pi_memlint import paths
from pi_memlint.git.repository import Repository, find_repository, split_paths
from pi_memlint.state import disk_version

_GIT_FILES = ("HEAD", "index", "MERGE_HEAD", "config", "config.worktree", "packed-refs", "shallow")
_GIT_PATHS = (*_GIT_FILES, "info/exclude", "reftable", "objects/pack", "refs")


class Watch:
    """Keeps a `Repository`, which remembers git's answers, only for as long as they hold."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._watched: list[str] = []
        self._versions: list[object] = [None]

    def current(self, repository: Repository | None) -> Repository | None:
        """`repository` if nothing has changed since the last call, else a new one."""
        versions = self._look()
        if None not in versions and versions == self._versions:
            return repository
        if repository:
            repository.close()
        repository = find_repository(self._root)
        watched = [os.path.join(self._root, ".git", "HEAD"), *_inputs(repository)]
        # Only versions from before git was asked can vouch for its answers.
        self._versions = versions if watched == self._watched else [None]
        self._watched = watched
        return repository

    def _look(self) -> list[object]:
        return [version for path in self._watched for version in _versions(path)]


def _inputs(repository: Repository | None) -> Iterator[str]:
    """The files and folders that git's answers depend on."""
    if repository is None:
        return
    options = (word for name in _GIT_PATHS for word in ("--git-path", name))
    listed = repository.output("rev-parse", *options).split("\n")
    settings = split_paths(repository.run("config", "-z", "--show-origin", "--name-only", "-l"))
    listed += sorted({origin[5:] for origin in settings[::2] if origin.startswith("file:")})
    listed += filter(None, [repository.output("config", "--path", "core.excludesFile")])
    yield from (os.path.join(repository.root, paths.to_native(path)) for path in listed)
    personal = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    yield from (os.path.join(personal, "git", name) for name in ("config", "ignore"))
    yield os.path.expanduser("~/.gitconfig")


def _versions(path: str) -> Iterator[object]:
    """The versions of a path and the folders in it.

    Git writes a ref by renaming, which marks its folder.
    """
    try:
        yield disk_version(os.stat(path))
    except OSError:
        yield "absent"
        return
    with suppress(OSError), os.scandir(path) as entries:
        for folder in sorted(entry.path for entry in entries if entry.is_dir()):
            yield from _versions(folder)
