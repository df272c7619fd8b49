"""From a command's arguments to the files and entries that they name."""

import os
from collections.abc import Sequence

from pi_memlint import paths
from pi_memlint.engine.core import Engine
from pi_memlint.errors import UserError
from pi_memlint.markdown.document import Entry
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.notes import ID_LENGTH, Note
from pi_memlint.memory.workspace import Workspace
from pi_memlint.patterns import pattern
from pi_memlint.review.listing import note_ids
from pi_memlint.stores.instructions import is_instruction_file

_ID = pattern(f"[0-9a-f]{{{ID_LENGTH}}}")


def split_place(argument: str) -> tuple[str, int]:
    """The file and line of `FILE:LINE`, or of `FILE:LINE:COLUMN` as reports print it."""
    path, _, line = argument.rpartition(":")
    head, _, before = path.rpartition(":")
    if before.isdecimal() and line.isdecimal() and not os.path.lexists(path):
        path, line = head, before
    if not path or not line.isdecimal() or len(line) > 9:
        raise UserError(
            f"`{argument}` names no line; write FILE:LINE, as findings show it, or an id."
        )
    return path, int(line)


def is_an_id(argument: str) -> bool:
    return _ID.fullmatch(argument) is not None and not os.path.lexists(argument)


def files_named_by(arguments: Sequence[str]) -> list[str]:
    """The file in each argument that is a file or `FILE:LINE`, and so no id."""
    places = (argument for argument in arguments if not is_an_id(argument))
    return [place if os.path.isfile(place) else split_place(place)[0] for place in places]


def named_notes(engine: Engine, workspace: Workspace, arguments: Sequence[str]) -> list[Note]:
    """The note that each argument names, by its id or as `FILE:LINE`."""
    run, scope, notes = engine.run_on(workspace), iter(engine.location.scope), []
    files = workspace.files.values() if any(map(is_an_id, arguments)) else ()
    by_id = {name: note for file in files for note, name in note_ids(file, run).items()}
    for argument in arguments:
        if not is_an_id(argument):
            file = named_file(engine, workspace, next(scope))
            notes.append(Note.of(file, entry_on_line(engine, file, split_place(argument)[1])))
        elif argument in by_id:
            notes.append(by_id[argument])
        else:
            raise UserError(
                f"no entry has the id `{argument}`. An id ends when its entry is reworded or "
                "moved; name it as FILE:LINE, or see `pi-memlint review --all --format text`."
            )
    return list(dict.fromkeys(notes))


def entry_of(note: Note) -> Entry:
    if note.entry is None:
        raise UserError(f'"{note.title}" is a line outside any entry; edit it instead.')
    return note.entry


def files_at(engine: Engine, workspace: Workspace, path: str) -> list[MemoryFile]:
    """The memory file at a path from the root, or all those in a folder."""
    wanted = paths.nfc(path)
    found = [
        file
        for file in workspace.files.values()
        if file.store
        and any(paths.is_within(paths.nfc(p), wanted) for p in (file.path, file.place))
    ]
    if not found and is_instruction_file(path):
        shown = engine.location.display(path)
        raise UserError(f"{shown} is an instruction file, and this command is for memory.")
    if not found:
        raise UserError(
            f"{engine.location.display(path)} is not in a memory store that pi-memlint knows."
        )
    return found


def named_file(engine: Engine, workspace: Workspace, path: str | None = None) -> MemoryFile:
    """The memory file at a path that the user named; by default, the first."""
    path = engine.location.scope[0] if path is None else path
    if workspace.view.kind(path) == "folder":
        raise UserError(f"{engine.location.display(path)} is a folder; name one file.")
    file = workspace.files.get(workspace.view.real_path(path) or path)
    if file is None or file.role != "instructions":
        file = files_at(engine, workspace, path)[0]
    if file.error:
        raise UserError(f"cannot read {engine.location.display(path)}: {file.error.reason}.")
    return file


def entry_on_line(engine: Engine, file: MemoryFile, line: int) -> Entry:
    last = file.lines.number(len(file.text.rstrip("\n")))
    if not 1 <= line <= last:
        raise UserError(
            f"{engine.location.display(file.path)} has no line {line}; it ends at line {last}."
        )
    if entry := file.entry_at(file.lines.span(line)[0]):
        return entry
    starts = [file.lines.number(entry.start) for entry in file.entries]
    hint = (
        f" The nearest starts on line {min(starts, key=lambda n: abs(n - line))}." if starts else ""
    )
    raise UserError(f"line {line} of {engine.location.display(file.path)} is in no entry.{hint}")


def chosen_for_sharing(
    engine: Engine, workspace: Workspace, named: Sequence[str] = ()
) -> list[MemoryFile]:
    """The files named, or else the handbook. A folder stands for what may be shared in it."""
    if not named:
        return [_handbook(engine, workspace)]
    chosen = [
        file
        for path in named
        for file in files_at(engine, workspace, path)
        if workspace.view.kind(path) != "folder" or not _is_private_in(file, path)
    ]
    return list(dict.fromkeys(chosen))


def _is_private_in(file: MemoryFile, folder: str) -> bool:
    return bool(file.layout.never_shared(file.place)) and not file.layout.never_shared(
        f"{folder}/_"
    )


def _handbook(engine: Engine, workspace: Workspace) -> MemoryFile:
    """The handbook of the project around the working directory, or the only one."""
    handbooks: Sequence[MemoryFile] = [
        f for f in workspace.files.values() if f.place == f.layout.handbook
    ]
    here = paths.from_native(os.path.relpath(os.getcwd(), workspace.view.root))
    around = [file for file in handbooks if paths.is_within(here, file.layout.folder)]
    if around or len(handbooks) == 1:
        return max(around or handbooks, key=lambda file: len(file.layout.folder))
    if handbooks:
        listed = ", ".join(engine.location.display(file.path) for file in handbooks[:5])
        raise UserError(f"there are several handbooks ({listed}); name one.")
    raise UserError("there is no handbook at .pi/memory/MEMORY.md; name a file.")
