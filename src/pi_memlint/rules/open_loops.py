"""To-dos, waits and known issues that have probably been dealt with."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from datetime import date

from pi_memlint.markdown.document import LooseEnd, OpenPull, OpenStatus, TodoList, Until
from pi_memlint.memory.entries import category, entry_date, lifetime_fields
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.notes import Note
from pi_memlint.model import Problem, Severity, Span
from pi_memlint.rules.scopes import Run, file_rule
from pi_memlint.stores.layout import CURRENT
from pi_memlint.text import line_end, plural

_DAYS_OPEN = 30


@file_rule(*CURRENT, "log")
def open_loop(file: MemoryFile, run: Run) -> Iterator[Problem]:
    if not file.document.loose_ends or file.daily_folder or file.is_named_for_a_day:
        return
    reported = -1
    for end in file.document.loose_ends:
        if isinstance(end, OpenPull):
            yield from _merged(run, file, end)
        elif not isinstance(end, Until) and end.span[0] > reported:
            extent = _extent(file, end)
            if problem := _aged(run, file, end, extent):
                reported = extent[1] - 1 if isinstance(end, TodoList) else extent[1]
                yield problem


def _extent(file: MemoryFile, end: TodoList | OpenStatus) -> Span:
    """What is open: a section, the list that a tagged item is in, or an entry with a status."""
    start, line_ends = end.span
    if isinstance(end, TodoList):
        return start, end.end
    if end.is_tagged_item:
        blank = file.text.find("\n\n", line_ends)
        return start, len(file.text) if blank < 0 else blank
    entry = file.entry_at(start)
    return entry.span if entry else end.span


def _aged(run: Run, file: MemoryFile, end: TodoList | OpenStatus, extent: Span) -> Problem | None:
    entries = file.entries_within(extent)
    if any(lifetime_fields(e) or run.settings.has_lifetime(category(file, e)) for e in entries):
        return None
    days = list(filter(None, (entry_date(entry, run.today) for entry in entries)))
    day = max(days) if days else _written(run, file, end.span, extent)
    verified = run.verdicts.verified_on(Note.at(file, extent[0]))
    day = day and max(day, verified or day)
    if day is None or (age := (run.today - day).days) <= _DAYS_OPEN:
        return None
    activity = run.history.about(file).activity
    is_likely = isinstance(end, OpenStatus) or (
        not end.is_a_backlog and activity and activity.many_commits_followed(day)
    )
    severity: Severity | None = None if is_likely else "info"
    first = extent[0], line_end(file.text, extent[0])
    is_entry = len(entries) == 1 and entries[0].span[0] == extent[0]
    title = file.title(entries[0]) if is_entry else file.quote(first).lstrip("#-*+ ")
    place = run.argument(file.path, file.lines.number(extent[0]))
    advice = "Delete what is done, or mark it so."
    if file.entry_at(extent[0]):
        advice += f" If all is still open, run `pi-memlint renew {place}`."
    others = _tagged_items_in(file, extent) - 1 if _is_a_tagged_item(end) else 0
    more = f" (and {others:,} more in its list)" if others > 0 else ""
    message = f'"{title}"{more} was last known to be open on {day}, {plural(age, "day")} ago'
    return Problem(file.path, message, advice, first, extent, severity)


def _tagged_items_in(file: MemoryFile, extent: Span) -> int:
    ends = file.document.loose_ends
    first, last = (bisect_left(ends, at, key=lambda end: end.span[0]) for at in extent)
    return sum(map(_is_a_tagged_item, ends[first:last]))


def _is_a_tagged_item(end: LooseEnd) -> bool:
    return isinstance(end, OpenStatus) and end.is_tagged_item


def _written(run: Run, file: MemoryFile, line: Span, extent: Span) -> date | None:
    """When an undated part was written, by git, or else when it was first seen."""
    if file.tracked:
        return run.history.origins.last_written(file, extent)
    return date.fromordinal(run.history.writing.sighting(file, line[0]).day)


def _merged(run: Run, file: MemoryFile, pull: OpenPull) -> Iterator[Problem]:
    span, number = pull
    activity = run.history.about(file).activity
    if activity and (commit := activity.merge_of(number)):
        message = f"{file.quote(span)} is called open, and was merged by {commit[:7]}"
        yield Problem(file.path, message, "Say that it is merged, or delete the line.", span)
