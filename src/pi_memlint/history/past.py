"""What the judges of claims and of activity need of a history."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from typing import TYPE_CHECKING, Protocol

from pi_memlint.cache import Cache
from pi_memlint.git.repository import Repository
from pi_memlint.history.sightings import Sighting
from pi_memlint.memory.file import MemoryFile
from pi_memlint.views.view import View

if TYPE_CHECKING:
    from pi_memlint.history.line_origins import LineOrigins
    from pi_memlint.history.removed_paths import RemovedPaths


class Past:
    """A history that has commits, with what the judges of claims need of it."""

    def __init__(self, history: _History, repository: Repository, tip: str, cache: Cache) -> None:
        self.history = history
        self.repository = repository
        self.tip = tip
        self.cache = cache
        self.view = history.view
        self.today = history.today
        self.memory_folders = history.memory_folders
        self.sighting: Callable[[MemoryFile, str], Sighting] = history.sighting


class _History(Protocol):
    view: View
    today: date
    unknown: set[str]
    memory_folders: tuple[str, ...]

    @property
    def origins(self) -> LineOrigins: ...

    @property
    def removed(self) -> RemovedPaths: ...

    def sighting(self, file: MemoryFile, line: str) -> Sighting: ...
