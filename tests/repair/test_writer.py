"""The writer under a crash, a full disk and an agent that writes at the same time."""

import os
import re
import stat
import sys
from itertools import count

import pytest

from repair import interrupted
from support import HANDBOOK, IGNORE, LOCAL, SUMMARY, entry, token

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX file modes and limits")


@pytest.fixture
def archivable(piagent):
    """`archive` then has to change an ignore file, create one file and shorten another."""
    piagent.write(IGNORE, piagent.read(IGNORE).replace("memory/local/\n", ""))
    piagent.append(HANDBOOK, entry("Old habit", "Deploy on Fridays.") + entry("Current"))
    piagent.findings()
    return piagent, ("archive", f"{HANDBOOK}:{piagent.line_of(HANDBOOK, 'Old habit')}")


def at_each_write(project, kind, arguments):
    for number in count(1):
        result = project.spawn(sys.executable, interrupted.__file__, kind, str(number), *arguments)
        if result.status == interrupted.NEVER_REACHED:
            assert number > 6
            return
        yield result


@pytest.mark.parametrize("kind", ["crash", "full-disk"])
def test_stopping_between_any_two_writes(archivable, kind):
    project, arguments = archivable
    before = project.files()
    project.run(*arguments)
    after = project.files()
    project.run("undo")
    states = set()
    for result in at_each_write(project, kind, arguments):
        now = project.files()
        assert all(data in (before.get(name), after.get(name)) for name, data in now.items())
        assert any(b"Deploy on Fridays." in data for data in now.values())
        assert "local" not in project.git("status", "--porcelain", "--untracked-files=all")
        if kind == "full-disk" and now != after:
            assert result.status == 2 and re.search(
                "No space left|No usable temporary", result.stderr
            )
        states.add(tuple(sorted(now.items())))
        assert project.run("undo").status == 0 or now == before
        assert project.files() == before
    assert len(states) >= 4, "every state between the first write and the last was seen"


def test_a_note_appended_at_any_moment_survives(archivable):
    project, arguments = archivable
    before, statuses = project.files(), set()
    for result in at_each_write(project, "append", arguments):
        assert project.read(HANDBOOK).count(interrupted.NOTE) == 1
        assert result.status == 0 or "changed while the command ran" in result.stderr
        statuses.add(result.status)
        project.run("undo")
        assert interrupted.NOTE in project.read(HANDBOOK)
        for name in project.files():
            (project.root / name).unlink()
        for name, data in before.items():
            project.write(name, data)
    assert statuses == {0, 2}


@posix_only
def test_a_real_limit_on_file_size_changes_nothing(piagent):
    piagent.write(SUMMARY, "# Summary\n" + "A long line of text.\n" * 150)
    before = piagent.files()
    result = piagent.spawn("sh", "-c", "ulimit -f 1; exec pi-memlint fix")
    assert result.status == 2 and "Nothing was changed" in result.stderr
    assert piagent.files() == before


@posix_only
def test_modes_are_kept_and_the_backup_is_private(piagent):
    piagent.append(HANDBOOK, entry("Key", f"Push with {token()}.") + entry("Other"))
    (piagent.root / HANDBOOK).chmod(0o640)
    assert "backup" in piagent.run("fix", "--unsafe").stderr
    mode = lambda path: stat.S_IMODE((piagent.root / path).stat().st_mode)  # noqa: E731
    assert (mode(HANDBOOK), mode(".git/pi-memlint/undo.json")) == (0o640, 0o600)
    piagent.run("archive", f"{HANDBOOK}:{piagent.line_of(HANDBOOK, 'Other')}")
    assert mode(f"{LOCAL}/archive/MEMORY.md") == 0o640


def test_undo_refuses_once_a_file_has_changed(piagent):
    piagent.write(SUMMARY, "# Summary\n")
    piagent.run("fix")
    piagent.append(SUMMARY, "Newer text.\n")
    result = piagent.run("undo")
    assert result.status == 2 and "has changed since `fix`" in result.stderr
    assert piagent.read(SUMMARY) == "v1\n\n# Summary\nNewer text.\n"


def test_undo_removes_the_folders_that_were_made(archivable):
    project, arguments = archivable
    project.run(*arguments)
    project.run("undo")
    assert not (project.root / LOCAL).exists()
    assert "nothing to undo" in project.run("undo").stderr


def test_a_damaged_backup_is_named(archivable):
    project, arguments = archivable
    project.run(*arguments)
    project.write(".git/pi-memlint/undo.json", b"\x00")
    result = project.run("undo")
    assert result.status == 2 and "damaged" in result.stderr


def test_outside_git_the_backup_is_in_the_users_cache(plain):
    plain.set_up_piagent().write(SUMMARY, "# Summary\n")
    before = plain.files()
    plain.run("fix")
    assert plain.files().keys() == before.keys()
    assert list(plain.home.glob(".cache/pi-memlint/*/undo.json"))
    assert plain.run("undo").status == 0 and plain.files() == before


@posix_only
def test_a_link_is_written_through_and_stays_a_link(piagent):
    piagent.write("notes/summary.md", "# Summary\n")
    (piagent.root / SUMMARY).unlink()
    (piagent.root / SUMMARY).symlink_to("../../notes/summary.md")
    piagent.run("fix", "--select", "summary-header")
    assert (piagent.root / SUMMARY).is_symlink()
    assert piagent.read("notes/summary.md") == "v1\n\n# Summary\n"
