"""Starts git, once for a question or as a child that answers many."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from pi_memlint.errors import UserError

Process = subprocess.Popen[bytes]

LOCATION_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
)
_FIXED_ENVIRONMENT = {
    "LC_ALL": "C",
    "LANGUAGE": "C",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_FLUSH": "1",
    # A partial clone would otherwise fetch missing objects over the network.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    # A push sends the real commits, whatever `git replace` shows in their place.
    "GIT_NO_REPLACE_OBJECTS": "1",
    # Switched off rather than dropped: GitPython would put the inherited ones back.
    **{f"GIT_{kind}_PATHSPECS": "0" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")},
}

_SMALLEST_PIPE = 4000
_FACTS = ("rev-parse", "--absolute-git-dir", "--git-common-dir", "--is-shallow-repository")
VERSION = ("--version",)
DESCRIBE = (*_FACTS, "--show-toplevel", "-q", "--verify", "HEAD")
DESCRIBE_BARE = (*_FACTS, "--absolute-git-dir", "-q", "--verify", "HEAD")
LIST_INDEX = ("ls-files", "-z", "-s", "-t")
LIST_UNTRACKED = ("ls-files", "-z", "--others", "--directory")
DIFF_INDEX = ("diff-index", "--cached", "-z", "--no-renames", "--ignore-submodules=none")
LIST_STAGED = (*DIFF_INDEX, "--raw", "--no-abbrev", "--ita-invisible-in-index", "HEAD", "--")
READ_OBJECTS = ("cat-file", "--batch")
CHECK_IGNORE = ("check-ignore", "--no-index", "--stdin", "-z", "-v", "-n")
_COPROCESSES = (READ_OBJECTS, CHECK_IGNORE)


class Coprocess:
    """A git command that answers one question after another, so that none costs a process."""

    def __init__(self, arguments: Sequence[str], folder: str, environment: dict[str, str]) -> None:
        self._process = start(arguments, folder, environment)
        assert self._process.stdin and self._process.stdout
        self._questions = self._process.stdin.fileno()
        self.answers = self._process.stdout

    def ask(self, question: bytes) -> None:
        """Send a question. If the command has died, that shows as an empty answer."""
        try:
            while question:
                question = question[os.write(self._questions, question) :]
        except OSError:
            self._process.kill()

    def ask_each(self, questions: Iterable[bytes]) -> Iterator[None]:
        """Send questions, and yield once for each answer to read. A batch fits any pipe."""
        batch: list[bytes] = []
        size = 0
        for question in (*questions, None):
            if question is None or size + len(question) > _SMALLEST_PIPE:
                self.ask(b"".join(batch))
                yield from (None for _ in batch)
                batch, size = [], 0
            if question is not None:
                batch.append(question)
                size += len(question)

    def close(self) -> None:
        stop(self._process)


def git_environment() -> dict[str, str]:
    """The environment for git. Its locations are made absolute: a hook gets relative ones."""
    inherited = {
        name: os.path.abspath(value) if name in LOCATION_VARIABLES else value
        for name, value in os.environ.items()
    }
    return inherited | _FIXED_ENVIRONMENT


def run_git(
    arguments: Sequence[str], folder: str, environment: dict[str, str], stdin: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    return finish(start(arguments, folder, environment), stdin)


def finish(process: Process, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """Wait for the answer of a command that has been started."""
    with process:
        output, errors = process.communicate(stdin)
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)


def stop(process: Process) -> None:
    with process:
        process.kill()


def git_version() -> str | None:
    """What `git --version` says, or None if there is no git."""
    with suppress(UserError):
        return run_git(VERSION, ".", git_environment()).stdout.decode(errors="replace").strip()
    return None


def start(arguments: Sequence[str], folder: str, environment: dict[str, str]) -> Process:
    # Nobody reads a coprocess's warnings, and a full pipe would stall it.
    is_coprocess = any(tuple(arguments[-len(known) :]) == known for known in _COPROCESSES)
    try:
        return subprocess.Popen(
            ["git", *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if is_coprocess else subprocess.PIPE,
        )
    except FileNotFoundError:
        raise UserError(
            "git is not on PATH, and without it private memory cannot be told from tracked."
        ) from None
