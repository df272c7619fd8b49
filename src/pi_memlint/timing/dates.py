"""Finds dates in English, Chinese and Vietnamese text."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from pi_memlint.lazy import pattern
from pi_memlint.timing.lifetimes import month_end


class WrittenDate(NamedTuple):
    """A day, or a month alone, as the ordinals of its first and last day."""

    start: int
    end: int
    first: int
    last: int
    fault: str = ""
    """"impossible" or "ambiguous"; the ordinals then mean nothing."""


def any_form(words: str) -> str:
    """A pattern for `|`-separated words, whether their accents are composed or not."""
    forms = (unicodedata.normalize(form, words) for form in ("NFC", "NFD"))
    return "(?:{})".format("|".join(dict.fromkeys(w for form in forms for w in form.split("|"))))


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
_YEAR_LINE = pattern(r"\d{4}[^\n]*")
_COMPACT = pattern(r"((?:19|20)\d\d)(\d\d)(\d\d)(?!\d)")
_NAME_BEFORE = pattern(r"(?:[A-Za-z0-9_@/]|[A-Za-z0-9][-.]|==|[Vv]ersion:? `?|版本[ ：:]?)\Z")
_NAME_AFTER = pattern(r"[-_][A-Za-z0-9]|\.\d|\.[a-z]{2,4}\b|/\w|[A-SU-Za-su-z]")
_LONGEST_LEAD = 40


def find_dates(text: str, start: int, end: int, order: str | None) -> Iterator[WrittenDate]:
    """Every date from `start` to `end`. `order` is "dmy", "mdy" or None for unknown."""
    position = start
    for line in _YEAR_LINE.finditer(text, start, end):
        for match in _DATE.finditer(text, max(position, line.start() - _LONGEST_LEAD), line.end()):
            yield _read(match, order)
        position = line.end()


def compact_date(text: str, start: int, end: int) -> WrittenDate | None:
    """`20261120`, which is a date only where a field says that one follows."""
    match = _COMPACT.match(text, start, end)
    return _day(match, *map(int, match.groups())) if match else None


def is_part_of_name(text: str, found: WrittenDate) -> bool:
    """Whether it belongs to a version, a run id or a file name."""
    before = _NAME_BEFORE.search(text, max(0, found.start - 10), found.start)
    return bool(before or _NAME_AFTER.match(text, found.end))


def _read(match: re.Match[str], order: str | None) -> WrittenDate:
    index = str(match.lastgroup).removeprefix("form")
    parts = {
        name[0]: value for name, value in match.groupdict().items() if value and name[1:] == index
    }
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
