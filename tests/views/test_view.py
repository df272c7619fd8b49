import os
import shutil
import sys

import pytest

from pi_memlint.cli.main import main
from pi_memlint.engine import runner
from pi_memlint.rules import RULES
from pi_memlint.stores import discovery
from pi_memlint.views.layers import MAX_BYTES
from samples import paths_of, severities
from support import CONFIG, HANDBOOK, IGNORE, LOCAL, STORE, entry, token

UNREADABLE = "unreadable-file"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's files and limits")


def test_a_commit_is_checked_with_its_own_files_and_settings(piagent):
    piagent.write(IGNORE, piagent.read(IGNORE).replace("memory/local/\n", ""))
    piagent.write(CONFIG, '[rules]\nignore-missing = "info"\n')
    piagent.commit()
    piagent.append(HANDBOOK, entry("Private", token()))
    bare = piagent.clone("--bare")
    for project in (piagent, bare):
        assert project.rules("--ref", "HEAD") == {"ignore-missing": "info"}
        assert project.rules("--ref", "HEAD~1") == {}
    assert bare.run("check").status == bare.run("check", "--ref", "nowhere").status == 2


@on_linux
def test_links_inside_the_project_are_followed_once(repo):
    repo.write("docs/memory/MEMORY.md", entry("Key", token()))
    (repo.root / ".pi").mkdir()
    (repo.root / STORE).symlink_to("../docs/memory")
    (repo.root / "docs/memory/again").symlink_to(".")
    repo.commit()
    for view in ([], ["--staged"], ["--ref", "HEAD"], ["--history"]):
        assert paths_of(repo, "secret", *view) == ["docs/memory/MEMORY.md"]


@on_linux
@pytest.mark.parametrize("link", [".pi", STORE, HANDBOOK])
def test_links_out_of_it_never_are(repo, link):
    outside = repo.home
    for path in ("memory/MEMORY.md", "MEMORY.md"):
        (outside / path).parent.mkdir(exist_ok=True)
        (outside / path).write_text(token())
    (repo.root / link).parent.mkdir(parents=True, exist_ok=True)
    (repo.root / link).symlink_to(outside / "MEMORY.md" if link == HANDBOOK else outside)
    repo.commit()
    for view in ([], ["--ref", "HEAD"]):
        assert [(f["path"], f["severity"]) for f in repo.findings(*view)] == [(link, "warning")]


@on_linux
def test_pipes_and_broken_links_do_not_hang_the_run(piagent):
    os.mkfifo(piagent.root / STORE / "pipe.md")
    os.mkfifo(piagent.root / STORE / ".gitignore")
    (piagent.root / STORE / "x-loop.md").symlink_to("x-loop.md")
    (piagent.root / STORE / "y-dangling.md").symlink_to("gone.md")
    assert severities(piagent, UNREADABLE) == ["error", "error", "warning", "warning"]


@pytest.mark.skipif(os.name == "nt" or os.geteuid() == 0, reason="permissions do not stop root")
def test_what_may_not_be_read(piagent):
    piagent.write(f"{LOCAL}/mine.md", "Mine.\n")
    for path in (HANDBOOK, LOCAL):
        (piagent.root / path).chmod(0)
    found = paths_of(piagent, UNREADABLE)
    (piagent.root / LOCAL).chmod(0o700)
    assert found == [HANDBOOK, LOCAL]


@on_linux
def test_files_over_the_limit_are_refused_under_a_memory_cap(plain):
    for number in range(60):
        plain.write(path := f"{LOCAL}/{number}.md", "")
        os.truncate(plain.root / path, MAX_BYTES + 1 if number else 4 << 30)
    capped = "ulimit -d 400000; exec pi-memlint --format concise"
    assert plain.spawn("sh", "-c", capped).stdout.count(f"error[{UNREADABLE}]") == 60


def test_a_store_over_the_limit_can_be_brought_under_it_by_exclusion(repo, monkeypatch):
    monkeypatch.setattr(discovery, "MAX_FILES", 5)
    for number in range(6):
        repo.write(f"{STORE}/dump/{number}.txt", "")
    assert paths_of(repo, UNREADABLE) == [STORE]
    repo.write(CONFIG, 'exclude = ["dump"]\n')
    assert repo.rules() == {}


@on_linux
def test_names_that_are_not_utf8_or_hold_a_line_feed(repo):
    for name in (b"caf\xe9.md", b"a\nb.md", b':(top)"c".md'):
        repo.write(f"{STORE}/notes/{os.fsdecode(name)}", entry("Key", token(name)))
    repo.commit()
    for view in ([], ["--staged"], ["--history"]):
        assert len(repo.findings(*view, rule="secret")) == 3
    for name in ("text", "sarif", "github", "gitlab", "junit"):
        assert "caf" in repo.run("--format", name).stdout.encode().decode()


@pytest.mark.parametrize("debug", ["", "1"])
def test_a_crash_shows_nothing_of_a_file(plain, monkeypatch, capsys, debug):
    def crash(file, run):
        raise ValueError(file.text)

    plain.write(HANDBOOK, "Confidential plans.\n")
    monkeypatch.setattr(runner, "RULES", [RULES[0]._replace(check=crash)])
    monkeypatch.setenv("PI_MEMLINT_DEBUG", debug)
    monkeypatch.chdir(plain.root)
    assert main(["check"]) == 2
    shown = "".join(capsys.readouterr())
    assert "ValueError" in shown and "Confidential" not in shown
    if debug:
        assert all(
            fact in shown for fact in ("git version", "pydantic 2", "Python 3", ".crash, line")
        )
    else:
        assert shown.count("\n") == 1


def test_a_store_deleted_from_disk_is_still_in_the_commit(repo):
    repo.write(HANDBOOK, entry("Key", token()))
    repo.commit()
    shutil.rmtree(repo.root / ".pi")
    assert repo.rules() == {}
    assert repo.rules("--staged") == {"secret": "error"}
