"""The two hooks, and the one command line that runs each under any manager."""

import os
import shutil
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.git.repository import Repository
from pi_memlint.invocation import program

PATH_KEY = "pi-memlint.path"
# A GUI client runs hooks with a bare PATH. Where the command is on this machine stands in git's
# configuration, so that the line itself can be committed.
COMMAND = f'PATH="$PATH:$(git config {PATH_KEY} || echo ~/.local/bin)" pi-memlint'


class Stage(NamedTuple):
    """A git hook that we install, with the option of `check` that it runs."""

    name: str
    option: str

    @property
    def command(self) -> str:
        return f"{COMMAND} check {self.option}"

    def is_called_in(self, text: str) -> bool:
        lines = (line for line in text.split("\n") if not line.lstrip().startswith("#"))
        return any("memlint" in line and self.option in line for line in lines)


class HookCall(NamedTuple):
    """How a manager's configuration calls us."""

    doubt: str | None = None
    """What else in it may keep that call from running."""
    installs_us: bool = False


STAGES = (Stage("pre-commit", "--staged"), Stage("pre-push", "--pre-push"))


def hooks_folder(repository: Repository) -> str:
    """Where git looks for hooks."""
    written = paths.to_native(repository.output("rev-parse", "--git-path", "hooks"))
    return os.path.normpath(os.path.join(repository.root, written))


def remember_path(repository: Repository) -> None:
    folder = os.path.dirname(program()).replace(os.sep, "/")
    # Git's shell on Windows would split `C:/` at its colon.
    folder = f"/{folder[0].lower()}{folder[2:]}" if folder[1:2] == ":" else folder
    repository.run("config", "--local", PATH_KEY, folder)


def forget_path(repository: Repository) -> None:
    repository.run("config", "--local", "--remove-section", "pi-memlint", accept=(0, 128))


def is_command_found(repository: Repository) -> bool:
    """Whether the hooks' command line would find `pi-memlint`."""
    folder = repository.output("config", PATH_KEY) or os.path.expanduser("~/.local/bin")
    folder = f"{folder[1]}:{folder[2:]}" if os.name == "nt" and folder[2:3] == "/" else folder
    return bool(shutil.which("pi-memlint") or shutil.which("pi-memlint", path=folder))
