"""Lifetimes such as `30d`, `2 weeks`, `P90D`, `3个月` and `never`."""

import re
import unicodedata
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from pi_memlint.patterns import pattern


class Lifetime(NamedTuple):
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
