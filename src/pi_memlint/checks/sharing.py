"""Memory that git publishes without a review, or has replaced without a word."""

from collections.abc import Iterator
from functools import partial

from pi_memlint import paths
from pi_memlint.checks.scopes import rule
from pi_memlint.edits.ignore_files import keep_local_ignored
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import StoreContent, Workspace
from pi_memlint.model import Change, Discard, Edit, Fix, Problem
from pi_memlint.records.kept_copies import Loss, losses
from pi_memlint.records.review import RECORD, Record
from pi_memlint.text import plural


@rule
def unreviewed_share(workspace: Workspace) -> Iterator[Problem]:
    policy, record = workspace.settings.sharing, Record(workspace)
    for content in workspace.stores if policy != "open" else ():
        shareable = [file for file in content.files if _is_shareable(file)]
        added = _added_by_commit(workspace, record, content)
        for file in shareable:
            if policy == "private" and file.tracked:
                advice = f"Run `pi-memlint unshare {workspace.argument(file.path)}`."
                message = 'git tracks this file, and `sharing` is "private"'
                yield Problem(file.path, message, advice, identity=(0, len(file.text)))
            elif policy == "private":
                continue
            elif file.path in record:
                yield from _uncovered(workspace, record, file)
            elif file.path in added or (file.tracked and _is_private_by_default(file)):
                message = "git would publish this file, and nobody has reviewed it for sharing"
                # Known by all its text, so that a commit which adds to it is blocked.
                yield Problem(
                    file.path, message, _advice(workspace, file), identity=(0, len(file.text))
                )


@rule
def overwritten_memory(workspace: Workspace) -> Iterator[Problem]:
    for loss in losses(workspace):
        yield Problem(
            loss.path,
            "git replaced your private copy of this file, "
            f"and {plural(len(loss.missing), 'note')} of yours with it",
            f"Run `pi-memlint fix` to put what is missing into {loss.layout.local}/.",
            fix=Fix(True, partial(_recovery, workspace, loss)),
        )


def _is_shareable(file: MemoryFile) -> bool:
    return not (file.is_for_git or file.layout.never_shared(file.place))


def _is_private_by_default(file: MemoryFile) -> bool:
    is_named = file.place in (file.layout.handbook, file.layout.summary)
    return file.layout.is_piagent and is_named and file.role != "index"


def _added_by_commit(workspace: Workspace, record: Record, content: StoreContent) -> set[str]:
    """The files of this store whose first commit is a decision to share."""
    view, repository = workspace.view, workspace.view.repository
    if view.moment != "staged" or repository is None:
        return set()
    own = {file.path for file in content.files}
    added = {change.path for change in repository.staged if change.status == "A"} & own
    for parent in repository.parents_to_be() if added else ():
        tree = repository.tree(parent)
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


def _uncovered(workspace: Workspace, record: Record, file: MemoryFile) -> Iterator[Problem]:
    if workspace.view.is_hidden_from_git(file.path):
        return
    for part in record.unreviewed(file):
        entry = file.entry_at(part.span[0])
        subject = f'"{file.title(entry)}"' if entry else "this line"
        yield Problem(
            file.path,
            f"{subject} is new or changed since the file was reviewed for sharing",
            _advice(workspace, file),
            file.lines.around(part.span[0]),
            part.span,
        )


def _advice(workspace: Workspace, file: MemoryFile) -> str:
    argument = workspace.argument(file.path)
    return (
        f"Run `pi-memlint share {argument}` and stage {RECORD} with it. "
        f"To keep the file private, run `pi-memlint unshare {argument}`."
    )


def _recovery(workspace: Workspace, loss: Loss, _unsafe: bool) -> list[Change]:
    layout, view, name = loss.layout, workspace.view, paths.name_of(loss.path)
    names = paths.numbered(f"{layout.local}/recovered-{paths.stem_of(name).lower()}")
    target = workspace.real_path(next(name for name in names if not view.has(name)))
    if target is None:
        return []
    text = "\n\n".join([f"# Recovered from {name}", *loss.missing]) + "\n"
    spent = (Discard(paths.from_native(path)) for path in loss.held_in)
    return [*keep_local_ignored(view, layout, target), Edit(target, (0, 0), text), *spent]
