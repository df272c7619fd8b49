from samples import change_profile, paths_of, severities
from support import HANDBOOK, IGNORE, LOCAL, STORE, Project


def test_one_finding_for_each_private_path(piagent):
    (piagent.root / IGNORE).unlink()
    assert paths_of(piagent, "ignore-missing") == [IGNORE] * 8


def test_git_judges_the_rules(piagent):
    piagent.write(IGNORE, "")
    piagent.write(".gitignore", ".pi/memory/*\n")
    assert severities(piagent, "ignore-missing") == []
    piagent.write(IGNORE, "!memory/MEMORY.md\n")
    assert severities(piagent, "ignore-missing") == ["error"]
    piagent.write(".gitignore", ".pi/memory/\n")
    assert severities(piagent, "ignore-missing") == []


def test_personal_rules_are_a_warning(piagent):
    shared = piagent.read(IGNORE)
    piagent.write(IGNORE, shared.replace("memory/local/\n", "").replace("memory/MEMORY.md\n", ""))
    piagent.write(".git/info/exclude", "local/\n")
    (piagent.home / ".gitignore").write_text("memory/\n")
    piagent.git("config", "core.excludesFile", "~/.gitignore")
    assert severities(piagent, "ignore-missing") == ["warning"] * 2
    piagent.write(IGNORE, shared)
    assert severities(piagent, "ignore-missing") == []


def test_paths_that_the_profile_moves(piagent):
    change_profile(piagent, memory={"handbookFile": "notes/book.md", "localDir": ".pi/mine"})
    assert paths_of(piagent, "ignore-missing") == [".gitignore", IGNORE]


def test_a_tracked_handbook_is_a_matter_of_sharing(piagent):
    piagent.write(IGNORE, piagent.read(IGNORE).replace("memory/MEMORY.md\n", ""))
    piagent.commit()
    assert piagent.rules() == {"unreviewed-share": "error"}


def test_runtime_files_that_exist_in_any_project(repo):
    for name in ("index.db", "index.db-wal", "rollout_summaries/a.md", "rollout_summaries/b.md"):
        repo.write(f"{STORE}/{name}", "")
    assert severities(repo, "ignore-missing") == ["warning"] * 3


def test_what_git_must_never_track(repo):
    errors = [".pi/auth.json", ".pi/agent/sessions/a.jsonl", ".pi/piagent-state/a", f"{LOCAL}/a.md"]
    errors += [f"{STORE}/state.sqlite-wal", f"{STORE}/extensions/ad_hoc/.gitkeep"]
    warnings = [f"{STORE}/daily/2026-06-01.md", f"{STORE}/ignored.md"]
    for path in (*errors, *warnings, ".pi/skills/auth.json", "sessions/a", HANDBOOK):
        repo.write(path, "x\n")
    repo.write(f"{LOCAL}/.gitkeep", "")
    repo.commit()
    repo.write(".gitignore", "ignored.md\n")
    found = {f["path"]: f["severity"] for f in repo.findings(rule="private-file-tracked")}
    assert found == dict.fromkeys(errors, "error") | dict.fromkeys(warnings, "warning")


def test_a_store_with_its_own_repository_gets_staged_as_a_link(piagent):
    Project(piagent.root / STORE, piagent.home).init().commit()
    assert piagent.rules() == piagent.rules(cwd=STORE) == {}
    piagent.git("add", "--all")
    assert paths_of(piagent, "private-file-tracked", "--staged") == [STORE]
