"""`check --since`, the change that a finding is blamed on, and a hook that does not nag."""

import json

import pytest
from markdown_it import MarkdownIt

from pi_memlint import Linter
from support import HANDBOOK, entry, token

PAY = "import bank\n\nRETRY_LIMIT = 3\n\n\ndef charge_card(): ...\n"
RULES = (
    "# Rules\n\n- Use `charge_card()`.\n- `RETRY_LIMIT = 3`\n- Run `ship.sh`.\n- See `old.sh`.\n"
)


@pytest.fixture
def branch(repo):
    """Main has a warning already."""
    for path, text in {
        "pay.py": PAY,
        "ship.sh": "ship\n",
        "old.sh": "",
        "CLAUDE.md": RULES,
    }.items():
        repo.write(path, text)
    repo.commit("2026-05-01")
    repo.git("rm", "--quiet", "old.sh")
    repo.commit("2026-05-02")
    repo.git("switch", "--quiet", "--create", "feature")
    return repo


def causes(project, *arguments):
    found = project.findings(*arguments)
    return {f["line"]: [(cause["path"], cause["line"]) for cause in f["related"]] for f in found}


def test_each_new_warning_names_the_line_that_caused_it(branch):
    branch.write("pay.py", PAY.replace("= 3", "= 5").replace("charge_card", "collect"))
    branch.git("mv", "ship.sh", "release.sh")
    branch.git("add", "--all")
    expected = {3: [("pay.py", 6)], 4: [("pay.py", 3)], 5: [("release.sh", 1)]}
    assert causes(branch, "--staged") == expected | {6: []}
    branch.commit()
    assert causes(branch, "--since", "main") == expected
    assert causes(branch) == causes(branch, "--staged") == {3: [], 4: [], 5: [], 6: []}
    with branch.entered():
        assert Linter(branch.root).check(since="main").findings[0].related[0].path == "pay.py"


def test_an_old_warning_stays_old_in_a_renamed_file_but_an_error_stays(branch):
    branch.git("mv", "CLAUDE.md", "AGENTS.md")
    branch.write("CLAUDE.md", "@AGENTS.md\n")
    branch.commit()
    assert branch.run("check", "--since", "main", "--fail-on", "warning").status == 0
    branch.append("AGENTS.md", f"\n{token()}\n")
    branch.commit()
    assert branch.rules("--since", "HEAD") == {"secret": "error"}


@pytest.mark.parametrize(
    ("revision", "cause"), [("nowhere", "knows no commit"), ("main", "in common")]
)
def test_without_a_merge_base_it_cannot_run(branch, revision, cause):
    branch.git("switch", "--quiet", "--orphan", "other")
    branch.commit()
    refused = branch.run("check", "--since", revision)
    assert refused.status == 2 and cause in refused.stderr


def test_a_notes_text_stays_text_in_the_jobs_summary(piagent):
    title = "a|b <b>c</b> [d](https://example.com) `e` *f* _g_ \\ :tada:"
    piagent.append(HANDBOOK, entry(title, recorded="2020-01-01"))
    summary = piagent.home / "summary.md"
    summary.write_text("Earlier step\n")
    piagent.run("check", "--format", "github", env={"GITHUB_STEP_SUMMARY": str(summary)})
    tokens = MarkdownIt("commonmark").enable("table").parse(summary.read_text())
    cells = [token.children for token in tokens if token.type == "inline" and token.children]
    assert all([child.type for child in cell] == ["text"] for cell in cells)
    assert cells[0][0].content == "Earlier step" and title in cells[-1][0].content


def test_old_warnings_are_counted_once_a_day_and_when_there_are_more(piagent):
    def is_told(day, *options):
        piagent.append("app.py", "pass\n")
        piagent.git("add", "--all")
        said = piagent.run("check", "--staged", *options, env={"PI_MEMLINT_TODAY": day}).stdout
        piagent.commit()
        return said

    piagent.append(HANDBOOK, entry("Old", recorded="2020-01-01"))
    assert is_told("2026-06-15") and not is_told("2026-06-15")
    assert json.loads(is_told("2026-06-15", "--format", "json"))["findings"]
    piagent.append(HANDBOOK, entry("Older", recorded="2019-01-01"))
    assert is_told("2026-06-15") and not is_told("2026-06-15") and is_told("2026-06-16")


def test_the_line_is_found_in_a_file_that_was_also_renamed(branch):
    branch.git("mv", "pay.py", "bill.py")
    branch.write("bill.py", PAY.replace("charge_card", "charge"))
    branch.commit()
    assert causes(branch, "--since", "main") == {3: [("bill.py", 6)]}


def test_ignored_memory_belongs_to_no_branch_but_an_untracked_note_does(piagent):
    for path in (HANDBOOK, ".pi/memory/team/new.md"):
        piagent.write(path, entry(path, recorded="2020-01-01"))
    assert [f["path"] for f in piagent.findings("--since", "HEAD")] == [".pi/memory/team/new.md"]
