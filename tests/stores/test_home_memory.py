"""What Claude Code keeps on a project in the home folder belongs to that project."""

import json
import re

import pytest

from pi_memlint.stores.writers import slug_of
from support import CONFIG, Project, entry, sentence, token

USES = "---\nname: pay\n---\n\nEvery payment goes through `charge_card()`.\n"


@pytest.fixture
def shop(repo):
    repo.write("pay.py", "def charge_card(): ...\n")
    repo.commit("2026-05-01")
    repo.memory = repo.home / ".claude/projects" / slug_of(str(repo.root)) / "memory"
    repo.shown = f"~/{repo.memory.relative_to(repo.home)}"
    return repo


def rename(project):
    project.write("pay.py", "def collect(): ...\n")
    project.git("add", "pay.py")


def leaks(project):
    return [finding["path"] for finding in project.findings(rule="secret")]


def test_every_worktree_knows_when_a_line_was_first_seen(shop):
    shop.git("worktree", "add", "--quiet", "../task")
    task = Project(shop.root.parent / "task", shop.home)
    shop.write(shop.memory / "pay.md", USES)
    task.findings()
    rename(shop)
    assert f"{shop.shown}/pay.md:5" in shop.run("check", "--staged").stdout
    shop.commit("2026-06-02")
    assert "charge_card" in shop.run("brief").stdout and task.findings(rule="dead-symbol") == []
    assert (
        json.loads(shop.run("status", "--format", "json").stdout)["stores"][0]["path"] == shop.shown
    )
    assert shop.findings("--ref", "HEAD") == []
    shop.write(CONFIG, "home-memory = false\n")
    assert shop.findings() == []


def test_a_secret_there_is_shown_and_blocks_only_where_a_commit_repeats_it(shop):
    shop.write(shop.memory / "ci.md", f"- {token()}\n")
    rename(shop)
    hook = shop.run("check", "--staged")
    assert hook.status == 0 and "warning[secret]" in hook.stdout and shop.run("check").status == 1
    shop.write("AGENTS.md", token())
    assert shop.run("check", "--staged").status == 1


def test_commands_mend_it_and_write_nothing_of_it_into_the_repository(shop):
    notes = "".join(entry(f"Note {n}") for n in range(30))
    shop.write(shop.memory / "MEMORY.md", "# Index\n\n- [Pay](pay.md)\n")
    shop.write(shop.memory / "pay.md", USES)
    shop.write(shop.memory / "long.md", notes)
    shop.write(shop.memory / "ci.md", f"- {token()}\n")
    before = shop.files()
    for command in (
        "baseline",
        "fix --unsafe --no-baseline",
        f"renew {shop.shown}/pay.md:5",
        f"split {shop.shown}/long.md",
        f"archive {shop.shown}/pay.md:5",
        f"unshare {shop.shown}/ci.md",
        "undo",
    ):
        result = shop.run(*command.split())
        assert result.status == 0 and shop.files() == before, result.output
        assert str(shop.home) not in result.output, result.output
    assert token() not in (shop.memory / "ci.md").read_text()
    assert shop.run("share", "--yes", f"{shop.shown}/pay.md").status == 1
    (shop.memory / "long.md").unlink()
    assert shop.findings(rule="lost-notes") and shop.run("restore").status == 0
    assert sentence("Note 0") in (shop.memory / "local/long.md").read_text()
    assert shop.files() == before


@pytest.mark.parametrize(
    ("settings", "counts"),
    [
        ("~/.claude/settings.json", True),
        (".claude/settings.local.json", True),
        (".claude/settings.json", False),
    ],
)
def test_a_setting_moves_it_unless_anyone_can_commit_that(shop, settings, counts):
    shop.write(shop.home / "notes/ci.md", token())
    shop.write(
        settings.replace("~", str(shop.home)), json.dumps({"autoMemoryDirectory": "~/notes"})
    )
    assert leaks(shop) == ["~/notes/ci.md"] * counts
    shop.commit()
    assert leaks(shop) == ["~/notes/ci.md"] * settings.startswith("~")


def test_linked_into_the_repository_it_is_an_ordinary_store(shop):
    shop.write("notes/ci.md", token())
    shop.memory.parent.mkdir(parents=True)
    shop.memory.symlink_to(shop.root / "notes")
    assert leaks(shop) == ["notes/ci.md"] and shop.run("check", "--staged").status == 1


@pytest.mark.parametrize("name", ["shop 🛒", "x" * 220], ids=["emoji", "long"])
def test_the_folder_is_named_as_claude_code_names_it(tmp_path, name):
    project = Project(tmp_path / name, tmp_path / "home").init()
    slug = re.sub("[^A-Za-z0-9]", "-", str(project.root).replace("🛒", "--"))
    slug = f"{slug[:200]}-1a2b3c" if len(slug) > 200 else slug
    project.write(project.home / f".claude/projects/{slug}/memory/ci.md", token())
    assert len(leaks(project)) == 1


def test_the_guard_tells_of_a_note_there_once(shop):
    shop.write(shop.memory / "pay.md", USES)
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(shop.root)}).encode()
    shop.spawn("pi-memlint", "guard", "claude", stdin=event)
    rename(shop)
    shop.commit("2026-06-02")
    assert shop.spawn("pi-memlint", "guard", "claude", stdin=event).stdout.count("charge_card") == 1


@pytest.mark.parametrize(("first", "then"), [([], ["--global"]), (["--global"], [])])
def test_the_project_and_global_agree_on_when_a_line_was_first_seen(shop, first, then):
    shop.write(shop.memory / "pay.md", USES)
    shop.findings(*first)
    rename(shop)
    for day in ("2026-06-02", "2026-06-03"):
        shop.commit(day)
    assert len(shop.findings(*then, rule="dead-symbol")) == 1


def test_global_follows_the_setting_and_a_broken_one_is_named(shop):
    shop.write(shop.home / "notes/ci.md", token())
    shop.write(shop.home / ".claude/settings.json", '{"autoMemoryDirectory": "~/notes"}')
    assert [f["path"] for f in shop.findings("--global", rule="secret")] == ["~/notes/ci.md"]
    shop.write(shop.home / ".claude/settings.json", '{"autoMemoryDirectory": "~/notes",}')
    assert "is not followed" in shop.run("check").stderr
