"""Findings that were accepted: in a committed file, or privately for private files."""

import os
from collections.abc import Iterable
from functools import cached_property

from pi_memlint.engine.masking import Masker
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.errors import UserError
from pi_memlint.memory.workspace import Workspace
from pi_memlint.records.format1 import Item, path_label, read_list, write_list
from pi_memlint.state import read_if_present

BASELINE = ".pi-memlint.baseline"
NEVER_ACCEPTED = ("overwritten-memory",)


class Baseline:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._masker = Masker(workspace)
        self.private_path = os.path.join(workspace.state_folder, "baseline")

    @cached_property
    def committed(self) -> set[Item]:
        data = self._workspace.read_record(BASELINE)
        return read_list(BASELINE, data) if data else set()

    @cached_property
    def private(self) -> set[Item]:
        """A damaged one accepts nothing, so its findings come back."""
        try:
            data = read_if_present(self.private_path)
            return read_list(self.private_path, data) if data else set()
        except (OSError, UserError):
            return set()

    def is_private(self, outcome: Outcome) -> bool:
        return outcome.commit is None and self._workspace.view.is_private(outcome.problem.path)

    def item(self, outcome: Outcome) -> Item:
        path = self._masker.mask(self._workspace.analyser.mask_name(outcome.problem.path))
        return f"{path_label(path) or '.'} {outcome.rule}", outcome.fingerprint

    def accepts(self, outcome: Outcome) -> bool:
        if outcome.rule in NEVER_ACCEPTED or not (self.committed or self.private):
            return False
        committed, private = self._fingerprints
        known_as = outcome.fingerprint
        return known_as in committed or (known_as in private and self.is_private(outcome))

    @cached_property
    def _fingerprints(self) -> tuple[set[str], set[str]]:
        """The labels are only for people to read."""
        return {known for _, known in self.committed}, {known for _, known in self.private}


def baseline_bytes(items: Iterable[Item]) -> bytes:
    return write_list("baseline", items)
