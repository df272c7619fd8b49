"""The code of the repository at one moment, and which of its files hold a word."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache
from zlib import crc32

from pi_memlint import paths
from pi_memlint.cache import Cache
from pi_memlint.git.repository import Repository
from pi_memlint.git.tree import Tree
from pi_memlint.history.verdicts import BY_WORD, Statement
from pi_memlint.views.layers import MAX_BYTES

_PROSE_AND_DATA = "md markdown mdx mdc rst adoc txt log patch diff csv tsv jsonl snap map lock"
_NOT_CODE = paths.BINARY_SUFFIXES.union(_PROSE_AND_DATA.split())
_AS_WORDS = bytes(c if c < 128 and (chr(c).isalnum() or c == 95) else 32 for c in range(256))
_ID_LENGTH = 16
_BATCH = 100
_FEW_WORDS = 16
"""So many are quicker to look for one by one than a file is to split."""
_MOST_MISSING = 50
"""Each missing object may cost a process, so a clone that lacks more is not searched."""
_SPARE_WORDS = 5000
_KEY = "holders"

Holders = dict[int, list[str]]
"""The objects that hold each word, which is known by its checksum."""


class Reader:
    """Reads and searches objects, and notes those that this clone lacks."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.missing: set[str] = set()
        self.text = lru_cache(maxsize=256)(self._text)

    def _text(self, object_id: str) -> str:
        return b"".join(data for _, data in self._each([object_id])).decode("utf-8-sig", "replace")

    def search(self, ids: Iterable[str], holders: Holders, words: Collection[str] = ()) -> None:
        """Add these objects to the `holders` of their words, whose text `words` may give."""
        few = [word.encode() for word in words] if len(words) <= _FEW_WORDS else []
        for object_id, data in self._each(sorted(ids)) if holders else ():
            if not few or any(word in data for word in few):
                for key in holders.keys() & map(crc32, set(data.translate(_AS_WORDS).split())):
                    holders[key].append(object_id)

    def _each(self, ids: list[str]) -> Iterator[tuple[str, bytes]]:
        for index, object_id in enumerate(ids):
            data = None
            if len(self.missing) < _MOST_MISSING and object_id not in self.missing:
                if index % _BATCH == 0:
                    self._repository.read_ahead(ids[index : index + _BATCH], MAX_BYTES)
                data = self._repository.read_object(object_id, MAX_BYTES)
            if data is None:
                self.missing.add(object_id)
            else:
                yield object_id, data.replace(b"\0", b"")  # So that UTF-16 reads as the rest does.


class Code:
    """Some files as git has them: all of today's, or those of a commit that have changed since."""

    def __init__(
        self, tree: Tree, reader: Reader, memory_folders: tuple[str, ...], cache: Cache
    ) -> None:
        self.tree = tree
        self.holders: Holders = {}
        self._reader = reader
        self._memory_folders = memory_folders
        self._cache = cache

    def text(self, path: str) -> str:
        return self._reader.text(self.tree.object_id(path)[:_ID_LENGTH])

    def bearing_on(self, statement: Statement) -> list[str]:
        """The files that can bear a statement out. Its word, if any, has been searched for."""
        if statement.kind in BY_WORD:
            holders = self.holders.get(key_of(statement.name), ())
            return sorted(filter(None, map(self.objects.get, holders)))
        if statement.kind in ("path", "line"):
            named = self.tree.named(paths.name_of(statement.name))
            return [path for path in named if f"/{path}".endswith(f"/{statement.name}")]
        return self.manifests

    @cached_property
    def manifests(self) -> list[str]:
        def names() -> str:
            from pi_memlint.history.declarations import manifest_names

            return manifest_names()

        is_manifest = re.compile(self._cache.get("manifest names", names)).match
        found = (
            path for name in filter(is_manifest, self.tree.names) for path in self.tree.named(name)
        )
        return sorted(path for path in found if "node_modules/" not in path)

    @cached_property
    def objects(self) -> dict[str, str]:
        """A path for each object that is code, by the start of its id."""
        files = self.tree.regular_files(_NOT_CODE, self._memory_folders)
        return {object_id[:_ID_LENGTH]: path for path, object_id in files}

    def look_for(self, words: Collection[str], *, only_if_lost: bool = False) -> None:
        """Find the files that hold these words, reading only what no earlier run has searched.

        With `only_if_lost`, a word that is new to the cache is left out of `holders`, unless an
        object that has gone since the last run held it.
        """
        listed, holders = self._cache.recall(_KEY) or ("", {})
        searched, objects, search = set(listed.split()), self.objects, self._reader.search
        new = {key_of(word): word for word in words if key_of(word) not in holders}
        if gone := searched - objects.keys():
            holders = {key: [i for i in ids if i in objects] for key, ids in holders.items()}
        if new and searched and only_if_lost:
            search(gone, lost := {key: list[str]() for key in new}, new.values())
            new = {key: word for key, word in new.items() if lost[key]}
        added: Holders = {key: [] for key in new}
        search(searched - gone, added, new.values())
        self.holders = holders = holders | added
        search(unsearched := objects.keys() - searched, holders)
        if new or gone or unsearched:
            kept = dict(list(holders.items())[-len(words) - _SPARE_WORDS :])
            self._cache.store(_KEY, (" ".join(objects.keys() - self._reader.missing), kept))


def key_of(word: str) -> int:
    return crc32(word.encode())
