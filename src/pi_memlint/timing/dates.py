"""Finds dates in English, Chinese and Vietnamese text."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from pi_memlint.patterns import any_form, pattern
from pi_memlint.timing.lifetimes import month_end


class WrittenDate(NamedTuple):
    """A day, or a month alone, as the ordinals of its first and last day."""

    start: int
    end: int
    first: int
    last: int
    fault: str = ""
    """"impossible" or "ambiguous"; the ordinals then mean nothing."""


_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAME = (
    r"(?<![a-z])(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_JOIN = "[-/.‐‑–－／．]"
_GAP = r"[^\S\n]{0,3}"
_NTH = "(?:st|nd|rd|th)?"
_VI_MONTH, _VI_YEAR = any_form("tháng|thang|thg"), any_form("năm|nam|,|/")

# In a form, {y}, {m} and {d} are numbers, {n} is a month's name, and {a} and {b} are a day
# and a month in either order.
_FORMS = (
    "{y}(?P<join>" + _JOIN + "){m}(?P=join){d}",
    f"{{y}}{_GAP}年{_GAP}{{m}}{_GAP}月(?:{_GAP}{{d}}{_GAP}[日号]?)?",
    f"(?:{{d}}{_GAP})?{_VI_MONTH}{_GAP}{{m}}{_GAP}{_VI_YEAR}?{_GAP}(?<!\\d){{y}}",
    f"{{d}}{_NTH}(?: of)?[-/ \xa0]{_GAP}{{n}},?[-/ \xa0]{_GAP}{{y}}",
    f"{{n}}{_GAP}(?:{{d}}{_NTH},?{_GAP})?(?<!\\d){{y}}",
    "{y}[- ]{n}[- ]{d}",
    "{a}(?P<also>" + _JOIN + "){b}(?P=also){y}",
    r"{y}[-/](?=\d\d){m}(?![-/]\d)",
    "{m}/{y}",
)


def _numbered(index: int, form: str) -> str:
    for letter in "ymdabn":
        body = {"y": r"\d{4}", "n": _NAME}.get(letter, r"\d\d?")
        form = form.replace(f"{{{letter}}}", f"(?P<{letter}{index}>{body})")
    return f"(?P<form{index}>{form})"


_DATE = pattern(
    r"(?<!\d)(?:" + "|".join(_numbered(*form) for form in enumerate(_FORMS)) + r")(?!\d)", re.I
)
# Trying every form at every place is slow, so only the text around a run of years is searched.
# Opening with a plain set lets the search skip ahead, several times faster than `\d` does.
_YEARS = pattern(r"[0-9０-９]\d\d\d(?:[^\n]{0,80}?\d{4})*+[^\n]{0,32}+\d*+")
_COMPACT = pattern(r"((?:19|20)\d\d)(\d\d)(\d\d)(?!\d)")
_NAME_BEFORE = pattern(
    r"(?:[A-Za-z0-9@/]|[A-Za-z0-9][-._]|==|[Vv]ersion[\"']?(?::? |=)[`\"']?|版本[ ：:]?)\Z"
)
# `PyCharm 2025.3.1` and `release 2026.03.01` are versions, but `on 2025.3.1` is a day.
_DOTTED = pattern(r"\d{4}\.(?:(\d\d\.\d\d)|\d+\.\d+)")
_WORD_BEFORE = pattern(r"([A-Za-z]+) [`*]*\Z")
_BEFORE_A_DAY = pattern(r"(?i)on|at|of|in|by|since|from|until|before|after|date|ngay|\w+ed")
_BEFORE_A_VERSION = pattern(r"(?i)release|build|tag|ver|v")
_NAME_AFTER = pattern(r"[-_][A-Za-z0-9]|\.\d|\.[a-z]{2,4}\b|/\w|[A-SU-Za-su-z]")
_LONGEST_LEAD = 40


def find_dates(text: str, start: int, end: int, order: str | None) -> Iterator[WrittenDate]:
    """Every date from `start` to `end`. `order` is "dmy", "mdy" or None for unknown."""
    position = start
    for years in _YEARS.finditer(text, start, end):
        first = max(position, years.start() - _LONGEST_LEAD)
        for match in _DATE.finditer(text, first, years.end()):
            position = match.end()
            yield _read(match, order)


def compact_date(text: str, start: int, end: int) -> WrittenDate | None:
    """`20261120`, which is a date only where a field says that one follows."""
    match = _COMPACT.match(text, start, end)
    return _day(match, *map(int, match.groups())) if match else None


def is_part_of_name(text: str, found: WrittenDate) -> bool:
    """Whether it belongs to a version, a run id or a file name."""
    if text.startswith("年", found.start + 4):  # Chinese puts no space before the next word.
        return False
    lead = text[max(0, found.start - 16) : found.start]
    if _NAME_BEFORE.search(lead) or _NAME_AFTER.match(text, found.end):
        return True
    dotted = _DOTTED.fullmatch(text, found.start, found.end)
    if not dotted or not (word := _WORD_BEFORE.search(lead)):
        return False
    is_padded = dotted[1] is not None
    return bool(
        _BEFORE_A_VERSION.fullmatch(word[1]) if is_padded else not _BEFORE_A_DAY.fullmatch(word[1])
    )


def _read(match: re.Match[str], order: str | None) -> WrittenDate:
    index = str(match.lastgroup).removeprefix("form")
    groups = match.re.groupindex
    parts = {p: value for p in "ymdabn" if p + index in groups and (value := match[p + index])}
    year = int(parts["y"])
    if "a" in parts:
        first, second = int(parts["a"]), int(parts["b"])
        if first != second and max(first, second) <= 12 and order is None:
            return WrittenDate(*match.span(), 0, 0, "ambiguous")
        day_first = first > 12 or (second <= 12 and order != "mdy")
        return _day(match, year, *((second, first) if day_first else (first, second)))
    if "n" in parts:
        name = parts["n"][:3].casefold()
        month = _MONTHS.index(name) + 1 if name in _MONTHS else 0
    else:
        month = int(parts["m"])
    return _day(match, year, month, int(parts["d"]) if "d" in parts else None)


def _day(match: re.Match[str], year: int, month: int, day: int | None) -> WrittenDate:
    try:
        first = date(year, month, 1 if day is None else day)
    except ValueError:
        return WrittenDate(*match.span(), 0, 0, "impossible")
    if year < 1970:
        return WrittenDate(*match.span(), 0, 0, "impossible")
    last = month_end(year, month) if day is None else first
    return WrittenDate(*match.span(), first.toordinal(), last.toordinal())
