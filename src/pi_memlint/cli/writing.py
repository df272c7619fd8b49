"""What the commands that write have in common."""

import os
from argparse import Namespace
from collections.abc import Iterable, Sequence

from pi_memlint import paths
from pi_memlint.cli import console
from pi_memlint.memory.file import MemoryFile
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.writer import DiskWriter
from pi_memlint.text import plural


def write_draft(draft: Draft, options: Namespace, *said: str) -> DiskWriter:
    """Write a draft to disk, then say what was done and how to take it back."""
    writer = DiskWriter(draft.engine, options.command_line)
    writer.write(draft)
    console.tell(*said)
    mention_backup(writer)
    return writer


def mention_backup(writer: DiskWriter) -> None:
    if writer.has_written:
        place = writer.journal.path.removeprefix(os.path.join(os.getcwd(), ""))
        backup = f" Its backup, {place}, holds a secret unmasked." if writer.has_secret else ""
        undo = "undo --global" if writer.is_global else "undo"
        console.tell(f"`pi-memlint {undo}` takes this `{writer.journal.name}` back.{backup}")


def name_or_count(draft: Draft, files: Sequence[MemoryFile]) -> str:
    return draft.run.shown(files[0].path) if len(files) == 1 else plural(len(files), "file")


def staging_advice(draft: Draft, also: Iterable[str] = ()) -> list[str]:
    """The `git add` that the user has to run: pi-memlint never stages."""
    view, before = draft.workspace.view, draft.base.files.values()
    private = {
        file.path for file in before if file.store and (file.never_shared or not file.tracked)
    }
    changed = (path for path in draft.changed_in_project() if path not in private)
    visible = [
        path
        for path in dict.fromkeys([*also, *changed])
        if view.repository
        and not paths.is_absolute(path)
        and not view.is_hidden_from_git(path)
        and (view.kind(path) or path in draft.base.view.tracked)
    ]
    if not visible:
        return []
    from_root = "" if os.path.samefile(os.getcwd(), view.root) else ", from the repository's root"
    return [f"To commit it{from_root}: git add {' '.join(map(draft.run.argument, visible))}"]
