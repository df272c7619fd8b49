"""Registers the merge driver in a clone's configuration. `.gitattributes` names it."""

from pi_memlint.git.repository import Repository
from pi_memlint.hooks.stages import COMMAND, remember_path
from pi_memlint.repair.publishing import DRIVER

CONFLICTED = 3
"""The status of a merge that left markers. A missing or broken program could end with 1."""
_SECTION = f"merge.{DRIVER}"
_ORDINARY_MERGE = "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
_COMMAND = (
    f"{COMMAND} join -- %O %A %B %L %P 2>/dev/null; "
    f"case $? in 0) exit 0;; {CONFLICTED}) exit 1;; esac; {_ORDINARY_MERGE} || exit 1"
)


def register(repository: Repository) -> None:
    remember_path(repository)
    repository.run("config", "--local", f"{_SECTION}.driver", _COMMAND)


def unregister(repository: Repository) -> list[str]:
    said = ["Took out the merge driver."] if is_registered(repository) else []
    repository.run("config", "--local", "--remove-section", _SECTION, accept=(0, 128))
    return said


def is_registered(repository: Repository) -> bool:
    return bool(repository.output("config", f"{_SECTION}.driver"))
