"""All history work that is off the hook's quick path: logs, patches, renames and old trees.

It uses GitPython's command layer, since its object API fails on SHA-256 and reftable repositories.
Each question is one git process, however many commits it covers.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import date
from typing import IO, NamedTuple

import git

from pi_memlint import paths
from pi_memlint.errors import UserError
from pi_memlint.git.repository import PLAIN_LOG, Repository, complaint, literal, split_paths

_MAX_PATHSPECS = 150
_MAX_COMMITS_NAMED = 500
"""What a command line holds. Past it, a renamed file is reported as deleted."""


class FileChange(NamedTuple):
    status: str
    """A, D, M, T or R. For a merge, one letter for each parent."""
    path: str
    mode: str
    object_id: str
    earlier: tuple[str, ...]
    """The object that each parent had there."""
    renamed_from: str = ""


class Commit(NamedTuple):
    id: str
    day: date
    subject: str
    changes: list[FileChange]


class AddedLine(NamedTuple):
    commit: str
    day: date | None
    """None at the edge of a shallow clone, where the line may be any age."""
    path: str
    line: bytes


def commits(
    repository: Repository, arguments: Sequence[str], pathspecs: Sequence[str] = ()
) -> Iterator[Commit]:
    """The commits that `git log` selects with these arguments, and what each changed."""
    options = (
        "-z",
        "--raw",
        "--root",
        "--no-abbrev",
        "--format=%H %cs %s",
        "--ignore-submodules=none",
    )
    with _log(repository, [*options, *arguments, "--", *pathspecs]) as output:
        fields = _fields(output)
        current: Commit | None = None
        for field in fields:
            if field.startswith(":") and current:
                current.changes.append(_change(field, fields))
            elif field:
                if current:
                    yield current
                commit, day, subject, *_ = [*field.split(" ", 2), "", ""]
                current = Commit(commit, _day(day), subject, [])
        if current:
            yield current


def pathspecs_for(wanted: Collection[str]) -> list[str]:
    """Pathspecs for these paths, or none at all where a command line could not hold them."""
    return [literal(path) for path in wanted] if len(wanted) <= _MAX_PATHSPECS else []


def added_lines(repository: Repository, commit: str, roots: Collection[str]) -> Iterator[AddedLine]:
    """Every line that a commit added to a file under `roots`, newest first."""
    options = (
        "-p",
        "-U0",
        "--text",
        "-M",
        "--root",
        "--no-ext-diff",
        "--no-textconv",
        "--no-prefix",
    )
    arguments = [*options, "--topo-order", "--format=%x01%H %as %P", commit, "--"]
    name, path, in_header = "", "", False
    day: date | None = None
    with _log(repository, arguments + pathspecs_for(roots)) as output:
        for line in output:
            if line.startswith(b"\x01"):
                name, written, *parents = line[1:].decode().split()
                day = _day(written) if parents or not repository.shallow else None
            elif line.startswith((b"diff --git", b"@@")):
                in_header = line.startswith(b"diff")
            elif in_header and line.startswith(b"+++ "):
                path = paths.from_bytes(line[4:].rstrip(b"\t\n"))
            elif line.startswith(b"+"):
                yield AddedLine(name, day, path, line[1:])


def renames_in(repository: Repository, wanted: Iterable[str]) -> dict[str, dict[str, str]]:
    """For each of these commits, the new name of each file that it renamed."""
    named = sorted(wanted)[:_MAX_COMMITS_NAMED]
    return {
        commit.id: {paths.nfc(change.renamed_from): change.path for change in commit.changes}
        for commit in commits(repository, ("--no-walk", "-M", "--diff-filter=R", *named))
    }


def renames_since(repository: Repository, commit: str, tip: str | None = None) -> dict[str, str]:
    """The new name of each file of `commit` that has been renamed in `tip`, or else in the
    index."""
    options = ("-z", "-M", "--name-status", "--diff-filter=R")
    name, sides = (
        ("diff_tree", ("-r", commit, tip)) if tip else ("diff_index", ("--cached", commit))
    )
    with _run(repository, name, [*options, *sides, "--"]) as output:
        fields = split_paths(output.read())
    return dict(zip(map(paths.nfc, fields[1::3]), fields[2::3], strict=True))


def any_commit_has(repository: Repository, path: str, object_id: str | None = None) -> bool:
    """Whether a commit on any ref or in the reflog has the path, or that version of it."""
    options = ["--all", "--reflog", "--full-history", "-1", "--format=%H"]
    options += [f"--find-object={object_id}"] if object_id else []
    with _log(repository, [*options, "--", literal(path)]) as output:
        return bool(output.read().strip())


def _log(repository: Repository, arguments: Sequence[str]) -> AbstractContextManager[IO[bytes]]:
    return _run(repository, "log", [*PLAIN_LOG, *arguments])


@contextmanager
def _run(repository: Repository, name: str, arguments: Sequence[str]) -> Iterator[IO[bytes]]:
    command = git.Git(repository.root)
    command.update_environment(**repository.environment)
    process = getattr(command(c="core.quotePath=false"), name)(*arguments, as_process=True)
    yield process.stdout
    stderr = process.stderr.read()
    try:
        process.wait()
    except git.GitCommandError:
        raise UserError(f"`git {name.replace('_', '-')}` failed: {complaint(stderr)}") from None


def _fields(output: IO[bytes]) -> Iterator[str]:
    rest = b""
    while chunk := output.read(1 << 16):
        *whole, rest = (rest + chunk).split(b"\0")
        for field in whole:
            # A line feed parts a commit's header from its first change.
            yield paths.from_bytes(field[1:] if field.startswith(b"\n:") else field)


def _change(header: str, fields: Iterator[str]) -> FileChange:
    *facts, status = header.lstrip(":").split()
    modes, objects = facts[: len(facts) // 2], facts[len(facts) // 2 :]
    is_rename = status.startswith("R") and len(modes) == 2
    renamed_from = next(fields) if is_rename else ""
    return FileChange(
        status.rstrip("0123456789"),
        next(fields),
        modes[-1],
        objects[-1],
        tuple(objects[:-1]),
        renamed_from,
    )


def _day(written: str) -> date:
    try:
        return date.fromisoformat(written)
    except ValueError:
        return date.min
