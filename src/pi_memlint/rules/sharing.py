"""Memory that git publishes without a review."""

from __future__ import annotations

from collections.abc import Iterator

from pi_memlint import paths
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import StoreContent
from pi_memlint.model import Problem
from pi_memlint.records.review import RECORD
from pi_memlint.rules.scopes import Run, file_rule, store_rule


@file_rule()
def unreviewed_share(file: MemoryFile, run: Run) -> Iterator[Problem]:
    policy = run.settings.sharing
    if policy == "open" or not _is_shareable(file):
        return
    if policy == "private":
        if file.tracked:
            advice = f"Run `pi-memlint unshare {run.argument(file.path)}`."
            message = 'git tracks this file, and `sharing` is "private"'
            yield Problem(file.path, message, advice, identity=(0, len(file.text)))
    elif run.record.covers(file, former_path := run.history.new_commit.former_path(file.path)):
        yield from _uncovered(run, file, former_path)
    elif file.tracked and _is_private_by_default(file):
        yield _never_reviewed(run, file)


@store_rule(id="unreviewed-share", always=True)
def first_commit_unreviewed(content: StoreContent, run: Run) -> Iterator[Problem]:
    """The files whose first commit is a decision to share."""
    history = run.history
    if run.settings.sharing != "reviewed" or run.view.parents is None:
        return
    named = (
        path
        for path in run.settings.stores
        for root in content.store.roots
        if paths.is_within(root, path) or paths.is_within(path, root)
    )
    if content.store.writer.in_git == "as it is" and not any(map(bool, named)):
        return
    added = history.new_commit.additions(file.path for file in content.files if file.tracked)
    if not added:
        return
    earlier = (
        path for tree in history.new_commit.parents for path in tree.under(content.store.roots)
    )
    if not content.layout.is_piagent and any(map(paths.is_markdown, earlier)):
        return
    for file in content.files:
        # A file that only moves is published already.
        is_new = file.path in added and not (
            run.record.covers(file) or history.new_commit.former_path(file.path)
        )
        if is_new and _is_shareable(file) and not _is_private_by_default(file):
            yield _never_reviewed(run, file)


def _never_reviewed(run: Run, file: MemoryFile) -> Problem:
    message = "git would publish this file, and nobody has reviewed it for sharing"
    # Known by all its text, so that a commit which adds to it is blocked.
    return Problem(file.path, message, _advice(run, file), identity=(0, len(file.text)))


def _is_shareable(file: MemoryFile) -> bool:
    return bool(file.store) and not (file.role == "unread" or file.is_for_git or file.never_shared)


def _is_private_by_default(file: MemoryFile) -> bool:
    return file.layout.is_piagent and file.is_personal and file.role != "index"


def _uncovered(run: Run, file: MemoryFile, former_path: str | None) -> Iterator[Problem]:
    if run.view.is_hidden_from_git(file.path) or (file.blob and file.blob.is_unmerged):
        return
    for part in run.record.unreviewed(file, former_path):
        entry = file.entry_at(part.span[0])
        subject = f'"{file.title(entry)}"' if entry else "this line"
        yield Problem(
            file.path,
            f"{subject} is new or changed since the file was reviewed for sharing",
            _advice(run, file),
            file.lines.around(part.span[0]),
            part.span,
        )


def _advice(run: Run, file: MemoryFile) -> str:
    argument = run.argument(file.path)
    return (
        f"Run `pi-memlint share {argument}` and stage {RECORD} with it. "
        f"To keep the file private, run `pi-memlint unshare {argument}`."
    )
