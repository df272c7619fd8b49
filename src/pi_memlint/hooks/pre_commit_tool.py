"""Has pre-commit install its own git hooks."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

from pi_memlint.git.repository import Repository, complaint
from pi_memlint.hooks.git_hooks import COMMANDS, hooks_folder
from pi_memlint.repair.writer import DiskWriter

_ARGUMENTS = ("install", "--hook-type", "pre-commit", "--hook-type", "pre-push")
_BY_HAND = f"`pre-commit {' '.join(_ARGUMENTS)}`"


def install_stages(repository: Repository, writer: DiskWriter) -> str:
    """Have pre-commit install both stages, and say what was done or what the user has to do."""
    if repository.output("config", "core.hooksPath"):
        return (
            "Not installed: pre-commit refuses to install while core.hooksPath is set. Call "
            "`pre-commit run` from your own hooks, or run `pi-memlint init --hook git`."
        )
    runner = _runner()
    if runner is None:
        return f"Not installed: pre-commit is not on PATH. Install it, then run {_BY_HAND}."
    folder = hooks_folder(repository)
    hooks = [os.path.join(folder, name + suffix) for name in COMMANDS for suffix in (".legacy", "")]
    with writer.watching(hooks):
        done = subprocess.run(
            [*runner, *_ARGUMENTS], cwd=repository.root, capture_output=True, check=False
        )
    if done.returncode:
        return f"Not installed: {_BY_HAND} failed: {complaint(done.stdout + done.stderr)}"
    return "pre-commit runs on every commit and push."


def _runner() -> list[str] | None:
    if found := shutil.which("pre-commit") or shutil.which("prek"):
        return [found]
    return [sys.executable, "-m", "pre_commit"] if find_spec("pre_commit") else None
