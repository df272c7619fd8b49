import pytest

from support import Project


@pytest.fixture
def plain(tmp_path):
    """A folder that is in no repository."""
    return Project(tmp_path / "work", tmp_path / "home")


@pytest.fixture
def repo(plain):
    """A repository with a first commit and no memory."""
    plain.init().write("README.md", "# Shop\n")
    plain.commit("2026-01-02")
    return plain


@pytest.fixture
def piagent(repo):
    """A committed piagent project, whose handbook and summary are ignored."""
    repo.set_up_piagent().commit("2026-01-03")
    return repo
