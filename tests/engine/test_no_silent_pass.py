"""Runs that could look clean without having looked."""

import pytest

from support import CONFIG, HANDBOOK, STORE, Project, token

TOO_BIG = f"{STORE}/dump.txt"


@pytest.fixture
def oversized(repo):
    repo.write(TOO_BIG, b"some words\n" * 1_000_000)
    repo.commit()
    return repo


@pytest.mark.parametrize("mode", [[], ["--history"]])
def test_selecting_a_rule_does_not_hide_an_unread_file(oversized, mode):
    assert oversized.rules("--select", "secret", *mode) == {"unreadable-file": "error"}


def test_changing_an_unread_file_blocks_the_commit(oversized):
    oversized.append(TOO_BIG, token())
    oversized.git("add", "--all")
    assert oversized.rules("--staged") == {"unreadable-file": "error"}


def test_history_covers_a_store_that_is_no_longer_configured(repo):
    repo.write(CONFIG, 'stores = ["notes"]\n')
    repo.write("notes/a.md", f"- Push with {token()}.\n")
    repo.commit()
    repo.git("rm", "--quiet", CONFIG, "notes/a.md")
    repo.commit()
    assert [finding["path"] for finding in repo.findings("--history")] == ["notes/a.md"]


def test_history_says_when_it_had_nothing_to_look_at(repo):
    repo.write(HANDBOOK, f"- Push with {token()}.\n")
    repo.commit()
    assert "no memory" in repo.run("check", "--history", ".pi/memroy").stderr
    assert repo.run("check", "--history", "--select", "stale-entry").status == 2


@pytest.mark.parametrize(("root", "inside"), [(".pi", "agent/"), (".pi/agent", "")])
@pytest.mark.parametrize("mode", [[], ["--staged"], ["--history"]])
def test_a_repository_that_is_pis_own_folder(tmp_path, root, inside, mode):
    dotfiles = Project(tmp_path / "home" / root, tmp_path / "home").init()
    dotfiles.write(f"{inside}auth.json", "{}\n")
    dotfiles.write(f"{inside}MEMORY.md", f"- 2026-06-01: Push with {token()}.\n")
    dotfiles.commit()
    assert dotfiles.rules(*mode) == {"private-file-tracked": "error", "secret": "error"}


def test_a_note_that_opens_with_a_link_is_no_row_of_an_index(repo):
    repo.write(HANDBOOK, "## Freeze\n\nExpires: 2026-01-01\n\n[The runbook](runbook.md) says so.\n")
    rules = repo.rules()
    assert (rules["expired-entry"], rules["broken-link"]) == ("error", "warning")


def test_a_little_chinese_in_gbk_is_enough_to_be_read(repo):
    chapters = "".join(f"\n## 第{n}节\n\nPlain English.\n" for n in range(20))
    repo.write(HANDBOOK, f"# 部署\n\n密码：{'Xk9m' + 'Pq2vLw'}\n{chapters}".encode("gbk"))
    assert repo.rules()["secret"] == "error"
