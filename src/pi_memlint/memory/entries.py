"""Reads an entry: when it was last known to be true, when that ends, and what it says."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from pi_memlint.config.settings import Settings
from pi_memlint.markdown.document import Entry, Field
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span
from pi_memlint.patterns import both_forms, pattern
from pi_memlint.text import overlapping, replace_spans

_VERIFIED = both_forms("verified|更新|cập nhật")
GRACE_DAYS = 1
"""A note written in a time zone ahead of ours may bear tomorrow's date."""


class Deadline(NamedTuple):
    """An entry's last day, and the field that sets it if it is not the default."""

    last_day: date
    field: Field | None
    """None where the default lifetime sets it."""


def entry_date(entry: Entry, today: date) -> date | None:
    """The day on which an entry was last known to be true: its own date, or else its file's."""
    return own_date(entry, today) or _newest(entry.inherited, today)


def own_date(entry: Entry, today: date) -> date | None:
    """An entry's newest date that is not ahead. One in its prose counts only if it has no other."""
    if not (entry.fields or entry.marked or entry.mentioned):
        return None
    written = [f.numbers for f in entry.fields if f.kind == "written" and not f.fault]
    past = [(day, day) for day in entry.mentioned if day <= today.toordinal()]
    return _newest([*written, *entry.marked], today) or _newest(past, today)


def _newest(periods: Sequence[tuple[int, int]], today: date) -> date | None:
    now = today.toordinal()
    days = [min(last, now) for first, last in periods if first <= now + GRACE_DAYS]
    return date.fromordinal(max(days)) if days else None


def last_checks(file: MemoryFile, fields: Sequence[Field]) -> list[Field]:
    """Those of the fields that say when something was last verified."""
    dates = (field for field in fields if field.kind == "written" and field.own)
    return [
        f for f in dates if any(key in file.raw((f.start, f.value[0])).lower() for key in _VERIFIED)
    ]


def verified_on(file: MemoryFile, offset: int) -> int:
    """The day, as an ordinal, on which the entry at an offset was last verified; or 0."""
    entry = file.entry_at(offset)
    checks = last_checks(file, entry.fields) if entry else []
    return max((field.first_day for field in checks if not field.fault), default=0)


def lifetime_fields(entry: Entry) -> list[Field]:
    """The entry's lifetime fields. Those under its heading win over any in its text."""
    fields = [f for f in entry.fields if f.kind not in ("written", "category") and not f.fault]
    return [field for field in fields if field.own] or fields


def category(file: MemoryFile, entry: Entry) -> str:
    return next((file.raw(f.value) for f in entry.fields if f.kind == "category"), "default")


def deadline(file: MemoryFile, entry: Entry, settings: Settings, today: date) -> Deadline | None:
    """When the first of an entry's lifetimes ends. None if it is undated, or has only a binding."""
    written = entry_date(entry, today)
    fields = lifetime_fields(entry)
    if not fields:
        default = settings.default_lifetime(category(file, entry))
        return Deadline(default.last_day(written), None) if written else None
    deadlines = [Deadline(date.fromordinal(f.last_day), f) for f in fields if f.kind == "expiry"]
    if written:
        lifetimes = (field for field in fields if field.kind == "lifetime")
        deadlines += [Deadline(f.lifetime.last_day(written), f) for f in lifetimes]
    return min(deadlines, key=lambda found: found.last_day, default=None)


# Two patterns, each opening with plain characters: one with alternatives is several times slower.
_BOILERPLATE_LINE = pattern(r"\n[-*+ ]*+(?i:source|keywords|关键词)[*` ]*+[:：].*")
_DATE = pattern(r"[12]\d{3}[-/.年]\d\d?[-/.月]\d\d?日?(?:[T ]\d\d:[\d:.]+Z?)?")


def title_of(file: MemoryFile, entry: Entry) -> str:
    return "" if entry.style == "front-matter" else _DATE.sub(" ", file.raw(entry.title))


def body_of(file: MemoryFile, entry: Entry, part: Span | None = None) -> str:
    """The text below an entry's title, or a part of it, without fields, comments and dates."""
    start, end = part or entry.span
    start = max(start, entry.title[1], file.document.body_start)
    fields = [field.span for field in entry.fields if start <= field.start < end]
    skipped = sorted([*fields, *overlapping(file.document.comments, start, end)])
    body = replace_spans(file.text, skipped, " ", (start, end))
    body = _BOILERPLATE_LINE.sub(" ", body) if ":" in body or "：" in body else body
    return (_DATE.sub(" ", body) if "20" in body or "19" in body else body).strip()
