"""The code of the repository, today and at earlier commits."""

import re
from collections.abc import Collection, Iterable
from fnmatch import translate
from functools import cached_property
from typing import TYPE_CHECKING

from pi_memlint import catalog, paths
from pi_memlint.cache import Cache
from pi_memlint.git.log import changes_since
from pi_memlint.git.tree import FileChange, Tree
from pi_memlint.history import declarations
from pi_memlint.history.objects import Holders, ObjectReader, checksum
from pi_memlint.history.past import Past
from pi_memlint.views.view import View

if TYPE_CHECKING:
    from pi_memlint.history.manifests import Manifest

LACKS_OLD_CODE = "what the code held when notes were written"
_PROSE_AND_DATA = "md markdown mdx mdc rst adoc txt log patch diff csv tsv jsonl snap map lock"
_RULES_AND_RECORDS = "cursorrules clinerules verified"
_NOT_CODE = paths.BINARY_SUFFIXES.union(_PROSE_AND_DATA.split(), _RULES_AND_RECORDS.split())
_ID_LENGTH = 16


class CodeFile:
    """One version of a file of the repository. It is read when its text is first needed."""

    def __init__(self, path: str, object_id: str, reader: ObjectReader) -> None:
        self.path = path
        self._object_id = object_id[:_ID_LENGTH]
        self._reader = reader

    @cached_property
    def text(self) -> str:
        return self._reader.text_of(self._object_id)

    @property
    def code(self) -> str:
        """Its text without comments."""
        return declarations.without_comments(self.path, self.text)

    @property
    def manifest(self) -> "Manifest":
        """What it lists, which is nothing if it is no manifest."""
        from pi_memlint.history import manifests

        return manifests.read(self.path, self.text)

    def uses(self, word: str) -> bool:
        """Whether it has a word outside its comments."""
        return word in self.text and declarations.has_word(self.code, word)


class Code:
    """Some files as git has them.

    For now, that is all of them. For an earlier commit it is only those that have changed since: a
    claim that no file bears out now was not borne out by an unchanged one.
    """

    def __init__(self, tree: Tree, codebase: "Codebase") -> None:
        self.tree = tree
        self.holders: Holders = {}
        self._codebase = codebase

    def read(self, path: str) -> CodeFile:
        return CodeFile(path, self.tree.object_id(path), self._codebase.reader)

    def files_with(self, word: str) -> list[str]:
        """The files of code that may hold a word, which `Codebase` must have searched for."""
        holders = self.holders[checksum(word)]
        return sorted(path for object_id in holders for path in self.files_of(object_id))

    def files_of(self, object_id: str) -> list[str]:
        """The files of code that have an object as their content."""
        return list(filter(self._is_code, self.objects.get(object_id, ())))

    def _is_code(self, path: str) -> bool:
        return (
            self.tree.is_plain_file(path)
            and path.rpartition(".")[2] not in _NOT_CODE
            and not path.startswith(self._codebase.memory_folders)
            and "node_modules/" not in path
        )

    @cached_property
    def manifests(self) -> list[str]:
        """The files that list scripts, targets or versions, by `rules/manifests.toml`."""
        names = filter(self._codebase.manifest_name.match, self.tree.names)
        found = (path for name in names for path in self.tree.named(name))
        # A text file counts in a folder of requirements too, whatever its name.
        found = (path for path in found if "requirements" in path or not path.endswith(".txt"))
        return sorted(path for path in found if "node_modules/" not in path)

    @cached_property
    def objects(self) -> dict[str, list[str]]:
        """The paths of each object, code or not, by the start of its id."""
        return self.tree.paths_by_object(_ID_LENGTH)


class Codebase:
    """Gives the code of one history, as it is now and as it was."""

    def __init__(
        self, past: Past, view: View, memory_folders: tuple[str, ...], cache: Cache
    ) -> None:
        self.memory_folders = memory_folders
        self.reader = ObjectReader(past.repository, cache)
        self.past = past
        self._cache = cache
        self._sees_staged = view.moment != "committed"
        self._current = Code(view.tracked, self)
        self._words: set[str] = set()

    def current(self, words: Collection[str] = ()) -> Code:
        """All the code as the view has it in git, searched for these words."""
        code = self._current
        if not self._words.issuperset(words):
            self._words.update(words)
            ids = code.objects.keys()
            code.holders = self.reader.indexed_holders_of(self._words, ids, code.files_of)
        return code

    def changed_since(
        self, commits: Collection[str], words: Collection[str] = ()
    ) -> dict[str, Code]:
        """For each commit, its versions of the files that have changed or gone since.

        Of those, the files of source code are searched for the words.
        """
        past = self.past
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
            for object_id in code.objects
            if any(map(declarations.is_source, code.files_of(object_id)))
        }
        holders = self.reader.holders_of(words, sources)
        for code in versions.values():
            code.holders = holders
        return versions

    def replaced_by_staging(self, words: Collection[str]) -> Code:
        """The last commit's versions of the files that the staged changes replace."""
        code = self.changed_since([self.past.tip])[self.past.tip]
        code.holders = self.reader.holders_of(words, filter(code.files_of, code.objects))
        return code

    @property
    def lacks_source(self) -> bool:
        """Whether this clone lacks a file of today that could bear a claim out."""
        today = self._current
        lacking = (path for missing in self.reader.missing for path in today.files_of(missing))
        return any(declarations.is_source(path) or path in today.manifests for path in lacking)

    @cached_property
    def manifest_name(self) -> re.Pattern[str]:
        return re.compile(self._cache.get("manifest names", _manifest_names))


def _manifest_names() -> str:
    """A pattern for the names of all manifests."""
    rows = catalog.table("manifests")["manifest"]
    return "|".join({translate(paths.name_of(glob)) for row in rows for glob in row["files"]})


def _before(changes: Iterable[FileChange]) -> Tree:
    """The files as they were before some changes. Of two changes to one file, the last counts."""
    earlier = {paths.nfc(change.path): change.before for change in changes}
    return Tree.of({path: blob for path, blob in earlier.items() if blob})
