"""What each fix writes."""

import json
import os
from datetime import datetime

import pytest

from support import CONTEXT_INDEX, HANDBOOK, IGNORE, LOCAL, STORE, SUMMARY, entry, sentence, token

NOTE = f"{STORE}/team/note.md"
TOPIC_INDEX = """# Memory Index

## 文件清单 (1)

| # | 文件 | 关键词 |
|---|------|--------|
| 1 | 缓存 | Redis, 淘汰 |

- [缓存](缓存--Redis,淘汰.md)
"""
CACHE_TOPIC = "# 缓存\n\n关键词：`Redis` `淘汰`\n\n更新于：2026-06-01\n\n用 LRU。\n"

DATED = {
    "piagent": (
        "### Queue\n\n* Category: lesson\n* Source: user\n\nOne worker.\n",
        "### Queue\n\n* Category: lesson\n* Source: user\n* Recorded: 2026-04-05\n\nOne worker.\n",
    ),
    "section": ("## Queue\nOne worker.\n", "## Queue\n\nRecorded: 2026-04-05\n\nOne worker.\n"),
    "chinese": ("## 队列\n\n只开一个进程。\n", "## 队列\n\n记录于：2026-04-05\n\n只开一个进程。\n"),
    "vietnamese": (
        "## Hàng đợi\n\nChỉ một tiến trình.\n",
        "## Hàng đợi\n\nNgày: 2026-04-05\n\nChỉ một tiến trình.\n",
    ),
    "bullet": ("- One worker.", "- One worker.\n  <!-- recorded: 2026-04-05 -->"),
    "front matter": (
        "---\nname: queue\n---\n\nOne worker.\n",
        "---\nname: queue\ncreated: 2026-04-05\n---\n\nOne worker.\n",
    ),
    "crlf": ("## Queue\r\n\r\nOne.\r\n", "## Queue\r\n\r\nRecorded: 2026-04-05\r\n\r\nOne.\r\n"),
}


@pytest.mark.parametrize(("before", "after"), DATED.values(), ids=DATED)
def test_an_undated_entry_gets_its_commits_date_in_its_own_dialect(repo, before, after):
    repo.write(NOTE, before)
    repo.commit("2026-04-05")
    assert repo.run("fix").status == 0
    assert repo.read(NOTE) == after


def test_moving_or_resaving_a_file_does_not_make_it_newer(repo):
    repo.write(NOTE, "## Queue\n\nOne worker drains it.\n")
    repo.commit("2026-02-03")
    repo.git("mv", NOTE, f"{STORE}/team/queue.md")
    repo.write(f"{STORE}/team/queue.md", "## Queue\r\n\r\nOne worker drains it.\r\n")
    repo.commit("2026-06-10")
    repo.run("fix")
    assert "2026-02-03" in repo.read(f"{STORE}/team/queue.md")


def test_without_history_the_date_is_the_files_and_unsafe(piagent):
    piagent.append(HANDBOOK, entry("Queue", recorded=None))
    saved = datetime(2026, 5, 6, 12).timestamp()
    os.utime(piagent.root / HANDBOOK, (saved, saved))
    assert "`pi-memlint fix --unsafe` can fix 1" in piagent.run("fix").stdout
    assert "Recorded" not in piagent.read(HANDBOOK)
    piagent.run("fix", "--unsafe")
    assert "- Recorded: 2026-05-06\n" in piagent.read(HANDBOOK)


def test_a_shallow_clone_knows_no_date(repo):
    repo.write(NOTE, "## Queue\n\nOne worker.\n")
    repo.commit("2026-02-03")
    repo.commit("2026-06-10")
    clone = repo.clone("--depth=1")
    assert "Nothing to fix" in clone.run("fix", "--unsafe").stderr


def test_dating_does_not_take_a_file_over_the_limit(repo):
    repo.write(NOTE, "".join(f"- {sentence(n)}\n" for n in range(150)))
    repo.append(NOTE, "- 2026-06-01: Dated.\n")
    repo.commit("2026-06-02")
    repo.run("fix")
    assert repo.read(NOTE).count("\n") == 151 and repo.rules() == {}


def test_topic_header_and_index_row(repo):
    repo.write(HANDBOOK, TOPIC_INDEX)
    repo.write(f"{STORE}/缓存--Redis,淘汰.md", CACHE_TOPIC)
    repo.write(f"{STORE}/队列--Kafka,重试.md", "更新于：2026-06-01\n\n失败后重试三次。\n")
    assert repo.run("fix").status == 0
    assert repo.read(f"{STORE}/队列--Kafka,重试.md").startswith(
        "# 队列\n\n关键词：`Kafka` `重试`\n\n更新于"
    )
    index = repo.read(HANDBOOK)
    assert "(2)" in index and "| 2 | 队列 | Kafka, 重试 |\n" in index
    assert index.endswith("- [队列](队列--Kafka,重试.md)\n") and repo.rules() == {}


def test_a_rename_never_replaces_a_file_or_exposes_one(piagent):
    piagent.write(f"{STORE}/缓存--Redis,淘汰.md", CACHE_TOPIC)
    piagent.write(f"{STORE}/缓存--Redis，淘汰.md", CACHE_TOPIC + "另一份。\n")
    piagent.write(f"{STORE}/diary.md", "# Diary\n\nUpdated: 2026-06-01\n\nMine.\n")
    piagent.append(IGNORE, "memory/diary.md\n")
    before = piagent.files()
    piagent.run("fix", "--unsafe", "--select", "file-name")
    assert piagent.files() == before


def test_redaction_takes_every_copy_and_keeps_json_valid(piagent):
    password = "Lantern" + "-58-Fjord"
    piagent.append(
        HANDBOOK, entry("Login", f"The admin password is {password}.\n\nType {password} twice.")
    )
    piagent.write(CONTEXT_INDEX, json.dumps({"summary": f"Push with {token()}."}))
    piagent.write(f"{LOCAL}/{token(2)}.md", "# Key\n")
    shown = piagent.run("fix", "--unsafe", "--diff")
    assert "+Type [REDACTED_SECRET] twice." in shown.stdout
    assert not any(value in shown.output for value in (password, token(), token(2)))
    piagent.run("fix", "--unsafe", "--select", "secret")
    assert password not in piagent.read(HANDBOOK) and f"{LOCAL}/redacted.md" in piagent.files()
    assert json.loads(piagent.read(CONTEXT_INDEX)) == {"summary": "Push with [REDACTED_SECRET]."}


def test_hidden_characters_personal_data_and_dead_references(repo):
    repo.write("src/old.py", "print('a file long enough to be known again')\n")
    repo.write(NOTE, "- 2026-06-01: Run `src/old.py` from /home/lan/shop, then de\u200bploy.\n")
    repo.commit()
    repo.git("mv", "src/old.py", "src/new.py")
    repo.commit("2026-06-02")
    assert "Nothing to fix" in repo.run("fix").stderr
    repo.run("fix", "--unsafe")
    assert repo.read(NOTE) == "- 2026-06-01: Run `src/new.py` from ~/shop, then deploy.\n"


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_a_certain_encoding_becomes_utf8(repo, encoding):
    text = "## 部署\r\n\r\n更新于：2026-06-01\r\n\r\n先看监控面板。\r\n"
    repo.write(NOTE, text.encode(encoding))
    repo.run("fix")
    assert repo.read(NOTE) == text


def test_undecoded_bytes_survive_an_edit(piagent):
    damaged = "# 摘要与说明\n".encode() + b"\xff\n"
    piagent.write(SUMMARY, damaged)
    piagent.run("fix")
    assert piagent.files()[SUMMARY] == b"v1\n\n" + damaged


def test_an_unused_suppression_goes_and_a_used_one_stays(repo):
    comment = "<!-- pi-memlint: ignore {} -- timeless -->"
    repo.write(NOTE, f"## A\n\nBe kind.\n\n{comment.format('undated-entry,stale-entry')}\n")
    repo.append(
        NOTE, f"\n## B\n\nUpdated: 2026-06-01\n\nBe brief.\n\n{comment.format('stale-entry')}\n"
    )
    repo.run("fix")
    assert repo.read(NOTE).endswith("Be brief.\n")
    assert comment.format("undated-entry") in repo.read(NOTE) and repo.rules() == {}


def test_a_path_narrows_the_fix(piagent):
    piagent.write(SUMMARY, "# Summary\n")
    piagent.write(IGNORE, "")
    piagent.run("fix", SUMMARY)
    assert piagent.read(SUMMARY).startswith("v1\n") and piagent.read(IGNORE) == ""


def test_a_suppression_that_dating_puts_to_use_stays(repo):
    repo.write(NOTE, "## A\n\nBe kind.\n\n<!-- pi-memlint: ignore stale-entry -- timeless -->\n")
    repo.commit("2026-01-05")
    repo.run("fix")
    assert "timeless" in repo.read(NOTE) and repo.rules() == {}
