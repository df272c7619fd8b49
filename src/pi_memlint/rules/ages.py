"""Dates and lifetimes of entries."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import date
from functools import partial

from pi_memlint.edits.fields import add_field, date_file, lacks_room
from pi_memlint.markdown.document import Entry, Field, Until
from pi_memlint.memory.entries import (
    GRACE_DAYS,
    deadline,
    entry_date,
    lifetime_fields,
    own_date,
    verified_on,
)
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.notes import Note
from pi_memlint.model import Change, Fix, Problem
from pi_memlint.rules.problems import entry_place, on_entry
from pi_memlint.rules.scopes import Run, file_rule
from pi_memlint.stores.layout import AGEING
from pi_memlint.text import plural

_RENEW = (
    "If it still holds, run `pi-memlint renew {place}{option}`; "
    "if not, `pi-memlint archive {place}`."
)
_ADD_DATE = "Add the day on which it was last known to be true, as `Updated: YYYY-MM-DD`."
_LINES = ("bullet", "paragraph")
_LIFETIMES = "Write a lifetime such as `30d`, `2w`, `6mo`, `1y` or `never`."
_ISO = "Write the date as YYYY-MM-DD."
_FAULTS = {
    "impossible": ("is not a date in the calendar", _ISO),
    "ambiguous": (
        "is ambiguous: the day or the month may come first",
        'Write it as YYYY-MM-DD, or set `date-order = "dmy"` or `"mdy"` in .pi-memlint.toml.',
    ),
    "minutes-or-months": (
        "is ambiguous: `m` may be minutes or months",
        "Write `mo` for months, `min` for minutes.",
    ),
    "no-unit": ("has no unit", _LIFETIMES),
    "absurd": ("is over a thousand years", "Write `never` for an entry that does not expire."),
}


@file_rule(*AGEING)
def undated_entry(file: MemoryFile, run: Run) -> Iterator[Problem]:
    undated = [
        entry
        for entry in file.entries
        if entry_date(entry, run.today) is None
        # A date that cannot be used is `invalid-date`'s matter.
        and not any(field.kind == "written" for field in entry.fields)
        and not run.verdicts.verified_on(Note.of(file, entry))
    ]
    if not undated or any(field.fault for field in file.document.dates):
        return

    level = run.lowered_for_another_agent(file, "undated-entry", "info")

    def each() -> Iterator[Problem]:
        for entry in undated:
            dating = Fix(file.tracked, partial(_dating, run, file, [entry], len(undated)))
            yield on_entry(file, entry, "has no date", _ADD_DATE, level, dating)

    if not 1 < len(undated) == len(file.entries):
        yield from each()
        return
    yield Problem(
        file.path,
        f"nothing in this file has a date, so the age of its {len(undated):,} entries is unknown",
        "Date the whole file with a line under its title: `Updated: YYYY-MM-DD`.",
        severity=level,
        fix=Fix(file.tracked, partial(_dating, run, file, undated, len(undated))),
        members=each,
    )


def _dating(
    run: Run, file: MemoryFile, entries: list[Entry], undated: int, unsafe: bool
) -> list[Change]:
    """The edits that date one entry, or a whole file and those of its sections that are newer."""
    origins, saved, days = run.history.origins, run.last_saved(file), {}
    # The file's own time dates a line that is not committed yet, if history dates others.
    has_history = any(origins.of_entry(file, entry) for entry in entries)
    for entry in entries:
        if has_history:
            day = origins.last_written(file, entry.span, saved)
        else:
            day = saved if unsafe else None
        if day:
            days[entry] = min(day, run.today)
    changes: list[Change] = []
    if days and len(entries) > 1:
        oldest = min(days.values())
        days = {e: day for e, day in days.items() if day != oldest and e.dialect not in _LINES}
        undated = 1 + len(days)
        changes += date_file(file, oldest, inline=lacks_room(file, undated, run.settings.max_lines))
    inline = lacks_room(file, undated, run.settings.max_lines)
    return changes + [
        add_field(file, e, "recorded", str(d), inline=inline) for e, d in days.items()
    ]


@file_rule(*AGEING, "log")
def expired_entry(file: MemoryFile, run: Run) -> Iterator[Problem]:
    if file.daily_folder:
        return
    yield from _lapsed_orders(run, file)
    for entry in file.entries:
        if not lifetime_fields(entry):
            continue
        end = deadline(file, entry, run.settings, run.today)
        if end and end.field and end.last_day < run.today:
            field, is_date = end.field, end.field.kind == "expiry"
            cause = (
                "its expiry date" if is_date else f"the end of its TTL of {file.quote(field.value)}"
            )
            message = f"has expired: {end.last_day} was {cause}"
            advice = _renewal(run, file, entry, " --ttl 90d" if is_date else "")
            if not field.own:
                advice += " If the field is about something else, reword it."
            yield on_entry(file, entry, message, advice, None if field.own else "warning")
        else:
            yield from ended_bindings(run, file, entry)


def _lapsed_orders(run: Run, file: MemoryFile) -> Iterator[Problem]:
    """The entries that give an order until a day that has passed, and are not verified since."""
    lapsed = {
        entry: date.fromordinal(order.day)
        for order in file.document.loose_ends
        if isinstance(order, Until)
        and verified_on(file, order.span[0]) <= order.day < run.today.toordinal()
        and (entry := file.entry_at(order.span[0]))
        and not lifetime_fields(entry)
    }
    for entry, day in lapsed.items():
        advice = f"Give a new day, or run `pi-memlint archive {entry_place(run, file, entry)}`."
        yield on_entry(
            file, entry, f"gives an order until {day}, which has passed", advice, "warning"
        )


@file_rule(*AGEING)
def stale_entry(file: MemoryFile, run: Run) -> Iterator[Problem]:
    today, stale = run.today, dict[Entry, date]()
    for entry in file.entries:
        written = entry_date(entry, today)
        end = written and deadline(file, entry, run.settings, today)
        is_old = end and end.field is None and end.last_day < today
        if written and is_old and not run.verdicts.verified_on(Note.of(file, entry)):
            stale[entry] = written

    level = run.lowered_for_another_agent(file, "stale-entry", "info")

    def age(written: date) -> str:
        return f"last confirmed on {written}, {plural((today - written).days, 'day')} ago"

    def each(entries: Iterable[Entry]) -> Iterator[Problem]:
        for entry in entries:
            yield on_entry(
                file, entry, f"was {age(stale[entry])}", _renewal(run, file, entry), level
            )

    with_file = [entry for entry in stale if not own_date(entry, today)]
    if len(with_file) < 2:
        yield from each(stale)
        return
    yield from each(entry for entry in stale if own_date(entry, today))
    path = run.argument(file.path)
    yield Problem(
        file.path,
        f"this file was {age(stale[with_file[0]])}, and with it {len(with_file):,} entries",
        f"If it still holds, run `pi-memlint renew {path}`. "
        f"To go through it entry by entry, `pi-memlint review {path}`.",
        identity=str(stale[with_file[0]]),
        severity=level,
        members=partial(each, with_file),
    )


@file_rule(*AGEING)
def invalid_date(file: MemoryFile, run: Run) -> Iterator[Problem]:
    latest = run.today.toordinal() + GRACE_DAYS
    for fields in (file.document.dates, *(entry.fields for entry in file.entries)):
        for field in fields:
            if field.fault:
                message, advice = _describe_fault(field)
            elif field.kind == "written" and field.first_day > latest:
                ahead = date.fromordinal(field.first_day) - run.today
                message = f"is {plural(ahead.days, 'day')} in the future"
                advice = "Write the day on which it was written. For a deadline, use `Expires:`."
            else:
                continue
            message = f"`{file.quote(field.value)}` {message}"
            level = (
                run.lowered_for_another_agent(file, "invalid-date", "info")
                if field.kind == "written"
                else None
            )
            for_agent = _ISO if field.fault == "ambiguous" else ""
            yield Problem(
                file.path, message, advice, field.value, field.span, level, agent_help=for_agent
            )


def _describe_fault(field: Field) -> tuple[str, str]:
    unreadable = (
        ("is not a lifetime", _LIFETIMES) if field.kind == "lifetime" else ("is not a date", _ISO)
    )
    return _FAULTS.get(field.fault, unreadable)


def ended_bindings(run: Run, file: MemoryFile, entry: Entry) -> Iterator[Problem]:
    for field in lifetime_fields(entry):
        if field.kind not in ("branch", "version") or not (refs := run.history.refs):
            continue
        bound, place = file.quote(field.value), entry_place(run, file, entry)
        advice = f"Change its `Applies-To` if it still holds, or run `pi-memlint archive {place}`."
        if field.kind == "branch" and refs.is_branch_gone(file.raw(field.value)):
            yield on_entry(
                file, entry, f"is about the branch `{bound}`, which is gone", advice, "warning"
            )
            return
        if field.kind == "version" and (tag := refs.release_past(file.raw(field.value))):
            message = f"is about version {bound}, and {tag} has been released"
            yield on_entry(file, entry, message, advice, None if field.own else "warning")
            return


def _renewal(run: Run, file: MemoryFile, entry: Entry, option: str = "") -> str:
    return _RENEW.format(place=entry_place(run, file, entry), option=option)
