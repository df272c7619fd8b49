import pytest

from samples import severities
from support import CONFIG, HANDBOOK, IGNORE, LOCAL, Project, entry, token

EXPIRED = entry("Freeze", "Merge only fixes.", "2026-01-01", TTL="30d")


@pytest.fixture
def shared(repo):
    """A tracked handbook, whose one entry has expired since it was committed."""
    repo.write(HANDBOOK, f"# Handbook\n{EXPIRED}")
    repo.commit()
    return repo


def stage(project, path="app.py", text="pass\n"):
    project.write(path, text)
    project.git("add", "--force", path)


def test_the_hook_is_silent_without_findings_or_memory(repo):
    stage(repo)
    assert repo.run("check", "--staged") == (0, "", "")
    assert repo.set_up_piagent().run("check", "--staged") == (0, "", "")


def test_the_calendar_blocks_only_a_commit_that_changes_the_entry(shared):
    stage(shared, HANDBOOK, f"# Handbook\n{entry('Above')}{EXPIRED}")
    assert shared.rules("--staged") == {"expired-entry": "warning"}
    stage(shared, HANDBOOK, EXPIRED.replace("only fixes", "nothing"))
    assert shared.rules("--staged") == {"expired-entry": "error"}


def test_what_is_old_or_private_is_one_line(shared):
    shared.write(".gitignore", "local/\n")
    shared.write(f"{LOCAL}/mine.md", entry("Mine", recorded="2026-01-01", TTL="1d"))
    stage(shared)
    for name, day in (("text", "2026-06-15"), ("concise", "2026-06-16")):
        result = shared.run("check", "--staged", "--format", name, "--today", day)
        assert result.status == 0 and result.stdout.count("\n") == 1
        assert "2 warnings" in result.stdout
    strict = shared.run("check", "--staged", "--fail-on", "warning")
    assert strict.status == 1 and "Freeze" in strict.stdout


def test_a_new_warning_is_shown(shared):
    stage(shared, HANDBOOK, shared.read(HANDBOOK) + entry("Undated", recorded=None))
    result = shared.run("check", "--staged")
    assert result.status == 0 and "Undated" in result.stdout and "Freeze" not in result.stdout


def test_with_nothing_staged_tracked_files_get_the_full_check(shared):
    shared.write(f"{LOCAL}/mine.md", entry("Mine", recorded="2026-01-01", TTL="1d"))
    assert severities(shared, "expired-entry", "--staged") == ["error", "warning"]


def test_a_secret_is_never_lowered(shared):
    shared.append(HANDBOOK, entry("Old", token(1)))
    shared.commit()
    shared.write(f"{LOCAL}/mine.md", entry("Mine", token(2)))
    stage(shared)
    assert severities(shared, "secret", "--staged") == ["error", "error"]


def test_tracked_files_come_from_the_index(shared):
    clean = shared.read(HANDBOOK)
    shared.append(HANDBOOK, entry("Key", token()))
    (unstaged,) = shared.findings("--staged", rule="secret")
    assert unstaged["severity"] == "error" and "not staged" in unstaged["help"]
    shared.git("add", HANDBOOK)
    shared.write(HANDBOOK, clean)
    assert severities(shared, "secret", "--staged", cwd=".pi") == ["error"]


def test_so_do_ignore_rules_and_configuration(piagent):
    rules = piagent.read(IGNORE)
    stage(piagent, IGNORE, rules.replace("memory/local/\n", ""))
    stage(piagent, CONFIG, "")
    piagent.write(IGNORE, rules)
    piagent.write(CONFIG, '[rules]\nignore-missing = "off"\n')
    assert piagent.rules("--staged") == {"ignore-missing": "error"}
    piagent.git("rm", "--cached", "--force", CONFIG)
    assert piagent.rules("--staged") == {}


def test_a_deletion_can_cause_an_error(piagent):
    piagent.git("rm", IGNORE)
    assert piagent.rules("--staged") == {"ignore-missing": "error"}


def test_a_stricter_configuration_causes_the_errors_that_it_brings(shared):
    stage(shared, "pyproject.toml", "[tool.pi-memlint.limits]\nmax-lines = 5\n")
    assert shared.rules("--staged") == {"expired-entry": "warning", "file-too-long": "error"}


def test_a_commit_can_mend_a_damaged_configuration(shared):
    shared.write(CONFIG, "not toml")
    shared.commit()
    stage(shared, CONFIG, "")
    assert shared.rules("--staged") == {"expired-entry": "warning"}


@pytest.mark.parametrize("how", ["--all", HANDBOOK])
def test_git_gives_the_hook_an_index_of_its_own(shared, how):
    shared.write(".git/hooks/pre-commit", "#!/bin/sh\nexec pi-memlint check --staged\n")
    (shared.root / ".git/hooks/pre-commit").chmod(0o755)
    shared.git("worktree", "add", "../linked")
    for project in (shared, Project(shared.root.parent / "linked", shared.home)):
        project.append(HANDBOOK, entry("Key", token()))
        result = project.spawn("git", "commit", "--message", "Leak", how)
        assert result.status == 1 and "error[secret]" in result.output
    assert shared.git("config", "core.bare") == "false"


def test_an_unborn_branch(plain):
    plain.init().set_up_piagent()
    assert plain.rules("--staged") == plain.rules() == {}
    stage(plain, HANDBOOK, EXPIRED)
    found = plain.rules("--staged")
    assert found["expired-entry"] == found["unreviewed-share"] == "error"


def test_a_merge_inherits_from_both_parents(shared):
    shared.git("switch", "--create", "side", "HEAD~1")
    shared.write("app.py", "")
    shared.commit()
    shared.git("merge", "--no-commit", "main")
    assert shared.rules("--staged") == {"expired-entry": "warning"}


@pytest.mark.parametrize("command", ["merge", "rebase"])
def test_a_conflict_is_read_from_disk_until_it_is_staged(shared, command):
    for branch in ("side", "other"):
        shared.git("switch", "--create", branch, "main")
        shared.append(HANDBOOK, entry(branch))
        shared.commit()
    assert shared.spawn("git", command, "side").status == 1
    assert shared.rules()["merge-conflict"] == shared.rules("--staged")["merge-conflict"] == "error"
    stage(shared, HANDBOOK, f"# Handbook\n{EXPIRED}{entry('side')}{entry('other')}")
    assert shared.rules("--staged") == {"expired-entry": "warning"}


def test_outside_git_there_is_no_commit(plain):
    result = plain.run("check", "--staged")
    assert result.status == 2 and "git repository" in result.stderr


def test_moving_a_project_blocks_nothing(repo):
    repo.set_up_piagent("app").write(f"app/{IGNORE}", "")
    repo.append(f"app/{HANDBOOK}", entry("Freeze", Expires="2026-06-02"))
    repo.write(f"app/{LOCAL}/mine.md", entry("Mine"))
    repo.write("app/.claude/memory/a.md", entry("Other"))
    repo.commit()
    repo.git("mv", "app", "service")
    assert "expired-entry" in repo.rules("--staged") and repo.run("check", "--staged").status == 0


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_renamed_file_is_judged_against_its_old_record(repo, is_committed):
    old, new = ".claude/memory/old.md", ".claude/memory/new.md"
    repo.write(old, "".join(entry(f"Note {n}") for n in range(5)))
    repo.run("share", "--yes", old)
    repo.commit()
    repo.git("mv", old, new)
    assert repo.rules("--staged") == {}
    if is_committed:
        repo.commit()
    repo.append(new, entry("Slipped in"))
    repo.git("add", "--all")
    assert severities(repo, "unreviewed-share", "--staged") == ["error"]
    repo.run("share", "--yes", new)
    assert repo.rules() == {} and old not in repo.read(".pi-memlint.shared")
