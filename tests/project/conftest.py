import os
import shutil
from pathlib import Path

import pytest

from support import ROOT, Project

SHIPPED = (
    "src",
    "rules",
    "pyproject.toml",
    "README.md",
    "LICENSE",
    ".pre-commit-hooks.yaml",
    "action.yml",
)


@pytest.fixture
def upstream(tmp_path):
    """This project as a git repository of its own, with any uncommitted changes."""
    project = Project(tmp_path / "pi-memlint", tmp_path / "home")
    for name in SHIPPED:
        if (ROOT / name).is_dir():
            shutil.copytree(
                ROOT / name, project.root / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copy(ROOT / name, project.root / name)
    project.init().commit()
    return project


@pytest.fixture
def installer(tmp_path):
    """Variables under which pip keeps the user's own index and cache, though the home is ours."""
    home = Path.home()
    return {
        "XDG_CONFIG_HOME": os.environ.get("XDG_CONFIG_HOME", str(home / ".config")),
        "PIP_CACHE_DIR": os.environ.get("PIP_CACHE_DIR", str(home / ".cache/pip")),
        "PRE_COMMIT_HOME": str(tmp_path / "pre-commit"),
        "GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig"),
    }
