"""Turns `--range` and `--history` into the revision arguments of `git log`."""

from collections.abc import Sequence

from pi_memlint.errors import UserError
from pi_memlint.git.repository import Repository


def whole_history(repository: Repository) -> list[str]:
    """Every branch and tag. Not `--all`: a stash may hold ignored files, and is never pushed."""
    return ["--branches", "--tags", "--remotes", *filter(None, [repository.head])]


def in_range(repository: Repository, written: str) -> list[str]:
    dots = "..." if "..." in written else ".."
    base, separator, tip = written.partition(dots)
    if not separator:
        raise UserError(f"`{written}` is not a range; write it as BASE..TIP.")
    tip = repository.require_commit(tip or "HEAD")
    # CI services give zeros as the base of a new branch.
    return [tip] if is_null(base) else [f"{repository.require_commit(base or 'HEAD')}{dots}{tip}"]


def tips_of(repository: Repository, revisions: Sequence[str]) -> list[str]:
    listed = repository.output("rev-parse", *revisions).split() if revisions else []
    return [name for name in dict.fromkeys(listed) if not name.startswith("^")]


def newest_of(repository: Repository, revisions: Sequence[str]) -> str | None:
    """HEAD, or else one of the tips: a bare repository's HEAD may name a branch that is not
    there."""
    tips = (repository.commit_id(tip) for tip in tips_of(repository, revisions))
    return repository.head or next(filter(None, tips), None)


def boundary_of(repository: Repository, revisions: Sequence[str]) -> list[str]:
    """The commits just outside those selected, on which they build."""
    listed = repository.output("rev-list", "--boundary", *revisions, "--").split()
    return [name[1:] for name in listed if name.startswith("-")]


def is_null(object_id: str) -> bool:
    return len(object_id) >= 40 and not object_id.strip("0")
