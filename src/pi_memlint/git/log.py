"""The one reader of git's log.

It uses GitPython's command layer, since its object API fails on SHA-256 and reftable repositories.
Each question is one git process, however many commits it covers.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from subprocess import PIPE
from typing import IO, NamedTuple

from pi_memlint import paths
from pi_memlint.errors import UserError
from pi_memlint.git.repository import Repository, complaint, literal, split_paths
from pi_memlint.git.tree import FileChange, read_change

# These keep a user's configuration out of the output.
_PLAIN = ("--no-show-signature", "--no-color", "--no-notes", "--no-relative", "--encoding=UTF-8")
_HEADER = ("-z", "--format=%H %ct %cs %as %P%n%s%n%b")
_CHANGES = ("--raw", "--root", "--no-abbrev", "--ignore-submodules=none")
_PATCH = ("-p", "-U0", "--text", "-M", "--root", "--no-ext-diff", "--no-textconv", "--no-prefix")


class Commit(NamedTuple):
    """One commit as the log gives it."""

    id: str
    parents: list[str]
    time: int
    day: date
    """The day of `time`, at which it was committed, in the committer's time zone."""
    authored: date
    subject: str
    body: str
    changes: list[FileChange]

    def touches(self, places: Iterable[str]) -> bool:
        """Whether it changes one of these files, or a file in one of these folders."""
        changed = [paths.nfc(change.path) for change in self.changes]
        return any(paths.is_within(path, paths.nfc(place)) for place in places for path in changed)


class AddedLine(NamedTuple):
    """A line that a commit added to a file."""

    commit: Commit
    path: str
    text: bytes


def commits(
    repository: Repository,
    arguments: Sequence[str],
    within: Collection[str] = (),
    *,
    with_changes: bool = True,
    in_any_folder: bool = False,
) -> Iterator[Commit]:
    """The commits that `git log` selects with these arguments.

    `within` spares git the commits that touch none of those paths. Callers still have to filter.
    """
    options = [*_HEADER, *_CHANGES] if with_changes else _HEADER
    with _log(repository, [*options, *arguments], within, in_any_folder) as output:
        yield from _parse(_fields(output))


def newest_commits(repository: Repository, revisions: Sequence[str], count: int) -> list[Commit]:
    """At most `count` commits. The hook asks this, and GitPython takes longer to load than it."""
    options = (*_PLAIN, *_HEADER, *_CHANGES, "--no-renames", f"--max-count={count}")
    return list(_parse(iter(split_paths(repository.run("log", *options, *revisions, "--")))))


def changes_since(repository: Repository, earlier: Iterable[str], tip: str) -> Iterator[Commit]:
    """Each of the `earlier` commits, with what differs from it to `tip` as its changes."""
    # Each line names a commit, and a parent to compare it with.
    pairs = "".join(f"{commit} {tip}\n" for commit in earlier).encode()
    options = (*_PLAIN, *_HEADER, *_CHANGES, "--no-renames", "-r", "-R", "--stdin")
    return _parse(iter(split_paths(repository.run("diff-tree", *options, stdin=pairs))))


def added_lines(
    repository: Repository, revisions: Sequence[str], roots: Collection[str]
) -> Iterator[AddedLine]:
    """Every line that a commit added to a file under `roots`, newest first."""
    arguments = [*_PATCH, "--topo-order", "--format=%x01%H %ct %cs %as %P", *revisions]
    commit, path, in_header = None, "", False
    with _log(repository, arguments, roots) as output:
        for line in output:
            if line.startswith(b"\x01"):
                commit = _read_header(line[1:].decode())
            elif line.startswith((b"diff --git", b"@@")):
                in_header = line.startswith(b"diff")
            elif in_header and line.startswith(b"+++ "):
                path = paths.from_bytes(line[4:].rstrip(b"\t\n"))
            elif commit and line.startswith(b"+"):
                yield AddedLine(commit, path, line[1:])


def renames_since(repository: Repository, commit: str, tip: str | None = None) -> dict[str, str]:
    """The new name of each file of `commit` that is renamed in `tip`, or else in the index."""
    sides = ("diff-tree", "-r", commit, tip) if tip else ("diff-index", "--cached", commit)
    fields = iter(split_paths(repository.run(*sides, "-z", "-M", "--diff-filter=R", "--")))
    return renames_among(read_change(field, fields) for field in fields)


def diff_since(repository: Repository, commit: str, files: Iterable[str]) -> str:
    """How some files differ in HEAD from what they were before a commit, for a person to read."""
    parent = repository.output("rev-parse", "--verify", "--quiet", f"{commit}^") or commit
    options = "-p", "-M", "--no-color", "--no-ext-diff", "--no-textconv"
    diff = repository.run("diff-tree", *options, parent, "HEAD", "--", *map(literal, files))
    return diff.decode(errors="replace").rstrip()


def renames_among(changes: Iterable[FileChange]) -> dict[str, str]:
    """The new name of each file that these changes rename."""
    return {paths.nfc(c.renamed_from): c.path for c in changes if c.renamed_from}


@contextmanager
def _log(
    repository: Repository,
    arguments: Sequence[str],
    within: Collection[str],
    in_any_folder: bool = False,
) -> Iterator[IO[bytes]]:
    import git  # Slow to load, and most commits need no history.

    command = git.Git(repository.root)
    command.update_environment(**repository.environment)
    process = command(c="core.quotePath=false").log(
        *_PLAIN, "--no-follow", *arguments, "--stdin", "--", as_process=True, istream=PIPE
    )
    # The paths go by standard input, since a command line holds few.
    spelled = ":(glob)**/{}".format if in_any_folder else literal
    pathspecs = () if any("\n" in path for path in within) else map(spelled, within)
    with suppress(BrokenPipeError), process.stdin:
        process.stdin.write(b"--\n" + b"".join(os.fsencode(spec) + b"\n" for spec in pathspecs))
    yield process.stdout
    stderr = process.stderr.read()
    try:
        process.wait()
    except git.GitCommandError:
        raise UserError(f"`git log` failed: {complaint(stderr)}") from None


def _fields(output: IO[bytes]) -> Iterator[str]:
    rest = b""
    while chunk := output.read(1 << 16):
        *whole, rest = (rest + chunk).split(b"\0")
        yield from map(paths.from_bytes, whole)


def _parse(fields: Iterator[str]) -> Iterator[Commit]:
    commit = None
    for field in fields:
        # A line feed parts a commit's header from its first change.
        if commit and field.startswith((":", "\n:")):
            commit.changes.append(read_change(field, fields))
        elif field:
            if commit:
                yield commit
            commit = _read_header(field)
    if commit:
        yield commit


def _read_header(header: str) -> Commit:
    facts, _, message = header.partition("\n")
    subject, _, body = message.partition("\n")
    name, time, day, authored, *parents = facts.split(" ")
    seconds = int(time) if time.isdecimal() else 0
    return Commit(
        name, list(filter(None, parents)), seconds, _day(day), _day(authored), subject, body, []
    )


def _day(written: str) -> date:
    try:
        return date.fromisoformat(written)
    except ValueError:
        return date.min
