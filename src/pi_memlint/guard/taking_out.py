"""Takes a secret out of memory again, if a call has just put it there."""

import os
from contextlib import suppress

from pi_memlint.engine.outcomes import Outcome
from pi_memlint.engine.runner import Selection
from pi_memlint.errors import UserError
from pi_memlint.guard.calls import Call, letters_of
from pi_memlint.guard.watching import Watched
from pi_memlint.guard.watchlist import CallStart, has_changed_since
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Edit
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.replacing import replace_files
from pi_memlint.repair.writer import locked


def take_out(call: Call, start: CallStart, watched: Watched, now: Workspace) -> list[Outcome]:
    """Mask each secret that the call spelled out and that no note held before, and return those.

    There is no backup for `undo`, since that would keep the secret.
    """
    engine, taken = watched.engine, []
    held = {call.letters[first:last] for first, last in start.held}
    for file in now.files.values():
        if not (file.secrets and engine.location.covers(file.path)):
            continue
        with suppress(UserError, OSError):  # A secret that stays is reported as any other.
            if not has_changed_since(start.time, os.stat(watched.absolute(file.path))):
                continue
            selection = Selection.only(["secret"], files=[file.path], honours_comments=False)
            own = [
                outcome
                for outcome in engine.find(now, selection)
                if outcome.file is file and outcome.severity == "error"
                if (value := outcome.flagged_text)
                and call.spells(value)
                and letters_of(value) not in held
                and not any(_had(other, value, watched) for other in now.files.values())
            ]
            if own:
                _mask(own, watched, now)
                taken += own
    return taken


def _had(file: MemoryFile, value: str, watched: Watched) -> bool:
    """Whether an earlier line has the value, which nothing showed to be a secret until now."""
    lines = file.text.split("\n") if value in file.text else []
    return any(value in line and watched.has_seen(line) for line in lines)


def _mask(secrets: list[Outcome], watched: Watched, now: Workspace) -> None:
    fixes = filter(None, (outcome.problem.fix for outcome in secrets))
    edits = [change for fix in fixes for change in fix.plan(True) if isinstance(change, Edit)]
    draft = Draft(watched.engine, now)
    draft.apply(edits, keeps_review=False)
    with locked(folder := watched.engine.state_folder, "lock"):
        replace_files(draft.writes(), folder)
