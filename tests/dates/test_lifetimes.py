from datetime import date

import pytest

from pi_memlint.dates import NEVER, Lifetime, LifetimeError, parse_lifetime

SPELLINGS = {
    Lifetime(0, 30): "30d|30 Days|P30D|30天|30天有效|３０ 天|30 ngày|30 nga\u0300y|`30d` (a trial)",
    Lifetime(0, 14): "2w|2-weeks|two weeks|P2W|两周|2 tuần|fortnightly",
    Lifetime(0, 7): "weekly|a week",
    Lifetime(0, 2): "48h",
    Lifetime(6, 0): "6mo|6 months|P6M|6个月|半年|6 tháng",
    Lifetime(12, 0): "1y|1 year|P1Y|1年|annually",
    NEVER: "never|Never.|永久|vĩnh viễn",
}
FAULTS = {
    "minutes-or-months": "5m|5 M",
    "under-a-day": "60s|15 min|1h|PT5M|30秒",
    "no-unit": "30",
    "absurd": "99999y",
    "unreadable": "|soon|1.5y|-3d|1y 6mo",
}


@pytest.mark.parametrize(
    ("written", "expected"),
    [(w, life) for life, all_ in SPELLINGS.items() for w in all_.split("|")],
)
def test_spellings(written, expected):
    assert parse_lifetime(written) == expected


@pytest.mark.parametrize(
    ("written", "cause"), [(w, cause) for cause, all_ in FAULTS.items() for w in all_.split("|")]
)
def test_faults_name_their_cause(written, cause):
    with pytest.raises(LifetimeError) as raised:
        parse_lifetime(written)
    assert raised.value.cause == cause


@pytest.mark.parametrize(
    ("start", "written", "last"),
    [
        ("2026-03-01", "30d", "2026-03-31"),
        ("2026-01-31", "1mo", "2026-02-28"),
        ("2028-02-29", "1y", "2029-02-28"),
        ("2026-11-15", "P2M1D", "2027-01-16"),
        ("2026-01-01", "never", "9999-12-31"),
    ],
)
def test_last_valid_day(start, written, last):
    assert str(parse_lifetime(written).last_day(date.fromisoformat(start))) == last
