"""Holds the evidence that a reader cited against the files of a view."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.cache import Cache
from pi_memlint.decoding import decode
from pi_memlint.errors import UnreadableError
from pi_memlint.git.repository import split_paths
from pi_memlint.git.tree import Tree
from pi_memlint.views.view import View, before_staging

RECORDS = ".pi-memlint."
"""How the names of pi-memlint's own files start."""


class Condition(NamedTuple):
    """Something that is so while a verdict is right: a file "has" a text, a file or folder "lacks"
    one, or whatever matches a glob is "absent"."""

    kind: str
    place: str
    text: str = ""

    @property
    def folder(self) -> str:
        """The file or folder outside which no change matters to it."""
        fixed = re.match(r"[^*?\[]*", self.place) if self.kind == "absent" else None
        return paths.parent(fixed[0]) if fixed and fixed[0] != self.place else self.place


class Witness:
    """The files that can be evidence: those that git does not ignore, and that are not memory."""

    def __init__(
        self, view: View, is_memory: Callable[[str], bool], moved_to: Callable[[str], str]
    ) -> None:
        """`moved_to` gives the new name of a file that git has renamed, and else nothing."""
        self.view = view
        self._is_memory = is_memory
        self._moved_to = moved_to
        self._texts: dict[str, str] = {}

    def counts(self, path: str) -> bool:
        return not (self._is_memory(path) or paths.name_of(path).startswith(RECORDS))

    def follow(self, path: str) -> str:
        """A file's path today, through renames. Empty if it is gone."""
        found = next(filter(self.view.kind, paths.spellings(path)), None)
        return found or self._moved_to(path)

    def breach(self, condition: Condition, among: Collection[str] | None = None) -> str | None:
        """The file that breaks a condition, or None if it holds. Raises UnreadableError.

        If only some files have changed since it held, it is looked for `among` those.
        """
        kind, place, text = condition
        if kind == "has":
            path = self.follow(place)
            return None if path and squeezed(text) in self.text_of(path) else path or place
        files = [
            path
            for path in self.below(condition.folder)
            if (among is None or path in among) and self.counts(path)
        ]
        if kind == "absent":
            return next((p for p in files if _matches(p, place) and self.view.kind(p)), None)
        self.view.read_ahead(path for path in files if path not in self._texts)
        return next((path for path in files if self._has_text(path, squeezed(text))), None)

    def breaches(
        self, conditions: Callable[[], Sequence[Condition]], key: str, cache: Cache
    ) -> dict[Condition, str]:
        """The file that breaks each condition that fails.

        `key` stands for the conditions. The cache keeps the versions of all files, and the folder
        of each condition that held. Such a one is read and tried again only after a change there.
        """
        name = f"evidence {self.view.moment} {key}"
        before, known = cache.recall(name) or ({}, [None] * len(conditions()))
        if not known:
            return {}
        versions = self._files.records | dict.fromkeys(self._unstaged, "")
        changed = {path for path, _ in before.items() ^ versions.items()}.union(self._unstaged)
        places = {step for path in changed for step in ("", path, *paths.ancestors(path))}
        found, folders = {}, list(known)
        for number in (n for n, folder in enumerate(known) if folder is None or folder in places):
            condition, folders[number] = conditions()[number], None
            with suppress(UnreadableError):
                if path := self.breach(condition, None if known[number] is None else changed):
                    found[condition] = path
                elif condition.kind != "has" or condition.place in versions:
                    folders[number] = condition.folder
        if self.view.repository and (changed or folders != known):
            cache.store(name, (versions, folders))
        return found

    def held_before_staging(self, condition: Condition) -> bool:
        """Whether it is the staged changes that break a condition."""
        repository = self.view.repository
        if repository is None or self.view.moment != "staged":
            return False
        is_touched = any(paths.is_within(c.path, condition.folder) for c in repository.staged)
        if condition.kind != "has" and not is_touched:
            return False
        view = before_staging(repository, repository.head)
        with suppress(UnreadableError):
            return not Witness(view, self._is_memory, self._moved_to).breach(condition)
        return False

    def text_of(self, path: str) -> str:
        """A file's text without white space. Empty for a binary file or a folder."""
        if path not in self._texts:
            is_text = path.rpartition(".")[2] not in paths.BINARY_SUFFIXES
            is_a_file = self.view.kind(real := self.view.follow(path)) == "file"
            source = decode(self.view.read(real)) if is_text and is_a_file else None
            self._texts[path] = squeezed(source.text) if source else ""
        return self._texts[path]

    def below(self, place: str) -> Iterable[str]:
        """The file at a path, or those in a folder."""
        if self.view.repository:
            return self._files.under([place])
        return [place] if self.view.kind(place) == "file" else sorted(self.view.below(place))

    def _has_text(self, path: str, text: str) -> bool:
        with suppress(UnreadableError):
            return text in self.text_of(path)
        return False

    @cached_property
    def _unstaged(self) -> list[str]:
        """In the working tree, the files that differ from git's index or are new to it."""
        repository = self.view.repository
        if repository is None or self.view.moment != "working":
            return []
        options = "-z", "--modified", "--others", "--exclude-standard"
        return [path for path in split_paths(repository.run("ls-files", *options)) if path]

    @cached_property
    def _files(self) -> Tree:
        return self.view.tracked.with_files(self._unstaged)


def squeezed(text: str) -> str:
    return paths.nfc("".join(text.split()))


def _matches(path: str, glob: str) -> bool:
    """As git's pathspecs do: `*` crosses folders, and a folder stands for all that is in it."""
    globs = {glob, f"{glob}/*", glob.replace("**/", "")}
    return paths.is_within(path, glob) or any(fnmatchcase(path, form) for form in globs)
