"""Verdicts: that a reader checked a note against the code, and what would show it wrong.

A record has one verdict a line, so that git's union merge keeps each whole:

    PATH DAY SECONDS verified|unsure [KIND PLACE TEXT]... DIGEST_OF_THE_WORDS

Those on tracked text are in a committed record, and those on private text in the git directory.
"""

from collections.abc import Callable, Iterable
from datetime import date
from functools import cached_property, lru_cache
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.config.settings import Settings
from pi_memlint.errors import UserError
from pi_memlint.history.evidence import Condition
from pi_memlint.memory.entries import category, lifetime_fields
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.notes import Note
from pi_memlint.model import Span
from pi_memlint.records.format1 import Item, path_label, read_list, write_list
from pi_memlint.state import read_if_present
from pi_memlint.text import digest
from pi_memlint.views.view import View

VERDICTS = ".pi-memlint.verified"
EVIDENCE = ("has", "lacks", "absent")
"""The kinds of condition that a reader cites. The two below are recorded for them."""
UNCHANGED = "unchanged"
"""A file that the note names is at one of these versions."""
SEEN = "seen"
"""The note had this likely fault when it was read."""
_EMPTY = "%"


class Verdict(NamedTuple):
    """One reader's finding on one note, with the conditions on which it rests."""

    path: str
    words: str
    """`Note.words`."""
    day: date
    time: int
    """Which of two on one day is the newer."""
    is_sure: bool
    conditions: tuple[Condition, ...]

    def of_kind(self, *kinds: str) -> list[Condition]:
        return [condition for condition in self.conditions if condition.kind in kinds]

    def has_seen(self, rule: str, file: MemoryFile, span: Span) -> bool:
        return seen_finding(rule, file, span) in self.conditions


class Verdicts:
    """Both records, as one view has them."""

    def __init__(
        self,
        view: View,
        private_path: str,
        settings: Settings,
        today: date,
        display: Callable[[str], str],
    ) -> None:
        self.private_path = private_path
        self._view = view
        self._settings = settings
        self._today = today
        self._display = display
        self._shared_bytes = view.read_record(VERDICTS) or b""
        self._private_bytes = self._read_private()
        self.data = self._shared_bytes, self._private_bytes
        """What stands for both records in a cache's key."""

    @property
    def shared(self) -> list[Verdict]:
        return _parse(VERDICTS, self._shared_bytes)

    @property
    def private(self) -> list[Verdict]:
        return _parse(self.private_path, self._private_bytes)

    def path_of(self, file: MemoryFile) -> str:
        """A file's path as the records have it. That of home memory is the same in any worktree."""
        path = self._display(file.path) if paths.is_outside(file.path) else file.path
        return paths.nfc(file.masked_path(path))

    def on(self, note: Note) -> Verdict | None:
        """The verdict that stands on a note, if one does."""
        if not any(self.data):
            return None
        own, orphans = self._by_path.get(self.path_of(note.file), {}), self._orphans
        if not (own or orphans):
            return None
        verdict = own.get(words := note.words) or orphans.get(words)
        return verdict if verdict and self._today <= self.last_day(verdict, note) else None

    def verified_on(self, note: Note) -> date | None:
        """The day of its standing verdict, unless that is unsure."""
        verdict = self.on(note)
        return verdict.day if verdict and verdict.is_sure else None

    def last_day(self, verdict: Verdict, note: Note) -> date:
        """The last day on which a verdict stands. It has the lifetime of its note."""
        fields = lifetime_fields(note.entry) if note.entry else []
        own = [field.lifetime for field in fields if field.kind == "lifetime"]
        kind = category(note.file, note.entry) if note.entry else "default"
        lifetimes = own or [self._settings.default_lifetime(kind)]
        return min(lifetime.last_day(verdict.day) for lifetime in lifetimes)

    @cached_property
    def newest(self) -> list[Verdict]:
        """Of the verdicts on each note, the newest."""
        return [verdict for of_file in self._by_path.values() for verdict in of_file.values()]

    @cached_property
    def evidence(self) -> list[Condition]:
        """All that the newest verdicts cite."""
        return [condition for verdict in self.newest for condition in verdict.of_kind(*EVIDENCE)]

    def is_orphan(self, verdict: Verdict) -> bool:
        """Whether its file is gone. It then stands on the same words in any other."""
        return verdict.path in self._gone

    @cached_property
    def _by_path(self) -> dict[str, dict[str, Verdict]]:
        by_path: dict[str, dict[str, Verdict]] = {}
        for verdict in sorted([*self.shared, *self.private], key=lambda v: (v.day, v.time)):
            by_path.setdefault(verdict.path, {})[verdict.words] = verdict
        return by_path

    @cached_property
    def _gone(self) -> set[str]:
        view = self._view
        in_project = (path for path in self._by_path if not path.startswith(("~/", "/")))
        return {
            path
            for path in in_project
            if not (view.kind(path) if path.isascii() else view.has(path))
        }

    @cached_property
    def _orphans(self) -> dict[str, Verdict]:
        return {w: v for path in sorted(self._gone) for w, v in self._by_path[path].items()}

    def _read_private(self) -> bytes:
        return (self._view.sees_private_files and read_if_present(self.private_path)) or b""


def seen_finding(rule: str, file: MemoryFile, span: Span) -> Condition:
    return Condition(SEEN, rule, digest(file.masked(span))[:12])


def record_bytes(verdicts: Iterable[Verdict]) -> bytes:
    return write_list("verdicts", map(_as_item, verdicts))


def _as_item(verdict: Verdict) -> Item:
    state = "verified" if verdict.is_sure else "unsure"
    conditions = (part for condition in verdict.conditions for part in condition)
    parts = verdict.path, str(verdict.day), str(verdict.time), state, *conditions
    return " ".join(path_label(part) or _EMPTY for part in parts), verdict.words


@lru_cache(maxsize=4)
def _parse(name: str, data: bytes) -> list[Verdict]:
    verdicts = []
    for label, words in sorted(read_list(name, data)):
        parts = [_unescaped(part) if "%" in part else part for part in label.split(" ")]
        try:
            path, day, time, state, *rest = parts
            conditions = tuple(map(Condition._make, zip(*[iter(rest)] * 3, strict=True)))
            when = date.fromisoformat(day), int(time)
        except ValueError:
            raise UserError(
                f"{name} has a line that pi-memlint did not write. Restore the file, or delete it."
            ) from None
        verdicts.append(Verdict(path, words, *when, state == "verified", conditions))
    return verdicts


def _unescaped(part: str) -> str:
    return "" if part == _EMPTY else paths.unescaped(part, errors="surrogateescape")
