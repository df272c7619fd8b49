from datetime import date

import pytest

from pi_memlint.dates import find_dates


def read(text, order=None):
    return [
        (text[found.start : found.end], found.fault or str(date.fromordinal(found.last)))
        for found in find_dates(text, 0, len(text), order)
    ]


@pytest.mark.parametrize(
    "written",
    [
        "2026-08-13",
        "2026/8/13",
        "2026.08.13",
        "２０２６－０８－１３",
        "2026年8月13日",
        "2026 年 8 月 13 号",
        "13 tháng 8 năm 2026",
        "13 tha\u0301ng 8, 2026",
        "August 13, 2026",
        "Aug. 13th 2026",
        "13 Aug 2026",
        "13-Aug-2026",
        "13/08/2026",
        "8/13/2026",
        "13.8.2026",
    ],
)
def test_days(written):
    assert read(f"见 {written}, then") == [(written, "2026-08-13")]


@pytest.mark.parametrize("written", ["2028-02", "2028年2月", "Feb 2028", "tháng 2/2028", "02/2028"])
def test_a_month_runs_to_its_last_day(written):
    assert read(written) == [(written, "2028-02-29")]


@pytest.mark.parametrize("time", ["T23:59:59.999Z", "T00:10+14:00", " 23:00 -11:00"])
def test_the_day_is_taken_as_written(time):
    assert read(f"2026-08-13{time}") == [("2026-08-13", "2026-08-13")]


@pytest.mark.parametrize(
    ("written", "order", "expected"),
    [
        ("03/04/2026", None, "ambiguous"),
        ("03/04/2026", "dmy", "2026-04-03"),
        ("03/04/2026", "mdy", "2026-03-04"),
        ("04/04/2026", None, "2026-04-04"),
        ("25/12/2026", "mdy", "2026-12-25"),
        ("2026-02-29", None, "impossible"),
        ("13/13/2026", None, "impossible"),
        ("0000-01-01", None, "impossible"),
    ],
)
def test_doubts(written, order, expected):
    assert read(written, order) == [(written, expected)]


@pytest.mark.parametrize("text", ["20260813", "2026", "12026-08-13", "2026-08-133", "dismay 2026"])
def test_what_is_no_date(text):
    assert read(text) == []


def test_neighbours_at_any_distance():
    for gap in range(1, 130):
        found = read(f"2026-01-02{' ' * gap}September 13th, 2026\n2026-03-04")
        assert [day for _, day in found] == ["2026-01-02", "2026-09-13", "2026-03-04"]
