"""Entries that say the same thing twice."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from pi_memlint.markdown.document import Entry
from pi_memlint.memory.ages import entry_date
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import StoreContent
from pi_memlint.model import Problem
from pi_memlint.rules.ages import on_entry
from pi_memlint.rules.scopes import Run, store_rule
from pi_memlint.stores.layout import AGEING

if TYPE_CHECKING:
    from pi_memlint.rules.near_duplicates import Sketch

Located = tuple[MemoryFile, Entry]


@store_rule()
def duplicate_entry(content: StoreContent, run: Run) -> Iterator[Problem]:
    files = content.with_role(*AGEING)
    pairs = repeats_in(content, run)
    if not pairs:
        return
    entries = [(file, entry) for file in files for entry in file.entries]
    groups: dict[int, list[Located]] = {}
    for later, first in pairs:
        groups.setdefault(first, [entries[first]]).append(entries[later])
    for group in groups.values():
        original = _original(group, run)
        yield from (_problem(run, repeat, original) for repeat in group if repeat is not original)


def repeats_in(content: StoreContent, run: Run) -> list[tuple[int, int]]:
    """The (later, first) positions, among all the store's entries, of those that say the same."""
    files = content.with_role(*AGEING)
    return content.derived(["repeats", *state_of(files, run)], partial(_repeats, files))


def state_of(files: list[MemoryFile], run: Run) -> list[str]:
    """All that the entries of these files depend on."""
    return [
        *(f"{file.key} {file.role} {file.place}" for file in files),
        str(run.settings.date_order),
    ]


def _repeats(files: list[MemoryFile]) -> list[tuple[int, int]]:
    from pi_memlint.rules.near_duplicates import repeats

    return repeats([sketch for file in files for sketch in file.derived(_sketches)])


def _sketches(file: MemoryFile) -> list[Sketch]:
    from pi_memlint.memory.bodies import body_of, title_of
    from pi_memlint.rules.near_duplicates import Sketch

    return [Sketch(title_of(file, entry), body_of(file, entry)) for entry in file.entries]


def _original(group: list[Located], run: Run) -> Located:
    """The entry that came first: within a file the one higher up, between files the older."""
    original = group[0]
    for located in group[1:]:
        day, earliest = (entry_date(entry, run.today) for _, entry in (located, original))
        if located[0] is not original[0] and day and earliest and day < earliest:
            original = located
    return original


def _problem(run: Run, repeat: Located, original: Located) -> Problem:
    (file, entry), (other, first) = repeat, original
    line = other.lines.number(first.start)
    where = f"line {line}" if other is file else f"{run.shown(other.path)}:{line}"
    place = run.argument(file.path, file.lines.number(entry.start))
    advice = f"Merge the two, or run `pi-memlint archive {place}`."
    return on_entry(file, entry, f"repeats the entry at {where}", advice)
