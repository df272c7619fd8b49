import json

import pytest

from pi_memlint.report.terminal import display_width
from support import HANDBOOK, STORE, SUMMARY, entry, token


@pytest.fixture
def lived_in(piagent):
    piagent.append(HANDBOOK, entry("Fresh", TTL="3w") + entry("Older", recorded="2026-04-01"))
    piagent.append(
        HANDBOOK, entry("Stale", recorded="2025-01-01") + entry("Undated", recorded=None)
    )
    piagent.append(HANDBOOK, entry("Expired", Expires="2026-06-02"))
    piagent.run("share", "--yes")
    piagent.commit()
    piagent.append(HANDBOOK, entry(f"[red]{token()} 很长的标题" + "很长" * 40))
    return piagent


def test_json(lived_in):
    output = lived_in.run("status", "--format", "json").stdout
    (store,) = json.loads(output)["stores"]
    assert store["path"] == STORE and token() not in output
    assert store["entries"] == {"fresh": 2, "older": 1, "stale": 1, "expired": 1, "undated": 1}
    files = {file["path"]: (file["visibility"], file["unreviewed"]) for file in store["files"]}
    assert files == {HANDBOOK: ("shared", 1), SUMMARY: ("private", None)}
    first = store["upcoming"][0]
    assert (first["title"], first["last_day"], first["becomes"]) == (
        "Fresh",
        "2026-06-22",
        "expired",
    )
    assert {(b["path"], b["limit"]) for b in store["budgets"]} >= {(HANDBOOK, 200), (SUMMARY, 4000)}


def test_the_screen_fits_80_columns_and_reads_without_colour(lived_in):
    screen = lived_in.run("status", env={"COLUMNS": "80"}).stdout
    lines = screen.splitlines()
    assert len(lines) <= 24 and max(map(display_width, lines)) <= 80
    for text in ("1 not reviewed", "expires in 8 days", "1 stale", "of 200 lines", "[red]"):
        assert text in screen
    assert "\x1b" not in screen and token()[:12] not in screen


def test_no_memory(repo):
    result = repo.run("status")
    assert result.status == 0 and "no memory found" in result.stderr


def test_ages_are_the_verdicts_of_check(piagent):
    silenced = "Kept. <!-- pi-memlint: ignore stale-entry -- a standing rule -->"
    piagent.append(HANDBOOK, entry("Shim", Applies_To="version 1.0"))
    piagent.append(HANDBOOK, entry("Rule", silenced, recorded="2020-01-01"))
    piagent.git("tag", "v2.0")
    (store,) = json.loads(piagent.run("status", "--format", "json").stdout)["stores"]
    assert piagent.rules() == {"expired-entry": "error"}
    assert {age: n for age, n in store["entries"].items() if n} == {"expired": 1, "older": 1}
