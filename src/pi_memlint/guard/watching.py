"""One project's memory, or the home folder's, as the guard follows it through a session."""

import os
from collections.abc import Collection, Iterable

from pi_memlint import paths
from pi_memlint.engine.outcomes import Outcome, members_of
from pi_memlint.engine.runner import Selection
from pi_memlint.guard.sighted import Sighted
from pi_memlint.linter import Linter
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.rules.truth import TRUTH_RULES

# No write makes a claim untrue or changes what git tracks, and only a person can review.
_NEVER_CAUSED = (*TRUTH_RULES, "context-index-stale", "private-file-tracked", "unreviewed-share")


class Watched:
    """A linter, and what it found at the last look, so that what a write causes can be told."""

    def __init__(self, linter: Linter, *, is_resident: bool) -> None:
        """A guard that is not resident passes what it found on to its next process, in a file."""
        self.linter = linter
        self._is_resident = is_resident
        self._known = None if is_resident else Sighted.read(linter.state_folder)
        self._files: list[MemoryFile] = []
        self._roots: list[str] = []

    def relative(self, path: str) -> str:
        """An absolute path as the linter spells it."""
        root = self.linter.location.root
        inside = next(
            (p for p in (path, os.path.realpath(path)) if paths.is_native_within(p, root)), None
        )
        return paths.from_native(os.path.relpath(inside, root) if inside else path)

    def look(self, changed: Collection[str] = ()) -> Workspace:
        """Memory as it is now, with copies kept. Naming what has `changed` spares a listing."""
        self.linter.redactor.forget()
        workspace = self.linter.open(changed=changed or self._roots)
        self._roots = [
            ".pi",
            *(root for layout in workspace.all_layouts for root in layout.roots()),
        ]
        return workspace

    def search_again(self) -> None:
        """Have the next look search for new projects too."""
        self._roots = []

    def news(self, workspace: Workspace) -> list[Outcome]:
        """The warnings and errors that were not there when this was last asked."""
        files, known = list(workspace.files.values()), self._known
        if files == self._files and known:
            return []
        found = self.linter.find(workspace, Selection(ignore=_NEVER_CAUSED))
        run = self.linter.run_on(workspace)
        names = [
            (o, {m.fingerprint for m in members_of(o, run)}) for o in found if o.severity != "info"
        ]
        self._files, self._known = files, Sighted.of(files, (n for _, ns in names for n in ns))
        if not self._is_resident and self._known != known:
            self._known.write(self.linter.state_folder)
        return [outcome for outcome, members in names if known and members - known.findings]


def under(workspace: Workspace, places: Iterable[str]) -> list[MemoryFile]:
    """The memory files at or below these paths."""
    wanted = [paths.nfc(workspace.view.real_path(place) or place) for place in places]
    return [
        file
        for file in workspace.files.values()
        if file.role != "instructions"
        and any(paths.is_within(paths.nfc(file.path), w) for w in wanted)
    ]
