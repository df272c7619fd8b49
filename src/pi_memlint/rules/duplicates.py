"""Entries that say the same thing twice."""

from __future__ import annotations

from collections.abc import Iterator

from pi_memlint.markdown.document import Entry
from pi_memlint.memory.entries import body_of, entry_date, title_of
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import StoreContent
from pi_memlint.model import Problem
from pi_memlint.rules.problems import entry_place, on_entry, place_seen_from
from pi_memlint.rules.scopes import Run, store_rule
from pi_memlint.similar import Sketch, repeat_groups
from pi_memlint.stores.layout import AGEING

FiledEntry = tuple[MemoryFile, Entry]


@store_rule()
def duplicate_entry(content: StoreContent, run: Run) -> Iterator[Problem]:
    for group in repeats_in(content):
        original = _original(group, run)
        yield from (_problem(run, repeat, original) for repeat in group if repeat is not original)


def repeats_in(content: StoreContent) -> list[list[FiledEntry]]:
    """The groups of a store's entries that say the same, each in the order of the store."""
    files = content.with_role(*AGEING)

    def compare() -> list[list[int]]:
        return repeat_groups([sketch for file in files for sketch in file.derived(_sketches)])

    if not (groups := content.cached(["repeats", *content.state_of(files)], compare)):
        return []
    entries = [(file, entry) for file in files for entry in file.entries]
    return [[entries[position] for position in group] for group in groups]


def _sketches(file: MemoryFile) -> list[Sketch]:
    return [Sketch(title_of(file, entry), body_of(file, entry)) for entry in file.entries]


def _original(group: list[FiledEntry], run: Run) -> FiledEntry:
    """The entry that came first: within a file the one higher up, between files the older."""
    original = group[0]
    for located in group[1:]:
        day, earliest = (entry_date(entry, run.today) for _, entry in (located, original))
        if located[0] is not original[0] and day and earliest and day < earliest:
            original = located
    return original


def _problem(run: Run, repeat: FiledEntry, original: FiledEntry) -> Problem:
    (file, entry), (other, first) = repeat, original
    where = place_seen_from(run, file, other, first.start)
    day, earlier = entry_date(entry, run.today), entry_date(first, run.today)
    # Across files, the other may be the team's copy of a private note.
    spare = first if other is file and day and earlier and earlier < day else entry
    advice = f"Merge the two, or run `pi-memlint archive {entry_place(run, file, spare)}`."
    return on_entry(file, entry, f"repeats the entry at {where}", advice)
