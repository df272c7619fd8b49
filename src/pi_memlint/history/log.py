"""Reads history through GitPython. Each question is one `git log`, however many commits."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import IO, NamedTuple

import git

from pi_memlint import paths
from pi_memlint.errors import UserError
from pi_memlint.git.repository import PLAIN_LOG, Repository, complaint, literal

_MAX_PATHSPECS = 150
_LAYOUT_BYTES = b"\0 \t\r\n\xef\xbb\xbf\xfe\xff"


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
    changes: list[FileChange]


class Origin(NamedTuple):
    commit: str
    day: date | None
    """None at the edge of a shallow clone, where the line may be any age."""


def commits(
    repository: Repository, arguments: Sequence[str], pathspecs: Sequence[str] = ()
) -> Iterator[Commit]:
    """The commits that `git log` selects with these arguments, and what each changed."""
    options = (
        "-z",
        "--raw",
        "--root",
        "--no-abbrev",
        "--format=%H %cs",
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
                commit, _, day = field.partition(" ")
                current = Commit(commit, _day(day), [])
        if current:
            yield current


def pathspecs_for(wanted: Collection[str]) -> list[str]:
    """None at all where a command line could not hold them."""
    return [literal(path) for path in wanted] if len(wanted) <= _MAX_PATHSPECS else []


def line_key(line: bytes) -> bytes:
    """A line without what changes when a file is only saved differently."""
    return line.translate(None, _LAYOUT_BYTES).lstrip(b"-*+")


def line_origins(
    repository: Repository, commit: str, roots: Collection[str], keys: Collection[bytes]
) -> dict[bytes, dict[str, Origin]]:
    """For each line's key, the commit that first added it to each file under `roots`."""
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
    origins: dict[bytes, dict[str, Origin]] = {}
    origin, path, in_header = Origin("", None), "", False
    with _log(repository, arguments + pathspecs_for(roots)) as output:
        for line in output:
            if line.startswith(b"\x01"):
                name, day, *parents = line[1:].decode().split()
                origin = Origin(name, _day(day) if parents or not repository.shallow else None)
            elif line.startswith((b"diff --git", b"@@")):
                in_header = line.startswith(b"diff")
            elif in_header and line.startswith(b"+++ "):
                path = paths.from_bytes(line[4:].rstrip(b"\t\n"))
            elif line.startswith(b"+") and (key := line_key(line)) in keys:
                origins.setdefault(key, {})[path] = origin
    return origins


@contextmanager
def _log(repository: Repository, arguments: Sequence[str]) -> Iterator[IO[bytes]]:
    command = git.Git(repository.root)
    command.update_environment(**repository.environment)
    process = command(c="core.quotePath=false").log(*PLAIN_LOG, *arguments, as_process=True)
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
