"""The backup for `undo`: what the last writing command found, and what it left."""

import json
import os
from base64 import b64decode, b64encode
from typing import NamedTuple

from pi_memlint.errors import UserError
from pi_memlint.state import read_if_present, write_private
from pi_memlint.text import digest

_FORMAT = 1


class Step(NamedTuple):
    """One write. None stands for an absent file."""

    path: str
    before: bytes | None
    mode: int | None
    after: str | None
    """The digest of what was written."""


class Journal:
    """The steps of one command, saved before they are taken."""

    def __init__(self, state_folder: str, root: str, command: str = "") -> None:
        self.path = os.path.join(state_folder, "undo.json")
        self.command = command
        """The command line, masked."""
        self.steps: list[Step] = []
        self.folders: list[str] = []
        """Those that the command created."""
        self.index_entries: list[str] = []
        """What it removed from git's index, as `git update-index --index-info` reads it."""
        self._root = root

    @property
    def name(self) -> str:
        """The command without its arguments."""
        return self.command.partition(" ")[0]

    def save(self) -> None:
        steps = [
            [
                self._portable(s.path),
                None if s.before is None else b64encode(s.before).decode(),
                s.mode,
                s.after,
            ]
            for s in self.steps
        ]
        document = {
            "format": _FORMAT,
            "command": self.command,
            "steps": steps,
            "folders": list(map(self._portable, self.folders)),
            "index": self.index_entries,
        }
        write_private(self.path, json.dumps(document).encode())

    def load(self) -> None:
        data = read_if_present(self.path)
        if data is None:
            raise UserError("there is nothing to undo.")
        try:
            document = json.loads(data)
            if document["format"] > _FORMAT:
                raise UserError("a newer pi-memlint made the backup; undo with that one.")
            self.command = document["command"]
            self.steps = [
                Step(
                    os.path.join(self._root, path),
                    None if before is None else b64decode(before),
                    mode,
                    after,
                )
                for path, before, mode, after in document["steps"]
            ]
            self.folders = [os.path.join(self._root, folder) for folder in document["folders"]]
            self.index_entries = document["index"]
        except (ValueError, KeyError, TypeError):
            raise UserError(
                f"the backup in {self.path} is damaged, so nothing was undone."
            ) from None

    def _portable(self, path: str) -> str:
        """The path from the root where possible, so that a copy of the project undoes its own
        files."""
        return path.removeprefix(os.path.join(self._root, ""))


def digest_of(data: bytes | None) -> str | None:
    return None if data is None else digest(data)
