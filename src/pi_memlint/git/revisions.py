"""Turns `--range`, `--history` and a push into the revision arguments of `git log`."""

from collections.abc import Iterable, Mapping, Sequence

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
    return [tip] if _is_null(base) else [f"{repository.require_commit(base or 'HEAD')}{dots}{tip}"]


def pushed_under_pre_commit(
    repository: Repository, variables: Mapping[str, str]
) -> list[str] | None:
    """The push that pre-commit's variables describe, or None if it is not what runs us."""
    # It gives no range for a push with the root commit.
    tip = variables.get("PRE_COMMIT_TO_REF") or variables.get("PRE_COMMIT_LOCAL_BRANCH")
    if not tip:
        return None
    if _is_null(tip):
        return []
    update = repository.require_commit(tip), variables.get("PRE_COMMIT_FROM_REF", "")
    return _pushed(repository, [update], variables.get("PRE_COMMIT_REMOTE_NAME"))


def pushed_under_git(repository: Repository, hook_input: str, remote: str | None) -> list[str]:
    updates = []
    for line in filter(str.strip, hook_input.split("\n")):
        fields = line.rsplit(maxsplit=3)
        if len(fields) != 4:
            raise UserError(
                "--pre-push expects git's hook input: local ref and id, remote ref and id."
            )
        updates.append((fields[1], fields[3]))
    return _pushed(repository, updates, remote)


def tips_of(repository: Repository, revisions: Sequence[str]) -> list[str]:
    listed = repository.output("rev-parse", *revisions).split() if revisions else []
    return [name for name in dict.fromkeys(listed) if not name.startswith("^")]


def newest_of(repository: Repository, revisions: Sequence[str]) -> str | None:
    """HEAD, or else one of the tips: a bare repository's HEAD may name a branch that is not
    there."""
    tips = (repository.commit_id(tip) for tip in tips_of(repository, revisions))
    return repository.head or next(filter(None, tips), None)


def _pushed(
    repository: Repository, updates: Iterable[tuple[str, str]], remote: str | None
) -> list[str]:
    tips, known = [], []
    for local, theirs in updates:
        # A null id is a deletion; a tag of a blob has no commits.
        if not _is_null(local) and (commit := repository.commit_id(local)):
            tips.append(commit)
            known.append(None if _is_null(theirs) or not theirs else repository.commit_id(theirs))
    remotes = repository.output("remote").split()
    remote = remote or (remotes[0] if len(remotes) == 1 else None)
    # Only this remote counts: what a private remote has may still be news to a public one.
    already_there = ["--not", f"--remotes={remote}"] if remote in remotes else []
    return [*tips, *(f"^{commit}" for commit in known if commit), *already_there] if tips else []


def _is_null(object_id: str) -> bool:
    return len(object_id) >= 40 and not object_id.strip("0")
