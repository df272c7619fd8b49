"""One project's memory, or the home folder's, as the guard follows it through a session."""

import json
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.engine.core import Engine
from pi_memlint.engine.outcomes import Outcome, members_of
from pi_memlint.engine.runner import Selection
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.rules.truth import TRUTH_RULES
from pi_memlint.state import read_if_present, write_private
from pi_memlint.text import digest

# No write makes a claim untrue or changes what git tracks, and only a person can review.
_NEVER_CAUSED = (*TRUTH_RULES, "context-index-stale", "private-file-tracked", "unreviewed-share")


class GuardState(NamedTuple):
    """What the guard saw at its last look, as digests."""

    files: str
    findings: frozenset[str]


class Watched:
    """An engine, and what it found at the last look, so that what a write causes can be told."""

    def __init__(self, engine: Engine, *, is_resident: bool) -> None:
        """A guard that is not resident passes what it found on to its next process, in a file."""
        self.engine = engine
        self._state_file = None if is_resident else os.path.join(engine.state_folder, "guard.json")
        self._state = _read_state(self._state_file) if self._state_file else None

    def relative(self, path: str) -> str:
        """An absolute path as the engine spells it."""
        root = self.engine.location.root
        inside = next(
            (p for p in (path, os.path.realpath(path)) if paths.is_native_within(p, root)), None
        )
        return paths.from_native(os.path.relpath(inside, root) if inside else path)

    def look(self, around: Collection[str] | None = ()) -> Workspace:
        """Memory as it is now, with copies kept. Only with None is the tree searched again."""
        self.engine.redactor.forget()
        return self.engine.open(around=None if around is None else [".pi", *around])

    def new_findings(self, workspace: Workspace) -> list[Outcome]:
        """The warnings and errors that were not there when this was last asked."""
        earlier = self._state
        files = digest(" ".join(f"{file.path} {file.key}" for file in workspace.files.values()))
        if earlier and earlier.files == files:
            return []
        run = self.engine.run_on(workspace)
        found = [
            (outcome, {member.fingerprint for member in members_of(outcome, run)})
            for outcome in self.engine.find(workspace, Selection(ignore=_NEVER_CAUSED))
            if outcome.severity != "info" and self.engine.location.covers(outcome.problem.path)
        ]
        self._state = GuardState(files, frozenset().union(*(members for _, members in found)))
        if self._state_file:
            with suppress(OSError):
                data = json.dumps([files, list(self._state.findings)]).encode()
                write_private(self._state_file, data, durable=False)
        return [outcome for outcome, members in found if earlier and members - earlier.findings]


def _read_state(path: str) -> GuardState | None:
    with suppress(OSError, ValueError, TypeError):
        files, findings = json.loads(read_if_present(path) or b"")
        return GuardState(files, frozenset(findings))
    return None


def under(workspace: Workspace, places: Iterable[str]) -> list[MemoryFile]:
    """The memory files at or below these paths."""
    wanted = [paths.nfc(workspace.view.real_path(place) or place) for place in places]
    return [
        file
        for file in workspace.files.values()
        if file.role != "instructions"
        and any(paths.is_within(paths.nfc(file.path), w) for w in wanted)
    ]
