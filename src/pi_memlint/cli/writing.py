"""What the commands that write have in common."""

import os
from collections.abc import Iterable, Sequence

from pi_memlint import paths
from pi_memlint.cli import console
from pi_memlint.engine.masking import Masker
from pi_memlint.linter import Session
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.writer import Writer
from pi_memlint.text import plural


def commit_draft(session: Session, draft: Draft, command: str, *said: str) -> Writer:
    """Write it, then say what was done and how to take it back."""
    writer = Writer(session, command)
    writer.write(draft.writes())
    tell_masked(draft, *said)
    mention_backup(writer)
    return writer


def tell_masked(draft: Draft, *lines: str) -> None:
    masker = Masker(draft.base)
    console.tell(*map(masker.mask, lines))


def mention_backup(writer: Writer) -> None:
    if writer.has_written:
        place = writer.journal.path.removeprefix(os.path.join(os.getcwd(), ""))
        console.tell(f"`pi-memlint undo` takes this back, from an unmasked backup in {place}.")


def name_or_count(workspace: Workspace, files: Sequence[MemoryFile]) -> str:
    return workspace.shown(files[0].path) if len(files) == 1 else plural(len(files), "file")


def staging_advice(draft: Draft, also: Iterable[str] = ()) -> list[str]:
    """The `git add` that the user has to run: pi-memlint never stages."""
    view = draft.workspace.view
    visible = [
        path
        for path in dict.fromkeys([*also, *draft.changed_in_project()])
        if view.repository
        and not paths.is_absolute(path)
        and not view.is_hidden_from_git(path)
        and (view.kind(path) or path in view.tracked)
    ]
    from_root = "" if os.path.samefile(os.getcwd(), view.root) else ", from the repository's root"
    return (
        [f"To commit it{from_root}: git add {' '.join(map(draft.workspace.argument, visible))}"]
        if visible
        else []
    )
