import sys

import pytest

from pi_memlint.git.repository import find_repository
from samples import paths_of
from support import HANDBOOK, LOCAL, STORE, Project, entry, token


def commit_secret(project, path=HANDBOOK):
    project.write(path, entry("Key", token()))
    project.commit()


@pytest.mark.parametrize(
    "setup",
    [
        ["update-index", "--index-version", "4"],
        ["update-index", "--split-index"],
        ["sparse-checkout", "set", "--sparse-index", "src"],
    ],
    ids=["version 4", "split", "sparse"],
)
def test_every_form_of_index(repo, setup):
    repo.set_up_piagent("web")
    commit_secret(repo, path := "web/.pi/project-context.md")
    repo.git(*setup)
    for view in ([], ["--staged"]):
        assert [found["path"] for found in repo.findings(*view)] == [path]


def test_sha256(plain):
    commit_secret(plain.init("--object-format=sha256").set_up_piagent(), ".pi/project-context.md")
    for view in (["--staged"], ["--ref", "HEAD"], ["--history"]):
        assert plain.rules(*view) == {"secret": "error"}


def test_a_file_that_is_only_announced_is_not_in_the_commit(piagent):
    piagent.write(f"{LOCAL}/mine.md", entry("Key", token()))
    piagent.git("add", "--force", "--intent-to-add", LOCAL)
    assert piagent.rules("--staged") == {"secret": "error"}


def test_a_linked_worktree_has_its_own_private_memory(piagent):
    piagent.append(HANDBOOK, entry("Key", token()))
    piagent.git("worktree", "add", "trees/linked")
    linked = Project(piagent.root / "trees/linked", piagent.home)
    assert linked.rules() == linked.rules("--staged") == {}
    assert paths_of(piagent, "secret") == [HANDBOOK]


def test_a_store_that_is_a_submodule_is_checked_and_may_be_tracked(repo):
    notes = Project(repo.root.parent / "notes", repo.home).init()
    commit_secret(notes, "MEMORY.md")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", notes.root.as_uri(), STORE)
    assert repo.rules() == repo.rules("--staged") == {"secret": "error"}
    repo.commit()
    assert repo.rules("--history") == repo.clone().rules() == {}


def test_a_user_s_git_settings_do_not_change_what_history_says(repo):
    repo.write("src/a.py", "pass\n")
    repo.write(HANDBOOK, entry("Key", f"{token()} is read by `src/a.py`."))
    repo.commit()
    repo.git("mv", "src/a.py", "src/b.py")
    repo.commit()
    expected = repo.findings("--no-cache"), repo.findings("--history")
    repo.append(
        ".git/config",
        "[color]\nui = always\n[diff]\nrenames = copies\nmnemonicPrefix = true\n"
        "[log]\nshowRoot = false\ndecorate = full\nabbrevCommit = true\nfollow = true\n"
        "[i18n]\nlogOutputEncoding = UTF-16\n",
    )
    literal = {"GIT_LITERAL_PATHSPECS": "1"}
    assert (repo.findings("--no-cache"), repo.findings("--history", env=literal)) == expected


def test_without_git_only_a_repository_is_refused(plain):
    plain.write(HANDBOOK, entry("Key", token()))
    no_git = {"PATH": str(plain.home)}
    assert plain.rules(env=no_git) == {"secret": "error"}
    result = plain.init().run("check", env=no_git)
    assert result.status == 2 and "git is not on PATH" in result.stderr
    assert plain.run("check", "--global", env=no_git).status == 0


def test_an_unsafe_or_damaged_repository_gets_one_message(piagent):
    unsafe = piagent.run("check", env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"})
    piagent.write(".git/index", "damaged")
    for result, cause in ((unsafe, "safe.directory"), (piagent.run("check"), "index")):
        assert (result.status, result.stderr.count("\n")) == (2, 1) and cause in result.stderr


def test_a_commit_that_changes_no_memory_imports_nothing_heavy(piagent):
    piagent.append(HANDBOOK, entry("Note", "See `src/app.py`."))
    piagent.write(".pi-memlint.toml", '[ttl]\ndefault = "1y"\n')
    piagent.commit()
    piagent.write("app.py", "pass\n")
    piagent.git("add", "app.py")
    piagent.run("check", "--staged")
    script = (
        "import sys; before = set(sys.modules); from pi_memlint.cli.main import main;"
        "assert main(['check', '--staged']) == 0; print(*set(sys.modules) - before)"
    )
    imported = set(piagent.spawn(sys.executable, "-c", script).stdout.split())
    heavy = {"dataclasses", "pathlib", "shutil", "tempfile", "pydantic", "git", "rich", "re2"}
    assert imported and not imported & heavy


def test_a_listing_that_nobody_read_answers_no_later_question(repo):
    repo.commit()
    with repo.entered():
        repository = find_repository(str(repo.root))
        repository.list_ahead()
        repo.spawn("git", "status")  # Time for the listings to end.
        repo.write("new.md", "")
        repository.list_ahead()
        assert repository.untracked() == ["new.md"]
        repository.close()
        repo.git("add", "new.md")
        assert [change.path for change in repository.staged] == ["new.md"]
        repository.close()
