"""`init`, with real commits and pushes through the hooks that it installs."""

import sys

import pytest
import yaml

from support import HANDBOOK, IGNORE, LOCAL, entry, token

CONFIG = ".pre-commit-config.yaml"


def script(project, path, text, mode=0o755):
    project.write(path, text)
    (project.root / path).chmod(mode)


def hooks(project):
    return {
        p.name: (p.read_bytes(), p.stat().st_mode) for p in (project.root / ".git/hooks").glob("*")
    }


def try_commit(project):
    return project.spawn("git", "commit", "--allow-empty", "--message", "Try")


def assert_commits_are_guarded(project):
    project.git("add", "--all")
    assert try_commit(project).status == 0
    project.append(HANDBOOK, entry("Key", f"Push with {token()}."))
    blocked = try_commit(project)
    assert blocked.status == 1 and "error[secret]" in blocked.output
    return blocked


@pytest.mark.parametrize("hook", ["git", "pre-commit"])
def test_init_guards_commits_and_pushes_and_can_be_undone(piagent, hook):
    piagent.write(IGNORE, "")
    script(piagent, ".git/hooks/pre-push", '#!/bin/sh\nread ref rest\necho "theirs saw $ref"\n')
    before = piagent.files(), hooks(piagent)
    assert "Added 8 ignore rules" in piagent.run("init", "--hook", hook).stderr
    installed = piagent.files(), hooks(piagent)
    piagent.run("init", "--hook", hook)
    assert (piagent.files(), hooks(piagent)) == installed
    assert piagent.run("undo").status == 0 and (piagent.files(), hooks(piagent)) == before

    piagent.run("init", "--hook", hook)
    assert_commits_are_guarded(piagent)
    piagent.git("init", "--quiet", "--bare", "../remote.git")
    piagent.git("remote", "add", "origin", "../remote.git")
    pushed = piagent.spawn("git", "push", "origin", "main")
    assert pushed.status == 0 and "theirs saw refs/heads/main" in pushed.output
    piagent.write(f"{LOCAL}/mine.md", "Mine.\n")
    piagent.git("add", "--force", LOCAL)
    piagent.commit()
    refused = piagent.spawn("git", "push", "origin", "main")
    assert refused.status == 1 and "private-file-tracked" in refused.output


def test_a_hook_in_another_language_still_runs(piagent):
    script(piagent, ".git/hooks/pre-commit", f"#!{sys.executable}\nprint('theirs ran')\n")
    piagent.run("init")
    assert "theirs ran" in try_commit(piagent).output
    assert_commits_are_guarded(piagent)


def test_a_disabled_hook_stays_disabled(piagent):
    script(piagent, ".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n", mode=0o644)
    piagent.run("init")
    assert_commits_are_guarded(piagent)


def test_hooks_of_every_repository_are_left_alone(piagent):
    piagent.git("config", "--global", "core.hooksPath", str(piagent.home / "hooks"))
    assert "Add this line to it" in piagent.run("init").stderr
    assert not (piagent.home / "hooks").exists()


THEIRS = {
    "indented": "# Ours\nrepos:\n  - repo: meta  # keep\n    hooks:\n"
    "      - id: identity\n\n# Speed\nfail_fast: true\n",
    "flush": "repos:\n-   repo: meta\n    hooks:\n    -   id: identity\n"
    "        args: |\n            text\n",
    "no final newline": "repos:\n- repo: meta\n  hooks: [{id: identity}]",
    "crlf": "repos:\r\n  - repo: meta\r\n    hooks:\r\n      - id: identity\r\nci: {}\r\n",
    "flow": "repos: [{repo: meta, hooks: [{id: identity}]}]  # keep\n",
    "empty list": "repos: []  # keep\nfail_fast: true\n",
    "no list": "repos:\nfail_fast: true\n",
    "comment only": "# keep\n",
    "half installed": "repos:\n  - repo: https://example.com/x\n    rev: v1\n"
    "    hooks:\n      - id: pi-memlint\nci: {}\n",
}


@pytest.mark.parametrize("theirs", THEIRS.values(), ids=THEIRS)
def test_a_pre_commit_configuration_keeps_its_text(piagent, theirs):
    piagent.git("config", "core.hooksPath", "elsewhere")
    piagent.write(CONFIG, theirs)
    assert piagent.run("init", "--hook", "pre-commit").status == 0
    text = piagent.read(CONFIG)
    remaining = iter(text)
    assert all(character in remaining for character in theirs.replace(" []", ""))
    assert ("\r\n" in theirs) == (text.count("\r\n") == text.count("\n"))
    before, after = yaml.safe_load(theirs) or {}, yaml.safe_load(text)
    ids = [hook["id"] for repo in after["repos"] for hook in repo["hooks"]]
    assert ids[-2:] == ["pi-memlint", "pi-memlint-push"]
    assert all(after[key] == value for key, value in before.items() if key != "repos")


def test_pinning_a_repository(piagent):
    assert piagent.run("init", "--repo", "https://example.com/x").status == 2
    piagent.run("init", "--repo", "https://example.com/x", "--rev", "1.10")
    hooks = [{"id": "pi-memlint"}, {"id": "pi-memlint-push"}]
    assert yaml.safe_load(piagent.read(CONFIG))["repos"] == [
        {"repo": "https://example.com/x", "rev": "1.10", "hooks": hooks}
    ]


def test_broken_yaml_is_named_and_nothing_is_written(piagent):
    piagent.write(CONFIG, "repos: [\n")
    piagent.write(IGNORE, "")
    before = piagent.files()
    result = piagent.run("init")
    assert result.status == 2 and "not valid YAML" in result.stderr and piagent.files() == before


def test_existing_errors_bring_an_offer_of_the_baseline(piagent):
    assert "baseline" not in piagent.run("init", "--hook", "none").stderr
    piagent.append(HANDBOOK, entry("Freeze", Expires="2026-06-02"))
    assert "pi-memlint baseline" in piagent.run("init", "--hook", "none").stderr


def test_a_handbook_that_is_only_staged_still_gets_its_rule(repo):
    repo.set_up_piagent().write(IGNORE, "")
    repo.git("add", "--all")
    assert "Added 8 ignore rules" in repo.run("init", "--hook", "none").stderr


def test_undoing_init_warns_of_the_notes_that_it_exposes(piagent):
    (piagent.root / IGNORE).unlink()
    piagent.run("init", "--hook", "none")
    said = piagent.run("undo").stderr
    assert f"removed {IGNORE}" in said and f"no longer ignores {HANDBOOK}" in said
