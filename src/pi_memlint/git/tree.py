"""The files of a commit or of git's index."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from pi_memlint import paths

_NO_MODE = "000000"
_PLAIN_MODE = "100"
"""How a plain file's mode starts."""
LINK_MODE = "120000"
GITLINK_MODE = "160000"
EMPTY_BLOBS = (
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
)


class Blob(NamedTuple):
    """One version of a file, as git records it."""

    mode: str
    object_id: str
    is_unmerged: bool = False

    @property
    def is_empty(self) -> bool:
        return self.object_id in EMPTY_BLOBS

    @property
    def is_gitlink(self) -> bool:
        return self.mode == GITLINK_MODE


class FileChange(NamedTuple):
    """What a commit, or git's index, does to one file."""

    status: str
    """A, D, M, T, R or U. For a merge, one letter for each parent."""
    path: str
    after: Blob | None
    in_parents: tuple[Blob | None, ...] = ()
    renamed_from: str = ""

    @property
    def before(self) -> Blob | None:
        """What the first parent had there."""
        return self.in_parents[0] if self.in_parents else None


def read_change(header: str, fields: Iterator[str]) -> FileChange:
    """One record of git's `--raw -z` format. Its paths are taken from the `fields` that follow."""
    *facts, status = header.lstrip("\n:").split()
    sides = len(facts) // 2
    *in_parents, after = [
        Blob(facts[side], facts[sides + side]) if facts[side] != _NO_MODE else None
        for side in range(sides)
    ]
    renamed_from = next(fields) if status.startswith("R") and len(in_parents) == 1 else ""
    letters = status.rstrip("0123456789")
    return FileChange(letters, next(fields), after, tuple(in_parents), renamed_from)


class Tree:
    """Maps each path to git's record of it, which is split only on demand: there may be 100,000."""

    def __init__(self, records: dict[str, str]) -> None:
        self._records = records

    @classmethod
    def parse(cls, listing: bytes) -> "Tree":
        """Read `ls-files -z -s -t` or `ls-tree -z -r`; both have the object id third."""
        rows = (row.partition("\t") for row in paths.from_bytes(listing).split("\0")[:-1])
        return cls({path: record for record, _, path in rows})

    @classmethod
    def of(cls, blobs: Mapping[str, Blob]) -> "Tree":
        return cls({path: f"{blob.mode} blob {blob.object_id}" for path, blob in blobs.items()})

    def __contains__(self, path: object) -> bool:
        return path in self._records

    def __iter__(self) -> Iterator[str]:
        return iter(self._records)

    def __len__(self) -> int:
        return len(self._records)

    def paths_by_object(self, length: int) -> dict[str, list[str]]:
        """The paths of each object, by the first `length` digits of its id."""
        found: dict[str, list[str]] = {}
        for path, record in self._records.items():
            found.setdefault(record.split()[2][:length], []).append(path)
        return found

    @property
    def records(self) -> dict[str, str]:
        """For each path, a text that changes whenever the file does."""
        return self._records

    @property
    def names(self) -> Iterable[str]:
        return self._by_name.keys()

    def mode(self, path: str) -> str:
        first, second = self._records[path].split()[:2]
        return second if len(first) == 1 else first

    def is_plain_file(self, path: str) -> bool:
        return self.mode(path).startswith(_PLAIN_MODE)

    def object_id(self, path: str) -> str:
        return self._records[path].split()[2]

    def blob(self, path: str) -> Blob | None:
        if record := self._records.get(path):
            return Blob(self.mode(path), self.object_id(path), record[0] == "M")
        return None

    def named(self, name: str) -> list[str]:
        """The paths of the files that have this name."""
        return self._by_name.get(name, [])

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self._records:
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name

    def tagged(self, tag: str) -> list[str]:
        """Index paths with this `ls-files -t` tag: S outside a sparse checkout, M in conflict."""
        return [path for path, record in self._records.items() if record[0] == tag]

    def only(self, kept: Iterable[str]) -> "Tree":
        return Tree({path: self._records[path] for path in kept})

    def without(self, dropped: Iterable[str]) -> "Tree":
        gone = set(dropped)
        return self.only(path for path in self._records if path not in gone) if gone else self

    def with_files(self, added: Iterable[str]) -> "Tree":
        """This tree with more files in it, whose content has to come from elsewhere."""
        new = {path: "H 100644 0 0" for path in added if path not in self._records}
        return Tree(new | self._records) if new else self

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._records)

    @cached_property
    def _joined(self) -> str:
        return paths.nfc("".join(f"/{path}/\0" for path in self._records))

    def has_part(self, steps: str) -> bool:
        """Whether any path has these steps in it, as `db/pool.py` is in `src/db/pool.py`."""
        return steps.rpartition("/")[2] in self._steps and f"/{steps}/" in self._joined

    def files_ending_in(self, steps: str) -> list[str]:
        """The files that a note may mean by a path, as it may `src/db/pool.py` by `db/pool.py`."""
        named = self.named(paths.name_of(steps))
        return [path for path in named if f"/{path}".endswith(f"/{steps}")]

    def mentions(self, word: str) -> bool:
        """Whether the name of any file or folder has a word in it."""
        return word in self._names_of_steps

    @cached_property
    def _names_of_steps(self) -> str:
        return "/".join(self._steps)

    def ending_in(self, steps: str) -> str | None:
        """The first file or folder whose path ends in these steps."""
        if not self.has_part(steps):
            return None
        at = self._joined.index(f"/{steps}/")
        return self._joined[self._joined.rfind("\0", 0, at) + 2 : at + 1 + len(steps)]

    @cached_property
    def _steps(self) -> set[str]:
        return set(self._joined.split("/"))

    def _bounds(self, folder: str) -> tuple[int, int]:
        # "0" is the character after "/".
        return bisect_left(self._sorted, folder + "/"), bisect_left(self._sorted, folder + "0")

    def below(self, folder: str) -> list[str]:
        return self._sorted[slice(*self._bounds(folder))] if folder else self._sorted

    def under(self, roots: Iterable[str]) -> list[str]:
        """The files that are one of `roots` or lie in one, each once."""
        found = ([root] if root in self else self.below(root) for root in roots)
        return list(dict.fromkeys(chain.from_iterable(found)))

    def has(self, path: str) -> bool:
        """Whether it is a tracked file, or a folder with one in it."""
        if path in self._records or not path:
            return True
        first, last = self._bounds(path)
        return first < last
