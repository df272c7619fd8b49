import pytest

from support import HANDBOOK, sentence

SECTIONS = "".join(f"\n## Part {n}\n\n{sentence(n)}\n" for n in range(4))
BULLETS = "\n" + "".join(f"- {sentence(n)}\n" for n in range(4))
DATED = {
    "front matter": "---\nupdated: {day}\n---\n# Notes\n" + SECTIONS,
    "under the title": "# Notes\n\n> **Last updated:** {day}\n" + SECTIONS,
    "in the title": "# Notes of {day}\n" + SECTIONS,
    "a bare day": "# Notes\n\n*{day}*\n" + SECTIONS,
    "below a rule": "# Notes\n" + SECTIONS + "\n---\n*Last updated: {day}*\n*By the agent*\n",
    "last line": "# Notes\n" + BULLETS + "\n最后更新：{day}\n",
}


@pytest.mark.parametrize("text", DATED.values(), ids=DATED)
def test_entries_take_their_files_date_and_age_as_one(plain, text):
    plain.write(HANDBOOK, text.format(day="2026-06-01"))
    assert plain.findings() == []
    plain.write(HANDBOOK, text.format(day="2026-01-05"))
    (finding,) = plain.findings()
    assert finding["rule"] == "stale-entry" and "4 entries" in finding["message"]
    assert plain.run("renew", HANDBOOK).status == 0
    assert plain.findings() == [] and "2026-01-05" in plain.read(HANDBOOK)


def test_an_entrys_own_date_wins_over_its_files(plain):
    plain.write(
        HANDBOOK, f"# Notes\n\nUpdated: 2026-06-01\n{SECTIONS}\n## 2026-01-05 Old\n\nText.\n"
    )
    assert [f["line"] for f in plain.findings()] == [plain.line_of(HANDBOOK, "Old")]


def test_the_last_sections_field_is_no_footer_where_others_have_theirs(plain):
    dated = "\n## {0}\n\nAbout {0}.\n\nUpdated: 2026-06-01\n"
    plain.write(HANDBOOK, "# Notes\n\n## Bare\n\nText.\n" + dated.format("A") + dated.format("B"))
    assert plain.rules() == {"undated-entry": "warning"}


def test_a_faulty_date_of_the_file_is_the_only_finding(plain):
    plain.write(HANDBOOK, "# Notes\n\nUpdated: 2026-02-30\n" + SECTIONS)
    assert [(f["rule"], f["line"]) for f in plain.findings()] == [("invalid-date", 3)]


@pytest.mark.parametrize("text", ["# Notes\n" + BULLETS, BULLETS[1:], "One.\n§\nTwo.\n§\nThree.\n"])
def test_fix_dates_a_file_once_and_leaves_its_entries_apart(repo, text):
    repo.write(HANDBOOK, text)
    repo.commit("2026-01-05")
    (undated,) = repo.findings()
    repo.run("fix")
    (stale,) = repo.findings()
    assert repo.read(HANDBOOK).count("2026-01-05") == 1
    assert stale["message"].split()[-2] == undated["message"].split()[-4]


def test_fix_gives_a_later_section_its_own_day(repo):
    repo.write(HANDBOOK, "# Notes\n" + SECTIONS)
    repo.commit("2026-05-01")
    repo.append(HANDBOOK, "\n## Later\n\nAdded in June.\n")
    repo.commit("2026-06-02")
    repo.run("fix")
    head, later = repo.read(HANDBOOK).split("## Later")
    assert head.count("2026-") == head.count("2026-05-01") == later.count("2026-06-02") == 1


def test_a_comment_on_one_entry_of_an_undated_file_is_in_use(plain):
    comment = "<!-- pi-memlint: ignore undated-entry -- timeless -->\n"
    plain.write(HANDBOOK, "# Notes\n" + SECTIONS + comment)
    assert [f["rule"] for f in plain.findings()] == ["undated-entry"]


@pytest.mark.parametrize("name", [HANDBOOK, f"{HANDBOOK}:1"])
def test_a_lifetime_for_a_file_goes_to_each_entry_that_has_its_date(plain, name):
    plain.write(HANDBOOK, DATED["under the title"].format(day="2026-01-05"))
    assert plain.run("renew", name, "--ttl", "never").status == 0
    assert plain.read(HANDBOOK).count("never") == 4
    assert plain.findings("--today", "2030-01-01") == []
