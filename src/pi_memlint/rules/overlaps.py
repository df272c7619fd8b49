"""Entries that treat one subject, and so drift apart."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from functools import partial
from itertools import filterfalse, pairwise
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.memory.entries import body_of, entry_date
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import StoreContent
from pi_memlint.model import Problem, Span
from pi_memlint.patterns import pattern
from pi_memlint.records.format1 import identity_of
from pi_memlint.rules.duplicates import repeats_in
from pi_memlint.rules.problems import place_seen_from
from pi_memlint.rules.scopes import Run, store_rule
from pi_memlint.similar import SourcedText, words_of
from pi_memlint.stores.layout import AGEING
from pi_memlint.text import count_lines, line_end, line_start, overlapping

_MOST_NAMED = 3
_MOST_ENTRIES_MERGED = 3
"""A file with more is about other things too, and merging it whole is no advice."""

_SHORTEST = 150
"""In bytes. Shorter texts share words by chance."""
_SHORTEST_NOTE = 12
_TERMS_IN_COMMON = 17
"""With fewer, two texts mostly share a template, or a short fact that both need."""
_MOST_LINES = 30
_SERIES = 50
"""So many short notes that differ only in their numbers were written by a loop."""
_ADDRESS = pattern(r"://\S++")
_TITLED = ("piagent", "section", "topic")


class Section(NamedTuple):
    """An entry or one of its sections, by where it starts."""

    file: MemoryFile
    start: int


class Overlap(NamedTuple):
    """Parts of a store that treat one subject. The latest comes last."""

    parts: list[Section]
    is_slight: bool
    """Whether they have only little in common."""


class _Likeness(NamedTuple):
    """A hash that entries share, and how many of them it takes to make a group."""

    hash: int
    fewest: int


_Position = tuple[int, int]
"""A part as the cache has it: its file's number in the store, and its start."""


@store_rule()
def overlapping_entries(content: StoreContent, run: Run) -> Iterator[Problem]:
    for overlap in overlaps_in(content, run):
        yield _problem(run, overlap.parts, is_slight=overlap.is_slight)


def overlaps_in(content: StoreContent, run: Run) -> list[Overlap]:
    files = content.with_role(*AGEING)

    def day(part: Section) -> date:
        entry = part.file.entry_at(part.start)
        return (entry and entry_date(entry, run.today)) or date.min

    groups = content.cached(["overlaps", *content.state_of(files)], partial(_groups, content))
    return [
        Overlap(
            sorted((Section(files[number], start) for number, start in group), key=day), is_slight
        )
        for group, is_slight in groups
    ]


def _groups(content: StoreContent) -> list[tuple[list[_Position], bool]]:
    """Each group, with whether it is slight. Repeats are left out: another rule reports them."""
    repeats = {(file, entry.start) for group in repeats_in(content) for file, entry in group[1:]}
    places: dict[SourcedText, list[_Position]] = defaultdict(list)
    alike: dict[_Likeness, list[_Position]] = defaultdict(list)
    for number, file in enumerate(content.with_role(*AGEING)):
        for entry_start, start, text in file.derived(_comparable_parts):
            if (file, entry_start) not in repeats:
                places[text].append((number, start))
        for start, likeness in file.derived(_likenesses):
            if (file, start) not in repeats:
                alike[likeness].append((number, start))
    links = [group for likeness, group in alike.items() if len(group) >= likeness.fewest]
    slight: list[list[_Position]] = []
    for one, other, shared_terms in content.subjects.close_pairs(places.keys()):
        (slight if shared_terms < _TERMS_IN_COMMON else links).append(places[one] + places[other])
    linked = {position for link in links for position in link}
    slight = [link for link in slight if linked.isdisjoint(link)]
    return [(group, found is slight) for found in (links, slight) for group in _joined(found)]


def _comparable_parts(file: MemoryFile) -> list[tuple[int, int, SourcedText]]:
    """Each entry whole, or a long one by section: the entry's start, the part's, and its text."""
    parts = []
    for entry in file.entries:
        if entry.end - entry.start <= _SHORTEST // 3:
            continue
        cuts = [entry.start, entry.end]
        if file.text.count("\n", *entry.span) >= _MOST_LINES:
            inside = overlapping(
                file.document.headings, max(entry.start, entry.title[1]), entry.end
            )
            starts = (line_start(file.text, start) for start, _ in inside)
            cuts[1:1] = [start for start in starts if start > entry.start]
        for start, end in pairwise(cuts):
            title = file.raw(entry.title) if start == entry.start else ""
            text = f"{title}\n{body_of(file, entry, (start, end))}"
            if len(text.encode(errors="replace")) >= _SHORTEST:
                parts.append((entry.start, start, SourcedText(file.path, _ADDRESS.sub(" ", text))))
    return parts


def _likenesses(file: MemoryFile) -> list[tuple[int, _Likeness]]:
    """What entries share that differ only in their numbers, or have one title in one handbook."""
    found = []
    # The parts that `split` makes of a shared handbook are still that handbook.
    is_part = paths.name_of(paths.parent(file.place)) == "parts"
    folder = paths.parent(paths.parent(file.place) if is_part else file.place)
    for entry in file.entries:
        text = file.raw(entry.span)
        words = text.encode(errors="replace").translate(None, b"0123456789")
        if len(words) >= _SHORTEST_NOTE:
            found.append(
                (entry.start, _Likeness(hash(words), 2 if len(text) >= 2 * _SHORTEST else _SERIES))
            )
        if (is_part or file.role == "handbook") and entry.dialect in _TITLED:
            title = " ".join(words_of(file.raw(entry.title)))
            found += [(entry.start, _Likeness(hash((folder, title)), 2))] if title else []
    return found


def _joined(links: list[list[_Position]]) -> list[list[_Position]]:
    """The sets that the links connect."""
    group_of: dict[_Position, list[_Position]] = {}
    for first, *others in links:
        for other in others:
            one, two = (group_of.setdefault(place, [place]) for place in (first, other))
            if one is not two:
                small, large = sorted((one, two), key=len)
                large += small
                group_of.update(dict.fromkeys(small, large))
    return sorted(map(sorted, {id(group): group for group in group_of.values()}.values()))


def _problem(run: Run, group: list[Section], *, is_slight: bool) -> Problem:
    file, start = group[-1]
    other, at = next((part for part in reversed(group) if part.file is not file), group[-2])
    line = other.lines.number(at)
    others = [Section(other, at), *(part for part in group[-2::-1] if part != (other, at))]
    where = ", ".join(place_seen_from(run, file, *part) for part in others[:_MOST_NAMED])
    more = f", and {len(others) - _MOST_NAMED:,} more" if others[_MOST_NAMED:] else ""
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
    pair = Section(file, start), Section(other, at)
    is_harmless = len(group) == 2 and (_sums_up(*pair) or _sums_up(*reversed(pair)))
    is_harmless |= other is not file and _are_records(file, other)
    # Other agents keep a summary beside the details on purpose.
    is_harmless |= other is not file and bool(
        run.lowered_for_another_agent(file, "overlapping-entries", "info")
    )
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


def _sums_up(one: Section, other: Section) -> bool:
    """Whether one part is the shorter, and points at the other's file."""
    short, long = (file.raw(_extent(file, start)) for file, start in (one, other))
    stem, name = paths.stem_of(other.file.place), other.file.raw(other.file.document.name or (0, 0))
    links = (f"{stem}.md", f"[[{stem}", f"[[{name or stem}")
    # A handbook is there to sum up, and may list the files elsewhere in it.
    pointing = one.file.text if one.file.role == "handbook" else short
    is_shorter = one.file is not other.file and len(short) < len(long)
    return is_shorter and any(link in pointing for link in links)
