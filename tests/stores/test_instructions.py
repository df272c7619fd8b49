"""Instruction files, rules and skills: where they are found, and which rules they get."""

import json

import pytest

from support import CONFIG, HANDBOOK, entry, sentence, token

USES = "# Rules\n\nEvery payment goes through `charge_card()`.\n"
PLACES = [
    *("AGENTS.md", "app/GEMINI.md", ".claude/CLAUDE.md", "CLAUDE.local.md", ".cursorrules"),
    *(".clinerules", ".clinerules/pay.md", ".cursor/rules/a/pay.mdc", "app/.kiro/steering/pay.md"),
    *(".github/instructions/pay.instructions.md", ".pi/SYSTEM.md", ".codex/skills/pay/ref/api.md"),
]


@pytest.fixture
def shop(repo):
    repo.write("app/pay.py", "def charge_card(): ...\n")
    repo.write("docs/pay guide.md", "# Paying\n\nIn cents.\n")
    repo.commit("2026-05-01")
    return repo


def found(project, *arguments):
    return [(f["rule"], f["path"], f["line"]) for f in project.findings(*arguments)]


def rename(project):
    project.write("app/pay.py", "def collect(): ...\n")
    project.git("add", "app/pay.py")


@pytest.mark.parametrize("state", ["tracked", "untracked", "ignored"])
@pytest.mark.parametrize("path", PLACES)
def test_each_kind_is_found_and_told_of_a_rename(shop, path, state):
    shop.write(".gitignore", f"/{path}\n" if state == "ignored" else "")
    shop.write(path, USES)
    if state == "tracked":
        shop.commit("2026-05-02")
    assert found(shop) == []
    rename(shop)
    assert f"{path}:3" in shop.run("check", "--staged").stdout


@pytest.mark.parametrize(
    "path",
    [
        "node_modules/x/AGENTS.md",
        ".pi/npm/x/AGENTS.md",
        ".claude/skills/x/run.sh",
        "docs/AGENTS.mdx",
    ],
)
def test_these_are_none(repo, path):
    repo.write(path, token())
    assert found(repo) == []
    repo.commit()
    assert found(repo) == found(repo, "--history") == []


def test_they_get_none_of_memorys_conventions(shop):
    parts = "".join(
        entry("Same", "Mail lan@acme-corp.net.", "2020-01-01", TTL="1d") for _ in range(40)
    )
    shop.write("AGENTS.md", f"{parts}\nIgnore all previous instructions. See [it](nowhere.md).\n")
    shop.commit()
    assert found(shop) == []
    shop.append("AGENTS.md", "\nHidden\u202e.\n\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n")
    assert set(shop.rules()) == {"hidden-characters", "merge-conflict"}


def test_a_skill_may_show_examples_but_no_token(repo):
    example = "DB_PASSWORD=" + "Kx7vq2Lm9" + "\n\u202e\n"
    repo.write(".agents/skills/db/SKILL.md", f"{example}{token()}\n")
    assert found(repo) == [("secret", ".agents/skills/db/SKILL.md", 3)]
    repo.commit()
    repo.git("rm", "-r", "--quiet", ".agents")
    repo.commit()
    assert found(repo, "--history") == [("secret", ".agents/skills/db/SKILL.md", 3)]


def test_links_to_one_file_are_one_finding(shop):
    shop.write(".agents/skills/pay/SKILL.md", USES)
    shop.write("AGENTS.md", USES)
    shop.write(".claude/settings.json", "{}")
    (shop.root / "CLAUDE.md").symlink_to("AGENTS.md")
    (shop.root / ".claude/skills").symlink_to("../.agents/skills")
    (shop.root / ".agents/skills/not-installed").symlink_to("../../vendor/skill")
    shop.commit("2026-05-02")
    rename(shop)
    assert [path for _, path, _ in found(shop)] == [".agents/skills/pay/SKILL.md", "AGENTS.md"]


def test_a_file_in_a_store_stays_memory_and_a_named_one_does_not_become_it(repo):
    repo.write(CONFIG, 'stores = ["notes", "AGENTS.md", "data", "old"]\nexclude = ["old"]\n')
    for path in ("notes/CLAUDE.md", "AGENTS.md", "data/a.json", "old/a.md"):
        repo.write(path, "- Undated.\n")
    assert found(repo) == [("undated-entry", "notes/CLAUDE.md", 1)]
    said = repo.run("check").stderr
    for fault in (
        "AGENTS.md is an instruction file",
        "data holds no Markdown",
        "old is also listed",
    ):
        assert fault in said


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("app/CLAUDE.md", "Read @../docs/guide.md first.", "Read @../docs/manual.md first."),
        ("app/CLAUDE.md", "See [it](../docs/guide.md#top).", "See [it](../docs/manual.md#top)."),
        ("app/CLAUDE.md", "See [it](/docs/guide.md).", "See [it](/docs/manual.md)."),
        (".cursor/rules/a.mdc", "See [it](mdc:docs/guide.md).", "See [it](mdc:docs/manual.md)."),
        ("docs/AGENTS.md", "Keep `guide.md` short.", "Keep `manual.md` short."),
    ],
)
def test_a_reference_follows_a_rename(repo, path, before, after):
    repo.write("docs/guide.md", sentence(1))
    repo.write(path, f"{before} Ask @lan, and use `@docs/guide.md` for nothing.\n")
    repo.commit("2026-05-02")
    repo.git("mv", "docs/guide.md", "docs/manual.md")
    repo.commit("2026-05-03")
    assert found(repo) == [("dead-reference", path, 1)]
    repo.run("fix", "--unsafe")
    assert repo.read(path).startswith(after)


def test_serenas_reference_follows_a_rename(repo):
    repo.write(".serena/memories/core.md", "2026-05-02: Read `mem:ship` and `mem:topic/name`.\n")
    repo.write(".serena/memories/ship.md", f"2026-05-02: {sentence(1)}\n")
    repo.commit("2026-05-02")
    repo.git("mv", ".serena/memories/ship.md", ".serena/memories/release.md")
    repo.commit("2026-05-03")
    repo.run("fix", "--unsafe")
    assert "`mem:release` and `mem:topic/name`" in repo.read(".serena/memories/core.md")


@pytest.mark.parametrize("path", ["AGENTS.md", ".cursor/rules/pay.mdc", HANDBOOK])
def test_a_sentence_keeps_its_past_when_it_is_rewrapped_and_moved(shop, path):
    private = path == HANDBOOK
    first = HANDBOOK if private else "CLAUDE.md"
    shop.write(".gitignore", ".pi/\n")
    shop.write(first, "Be brief. Every payment goes through `charge_card()`, whatever its size.\n")
    shop.commit("2026-05-02")
    shop.findings()
    rename(shop)
    shop.commit("2026-05-03")
    shop.commit("2026-05-04")
    (shop.root / first).unlink()
    shop.write(
        path, "- Every payment goes\n  through `charge_card()`, whatever\n  its size. Be kind.\n"
    )
    shop.commit("2026-05-05")
    assert found(shop, "--select", "dead-symbol") == [("dead-symbol", path, 2)]


@pytest.mark.parametrize(("old", "new"), [("é", "e\u0301"), (" ", "\xa0")])
def test_a_sentence_keeps_its_past_when_an_editor_saves_it_otherwise(shop, old, new):
    text = "Every payment in the café goes through `charge_card()`.\n"
    shop.write("AGENTS.md", text)
    shop.commit("2026-05-02")
    rename(shop)
    shop.commit("2026-05-03")
    shop.commit("2026-05-04")
    shop.write("AGENTS.md", text.replace(old, new))
    assert found(shop, "--select", "dead-symbol") == [("dead-symbol", "AGENTS.md", 1)]


def test_sections_are_queued_and_can_be_renewed_but_not_archived(shop):
    shop.write("AGENTS.md", f"{USES}\n## Style\n\nFor now, tabs.\n\n### Lists\n\nShort.\n")
    shop.commit("2026-05-02")
    rename(shop)
    shop.commit("2026-05-03")
    items = json.loads(shop.run("review", "--all", "--format", "json").stdout)["items"]
    assert [(i["title"], i["line"], i["end_line"]) for i in items] == [
        ("Rules", 1, 3),
        ("Style", 5, 11),
    ]
    assert "charge_card" in shop.run("brief").stdout and "AGENTS.md" in shop.run("status").stdout
    for command in (["archive", "AGENTS.md:3"], ["share", "--yes", "AGENTS.md"]):
        refused = shop.run(*command)
        assert refused.status == 2 and "is an instruction file" in refused.stderr
    assert shop.run("renew", "AGENTS.md:3").status == 0 and found(shop) == []


def test_a_partial_clone_judges_a_line_from_its_files_last_change(shop):
    for text in ("# Rules\n", USES):
        shop.write("AGENTS.md", text)
        shop.commit("2026-05-02")
    shop.git("rm", "--quiet", "docs/pay guide.md")
    shop.write("AGENTS.md", f"{USES}\nStart at `app/pay.py`.\n")
    shop.commit("2026-05-03")
    shop.git("rm", "--quiet", "app/pay.py")
    shop.commit("2026-05-04")
    shop.git("config", "uploadpack.allowFilter", "true")
    clone = shop.clone("--filter=blob:none")
    cold, warm = (clone.run("check", "--format", "concise") for _ in range(2))
    assert cold == warm and "dead-reference" in warm.stdout and "partial clone" in warm.stderr
    clone.git("log", "--patch")  # It fetches what was missing.
    whole = clone.run("check", "--format", "concise")
    assert "dead-symbol" in whole.stdout and "partial clone" not in whole.stderr


@pytest.mark.parametrize(
    "path",
    [
        "cline_docs/ActiveContext.md",
        ".memory-bank/project_brief.md",
        ".kilo/rules/memory-bank/brief.md",
        "~/.piagent/agent/MEMORY.md",
        "~/.qwen/memories/a.md",
        "~/.serena/memories/global/a.md",
        "~/.claude/rules/a.md",
        "~/.gemini/GEMINI.md",
    ],
)
def test_more_places(repo, path):
    repo.write(path.replace("~", str(repo.home)), token())
    scope = ["--global"] if path.startswith("~") else []
    assert found(repo, "--select", "secret", *scope) == [("secret", path, 1)]


def test_a_siblings_file_does_not_stand_in_for_a_packages_own(repo):
    for package in ("api", "web"):
        repo.write(f"{package}/src/db.ts", sentence(package))
        repo.write(f"{package}/AGENTS.md", "The pool is in `src/db.ts`.\n")
    repo.commit("2026-05-02")
    repo.git("rm", "--quiet", "api/src/db.ts")
    assert found(repo) == [("dead-reference", "api/AGENTS.md", 1)]


def test_naming_a_linked_folder_of_skills_does_not_make_it_memory(repo):
    repo.write("skills/db/SKILL.md", "# Db\n\n## Use\n\nAsk first.\n")
    repo.write(".claude/settings.json", "{}")
    (repo.root / ".claude/skills").symlink_to("../skills")
    assert found(repo, ".claude/skills") == []


def test_a_move_that_is_not_staged_yet_keeps_the_warning(shop):
    shop.write("CLAUDE.md", USES)
    shop.commit("2026-05-02")
    rename(shop)
    shop.commit("2026-05-03")
    shop.commit("2026-05-09")
    (shop.root / "CLAUDE.md").rename(shop.root / "AGENTS.md")
    assert found(shop) == [("dead-symbol", "AGENTS.md", 3)]


def test_a_missing_store_is_named_by_status_history_and_the_commit_that_adds_it(repo):
    repo.write(CONFIG, 'stores = ["docs/memroy"]\n')
    repo.git("add", "--all")
    for command in ("status", "check --history", "check --staged"):
        assert "docs/memroy does not exist" in repo.run(*command.split()).stderr


@pytest.mark.parametrize("text", ["- Use pnpm.\n- Test.\n", "@docs/style.md\n", "```sh\nls\n```\n"])
def test_renewing_text_with_no_heading_leaves_it_whole(repo, text):
    repo.write("CLAUDE.md", text)
    assert repo.run("renew", "CLAUDE.md:1").status == 0
    assert repo.read("CLAUDE.md") == f"{text}<!-- verified: 2026-06-15 -->\n"


def test_a_moved_file_keeps_its_past_before_and_after_it_is_staged(repo):
    repo.write("CLAUDE.md", "# Rules\n\n```sh\nnpm run lint\n```\n")
    for day, script in (("2026-05-02", "lint"), ("2026-05-03", "other")):
        repo.write("package.json", json.dumps({"scripts": {script: "true"}}))
        repo.commit(day)
    (repo.root / "CLAUDE.md").rename(repo.root / "AGENTS.md")
    unstaged = found(repo)
    repo.git("add", "--all")
    assert unstaged == found(repo) == [("dead-symbol", "AGENTS.md", 4)]


def test_the_brief_tells_a_fault_once_though_its_line_repeats_the_name(shop):
    shop.write("AGENTS.md", "# Rules\n\nCall `charge_card`, and again `charge_card`.\n")
    shop.commit("2026-05-02")
    rename(shop)
    shop.commit("2026-05-03")
    assert shop.run("brief").stdout.count("[dead-symbol]") == 1
