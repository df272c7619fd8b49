"""A command changes what it is asked to, and no other word of a note."""

import os
import subprocess

import pytest

from support import CONFIG, HANDBOOK, LOCAL, STORE, entry, sentence, token

NOTE = f"{LOCAL}/note.md"
CLAUDE = ".claude/memory"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- TTL: 30d, or until the audit ends", "- TTL: 6mo, or until the audit ends"),
        ("- TTL: 30 days after the release", "- TTL: 6mo after the release"),
        ("- 有效期：30天，或审计结束", "- 有效期：6mo，或审计结束"),
        ("- Valid-until: the vendor ships", "- Valid-until: 2026-12-15, or the vendor ships"),
        ("- TTL: until 2.0 is out", "- TTL: 6mo, or until 2.0 is out"),
        ("- 有效期：审计结束", "- 有效期：6mo，或审计结束"),
        ("- TTL: 5m after launch", "- TTL: 6mo after launch"),
        ("- TTL: 30x", "- TTL: 6mo\n"),
        ("- TTL: 5m (ask Lan)", "- TTL: 6mo (ask Lan)"),
        ("- Expires: 2026-02-01 unless renewed", "- Expires: 2026-12-15 unless renewed"),
        ("\nThe session cache:\n\n- TTL: 7 days", "The session cache:\n\n- TTL: 7 days"),
        ("\nThe certificate:\n\n- Expires: 2026-02-01", "- Expires: 2026-02-01"),
    ],
)
def test_renewing_replaces_only_the_entrys_own_lifetime(piagent, before, after):
    piagent.write(NOTE, f"# Notes\n\n## Cache\n\n- Updated: 2026-01-05\n{before}\n\nBody.\n")
    assert "through 2026-12-15" in piagent.run("renew", f"{NOTE}:3", "--ttl", "6mo").stderr
    assert after in piagent.read(NOTE) and piagent.rules() == {}


@pytest.mark.parametrize(
    "text",
    [
        "Run `make deploy\n  ENV=prod` first",
        "make deploy \\\n  ENV=prod",
        "See [the long\n  guide](https://example.com) first",
        "```sh\n  make deploy\n  ```\n  Then wait",
    ],
)
def test_a_date_goes_inside_no_command_or_link(repo, text):
    others = "".join(f"- 2026-06-01: {sentence(n)}\n" for n in range(197 - text.count("\n")))
    repo.write(HANDBOOK, f"# Memory\n\n- {text}\n{others}")
    repo.commit()
    repo.run("fix")
    assert text in repo.read(HANDBOOK) and repo.rules() == {}


def test_archiving_keeps_the_index_row_and_names_the_links_that_it_leaves(repo):
    for name, body in {"a": "First.", "b": "See [[a]].", "c": "And [this](a.md)."}.items():
        repo.write(f"{CLAUDE}/{name}.md", f"---\nname: {name}\n---\n\n{body}\n")
    repo.write(f"{CLAUDE}/MEMORY.md", "- [A](a.md) — never on Friday\n- [B](b.md)\n- [C](c.md)\n")
    said = repo.run("archive", f"{CLAUDE}/a.md:1").stderr
    assert "never on Friday" in repo.read(f"{CLAUDE}/local/archive/a.md")
    assert f"{CLAUDE}/b.md:5" in said and f"{CLAUDE}/c.md:5" in said


def test_archiving_passes_over_an_archive_that_git_tracks(piagent):
    piagent.write(f"{LOCAL}/archive/MEMORY.md", "# Archive\n")
    piagent.git("add", "--force", LOCAL)
    piagent.commit()
    piagent.append(HANDBOOK, entry("Salary"))
    piagent.run("archive", f"{HANDBOOK}:{piagent.line_of(HANDBOOK, 'Salary')}")
    assert piagent.git("status", "--porcelain") == ""
    assert "Salary" in piagent.read(f"{LOCAL}/archive/MEMORY-2.md")


def test_each_address_gets_a_mark_of_its_own_across_files_and_runs(repo):
    repo.write(CONFIG, 'sharing = "open"\n')
    one, two = f"{STORE}/hosts/a.md", f"{STORE}/hosts/b.md"
    repo.write(one, "2026-06-01: 10.4.7.21 backs up to 10.9.3.8\n")
    repo.write(two, "2026-06-01: then 10.9.3.8\n")
    repo.commit()
    repo.run("fix", "--unsafe")
    repo.append(two, "or 10.1.1.7\n")
    repo.run("fix", "--unsafe")
    assert repo.read(one).endswith("[REDACTED_IP] backs up to [REDACTED_IP_2]\n")
    assert repo.read(two).endswith("then [REDACTED_IP_2]\nor [REDACTED_IP_3]\n")


def test_the_backup_is_mentioned_only_if_it_holds_a_secret_and_undo_names_the_command(piagent):
    piagent.append(HANDBOOK, entry("Plain"))
    place = f"{HANDBOOK}:{piagent.line_of(HANDBOOK, 'Plain')}"
    assert "backup" not in piagent.run("renew", place).stderr
    piagent.append(HANDBOOK, entry("Key", token()))
    assert "holds a secret unmasked" in piagent.run("renew", place, "--ttl", "1y").stderr
    assert f"Undid `renew {place} --ttl 1y`" in piagent.run("undo").stderr


@pytest.mark.skipif(os.name == "nt", reason="there a scratch file goes by its age")
def test_the_next_command_deletes_what_a_killed_one_left(piagent):
    with subprocess.Popen(["git", "--version"], stdout=subprocess.DEVNULL) as ended:
        pass
    name = f".pi-memlint-{ended.pid}-{'a' * 12}"
    live = f".git/pi-memlint/.pi-memlint-{os.getpid()}-{'b' * 12}.tmp"
    for path in (f".git/pi-memlint/{name}.tmp", f".git/pi-memlint/{name}.md", f"{name}.tmp", live):
        piagent.write(path, token())
    piagent.write(f".git/pi-memlint/{name}.beside", str(piagent.root / f"{name}.tmp"))
    piagent.findings()
    assert list(piagent.root.rglob(".pi-memlint-*")) == [piagent.root / live]


def test_an_entry_is_dated_by_its_newest_line(repo):
    repo.write(HANDBOOK, "# Memory\n\n## Import\n\n- It is slow.\n\n## Export\n\n- It is CSV.\n")
    repo.commit("2026-01-06")
    repo.write(HANDBOOK, repo.read(HANDBOOK).replace("is slow", "streams"))
    repo.commit("2026-05-20")
    repo.run("fix")
    title, importing, exporting = repo.read(HANDBOOK).split("\n## ")
    assert "2026-01-06" in title and "2026-05-20" in importing and "2026" not in exporting


def test_the_advice_after_holding_a_whole_file_works(repo):
    for name in ("build", "salary"):
        repo.write(f"{CLAUDE}/{name}.md", f"---\nname: {name}\n---\n\n{sentence(name)}\n")
    said = repo.run("share", CLAUDE, "--yes", "--hold", f"{CLAUDE}/salary.md:1").stderr
    assert repo.spawn("sh", "-c", said.partition("To commit it: ")[2].split("\n")[0]).status == 0
    assert "build.md" in repo.git("ls-files") and "salary" not in repo.git("ls-files")


def test_an_xml_element_in_a_sentence_is_no_damage(piagent):
    piagent.append(HANDBOOK, entry("Suite", "Write <parameter>timeout</parameter> under it."))
    assert piagent.findings(rule="damaged-note") == []


def test_a_link_keeps_its_anchor_through_a_merge(piagent):
    piagent.write(f"{LOCAL}/a.md", "# A\n\n## Setup\n\nRun the installer.\n")
    piagent.write(f"{LOCAL}/b.md", "# B\n\n## Use\n\nOpen the shop.\n")
    piagent.write(f"{LOCAL}/c.md", "# C\n\nSee [setup](a.md#setup).\n")
    piagent.run("merge", f"{LOCAL}/a.md", "--into", f"{LOCAL}/b.md")
    assert "(b.md#setup)" in piagent.read(f"{LOCAL}/c.md")
