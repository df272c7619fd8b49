"""Memory that git publishes without a review, or has replaced without a word."""

from collections.abc import Iterator
from functools import partial

from pi_memlint import paths
from pi_memlint.checks.scopes import Run, file_rule, repository_rule, store_rule
from pi_memlint.edits.ignore_files import keep_local_ignored
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import StoreContent, Workspace
from pi_memlint.model import Change, Discard, Edit, Fix, Problem
from pi_memlint.records.kept_copies import Loss
from pi_memlint.records.review import RECORD
from pi_memlint.text import plural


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
    elif file.path in run.record:
        yield from _uncovered(run, file)
    elif file.tracked and _is_private_by_default(file):
        yield _never_reviewed(run, file)


@store_rule(id="unreviewed-share", always=True)
def first_commit_unreviewed(content: StoreContent, run: Run) -> Iterator[Problem]:
    if run.settings.sharing == "reviewed" and run.history.added_by_commit:
        added = _added_by_commit(run, content)
        for file in content.files:
            is_new = file.path in added and file.path not in run.record
            if is_new and _is_shareable(file) and not _is_private_by_default(file):
                yield _never_reviewed(run, file)


def _never_reviewed(run: Run, file: MemoryFile) -> Problem:
    message = "git would publish this file, and nobody has reviewed it for sharing"
    # Known by all its text, so that a commit which adds to it is blocked.
    return Problem(file.path, message, _advice(run, file), identity=(0, len(file.text)))


@repository_rule()
def overwritten_memory(workspace: Workspace, run: Run) -> Iterator[Problem]:
    for loss in run.kept.losses(workspace):
        yield Problem(
            loss.path,
            "git replaced your private copy of this file, "
            f"and {plural(len(loss.missing), 'note')} of yours with it",
            f"Run `pi-memlint fix` to put what is missing into {loss.layout.local}/.",
            fix=Fix(True, partial(_recovery, run, loss)),
        )


def _is_shareable(file: MemoryFile) -> bool:
    return bool(file.store) and not (file.role == "unread" or file.is_for_git or file.never_shared)


def _is_private_by_default(file: MemoryFile) -> bool:
    return file.layout.is_piagent and file.is_personal and file.role != "index"


def _added_by_commit(run: Run, content: StoreContent) -> set[str]:
    """The files of this store whose first commit is a decision to share."""
    view, record = run.view, run.record
    added = run.history.added_by_commit & {file.path for file in content.files}
    if not added:
        return added
    for tree in run.history.parents():
        earlier = tree.under(content.store.roots)
        if not content.layout.is_piagent and any(map(paths.is_markdown, earlier)):
            return set()
        # A file that only moves is published already; but a record does not move with its file.
        published = {tree.object_id(path) for path in earlier if path not in record}
        added = {
            path
            for path in added
            if path not in tree and view.tracked.object_id(path) not in published
        }
    return added


def _uncovered(run: Run, file: MemoryFile) -> Iterator[Problem]:
    if run.view.is_hidden_from_git(file.path):
        return
    for part in run.record.unreviewed(file):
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


def _recovery(run: Run, loss: Loss, _unsafe: bool) -> list[Change]:
    layout, view, name = loss.layout, run.view, paths.name_of(loss.path)
    names = paths.numbered(f"{layout.local}/recovered-{paths.stem_of(name).lower()}")
    target = view.real_path(next(name for name in names if not view.has(name)))
    if target is None:
        return []
    text = "\n\n".join([f"# Recovered from {name}", *loss.missing]) + "\n"
    spent = (Discard(paths.from_native(path)) for path in loss.held_in)
    return [*keep_local_ignored(view, layout, target), Edit(target, (0, 0), text), *spent]
