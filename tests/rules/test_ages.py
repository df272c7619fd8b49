import pytest

from samples import paths_of, severities
from support import CONFIG, HANDBOOK, LOCAL, STORE, entry


def verdicts(project, *arguments):
    """Severity and rule, by the title of the entry."""
    lines = project.read(HANDBOOK).split("\n")
    titles = [line[4:] if line.startswith("### ") else None for line in lines]
    return {
        next(filter(None, titles[f["line"] - 1 :: -1])): f"{f['severity']} {f['rule']}"
        for f in project.findings(*arguments)
    }


def test_the_last_day_of_a_lifetime_is_still_valid(piagent):
    piagent.append(HANDBOOK, entry("Freeze", recorded="2026-01-01", TTL="30d"))
    assert verdicts(piagent, "--today", "2026-01-31") == {}
    (found,) = piagent.findings("--today", "2026-02-01")
    assert (found["rule"], found["line"]) == ("expired-entry", piagent.line_of(HANDBOOK, "###"))


def test_an_entry_gets_one_verdict_on_its_age(piagent):
    notes = [
        entry("Ninety days", recorded="2026-03-17"),
        entry("Ninety-one", recorded="2026-03-16"),
        entry("Never", recorded="2020-01-01", TTL="never"),
        entry("Verified", recorded="2020-01-01", Verified="2026-06-01"),
        entry("Expiry", recorded="2020-01-01", Expires="2026-06-14"),
        entry("Far expiry", recorded="2020-01-01", Expires="2030-01-01"),
        entry("Prose", "The certificate needs care.\n\nExpires: 2026-01-01"),
        entry("Tomorrow", recorded="2026-06-16"),
        entry("Ahead", recorded="2026-06-17"),
        entry("Impossible", recorded="2026-02-30"),
        entry("Minutes", TTL="5m"),
        entry("Undated", recorded=None),
    ]
    piagent.append(HANDBOOK, "".join(notes))
    assert verdicts(piagent) == {
        "Ninety-one": "warning stale-entry",
        "Expiry": "error expired-entry",
        "Prose": "warning expired-entry",
        "Ahead": "warning invalid-date",
        "Impossible": "warning invalid-date",
        "Minutes": "warning invalid-date",
        "Undated": "warning undated-entry",
    }


@pytest.mark.parametrize("today", ["0001-01-01", "9999-12-31"])
def test_the_ends_of_the_calendar(piagent, today):
    piagent.append(HANDBOOK, entry("Late", recorded="9999-12-31", TTL="1y") + entry("Plain"))
    assert piagent.run("--today", today).status in (0, 1)


def test_lifetimes_by_category(piagent):
    piagent.write(CONFIG, '[ttl]\ndefault = "1w"\nDecision = "never"\n')
    piagent.append(HANDBOOK, entry("Lesson") + entry("Choice", Category="decision"))
    assert verdicts(piagent) == {"Lesson": "warning stale-entry"}


def test_logs_archives_and_runtime_files_have_no_age(piagent):
    names = ("daily/2020-01-01.md", "archive/old.md", "local/archive/a.md", "raw_memories.md")
    for path in (*(f"{STORE}/{name}" for name in names), f"{LOCAL}/mine.md"):
        piagent.write(path, entry(path, recorded="2020-01-01", TTL="1d"))
    assert paths_of(piagent, "expired-entry") == [f"{LOCAL}/mine.md"]


def test_a_version_holds_through_its_patches(piagent):
    piagent.append(HANDBOOK, entry("Old API", Applies_To="version 1.4"))
    for tag in ("v1.4.9", "v1.5.0-rc1", "build-7", "2026.06"):
        piagent.git("tag", tag)
    assert severities(piagent, "expired-entry") == []
    piagent.git("tag", "v1.10.0")
    assert severities(piagent, "expired-entry") == ["error"]


def test_a_branch_is_gone_only_where_every_branch_is_known(repo):
    repo.write(HANDBOOK, entry("Work", Applies_To="branch feature/x"))
    repo.commit()
    repo.git("branch", "feature/x")
    full, single = repo.clone(), repo.clone("--single-branch", name="single")
    shallow = repo.clone("--depth=1", name="shallow")
    for project in (repo, full, single, shallow):
        assert severities(project, "expired-entry") == []
    repo.git("branch", "--delete", "feature/x")
    assert severities(repo, "expired-entry") == ["warning"]
