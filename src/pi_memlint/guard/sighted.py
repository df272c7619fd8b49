"""What the guard saw at its last look, as digests. Claude Code starts it anew for every call."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from pi_memlint.state import read_if_present, write_private

if TYPE_CHECKING:
    from pi_memlint.memory.file import MemoryFile

_NAME = "guard.json"


class Sighted(NamedTuple):
    texts: frozenset[str]
    """The digest of each file's text, of which a copy has been kept."""
    findings: frozenset[str]
    has_secrets: bool

    @classmethod
    def of(cls, files: list["MemoryFile"], fingerprints: Iterable[str]) -> "Sighted":
        has_secrets = any(file.secret_values for file in files)
        return cls(frozenset(file.key for file in files), frozenset(fingerprints), has_secrets)

    @classmethod
    def read(cls, state_folder: str) -> "Sighted | None":
        with suppress(OSError, ValueError, TypeError):
            data = read_if_present(os.path.join(state_folder, _NAME))
            texts, findings, has_secrets = json.loads(data or b"")
            return cls(frozenset(texts), frozenset(findings), bool(has_secrets))
        return None

    def write(self, state_folder: str) -> None:
        data = json.dumps([list(self.texts), list(self.findings), self.has_secrets]).encode()
        with suppress(OSError):
            write_private(os.path.join(state_folder, _NAME), data, durable=False)
