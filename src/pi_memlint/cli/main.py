"""The entry point: turns whatever happens into an exit status."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress

from pi_memlint import __version__
from pi_memlint.cache import LIBRARIES
from pi_memlint.cli import console
from pi_memlint.cli.dispatch import parse
from pi_memlint.engine.core import Engine
from pi_memlint.errors import cause_of, frames_of
from pi_memlint.git.processes import git_version
from pi_memlint.location import locate
from pi_memlint.redaction import Redactor

_INTERRUPTED = 130


def main(arguments: Sequence[str]) -> int:
    console.use(Redactor())
    is_debugging = os.environ.get("PI_MEMLINT_DEBUG", "0") not in ("", "0")
    try:
        if is_debugging:
            console.tell(*(f"pi-memlint: debug: {version}" for version in _versions()))
        return parse(arguments)()
    except SystemExit as request:
        return request.code if isinstance(request.code, int) else 2
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:
        return _fail(arguments, cause_of(error), frames_of(error) if is_debugging else [])


def _fail(arguments: Sequence[str], message: str, frames: Sequence[str]) -> int:
    """Tell why the command could not run. The message may quote arguments, names and settings."""
    if not console.redactor.knows_a_project:
        with suppress(Exception):
            _learn_secrets_here(is_global="--global" in arguments)
    console.redactor.learn_text(message)
    try:
        console.tell(*(f"pi-memlint: debug: at {at}" for at in frames), f"pi-memlint: {message}")
    except Exception:
        # What cannot be masked is not shown.
        console.use(Redactor())
        console.tell("pi-memlint: its secret scanner does not load; reinstall it.")
    return 2


def _learn_secrets_here(*, is_global: bool) -> None:
    with Engine(locate(is_global=is_global)) as engine:
        engine.cache.make_read_only()
        engine.open(records=False)
        console.use(engine.redactor)


def _versions() -> Iterator[str]:
    from importlib.metadata import version  # Slow to load.

    yield f"pi-memlint {__version__}, Python {sys.version.split()[0]} on {sys.platform}"
    yield git_version() or "git is not on PATH"
    yield ", ".join(f"{name} {version(name)}" for name in LIBRARIES.values())
