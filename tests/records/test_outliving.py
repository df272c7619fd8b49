"""Copies outlive a worktree, a `git init` and a full disk, and what a branch holds is not lost."""

import shutil

import pytest

from pi_memlint import Linter
from support import HANDBOOK, LOCAL, Project, entry, sentence

SERENA = ".serena/memories"
NOTES = "".join(entry(f"Note {n}") for n in range(4))


def losses(project):
    return [f for f in project.findings() if f["rule"] in ("lost-notes", "overwritten-memory")]


def holders(project, title="Note 0"):
    return [path for path, data in project.files().items() if sentence(title).encode() in data]


def worktree(project, name, notes=NOTES):
    project.git("worktree", "add", "--quiet", "--detach", f"../{name}")
    linked = Project(project.root.parent / name, project.home)
    linked.write(HANDBOOK, notes)
    linked.findings()
    return linked


@pytest.mark.parametrize("how", ["remove", "delete"])
def test_every_checkout_hears_of_a_removed_worktree_until_one_restores(piagent, how):
    task, other = worktree(piagent, "task"), worktree(piagent, "other", entry("Other"))
    assert losses(piagent) == []
    if how == "remove":
        piagent.git("worktree", "remove", "../task")
    else:
        shutil.rmtree(task.root)
    with piagent.entered():
        assert "lost-notes" in [finding.rule for finding in Linter(piagent.root).check().findings]
    for checkout in (other, piagent):
        (loss,) = losses(checkout)
        assert "a worktree was removed" in loss["message"] and "4 notes" in loss["message"]
    piagent.run("restore")
    assert holders(piagent) == [f"{LOCAL}/recovered-memory.md"] and not holders(piagent, "Other")
    assert losses(piagent) == losses(other) == []


def test_a_worktree_loses_only_the_notes_that_it_alone_had(piagent):
    piagent.write(HANDBOOK, NOTES)
    worktree(piagent, "task", NOTES + entry("Learned there"))
    piagent.git("worktree", "remove", "../task")
    assert [loss["message"].partition("with it ")[2] for loss in losses(piagent)] == [
        '1 note: "Learned there"'
    ]
    piagent.run("restore", "--dismiss")
    assert losses(piagent) == []


def test_a_new_worktree_of_the_same_name_gets_the_notes(piagent):
    worktree(piagent, "task")
    piagent.git("worktree", "remove", "../task")
    again = worktree(piagent, "task", entry("New"))
    again.run("restore")
    assert holders(again)


def test_a_moved_or_locked_worktree_is_not_removed(piagent):
    worktree(piagent, "task")
    piagent.git("worktree", "move", "../task", "../moved")
    assert losses(piagent) == []
    piagent.git("worktree", "lock", "../moved")
    shutil.move(piagent.root.parent / "moved", piagent.root.parent / "unmounted")
    assert losses(piagent) == []


def test_what_a_removed_worktree_committed_is_not_lost(repo):
    repo.git("worktree", "add", "--quiet", "../task")
    task = Project(repo.root.parent / "task", repo.home)
    task.write(f"{SERENA}/a.md", NOTES)
    task.findings()
    task.commit()
    repo.git("worktree", "remove", "../task")
    assert losses(repo) == [] and "No note is lost" in repo.run("restore").stderr


def test_copies_that_an_earlier_release_kept_in_a_worktrees_git_directory_move(piagent):
    task = worktree(piagent, "task")
    shutil.move(
        piagent.root / ".git/pi-memlint/worktrees/task/kept",
        piagent.root / ".git/worktrees/task/pi-memlint/kept",
    )
    task.write(HANDBOOK, "")
    assert losses(task)
    piagent.git("worktree", "remove", "../task")
    piagent.run("restore")
    assert holders(piagent)


@pytest.mark.parametrize("folder", [".", "app"])
def test_copies_follow_a_project_into_git(plain, folder):
    plain.write(f"{folder}/{HANDBOOK}", NOTES)
    plain.findings(cwd=folder)
    plain.init().write(f"{folder}/{HANDBOOK}", "# Handbook\n")
    assert len(losses(plain)) == 1
    plain.run("restore")
    assert holders(plain) == [f"{folder}/{LOCAL}/recovered-memory.md".removeprefix("./")]
    assert not list(plain.home.rglob("*.copy"))


def test_a_repository_in_the_home_folder_leaves_the_copies_of_global_memory(tmp_path):
    home = Project(tmp_path, tmp_path)
    home.write(".pi/agent/memory/MEMORY.md", NOTES)
    home.findings("--global")
    home.init().findings()
    assert list(tmp_path.glob(".cache/pi-memlint/*/kept/*.copy"))


def test_on_a_full_disk_the_loss_is_told_and_restore_waits(piagent):
    def without_room(command):
        return piagent.spawn("sh", "-c", f"ulimit -f 0; pi-memlint {command}")

    piagent.write(HANDBOOK, NOTES)
    piagent.findings()
    piagent.write(HANDBOOK, "")
    assert "lost-notes" in without_room("check").stdout
    assert "Note 3" in without_room("restore --list").stdout
    for command in ("restore", "restore --dismiss"):
        refused = without_room(command)
        assert refused.status == 2 and "no copy was deleted" in refused.stderr
    piagent.run("restore")
    assert holders(piagent)


@pytest.mark.parametrize("then", ["switch", "rename and switch", "correct", "delete"])
def test_notes_that_were_committed_with_no_check_are_not_lost(repo, then):
    repo.git("switch", "--quiet", "--create", "feature")
    repo.write(f"{SERENA}/a.md", NOTES)
    repo.findings()
    if then == "rename and switch":
        shutil.move(repo.root / SERENA / "a.md", repo.root / SERENA / "b.md")
    repo.commit()
    if then == "correct":
        repo.write(f"{SERENA}/a.md", NOTES.replace(sentence("Note 1"), "Not so."))
    elif then == "delete":
        (repo.root / SERENA / "a.md").unlink()
    else:
        repo.git("switch", "--quiet", "main")
    repo.commit()
    assert losses(repo) == [] and "No note is lost" in repo.run("restore").stderr


def test_only_the_part_that_no_branch_holds_is_lost(repo):
    repo.git("switch", "--quiet", "--create", "feature")
    repo.write(f"{SERENA}/a.md", NOTES + entry("Never committed"))
    repo.findings()
    repo.write(f"{SERENA}/a.md", NOTES)
    repo.commit()
    repo.git("switch", "--quiet", "main")
    assert "Put back 1 note" in repo.run("restore").stderr and holders(repo, "Never committed")


def test_a_handbook_that_was_shared_once_is_still_watched(piagent):
    piagent.write(HANDBOOK, NOTES)
    for command in (["share", "--yes"], ["unshare"]):
        piagent.run(*command)
        piagent.commit()
    piagent.findings()
    piagent.write(HANDBOOK, "")
    piagent.run("restore")
    assert holders(piagent)


def test_a_worktrees_note_is_lost_though_another_has_its_title(piagent):
    piagent.write(HANDBOOK, entry("Deploy", "Ship from signed tags only."))
    worktree(piagent, "task", entry("Deploy", "The canary needs its flag first."))
    piagent.git("worktree", "remove", "../task")
    assert len(losses(piagent)) == 1


def test_amending_ones_own_note_is_no_overwrite(repo):
    repo.write(f"{SERENA}/pool.md", "# Pool\n\nKeep the pool at 10.\n")
    repo.findings()
    repo.commit()
    repo.write(f"{SERENA}/pool.md", "# Pool\n\nKeep the pool at 50.\n")
    repo.git("commit", "--quiet", "--all", "--amend", "--no-edit")
    assert losses(repo) == [] and "No note is lost" in repo.run("restore").stderr


def test_notes_come_back_once_their_only_branch_is_deleted(repo):
    repo.git("switch", "--quiet", "--create", "feature")
    repo.write(f"{SERENA}/a.md", NOTES)
    repo.findings()
    repo.commit()
    repo.git("switch", "--quiet", "main")
    assert losses(repo) == []
    repo.git("branch", "--quiet", "-D", "feature")
    repo.run("restore")
    assert holders(repo)
