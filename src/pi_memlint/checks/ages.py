"""Dates and lifetimes of entries."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from functools import cache, partial
from typing import TYPE_CHECKING

from pi_memlint.checks.scopes import rule
from pi_memlint.markdown.document import Entry, Field
from pi_memlint.memory.ages import GRACE_DAYS, deadline, entry_date, lifetime_fields
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Change, Fix, Problem, Severity
from pi_memlint.text import plural

if TYPE_CHECKING:
    from pi_memlint.history.line_origins import Origins

_RENEW = (
    "If it still holds, run `pi-memlint renew {place}{option}`; "
    "if not, `pi-memlint archive {place}`."
)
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


@rule
def undated_entry(workspace: Workspace) -> Iterator[Problem]:
    undated = [
        (file, entry)
        for file, entry in workspace.ageing_entries()
        if entry_date(entry, workspace.today) is None
        # A date that cannot be used is `invalid-date`'s matter.
        and not any(field.kind == "written" for field in entry.fields)
    ]

    counts = Counter(file for file, _ in undated)

    @cache
    def origins() -> "Origins":
        from pi_memlint.history.line_origins import Origins

        return Origins(workspace, list(counts))

    def dating(file: MemoryFile, entry: Entry, unsafe: bool) -> list[Change]:
        from pi_memlint.edits.fields import add_field, lacks_room
        from pi_memlint.history.line_origins import last_saved

        origin = origins().of_entry(file, entry)
        day = origin.day if origin else last_saved(workspace, file) if unsafe else None
        inline = lacks_room(file, counts[file], workspace.settings.max_lines)
        written = str(min(day, workspace.today)) if day else None
        return [add_field(file, entry, "recorded", written, inline=inline)] if written else []

    for file, entry in undated:
        yield _on_entry(
            file,
            entry,
            "has no date",
            "Add the day on which it was last known to be true, as `Updated: YYYY-MM-DD`.",
            fix=Fix(file.tracked, partial(dating, file, entry)),
        )


@rule
def expired_entry(workspace: Workspace) -> Iterator[Problem]:
    for file, entry in workspace.ageing_entries():
        end = deadline(file, entry, workspace.settings, workspace.today)
        if end and end.field and end.last_day < workspace.today:
            field, is_date = end.field, end.field.kind == "expiry"
            cause = (
                "its expiry date" if is_date else f"the end of its TTL of {file.quote(field.value)}"
            )
            message = f"has expired: {end.last_day} was {cause}"
            advice = _renewal(workspace, file, entry, " --ttl 90d" if is_date else "")
            if not field.own:
                advice += " If the field is about something else, reword it."
            yield _on_entry(file, entry, message, advice, None if field.own else "warning")
        else:
            yield from ended_bindings(workspace, file, entry)


@rule
def stale_entry(workspace: Workspace) -> Iterator[Problem]:
    today = workspace.today
    for file, entry in workspace.ageing_entries():
        end, written = deadline(file, entry, workspace.settings, today), entry_date(entry, today)
        if end and written and end.field is None and end.last_day < today:
            message = (
                f"was last confirmed on {written}, {plural((today - written).days, 'day')} ago"
            )
            yield _on_entry(file, entry, message, _renewal(workspace, file, entry))


@rule
def invalid_date(workspace: Workspace) -> Iterator[Problem]:
    latest = workspace.today.toordinal() + GRACE_DAYS
    for file, entry in workspace.ageing_entries():
        for field in entry.fields:
            if field.fault:
                message, advice = _describe_fault(field)
            elif field.kind == "written" and field.numbers[0] > latest:
                ahead = date.fromordinal(field.numbers[0]) - workspace.today
                message = f"is {plural(ahead.days, 'day')} in the future"
                advice = "Write the day on which it was written. For a deadline, use `Expires:`."
            else:
                continue
            yield Problem(
                file.path, f"`{file.quote(field.value)}` {message}", advice, field.value, field.span
            )


def _describe_fault(field: Field) -> tuple[str, str]:
    unreadable = (
        ("is not a lifetime", _LIFETIMES) if field.kind == "lifetime" else ("is not a date", _ISO)
    )
    return _FAULTS.get(field.fault, unreadable)


def ended_bindings(workspace: Workspace, file: MemoryFile, entry: Entry) -> Iterator[Problem]:
    for field in lifetime_fields(entry):
        if field.kind not in ("branch", "version") or not (refs := workspace.refs):
            continue
        bound, place = file.quote(field.value), _place(workspace, file, entry)
        advice = f"Change its `Applies-To` if it still holds, or run `pi-memlint archive {place}`."
        if field.kind == "branch" and refs.is_branch_gone(file.raw(field.value)):
            yield _on_entry(
                file, entry, f"is about the branch `{bound}`, which is gone", advice, "warning"
            )
            return
        if field.kind == "version" and (tag := refs.release_past(file.raw(field.value))):
            message = f"is about version {bound}, and {tag} has been released"
            yield _on_entry(file, entry, message, advice, None if field.own else "warning")
            return


def _renewal(workspace: Workspace, file: MemoryFile, entry: Entry, option: str = "") -> str:
    return _RENEW.format(place=_place(workspace, file, entry), option=option)


def _place(workspace: Workspace, file: MemoryFile, entry: Entry) -> str:
    return workspace.argument(file.path, file.lines.number(entry.span[0]))


def _on_entry(
    file: MemoryFile,
    entry: Entry,
    predicate: str,
    advice: str,
    severity: Severity | None = None,
    fix: Fix | None = None,
) -> Problem:
    message = f'"{file.title(entry)}" {predicate}'
    return Problem(file.path, message, advice, file.first_line(entry), entry.span, severity, fix)
