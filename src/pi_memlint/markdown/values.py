"""Reads the value of a field: a date, a lifetime, a binding or a category."""

import re
from collections.abc import Iterator
from itertools import pairwise

from pi_memlint.dates import LifetimeError, WrittenDate, compact_date, find_dates, parse_lifetime
from pi_memlint.markdown.document import Field
from pi_memlint.markdown.fields import ALSO_PROSE
from pi_memlint.patterns import any_form, pattern
from pi_memlint.text import trimmed

_LONGEST_VALUE = 200
_LONGEST_ATTEMPT = 48
_LEAD = pattern(
    r"(?:[\W_]|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|on|at|by|after|before|until|the|end of"
    rf"|{any_form('vào|ngày|ngay|đến|trước')}|[于至到])*+",
    re.IGNORECASE,
)
_LOOKS_LIKE_A_DATE = pattern(
    r"\d+[-/.年月]\d+(?:[-/.月]\d+|$)|\d+ \w+ ago$|(?:yesterday|today|tomorrow|recently)$"
    r"|(?:last|next) (?:week|month|year|\w+day)$|[今昨前明]天$|[上下]个?[周月]$"
    rf"|{any_form('hôm qua|hôm nay|tuần trước|tháng trước')}$",
    re.IGNORECASE,
)
# A blank, a template's placeholder, or the type of a column in someone's schema.
_NO_VALUE = pattern(
    r"[-~—]?$|null$|n/a$|true$|false$|yyyy|[<{$]|`?(?:timestamp|datetime|iso[- ]?8601|unix|epoch)"
    r"|`?(?:date|time|str|string|text|int|integer|bigint|number|float|iso|nullable|optional|required)\b",
    re.IGNORECASE,
)
_NEXT_IN_LIST = pattern(r"(?:[T ]\d\d:[\d:.+Z]*+)?(?:[\s,;、，/~～–—→>&-]|and|to|至|到)*+")
_BRANCH = pattern(
    rf"{any_form('branch|nhánh|分支')}[\s:：]*+[`\"']?([^\s`\"',，;()]+?)[`\"']?\.?(?:\s*+[(（].*)?",
    re.I,
)
_VERSION = pattern(
    rf"(?:{any_form('version|phiên bản|版本')}[\s:：]*+[`\"']?v?|v)(\d{{1,9}}(?:\.\d{{1,9}})*)"
    r"(?:\.[x*])?[`\"']?\.?(?:\s*+[(（].*)?",
    re.IGNORECASE,
)


def read_value(text: str, field: Field, key: str, order: str | None) -> Field | None:
    """The field with its value read, or None if it turns out to be an ordinary remark."""
    start, end = trimmed(text, *field.value, " \t\xa0\u3000*_\"'“”‘’")
    field = field._replace(value=(start, min(end, start + _LONGEST_VALUE)))
    if _NO_VALUE.match(text, *field.value):
        return None
    if field.kind == "category":
        return field._replace(value=trimmed(text, *field.value, "`"))
    if field.kind == "branch":
        return _binding(text, field)
    read = _date(text, field, order)
    if read is None and field.kind != "written":
        read = _lifetime(text, field, "d" if key == "ttl days" else "")
    read = read or field._replace(fault="unreadable")
    return read if read.fault != "unreadable" or _is_an_attempt(text, field, key) else None


def _binding(text: str, field: Field) -> Field | None:
    if branch := _BRANCH.fullmatch(text, *field.value):
        return field._replace(value=branch.span(1))
    if version := _VERSION.fullmatch(text, *field.value):
        return field._replace(kind="version", value=version.span(1))
    return None


def _date(text: str, field: Field, order: str | None) -> Field | None:
    start, end = field.value
    dates = list(find_dates(text, start, end, order))
    if not dates and (compact := compact_date(text, start, end)):
        dates = [compact]
    if not dates:
        return None
    if field.kind == "written":
        listed = _listed(text, dates)
        return _with_date(field, max(listed, key=lambda found: (bool(found.fault), found.last)))
    # In `Expires: when the 2026-01-05 build is retired`, the date is not the expiry.
    if not _LEAD.fullmatch(text, start, dates[0].start):
        return None
    return _with_date(
        field._replace(kind="expiry"), dates[-1] if _is_range(text, dates) else dates[0]
    )


def _listed(text: str, dates: list[WrittenDate]) -> Iterator[WrittenDate]:
    """The first date and those listed with it; not one in a remark such as `(next: 2027-01-01)`."""
    yield dates[0]
    for earlier, later in pairwise(dates):
        if not _NEXT_IN_LIST.fullmatch(text, earlier.end, later.start):
            return
        yield later


def _is_range(text: str, dates: list[WrittenDate]) -> bool:
    joiner = text[dates[0].end : dates[-1].start].strip()
    return len(dates) == 2 and joiner in ("~", "～", "-", "–", "—", "to", "至", "到", "đến")


def _with_date(field: Field, found: WrittenDate) -> Field:
    return field._replace(
        value=(found.start, found.end), numbers=(found.first, found.last), fault=found.fault
    )


def _lifetime(text: str, field: Field, implied_unit: str) -> Field | None:
    written = text[slice(*field.value)]
    try:
        lifetime = parse_lifetime(
            written + implied_unit if written.isdecimal() else written, hours=field.own
        )
    except LifetimeError as error:
        unreadable = error.cause == "unreadable" or (field.kind, error.cause) == (
            "expiry",
            "no-unit",
        )
        return None if unreadable else field._replace(kind="lifetime", fault=error.cause)
    return field._replace(kind="lifetime", numbers=(lifetime.months, lifetime.days))


def _is_an_attempt(text: str, field: Field, key: str) -> bool:
    """Whether an unreadable value was meant as a date, rather than being a sentence."""
    start, end = field.value
    if _LOOKS_LIKE_A_DATE.match(text, start, end):
        return True
    if key in ALSO_PROSE:
        return False
    return field.own or (end - start <= _LONGEST_ATTEMPT and text.count(" ", start, end) < 3)
