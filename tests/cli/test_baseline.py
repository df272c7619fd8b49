import pytest

from support import HANDBOOK, STORE, entry, token

BASELINE = ".pi-memlint.baseline"
NOTES = f"{STORE}/team/my notes.md"
FORMAT_1_BASELINE = """\
# pi-memlint baseline, format 1
.pi/memory/team/my%20notes.md undated-entry 308090b2a7b66c866a3c547e8456f7c2
.pi/memory/team/my%20notes.md undated-entry f1a6866b456378d2ef458f3134cd8e7b
"""


@pytest.fixture
def messy(repo):
    repo.write(NOTES, "- Undated one.\n- Undated two.\n")
    repo.commit()
    return repo


def test_only_new_findings_are_reported_and_fixed_ones_are_dropped(messy):
    messy.append(NOTES, "- 2026-06-01: Dated.\n")
    assert "Accepted 2 findings" in messy.run("baseline").stderr
    messy.write(NOTES, "- A third.\n- Undated two.\n- 2026-06-01: Dated.\n")
    assert [finding["line"] for finding in messy.findings()] == [1]
    messy.write(NOTES, "- Undated two.\n")
    assert "Dropped 1 finding" in messy.run("baseline").stderr
    assert len(messy.read(BASELINE).splitlines()) == 2


def test_a_baseline_of_format_1_still_opens_however_it_was_checked_out(messy):
    messy.write(BASELINE, FORMAT_1_BASELINE.replace("\n", "\r\n"))
    assert messy.findings() == []
    messy.run("baseline")
    assert set(messy.read(BASELINE).split("\n")) >= set(FORMAT_1_BASELINE.split("\n"))


def test_what_is_new_in_a_group_is_reported_by_itself(messy):
    messy.write(BASELINE, FORMAT_1_BASELINE)
    messy.append(NOTES, "- A third.\n")
    assert [finding["line"] for finding in messy.findings()] == [3]


def test_a_file_that_is_accepted_as_undated_may_grow_or_get_a_dated_note(messy):
    messy.run("baseline")
    messy.write(NOTES, "- Undated one.\n- Undated two.\n- A third.\n")
    assert messy.findings() == []
    messy.write(NOTES, "- Undated one.\n- Undated two.\n- 2026-06-01: Dated.\n")
    assert messy.findings() == []


def test_a_commit_counts_only_on_a_staged_baseline(messy):
    messy.run("baseline")
    assert len(messy.findings("--staged")) == 1
    messy.commit()
    assert messy.findings("--staged") == []


def test_private_findings_stay_out_of_the_working_tree(piagent):
    piagent.append(HANDBOOK, entry("Key", f"Push with {token()}."))
    before = piagent.files()
    said = piagent.run("baseline").stderr
    assert "on this machine only" in said and "rotate" in said
    assert piagent.files() == before and piagent.findings() == []
    assert piagent.run("undo").status == 0 and piagent.rules() == {"secret": "error"}


def test_accepting_a_staged_secret_and_an_unread_handbook_is_warned_of(piagent):
    piagent.append(HANDBOOK, entry("Key", f"Push with {token()}."))
    piagent.git("add", "--force", HANDBOOK)
    said = piagent.run("baseline").stderr
    assert "committed and pushed" in said and "waives the review" in said


def test_an_accepted_warning_does_not_hide_the_error_that_it_grows_into(repo):
    def grow_to(count):
        for n in range(count):
            repo.write(
                f"{STORE}/t{n:02}x--k{n:02}y.md", f"# T\n\nKeywords: k\n\nDate: 2026-06-01\n\n{n}\n"
            )

    grow_to(26)
    repo.run("baseline")
    grow_to(41)
    assert repo.rules()["too-many-files"] == "error"


def test_a_password_in_a_name_reaches_neither_advice_nor_the_baseline(repo):
    password = "Xk29" + "fj!qa7"
    repo.write(NOTES, f"- 2026-06-01: The password is {password}\n")
    repo.write(f"{STORE}/old-{password}.md", "Text.\n")
    repo.commit()
    assert "qa7" not in repo.run("check").output
    repo.run("baseline")
    assert "qa7" not in repo.read(BASELINE) and repo.findings() == []
