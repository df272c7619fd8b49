"""Reads dates and lifetimes as people write them, in English, Chinese and Vietnamese."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from pi_memlint.patterns import any_form, pattern


class Lifetime(NamedTuple):
    """How long an entry holds. Months are apart, since they differ in length."""

    months: int
    days: int

    def last_day(self, start: date) -> date:
        """The last day on which an entry dated `start` is valid."""
        year, month = divmod(start.year * 12 + start.month - 1 + self.months, 12)
        if year >= date.max.year:
            return date.max
        first = date(year, month + 1, 1).toordinal()
        day = min(first + start.day - 1, month_end(year, month + 1).toordinal())
        return date.fromordinal(min(day + self.days, date.max.toordinal()))


NEVER = Lifetime(12 * 10_000, 0)
_LONGEST_DAYS = 366 * 1000


class LifetimeError(ValueError):
    """Text is no lifetime. `cause` is "minutes-or-months", "no-unit", "under-a-day", "absurd" or
    "unreadable"."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause


def _spelled(table: dict[str, Lifetime]) -> dict[str, Lifetime]:
    return {word: lifetime for words, lifetime in table.items() for word in words.split("|")}


_UNITS = _spelled(
    {
        "d|day|days|天|日|ngày|ngay": Lifetime(0, 1),
        "w|wk|wks|week|weeks|周|週|星期|个星期|tuần|tuan": Lifetime(0, 7),
        "mo|mos|mon|mth|mths|month|months|个月|個月|月|tháng|thang": Lifetime(1, 0),
        "quarter|quarters|季度|个季度|quý": Lifetime(3, 0),
        "y|yr|yrs|year|years|年|năm|nam": Lifetime(12, 0),
    }
)
_WORDS = _spelled(
    {
        "never|none|forever|permanent|indefinite|infinite|no expiry|永久|永久有效|长期|长期有效|"
        "永不|永不过期|vĩnh viễn|vô thời hạn|không bao giờ|không hết hạn": NEVER,
        "daily|每天|每日|hàng ngày|hằng ngày": Lifetime(0, 1),
        "weekly|每周|hàng tuần|hằng tuần": Lifetime(0, 7),
        "fortnightly": Lifetime(0, 14),
        "monthly|每月|hàng tháng|hằng tháng": Lifetime(1, 0),
        "quarterly|每季度": Lifetime(3, 0),
        "半年|nửa năm": Lifetime(6, 0),
        "yearly|annual|annually|每年|hàng năm|hằng năm": Lifetime(12, 0),
    }
)
_NUMBERS = {
    word: number
    for number, words in enumerate(
        ("a an one 一 một", "two 两 二 hai", "three 三 ba", "four 四", "five 五", "six 六 sáu"), 1
    )
    for word in words.split()
}
_HOURS = frozenset(("h", "hr", "hrs", "hour", "hours", "小时", "个小时", "giờ"))
_MOMENTS = frozenset(
    ("ms", "s", "sec", "secs", "second", "seconds", "min", "mins", "minute", "minutes")
) | {"秒", "分钟", "毫秒", "giây", "phút"}

_REMARK = pattern(r"\s*(?:[(,;#。—–]|\.(?!\d)| - ).*", re.DOTALL)
_ISO = pattern(r"p(?:(\d+)y)?(?:(\d+)m)?(?:(\d+)w)?(?:(\d+)d)?")
_AMOUNT = pattern(
    r"(?:in |after |~ ?)?(\d+|(?:an?|one|two|three|four|five|six|một|hai|ba|sáu)(?=[ -])"
    r"|[一两二三四五六])[ _-]?([^\W\d_]*)(.*)"
)


def month_end(year: int, month: int) -> date:
    if month == 12:
        return date(year, 12, 31)
    return date.fromordinal(date(year, month + 1, 1).toordinal() - 1)


@lru_cache(maxsize=64)
def parse_lifetime(written: str, *, hours: bool = True) -> Lifetime:
    """Read a lifetime, or raise LifetimeError. Without `hours`, `24h` is a cache's TTL."""
    if written[:-1].isdecimal() and written.endswith("d") and len(written) < 6:
        return Lifetime(0, int(written[:-1]))  # The default, which the hook reads on every run.
    text = unicodedata.normalize("NFKC", written[:80]).lower()
    text = " ".join(_REMARK.sub("", text).strip("`*_\"' ").split())
    if text in _WORDS:
        return _WORDS[text]
    if text != "p" and (iso := _ISO.fullmatch(text)):
        years, months, weeks, days = (int(number or 0) for number in iso.groups())
        return _plausible(Lifetime(12 * years + months, 7 * weeks + days))
    if not (amount := _AMOUNT.fullmatch(text)):
        raise LifetimeError("under-a-day" if text.startswith("pt") else "unreadable")
    count = _NUMBERS.get(amount[1]) or int(amount[1])
    unit = amount[2].removesuffix("有效").rstrip("内后")
    if unit in _UNITS and not amount[3].strip()[:1].isdigit():
        return _plausible(Lifetime(count * _UNITS[unit].months, count * _UNITS[unit].days))
    if unit in _HOURS and hours and count >= 24:
        return _plausible(Lifetime(0, -(-count // 24)))
    if unit in _HOURS or unit in _MOMENTS:
        raise LifetimeError("under-a-day")
    if unit == "m":
        raise LifetimeError("minutes-or-months")
    raise LifetimeError("unreadable" if unit or amount[3] else "no-unit")


def _plausible(lifetime: Lifetime) -> Lifetime:
    if lifetime.months * 31 + lifetime.days > _LONGEST_DAYS:
        raise LifetimeError("absurd")
    return lifetime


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
