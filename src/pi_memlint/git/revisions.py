"""Chooses the commits to scan, as arguments of `git log`: a range, all history, or a push.

What a push sends is worked out without asking the remote. Remote-tracking refs say what it had.
They are distrusted if git's hook input disagrees with them, or if they date from when the remote
had another address.
"""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from pi_memlint.errors import UserError
from pi_memlint.git.repository import Repository
from pi_memlint.patterns import pattern
from pi_memlint.state import read_if_present, write_private
from pi_memlint.text import digest

_SCHEME_AND_USER = pattern(r"^(?:[a-z+]+://)?(?:[^/@]*@)?")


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


class Update(NamedTuple):
    """One ref of a push."""

    local: str
    remote_ref: str = ""
    theirs: str = ""
    """What the remote has there: zeros if nothing, and empty if nobody has said."""


class Push(NamedTuple):
    """What a push sends, and where."""

    updates: list[Update]
    remote: str | None = None
    address: str | None = None


def from_pre_commit(variables: Mapping[str, str]) -> Push | None:
    """The push that pre-commit's variables describe, or None if it is not what runs us."""
    # It gives no range for a push with the root commit.
    tip = variables.get("PRE_COMMIT_TO_REF") or variables.get("PRE_COMMIT_LOCAL_BRANCH")
    if not tip:
        return None
    update = Update(tip, theirs=variables.get("PRE_COMMIT_FROM_REF", ""))
    return Push([update], *(variables.get(f"PRE_COMMIT_REMOTE_{fact}") for fact in ("NAME", "URL")))


def from_git(hook_input: str, remote: str | None = None, address: str | None = None) -> Push:
    updates = []
    for line in filter(str.strip, hook_input.split("\n")):
        fields = line.rsplit(maxsplit=3)
        if len(fields) != 4:
            raise UserError(
                "--pre-push expects git's hook input: local ref and id, remote ref and id."
            )
        updates.append(Update(*fields[1:]))
    return Push(updates, remote, address)


def of_head(repository: Repository) -> list[str]:
    """What HEAD has beyond its upstream, or all of its history: for when nobody names the push."""
    upstream = repository.commit_id("@{upstream}")
    if repository.head is None:
        return []
    return [repository.head, f"^{upstream}"] if upstream else [repository.head]


def unpushed(repository: Repository, push: Push, state_folder: str) -> list[str]:
    """The arguments of `git log` for the commits that the remote lacks."""
    # A null id is a deletion; a tag of a blob has no commits.
    tips = [repository.commit_id(u.local) for u in push.updates if not is_null(u.local)]
    if not any(tips):
        return []
    remotes = repository.output("remote").split()
    remote = push.remote or (remotes[0] if len(remotes) == 1 else None)
    # Only this remote counts: what a private remote has may still be news to a public one.
    tracking = _tracking_refs(repository, remote) if remote and remote in remotes else {}
    trusted = _trusted(repository, push._replace(remote=remote), tracking, state_folder)
    # Where pre-commit names no ref, it has worked out the base from the tracking refs itself.
    said = [u.theirs for u in push.updates if u.theirs and (u.remote_ref or trusted == tracking)]
    there = {*trusted.values(), *(repository.commit_id(id) for id in said if not is_null(id))}
    if tracking and trusted == tracking:
        known = there - set(tracking.values())
        return [*filter(None, tips), *(f"^{c}" for c in known if c), "--not", f"--remotes={remote}"]
    return [*filter(None, tips), *(f"^{commit}" for commit in there if commit)]


def note_addresses(repository: Repository, state_folder: str) -> None:
    """Remember where each remote is, so that a later change shows."""
    for remote in repository.output("remote").split():
        _trusted(repository, Push([], remote), _tracking_refs(repository, remote), state_folder)


def _tracking_refs(repository: Repository, remote: str) -> dict[str, str]:
    """The commit of each of a remote's branches, as last fetched."""
    prefix = f"refs/remotes/{remote}/"
    listing = repository.output("for-each-ref", "--format=%(refname) %(objectname)", prefix)
    pairs = (line.rsplit(" ", 1) for line in listing.split("\n") if line)
    return {f"refs/heads/{name.removeprefix(prefix)}": commit for name, commit in pairs}


def _trusted(
    repository: Repository, push: Push, tracking: dict[str, str], state_folder: str
) -> dict[str, str]:
    if not tracking:
        return {}
    fetched_from = _place(repository.output("ls-remote", "--get-url", "--", str(push.remote)))
    if push.address and _place(push.address) != fetched_from:
        return {}
    path = os.path.join(state_folder, "remotes", digest(str(push.remote)))
    address, listed = fetched_from, []
    with suppress(OSError, ValueError):
        address, listed = json.loads(read_if_present(path) or b"")
    stale = set(listed if address == fetched_from else tracking.values())
    said = {u.remote_ref: u.theirs for u in push.updates if u.remote_ref in tracking}
    stale -= set(said.values())
    with suppress(OSError):
        write_private(path, json.dumps([fetched_from, sorted(stale)]).encode(), durable=False)
    if not all(_holds(repository, theirs, tracking[ref]) for ref, theirs in said.items()):
        return {}
    return {ref: commit for ref, commit in tracking.items() if commit not in stale}


def _holds(repository: Repository, theirs: str, tracked: str) -> bool:
    """Whether the remote's commit is the one that we fetched, or builds on it."""
    if theirs == tracked:
        return True
    if is_null(theirs) or not repository.commit_id(theirs):
        return False
    return not repository.output("rev-list", "-1", tracked, f"^{theirs}", "--")


def _place(address: str) -> str:
    """A digest of where an address leads, however it gets there. It may hold a password."""
    bare = _SCHEME_AND_USER.sub("", address.strip()).replace(":", "/")
    return digest(bare.rstrip("/").removesuffix(".git"))
