"""The code of the repository, today and at earlier commits, and which of its files hold a word."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple
from zlib import crc32

from pi_memlint import paths
from pi_memlint.cache import Cache
from pi_memlint.git.log import changes_since
from pi_memlint.git.tree import FileChange, Tree
from pi_memlint.history import declarations
from pi_memlint.history.past import Past
from pi_memlint.views.layers import MAX_BYTES
from pi_memlint.views.view import View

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

Holders = dict[int, list[str]]
"""The objects that hold each word. A word is known by its checksum, so the cache spells none."""


class CodeFile(NamedTuple):
    """One version of a file of the repository."""

    path: str
    text: str


class Code:
    """Some files as git has them: all of today's, or those of a commit that have changed since."""

    def __init__(self, tree: Tree, codebase: "Codebase") -> None:
        self.tree = tree
        self.holders: Holders = {}
        self._codebase = codebase

    def read(self, path: str) -> CodeFile:
        return CodeFile(path, self._codebase.text_of(self.tree.object_id(path)[:_ID_LENGTH]))

    def files_with(self, word: str) -> list[str]:
        """The files of code that may hold a word, which `Codebase` must have searched for."""
        holders = self.holders[_checksum(word)]
        return sorted(path for object_id in holders for path in self.objects.get(object_id, ()))

    def files_ending_in(self, steps: str) -> list[str]:
        """The files that a note may mean by a path, as it may `src/db/pool.py` by `db/pool.py`."""
        named = self.tree.named(paths.name_of(steps))
        return [path for path in named if f"/{path}".endswith(f"/{steps}")]

    @cached_property
    def manifests(self) -> list[str]:
        """The files that list scripts, targets or versions, by `rules/declarations.toml`."""
        names = filter(self._codebase.manifest_name.match, self.tree.names)
        found = (path for name in names for path in self.tree.named(name))
        return sorted(path for path in found if "node_modules/" not in path)

    @cached_property
    def objects(self) -> dict[str, list[str]]:
        """The paths of each object that is code, by the start of its id."""
        objects = defaultdict(list)
        for path, object_id in self.tree.regular_files(_NOT_CODE, self._codebase.memory_folders):
            objects[object_id[:_ID_LENGTH]].append(path)
        return objects


class Codebase:
    """Reads and searches the code of one history, and notes the objects that this clone lacks."""

    def __init__(
        self, past: Past, view: View, memory_folders: tuple[str, ...], cache: Cache
    ) -> None:
        self.memory_folders = memory_folders
        self.missing: set[str] = set()
        self.text_of = lru_cache(maxsize=256)(self._text_of)
        self._past = past
        self._cache = cache
        self._sees_staged = view.moment != "committed"
        self._today = Code(view.tracked, self)
        self._words: set[str] = set()

    def today(self, words: Collection[str] = ()) -> Code:
        """Today's code, searched for these words. Only objects new to the cache are read."""
        if self._words.issuperset(words):
            return self._today
        self._words.update(words)
        listed, holders = self._cache.recall("holders") or ("", {})
        searched, objects = set(listed.split()), self._today.objects
        new = [word for word in self._words if _checksum(word) not in holders]
        if gone := searched - objects.keys():
            holders = {key: [i for i in ids if i in objects] for key, ids in holders.items()}
        self._today.holders = holders = holders | self._holders_of(new, searched - gone)
        self._search(unsearched := objects.keys() - searched, holders)
        if new or gone or unsearched:
            kept = dict(list(holders.items())[-len(self._words) - _SPARE_WORDS :])
            self._cache.store("holders", (" ".join(objects.keys() - self.missing), kept))
        return self._today

    def at(self, commits: Collection[str], words: Collection[str] = ()) -> dict[str, Code]:
        """For each commit, its versions of the files that have changed or gone since.

        Of those, the files of source code are searched for the words.
        """
        past = self._past
        staged = past.repository.staged if self._sees_staged else []
        changes = dict.fromkeys(commits, staged)
        if older := [commit for commit in commits if commit != past.tip]:
            changes |= {
                c.id: staged + c.changes for c in changes_since(past.repository, older, past.tip)
            }
        versions = {commit: Code(_before(found), self) for commit, found in changes.items()}
        sources = {
            object_id
            for code in (versions.values() if words else ())
            for object_id, files in code.objects.items()
            if any(map(declarations.is_source, files))
        }
        holders = self._holders_of(words, sources)
        for code in versions.values():
            code.holders = holders
        return versions

    def at_tip(self, words: Collection[str]) -> Code:
        """The last commit's versions of the files that the staged changes replace."""
        code = self.at([self._past.tip])[self._past.tip]
        code.holders = self._holders_of(words, code.objects)
        return code

    @property
    def lacks_source(self) -> bool:
        """Whether this clone lacks a file of today that could bear a claim out."""
        today = self._today
        lacking = (path for missing in self.missing for path in today.objects.get(missing, ()))
        return any(declarations.is_source(path) or path in today.manifests for path in lacking)

    @cached_property
    def manifest_name(self) -> re.Pattern[str]:
        return re.compile(self._cache.get("manifest names", declarations.manifest_names))

    def _text_of(self, object_id: str) -> str:
        return b"".join(data for _, data in self._read([object_id])).decode("utf-8-sig", "replace")

    def _holders_of(self, words: Collection[str], ids: Iterable[str]) -> Holders:
        holders: Holders = {_checksum(word): [] for word in words}
        few = [word.encode() for word in words] if len(words) <= _FEW_WORDS else []
        self._search(ids, holders, few)
        return holders

    def _search(self, ids: Iterable[str], holders: Holders, few: Collection[bytes] = ()) -> None:
        """Add these objects to the `holders` of their words, which `few` may spell out."""
        for object_id, data in self._read(sorted(ids)) if holders else ():
            if not few or any(word in data for word in few):
                for key in holders.keys() & map(crc32, set(data.translate(_AS_WORDS).split())):
                    holders[key].append(object_id)

    def _read(self, ids: list[str]) -> Iterator[tuple[str, bytes]]:
        repository = self._past.repository
        for index, object_id in enumerate(ids):
            data = None
            if len(self.missing) < _MOST_MISSING and object_id not in self.missing:
                if index % _BATCH == 0:
                    repository.read_ahead(ids[index : index + _BATCH], MAX_BYTES)
                data = repository.read_object(object_id, MAX_BYTES)
            if data is None:
                self.missing.add(object_id)
            else:
                yield object_id, data.replace(b"\0", b"")  # So that UTF-16 reads as the rest does.


def _before(changes: Iterable[FileChange]) -> Tree:
    """The files as they were before some changes. Of two changes to one file, the last counts."""
    earlier = {paths.nfc(change.path): change.before for change in changes}
    return Tree.of({path: blob for path, blob in earlier.items() if blob})


def _checksum(word: str) -> int:
    return crc32(word.encode())
