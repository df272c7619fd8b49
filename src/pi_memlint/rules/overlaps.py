"""Entries that treat one subject, and so drift apart."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from functools import partial
from itertools import filterfalse

from pi_memlint import paths
from pi_memlint.memory.ages import entry_date
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import StoreContent
from pi_memlint.model import Problem, Span
from pi_memlint.records.format1 import identity_of
from pi_memlint.rules.duplicates import repeats_in, state_of
from pi_memlint.rules.scopes import Run, store_rule
from pi_memlint.stores.layout import AGEING
from pi_memlint.text import count_lines, line_end

_MOST_ENTRIES_MERGED = 3
"""A file with more is about other things too, and merging it whole is no advice."""

Part = tuple[MemoryFile, int]
"""An entry or one of its sections, by where it starts."""


@store_rule()
def overlapping_entries(content: StoreContent, run: Run) -> Iterator[Problem]:
    for group, is_slight in overlap_groups(content, run):
        yield _problem(run, group, is_slight=is_slight)


def overlap_groups(content: StoreContent, run: Run) -> list[tuple[list[Part], bool]]:
    """The parts of a store that treat one subject, and whether they have only little in common.

    The latest of each group comes last.
    """
    files = content.with_role(*AGEING)
    groups = content.derived(["overlaps", *state_of(files, run)], partial(_groups, content, run))

    def day(part: Part) -> date:
        entry = part[0].entry_at(part[1])
        return (entry and entry_date(entry, run.today)) or date.min

    return [
        (sorted(((files[number], at) for number, at in group), key=day), is_slight)
        for group, is_slight in groups
    ]


def _groups(content: StoreContent, run: Run) -> list[tuple[list[tuple[int, int]], bool]]:
    from pi_memlint.rules.overlap_groups import groups_in

    files, later = content.with_role(*AGEING), {later for later, _ in repeats_in(content, run)}
    places = ((number, entry.start) for number, file in enumerate(files) for entry in file.entries)
    return groups_in(
        files, {place for n, place in enumerate(places) if n in later} if later else set()
    )


def _problem(run: Run, group: list[Part], *, is_slight: bool) -> Problem:
    file, start = group[-1]
    other, at = next((part for part in reversed(group) if part[0] is not file), group[-2])
    line = other.lines.number(at)
    where = f"line {line}" if other is file else f"{run.shown(other.path)}:{line}"
    more = f", and {len(group) - 2:,} more" if len(group) > 2 else ""
    entry, first_line = file.entry_at(start), (start, line_end(file.text, start))
    assert entry
    is_whole = entry.start == start
    title = file.title(entry) if is_whole else file.quote(first_line).lstrip("# ")
    if other is file:
        advice = (
            f"Keep what holds in one, and run `pi-memlint archive {run.argument(file.path, line)}`."
        )
    else:
        source, target = merge_order(file, other)
        advice = "Keep the facts in one place, and put a link in the other."
        lines = count_lines(source.text) + count_lines(target.text)
        if lines < run.settings.max_lines and not source.entries[_MOST_ENTRIES_MERGED:]:
            files = f"{run.argument(source.path)} --into {run.argument(target.path)}"
            advice += f" To make one file of the two, run `pi-memlint merge {files}`."
    pair = (file, start), (other, at)
    is_harmless = len(group) == 2 and (_sums_up(*pair) or _sums_up(*reversed(pair)))
    is_harmless |= other is not file and _are_records(file, other)
    return Problem(
        file.path,
        f'"{title}" treats the same subject as {where}{more}',
        advice,
        first_line,
        identity_of(file, entry) if is_whole else _extent(file, start),
        "info" if is_harmless or is_slight else None,
    )


def merge_order(one: MemoryFile, other: MemoryFile) -> list[MemoryFile]:
    """Which file to merge into which: never a private one into a tracked one, nor the handbook."""
    return sorted((one, other), key=lambda f: (not f.tracked, f.role == "handbook", len(f.text)))


def _extent(file: MemoryFile, start: int) -> Span:
    entry = file.entry_at(start)
    assert entry
    following = file.text.find("\n#", start, entry.end) if start > entry.start else -1
    return start, entry.end if following < 0 else following


def _are_records(one: MemoryFile, other: MemoryFile) -> bool:
    """Whether either is a record of one day, or both are of a numbered series: those stay."""
    names = {"".join(filterfalse(str.isdigit, file.place)) for file in (one, other)}
    return one.is_named_for_a_day or other.is_named_for_a_day or len(names) == 1


def _sums_up(one: Part, other: Part) -> bool:
    """Whether one part is the shorter, and points at the other's file."""
    short, long = (file.raw(_extent(file, start)) for file, start in (one, other))
    stem, name = paths.stem_of(other[0].place), other[0].raw(other[0].document.name or (0, 0))
    links = (f"{stem}.md", f"[[{stem}", f"[[{name or stem}")
    # A handbook is there to sum up, and may list the files elsewhere in it.
    pointing = one[0].text if one[0].role == "handbook" else short
    is_shorter = one[0] is not other[0] and len(short) < len(long)
    return is_shorter and any(link in pointing for link in links)
