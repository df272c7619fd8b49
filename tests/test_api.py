"""`pi_memlint.Linter`, and the edits that findings carry."""

import json
import os
import sys
import traceback

import pytest

import pi_memlint
from pi_memlint import Error, Linter
from pi_memlint.report.machine import as_data
from support import CONFIG, HANDBOOK, IGNORE, LOCAL, PRIVATE_NAMES, ROOT, STORE, entry, token


@pytest.fixture
def inside(piagent):
    """The project's environment, with another working directory."""
    piagent.append(HANDBOOK, entry("Old", recorded="2025-01-01") + entry("Key", token()))
    piagent.commit()
    with piagent.entered():
        os.chdir(piagent.home)
        yield piagent
        assert os.getcwd() == str(piagent.home)


def test_it_answers_as_the_commands_do(inside, capsys):
    linter = Linter(inside.root / ".pi")
    report, queue, status = linter.check(), linter.review(), linter.status()
    assert capsys.readouterr() == ("", "") and token() not in repr((report, queue, status))
    assert not report.passed and linter.check(fail_on="never").passed
    printed = json.loads(inside.run("check", "--format=json").stdout)
    assert printed["summary"] == report.summary._asdict() and len(report.findings) == 2
    for finding, expected in zip(report.findings, printed["findings"], strict=True):
        assert {key: as_data(getattr(finding, key)) for key in expected} == expected
    assert as_data(queue) == json.loads(inside.run("review", "--format=json").stdout)["items"] != []
    printed = json.loads(inside.run("status", "--format=json").stdout)
    assert {"version": 1, **as_data(status)} == printed
    assert len({report, queue, status}) == 3, "all three are immutable, and so can be hashed"


def test_it_writes_only_the_cache_and_first_seen(inside):
    inside.append(HANDBOOK, entry("Path", "See `src/shop.py`."))
    before, linter = inside.files(), Linter(inside.root)
    linter.check(), linter.check(staged=True), linter.review(), linter.status()
    state = {path.name for path in (inside.root / ".git/pi-memlint").iterdir()}
    assert inside.files() == before and state == {"cache", "rulebook", "first-seen"}


def test_it_tells_of_lost_notes_and_leaves_their_copies_alone(inside):
    inside.run("check")
    kept = sorted((inside.root / ".git/pi-memlint/kept").iterdir())
    (inside.root / HANDBOOK).unlink()
    assert [finding.rule for finding in Linter(inside.root).check().findings] == ["lost-notes"]
    assert sorted((inside.root / ".git/pi-memlint/kept").iterdir()) == kept


def test_proposed_files_are_the_only_ones_reported(inside):
    linter, path = Linter(inside.root), f"{LOCAL}/new.md"
    for written in (path, inside.root / path):
        report = linter.check(proposed={written: entry("New", token(2))})
        assert [(finding.path, finding.rule) for finding in report.findings] == [(path, "secret")]
    assert not (inside.root / path).exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"select": ["secrte"]}, "Did you mean `secret`"),
        ({"ref": "nowhere"}, "no commit `nowhere`"),
        ({"proposed": {"../a.md": ""}}, "outside the project"),
        ({"proposed": {STORE: ""}}, "is a folder"),
        ({"proposed": {HANDBOOK: ""}, "staged": True}, "cannot be combined"),
        ({"fail_on": "always"}, "error, warning or never"),
    ],
)
def test_bad_arguments(inside, options, cause):
    with pytest.raises(Error, match=cause):
        Linter(inside.root).check(**options)


def test_rules_are_named_in_any_iterable(inside):
    linter = Linter(inside.root)
    for select in ("secret", iter(["secret"])):
        assert [finding.rule for finding in linter.check(select=select).findings] == ["secret"]
    assert linter.check(proposed={}).findings == ()


def test_a_failure_is_an_error_that_holds_no_secret(inside):
    with pytest.raises(Error, match="no folder"):
        Linter(inside.root / "nowhere")
    inside.write(CONFIG, f'"{token(3)}" = 1\n')
    with pytest.raises(Error, match="there is no key") as raised:
        Linter(inside.root).status()
    assert token(3) not in "".join(traceback.format_exception(raised.value))
    assert raised.value.__context__ is None


def test_the_manuals_example_runs(inside):
    page = (ROOT / "docs/reference/python.md").read_text("utf-8")
    result = inside.spawn(sys.executable, "-c", page.split("```python")[1].split("```")[0])
    assert result.stderr == "" and "Do not save" in result.stdout and "Old [" in result.stdout


def test_what_is_public():
    assert set(pi_memlint.__all__) == {"Error", "Linter", "__version__"}
    assert os.path.exists(os.path.join(os.path.dirname(pi_memlint.__file__), "py.typed"))


def edited(project, edits):
    """The files as another program would leave them, given the edits."""
    files = project.files()
    for edit in sorted(edits, key=lambda e: (e["line"], e["column"]), reverse=True):
        lines = files.get(edit["path"], b"").decode().split("\n")
        first, last = edit["line"] - 1, edit["end_line"] - 1
        before, after = lines[first][: edit["column"] - 1], lines[last][edit["end_column"] - 1 :]
        lines[first : last + 1] = [before + edit["text"] + after]
        files[edit["path"]] = "\n".join(lines).encode()
    return files


@pytest.mark.parametrize(
    ("rule", "path", "text"),
    [
        ("secret", HANDBOOK, entry("密钥 🔑", f"用 {token()} 推送。")),
        ("undated-entry", HANDBOOK, entry("When", recorded=None).replace("\n", "\r\n")),
        ("personal-data", f"{STORE}/team.md", entry("Hosts", "Use 10.4.2.17, then 10.4.2.18.")),
        ("ignore-missing", IGNORE, "\n".join(f"memory/{name}" for name in PRIVATE_NAMES[:-1])),
    ],
)
def test_the_edits_do_what_fix_does(piagent, rule, path, text):
    piagent.write(path, text)
    piagent.commit()
    edits = [edit for finding in piagent.findings(rule=rule) for edit in finding["edits"]]
    expected = edited(piagent, reversed(edits))
    sarif = json.loads(piagent.run("check", "--select", rule, "--format=sarif").stdout)
    assert edits and all("fixes" in result for result in sarif["runs"][0]["results"])
    piagent.run("fix", "--unsafe", "--select", rule)
    assert piagent.files() == expected


def test_a_fix_that_renames_or_converts_has_no_edits(repo):
    repo.write(f"{STORE}/{token()}.md", entry("Named"))
    repo.write(HANDBOOK, entry("Wide").encode("utf-16"))
    found = repo.findings("--select", "secret,encoding")
    assert [(finding["fixable"], finding["edits"]) for finding in found] == [(True, [])] * 2
