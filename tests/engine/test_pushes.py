"""What a push sends, whatever the clone believes about the remote."""

import pytest

from support import HANDBOOK, LOCAL, STORE, entry, token

NOTE = f"{STORE}/team/a.md"


def new_remote(project, name):
    project.git("init", "--quiet", "--bare", f"../{name}.git")
    return f"../{name}.git"


def push(project, *arguments):
    return project.spawn("git", "push", "origin", *(arguments or ["main"]))


@pytest.fixture
def hooked(piagent):
    piagent.git("remote", "add", "origin", new_remote(piagent, "first"))
    piagent.git("push", "--quiet", "--set-upstream", "origin", "main")
    piagent.run("init")
    return piagent


def leak_and_remove(project):
    project.write(NOTE, entry("Key", token()))
    project.commit()
    project.git("rm", "--quiet", NOTE)
    project.commit()


@pytest.mark.parametrize("refspec", ["main", "main:new"])
@pytest.mark.parametrize("option", [[], ["--push"]])
def test_a_new_address_lacks_what_the_old_one_had(hooked, refspec, option):
    leak_and_remove(hooked)
    hooked.git("push", "--quiet", "--no-verify")
    assert push(hooked, "main:other").status == 0
    hooked.git("remote", "set-url", *option, "origin", new_remote(hooked, "public"))
    assert all("error[secret]" in push(hooked, refspec).output for _ in range(2))


def test_a_replaced_commit_is_still_pushed(hooked):
    clean = hooked.git("rev-parse", "HEAD")
    hooked.write(NOTE, entry("Key", token()))
    leak = hooked.commit()
    hooked.git(
        "replace", leak, hooked.git("commit-tree", "-p", clean, "-m", "x", f"{clean}^{{tree}}")
    )
    hooked.git("reset", "--quiet", "--hard")
    assert "error[secret]" in push(hooked).output


def test_with_no_input_head_is_checked_unless_git_names_the_remote(hooked):
    leak_and_remove(hooked)
    assert hooked.rules("--pre-push") == {"secret": "error"}
    assert hooked.rules("--pre-push", "origin", "../first.git") == {}
    hooked.git("push", "--quiet", "--no-verify")
    assert hooked.rules("--pre-push") == {}
    hooked.git("branch", "--unset-upstream")
    assert hooked.rules("--pre-push") == {"secret": "error"}


def test_unreviewed_text_blocks_only_the_push_that_brings_it(hooked):
    hooked.run("share", "--yes")
    hooked.commit()
    assert push(hooked).status == 0
    hooked.append(HANDBOOK, entry("Picked from another branch"))
    hooked.commit()
    assert "error[unreviewed-share]" in push(hooked).output
    hooked.git("push", "--quiet", "--no-verify")
    hooked.write("app.py", "")
    hooked.commit()
    assert push(hooked).status == 0
    hooked.write(NOTE, entry("Never reviewed"))
    hooked.commit()
    assert NOTE in push(hooked).output


def test_text_added_to_a_tracked_local_note_is_not_pushed(hooked):
    hooked.write(f"{LOCAL}/a.md", entry("Old"))
    hooked.git("add", "--force", LOCAL)
    hooked.commit()
    hooked.git("push", "--quiet", "--no-verify")
    hooked.append(f"{LOCAL}/a.md", entry("New"))
    hooked.git("add", "--update")
    assert hooked.rules("--staged")["private-file-tracked"] == "error"
    hooked.commit()
    assert "private-file-tracked" in push(hooked).output
