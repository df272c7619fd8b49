"""What a command asks and advises never leads to a step that the user did not mean."""

import pytest

from pi_memlint.cli.console import choice_in
from support import HANDBOOK, LOCAL, entry


@pytest.mark.parametrize(
    ("answer", "action"), [("s", "share"), ("hold", "hold back"), ("skip", None), ("", None)]
)
def test_an_answer_has_to_begin_its_action(answer, action):
    assert choice_in(answer, ("share", "hold back", "quit")) == action


def test_a_private_note_is_never_offered_for_staging(repo):
    repo.write(HANDBOOK, "# Notes\n" + entry("One") + entry("Two"))
    said = repo.run("archive", f"{HANDBOOK}:3").stderr
    assert "git add .pi/.gitignore\n" in said and f"{LOCAL}/archive/MEMORY.md" in repo.files()


def test_init_tells_of_a_handbook_that_git_would_take(repo):
    repo.write(HANDBOOK, entry("One"))
    assert f"Git does not ignore {HANDBOOK}" in repo.run("init").stderr
    assert repo.run("unshare").status == 0
    assert "does not ignore" not in repo.run("init").stderr


def test_a_guard_can_be_removed_alone(repo):
    repo.run("init", "--agent", "pi")
    repo.run("init", "--remove", "--agent", "pi", "--hook", "none")
    assert (repo.root / ".git/hooks/pre-commit").exists() and not list(repo.home.rglob("*.js"))
