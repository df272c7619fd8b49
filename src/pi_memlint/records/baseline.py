"""Findings that were accepted: in a committed file, or privately for private files."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cached_property, lru_cache

from pi_memlint.errors import UserError
from pi_memlint.records.format1 import Item, path_label, read_list, write_list
from pi_memlint.state import read_if_present
from pi_memlint.views.view import View

BASELINE = ".pi-memlint.baseline"
NEVER_ACCEPTED = ("overwritten-memory", "lost-notes")
_read_list = lru_cache(maxsize=4)(read_list)


class Baseline:
    """Both baselines, as one view has them."""

    def __init__(self, view: View, state_folder: str) -> None:
        self._view = view
        self.private_path = os.path.join(state_folder, "baseline")

    @cached_property
    def committed(self) -> set[Item]:
        return _read_list(BASELINE, self._view.read_record(BASELINE))

    @cached_property
    def private(self) -> set[Item]:
        """The private baseline's items. A damaged one has none, so its findings come back."""
        try:
            return _read_list(self.private_path, read_if_present(self.private_path))
        except (OSError, UserError):
            return set()

    def accepts(self, rule: str, fingerprints: Iterable[str], *, is_private: bool) -> bool:
        committed, private = self._fingerprints
        return rule not in NEVER_ACCEPTED and any(
            known in committed or (is_private and known in private) for known in fingerprints
        )

    @cached_property
    def _fingerprints(self) -> tuple[set[str], set[str]]:
        """Those of each baseline. The labels beside them are only for people to read."""
        return {known for _, known in self.committed}, {known for _, known in self.private}


def baseline_item(masked_path: str, rule: str, fingerprint: str) -> Item:
    return f"{path_label(masked_path) or '.'} {rule}", fingerprint


def baseline_bytes(items: Iterable[Item]) -> bytes:
    return write_list("baseline", items)
