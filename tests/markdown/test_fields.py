from datetime import date

import pytest

from pi_memlint.memory.entries import entry_date
from samples import parse

DAY = "2026-03-04"


def section(text, order=None):
    whole = f"## Title\n\n{text}\n"
    (entry,) = parse(whole, "MEMORY.md", order).entries
    return whole, entry


def fields(text, order=None):
    """Each field as its kind and the text at its value's position, with any fault."""
    whole, entry = section(f"Some words first.\n\n{text}", order)
    return [f"{f.kind} {whole[slice(*f.value)]} {f.fault}".strip() for f in entry.fields]


@pytest.mark.parametrize(
    "form",
    [
        "{key}: {value}",
        "{key}：{value}",
        "- {key}: {value}",
        "*\u3000{key}:\xa0{value}",
        "3. {key}: {value}",
        "> {key}: {value}",
        "**{key}:** {value}",
        "- **{key}**: {value}",
        "Words, then **{key}:** {value}",
        "<!-- {key}: {value} -->",
        "Words <!-- {key}={value} -->",
        "<!--\nowner: kim\n{key}: {value}\n-->",
        "Words [{key}: {value}] and more.",
        "【{key}：{value}】",
    ],
)
@pytest.mark.parametrize(
    ("key", "value", "kind"), [("Date", DAY, "written"), ("ttl", "2w", "lifetime")]
)
def test_forms(form, key, value, kind):
    assert fields(form.format(key=key, value=value)) == [f"{kind} {value}"]


KEYS = {
    "written": "Recorded,DATE,created,created_at,Updated-At,updatedAt,last,Last updated,verified,"
    "last_verified,last_verified_at,更新于,更新,日期,记录于,Ngày,CẬP NHẬT,"
    "Ca\u0323\u0302p nha\u0323\u0302t",
    "expiry": "expires,Expires at,valid_until,Review-By,review after,过期,有效期至,Hết hạn",
}


@pytest.mark.parametrize(
    ("kind", "key"), [(kind, key) for kind, keys in KEYS.items() for key in keys.split(",")]
)
def test_keys(kind, key):
    assert fields(f"{key}: {DAY}") == [f"{kind} {DAY}"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("有效期：3个月", ["lifetime 3个月"]),
        ("Thời hạn: 30 ngày", ["lifetime 30 ngày"]),
        ("Expires: never", ["lifetime never"]),
        (f"TTL: {DAY}", [f"expiry {DAY}"]),
        (f"有效期：2026-01-01 至 {DAY}", [f"expiry {DAY}"]),
        ("Date: 20260304", ["written 20260304"]),
        (f"Updated: 2026-01-01, {DAY}", [f"written {DAY}"]),
        (f"Updated: {DAY} (next review 2027-01-01)", [f"written {DAY}"]),
        (f"Date: {DAY} | TTL: 2w", [f"written {DAY}", "lifetime 2w"]),
        (f"<!-- created={DAY} ttl=2w -->", [f"written {DAY}", "lifetime 2w"]),
        ("Applies-To: branch `feature/x`", ["branch feature/x"]),
        ("applies_to: version v1.4.x", ["version 1.4"]),
        ("Date: 2026-02-30", ["written 2026-02-30 impossible"]),
        ("Expires: 03/04/2026", ["expiry 03/04/2026 ambiguous"]),
        ("Updated: yesterday", ["written yesterday unreadable"]),
        ("TTL: 5m", ["lifetime 5m minutes-or-months"]),
        ("<!-- ttl: 30 -->", ["lifetime 30 no-unit"]),
    ],
)
def test_values(text, expected):
    assert fields(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        f"```\nDate: {DAY}\n```",
        f"    Date: {DAY}",
        f"`Expires: {DAY}`",
        f"The token expires: {DAY}",
        f"Candidate: {DAY}",
        f"~~Expires: {DAY}~~",
        "Verified: the tests pass",
        "Date: YYYY-MM-DD",
        "- updated_at: datetime",
        "TTL: 60s",
        "TTL: 3600",
        "TTL: 24h",
        "Applies-To: all services",
        f"Expires: once the build of {DAY} is retired",
        "Templates open with <!-- here.\n\nThen, ttl: 2w\n\nArrows are --> here.",
    ],
)
def test_what_is_no_field(text):
    assert fields(text) == []


@pytest.mark.parametrize(
    ("text", "own"),
    [
        ("## T\n\nTTL: 2w\n\nWords.", True),
        ("## T\n- Owner: Kim\n- TTL: 2w", True),
        ("## T\n\n**Status:** accepted\n\n**TTL:** 2w", True),
        ("## T [ttl: 2w]\n\nWords.", True),
        ("## T\n\nWords.\n\n<!-- ttl: 2w -->", True),
        ("---\nname: t\nttl: 48h\n---\nWords.", True),
        ("<!-- 2026-01-02 08:00:00 -->\n## T\nTTL: 2w\n\nWords.", True),
        ("- Words. <!-- ttl: 2w -->", True),
        ("## T\n\nWords.\n\nTTL: 2w", False),
        ("## T\n\nNote: this is the cookie's.\n\nTTL: 2w", False),
        ("## T\n\n- Backend: Redis\n- TTL: 24h", False),
        ("- The session cookie\n  - TTL: 2w", False),
        ("- The session cookie [ttl: 2w]", False),
    ],
)
def test_whose_lifetime_it_is(text, own):
    (entry,) = parse(text, "note.md", None).entries
    assert [field.own for field in entry.fields if field.kind == "lifetime"] == [own]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"Words.\n\n_{DAY}_ seen again on 2026-05-01", DAY),
        ("Words.\n\n2026-06: this month", "2026-06-15"),
        ("Date: 2026-06-16", "2026-06-15"),
        (f"Date: 2026-06-17\n\nSeen on {DAY}.", DAY),
        ("系统2026年3月4日API上线", DAY),
        ("Moved on 2026.3.4.", DAY),
        ("Moved hosts 2026.03.04.", DAY),
        ("Since March 2026.", None),
        ("Needs PyCharm 2025.3.1 or release 2026.03.04.", None),
        (f"Send api-version={DAY} and `Stripe-Version: {DAY}`.", None),
        (f"See backup_{DAY} and {DAY}.log.", None),
    ],
)
def test_which_date_counts(text, expected):
    found = entry_date(section(text)[1], date(2026, 6, 15))
    assert (found and str(found)) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("2026-02-30: words", ["written 2026-02-30 impossible"]),
        ("Seen on 03/04/2026.", ["written 03/04/2026 ambiguous"]),
        ("2025-26 season", []),
        ("4711-30-02 is the part", []),
    ],
)
def test_faulty_dates_outside_fields(line, expected):
    assert fields(line) == expected


@pytest.mark.parametrize(
    ("marked", "title"),
    [
        ("## Title\n\nDate: 2026-01-01‸\n\nWords.\n", "Title"),
        ("### Title\n\n- Recorded: 2026-01-01\n- Source: x‸\n\nWords.\n", "Title"),
        ("---\nname: Title‸\n---\nWords.\n", "Title"),
        ("---\nname: Title‸\n---\n", "Title"),
        ("- Title\n  and more‸\n", "Title"),
        ("<!-- 2026-01-02 08:00:00 -->\n## Title‸\n\nWords.\n", "Title"),
        ("标题\n正文‸\n§\n", "标题"),
    ],
)
def test_title_and_where_a_new_field_goes(marked, title):
    text = marked.replace("‸", "")
    (entry,) = parse(text, "note.md", None).entries
    assert (text[slice(*entry.title)], entry.anchor) == (title, marked.index("‸"))


@pytest.mark.parametrize(
    "typed",
    [
        "Updated: 2026-03-04 (TTL: 30d)",
        "- Updated: 2026-03-04\n- TTL = 30d",
        "- Updated: 2026-03-04\n- ttl_days: 30",
        "- `updated`: 2026-03-04\n- `ttl`: 30d",
        "Updated: 2026-03-04\nExpires in: 30 days",
        "Updated: 2026-03-04\nExpiry: 2026-04-03",
        "Updated: 2026-03-04\n**Expiration**: April 3, 2026",
    ],
)
def test_hand_typed_lifetimes(plain, typed):
    plain.write(".pi/memory/MEMORY.md", f"# Memory\n\n## Freeze\n\n{typed}\n\nNo deploys.\n")
    (finding,) = plain.findings()
    assert finding["severity"] == "error" and "2026-04-03" in finding["message"]
