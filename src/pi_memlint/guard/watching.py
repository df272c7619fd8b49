"""One project's memory, or the home folder's, as the guard follows it through a session."""

import json
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import NamedTuple
from zlib import crc32

from pi_memlint import paths
from pi_memlint.engine.core import Engine
from pi_memlint.engine.outcomes import Outcome, members_of
from pi_memlint.engine.runner import Selection
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.rules.evidence import CHANGED_EVIDENCE
from pi_memlint.rules.truth import TRUTH_RULES
from pi_memlint.state import read_if_present, write_private
from pi_memlint.text import digest

# These come of changes to the code or to what git tracks, and only a person can review.
_NOT_CAUSED_BY_WRITING = (
    *(*TRUTH_RULES, CHANGED_EVIDENCE),
    *("context-index-stale", "private-file-tracked", "unreviewed-share"),
)


class GuardState(NamedTuple):
    """What the guard saw at its last look, as digests."""

    files: str
    findings: frozenset[str]
    lines: frozenset[int]
    """A checksum of each masked line."""


class Watched:
    """An engine, and what it found at the last look, so that what a call causes can be told."""

    def __init__(self, engine: Engine, *, is_resident: bool) -> None:
        """A guard that is not resident passes what it found on to its next process, in a file."""
        self.engine = engine
        self._state_file = None if is_resident else os.path.join(engine.state_folder, "guard.json")
        self._state = _read_state(self._state_file) if self._state_file else None

    def relative(self, path: str) -> str:
        """An absolute path as the engine spells it."""
        root, real = self.engine.location.root, os.path.realpath(path)
        inside = next((p for p in (path, real) if paths.is_native_within(p, root)), None)
        return paths.from_native(os.path.relpath(inside, root) if inside else real)

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.engine.location.root, paths.to_native(path)))

    def look(self, around: Collection[str] | None = ()) -> Workspace:
        """Memory as it is now, with copies kept. Only with None is the tree searched again."""
        self.engine.redactor.forget()
        return self.engine.open(around=None if around is None else [".pi", *around])

    def has_seen(self, line: str) -> bool:
        """Whether memory had this line at the last look."""
        return self._state is not None and _checksum(line) in self._state.lines

    def new_findings(self, workspace: Workspace) -> list[Outcome]:
        """The warnings and errors since this was last asked, and what is untrue in new lines."""
        earlier, files = self._state, workspace.files.values()
        version = digest(" ".join(f"{file.path} {file.key}" for file in files))
        if earlier and earlier.files == version:
            return []
        run, covers = self.engine.run_on(workspace), self.engine.location.covers
        found = [
            (outcome, list(map(_names_of, members_of(outcome, run))))
            for outcome in self.engine.find(workspace, Selection(ignore=_NOT_CAUSED_BY_WRITING))
            if outcome.severity != "info" and covers(outcome.problem.path)
        ]
        findings = frozenset(name for _, members in found for names in members for name in names)
        lines = frozenset[int]().union(*(file.derived(_checksums) for file in files))
        self._remember(GuardState(version, findings, lines))
        if earlier is None:
            return []
        new = [
            outcome for outcome, members in found if any(map(earlier.findings.isdisjoint, members))
        ]
        return [*new, *self._untrue(workspace, lines - earlier.lines)]

    def _untrue(self, workspace: Workspace, new_lines: frozenset[int]) -> list[Outcome]:
        """What the rules on truth find in these lines, info included."""

        def is_new(file: MemoryFile, offset: int) -> bool:
            return _checksum(file.masked(file.lines.around(offset))) in new_lines

        changed = [
            path
            for path, file in workspace.files.items()
            if self.engine.location.covers(path) and new_lines & file.derived(_checksums)
        ]
        selection = Selection.only(TRUTH_RULES, files=changed, is_new=is_new)
        found = self.engine.find(workspace, selection)
        run = self.engine.run_on(workspace)
        return [
            member
            for outcome in found
            for member in members_of(outcome, run)
            if member.file and member.problem.span and is_new(member.file, member.problem.span[0])
        ]

    def _remember(self, state: GuardState) -> None:
        self._state = state
        if self._state_file:
            with suppress(OSError):
                data = json.dumps(state, default=list).encode()
                write_private(self._state_file, data, durable=False)


def _read_state(path: str) -> GuardState | None:
    with suppress(OSError, ValueError, TypeError):
        files, findings, lines = json.loads(read_if_present(path) or b"")
        return GuardState(files, frozenset(findings), frozenset(lines))
    return None


def _names_of(outcome: Outcome) -> list[str]:
    """By which a finding is known again. Rewording a note below its warning makes no new one."""
    file, span = outcome.file, outcome.problem.span
    if outcome.severity == "error" or not (file and span):
        return [outcome.fingerprint]
    line = file.masked(file.lines.around(span[0]))
    return [outcome.fingerprint, digest(outcome.rule, file.path, line)]


def _checksums(file: MemoryFile) -> frozenset[int]:
    return frozenset(map(_checksum, file.masked().split("\n")))


def _checksum(line: str) -> int:
    return crc32(line.strip().encode(errors="replace"))


def under(workspace: Workspace, places: Iterable[str]) -> list[MemoryFile]:
    """The files at or below these paths."""
    wanted = [paths.nfc(workspace.view.real_path(place) or place) for place in places]
    return [
        file
        for file in workspace.files.values()
        if any(paths.is_within(paths.nfc(file.path), w) for w in wanted)
    ]
