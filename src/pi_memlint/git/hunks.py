"""Where git's index has changed the code since a commit."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.git.repository import Repository, literal

_DIFF = ("diff-index", "--cached", "-p", "-U0", "--no-ext-diff", "--no-textconv", "--no-prefix")
_NO_PROSE = (":!*.md", ":!*.mdc")


class Hunk(NamedTuple):
    """A changed run of lines in one file."""

    path: str
    line: int
    """Where it is in the file of today."""
    removed: str


def change_to(
    repository: Repository, since: str, names: Iterable[str], words: Sequence[str]
) -> Hunk | None:
    """The change that took one of the words out of a file, or with no words its first change.

    `names` are the file's, then and now. The first word may have moved elsewhere before it went.
    """
    hunks = list(_hunks(repository, "-M", since, "--", *map(literal, names)))
    if words and not hunks:
        hunks, words = list(_hunks(repository, f"-S{words[0]}", since, "--", *_NO_PROSE)), words[:1]
    found = (h for word in words or [""] for h in hunks if word.casefold() in h.removed.casefold())
    return next(found, None)


def _hunks(repository: Repository, *arguments: str) -> Iterator[Hunk]:
    patch = paths.from_bytes(repository.run("-c", "core.quotePath=false", *_DIFF, *arguments))
    for of_file in patch.split("\ndiff --git "):
        header, *hunks = of_file.split("\n@@ ")
        names = (
            line[4:].rstrip("\t") for line in header.split("\n") if line[:4] in ("--- ", "+++ ")
        )
        path = next((name for name in reversed([*names]) if name != "/dev/null"), "")
        for hunk in hunks:
            ranges, *lines = hunk.split("\n")
            first = int(ranges.split(" ")[1].partition(",")[0])
            yield Hunk(path, max(first, 1), "\n".join(line for line in lines if line[:1] == "-"))
