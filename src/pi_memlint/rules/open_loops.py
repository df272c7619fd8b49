"""To-dos, waits and known issues that have probably been dealt with."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date

from pi_memlint.history.sightings import line_key
from pi_memlint.markdown.document import LooseEnd
from pi_memlint.memory.ages import category, entry_date, lifetime_fields
from pi_memlint.memory.file import MemoryFile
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
        kind, span, _ = end
        if kind == "pull":
            yield from _merged(run, file, end)
        elif kind != "until" and span[0] > reported:
            extent = _extent(file, end)
            if problem := _aged(run, file, end, extent):
                reported = extent[1] - (kind == "heading")
                yield problem


def _extent(file: MemoryFile, end: LooseEnd) -> Span:
    """What is open: a section, the list that a tagged item is in, or an entry with a status."""
    kind, span, last = end
    if kind == "heading":
        return span[0], last
    if not last:
        entry = file.entry_at(span[0])
        return entry.span if entry else span
    blank = file.text.find("\n\n", last)
    return span[0], len(file.text) if blank < 0 else blank


def _aged(run: Run, file: MemoryFile, end: LooseEnd, extent: Span) -> Problem | None:
    kind, span, _ = end
    entries = file.entries_within(extent)
    if any(lifetime_fields(e) or run.settings.has_lifetime(category(file, e)) for e in entries):
        return None
    days = list(filter(None, (entry_date(entry, run.today) for entry in entries)))
    day = max(days) if days else _written(run, file, span, extent)
    if day is None or (age := (run.today - day).days) <= _DAYS_OPEN:
        return None
    activity = run.history.about(file).activity
    is_likely = kind == "status" or (activity and activity.many_commits_followed(day))
    severity: Severity | None = None if is_likely else "info"
    first = extent[0], line_end(file.text, extent[0])
    is_entry = len(entries) == 1 and entries[0].span[0] == extent[0]
    title = file.title(entries[0]) if is_entry else file.quote(first).lstrip("#-*+ ")
    place = run.argument(file.path, file.lines.number(extent[0]))
    advice = "Delete what is done, or mark it so."
    if file.entry_at(extent[0]):
        advice += f" If all is still open, run `pi-memlint renew {place}`."
    message = f'"{title}" has been open since {day}, for {plural(age, "day")}'
    return Problem(file.path, message, advice, first, extent, severity)


def _written(run: Run, file: MemoryFile, line: Span, extent: Span) -> date | None:
    """When an undated part was written, by git, or else when it was first seen."""
    activity = run.history.activity
    if file.tracked:
        return activity.last_written(file, extent) if activity else None
    return date.fromordinal(run.history.sighting(file, line_key(file, line[0])).day)


def _merged(run: Run, file: MemoryFile, end: LooseEnd) -> Iterator[Problem]:
    _, span, number = end
    activity = run.history.about(file).activity
    if activity and (commit := activity.merged_pull_requests.get(number)):
        message = f"{file.quote(span)} is called open, and was merged by {commit[:7]}"
        yield Problem(file.path, message, "Say that it is merged, or delete the line.", span)
