"""What every writing command promises, on generated stores."""

import pytest

from repair.stores import generate, lines_of, text_of

SEEDS = range(6)


def visible_text(project):
    listed = project.git("ls-files", "--cached", "--others", "--exclude-standard").split("\n")
    return "".join(text_of(data) for name, data in project.files().items() if name in listed)


def assert_nothing_private_shows(project, private_lines):
    visible = visible_text(project)
    assert private_lines and not [line for line in private_lines if line in visible]
    assert "diary-2" not in visible and "](diary" not in visible


def assert_every_line_is_kept(before, project):
    # A file with no line to spare gets its dates as comments at the ends of lines.
    after = {line.partition(" <!-- ")[0] for line in lines_of(project.files())}
    assert lines_of(before) - after <= {""}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("options", [[], ["--unsafe"]], ids=["safe", "unsafe"])
def test_fix(repo, seed, options):
    private_lines = generate(repo, seed)
    before, errors = repo.files(), {r for r, level in repo.rules().items() if level == "error"}

    repo.run("fix", *options)
    fixed = repo.files()
    assert fixed != before
    assert_nothing_private_shows(repo, private_lines)
    if not options:
        assert_every_line_is_kept(before, repo)
        assert {rule for rule, level in repo.rules().items() if level == "error"} <= errors
    else:
        assert not {"undated-entry", "secret", "file-name", "encoding"} & set(repo.rules())

    assert "Nothing to fix" in repo.run("fix", *options).stderr
    assert repo.files() == fixed
    assert repo.run("undo").status == 0
    assert repo.files() == before


@pytest.mark.parametrize("seed", SEEDS)
def test_split(repo, seed):
    private_lines = generate(repo, seed)
    too_long = [finding["path"] for finding in repo.findings(rule="file-too-long")]
    assert too_long
    for path in too_long:
        before = repo.files()
        assert repo.run("split", path).status == 0
        assert_every_line_is_kept(before, repo)
        assert_nothing_private_shows(repo, private_lines)
        assert all(text_of(data).count("```") % 2 == 0 for data in repo.files().values())
        split = repo.files()
        assert repo.run("undo").status == 0
        assert repo.files() == before
        repo.run("split", path)
        assert repo.files() == split
    assert "file-too-long" not in repo.rules()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("command", ["renew", "archive"])
def test_renew_and_archive_each_resolve_one_entry(repo, seed, command):
    private_lines = generate(repo, seed)
    ageing = ("--select", "stale-entry,undated-entry")
    findings, before = repo.findings(*ageing), repo.files()
    for finding in {finding["path"]: finding for finding in findings}.values():
        assert repo.run(command, f"{finding['path']}:{finding['line']}").status == 0
        assert len(repo.findings(*ageing)) == len(findings) - 1, finding
        assert_nothing_private_shows(repo, private_lines)
        kept = "\n".join(lines_of(repo.files()))
        assert [line for line in lines_of(before) if line not in kept and "](" not in line] in (
            [],
            ["§"],
        )
        assert repo.run("undo").status == 0
        assert repo.files() == before
