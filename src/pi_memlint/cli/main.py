"""The entry point: turns whatever happens into an exit status."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress

from pi_memlint import __version__
from pi_memlint.cli import console
from pi_memlint.errors import UserError
from pi_memlint.git.processes import head_start
from pi_memlint.redaction import Redactor

_INTERRUPTED = 130
_COMMIT_HOOK = ["check", "--staged"]
_LIBRARIES = ("chardet", "detect-secrets", "GitPython", "google-re2", "pydantic", "pyromark")


def main(arguments: Sequence[str]) -> int:
    console.use(Redactor())
    is_debugging = os.environ.get("PI_MEMLINT_DEBUG", "0") not in ("", "0")
    try:
        if is_debugging:
            console.tell(*(f"pi-memlint: debug: {version}" for version in _versions()))
        return _execute(arguments)
    except SystemExit as request:
        return request.code if isinstance(request.code, int) else 2
    except KeyboardInterrupt:
        return _INTERRUPTED
    except UserError as error:
        return _fail(arguments, str(error))
    except OSError as error:
        subject = f": {error.filename}" if error.filename else ""
        frames = _frames(error) if is_debugging else []
        return _fail(arguments, f"{error.strerror or type(error).__name__}{subject}.", frames)
    except Exception as error:
        # The exception's own text may quote a file, so only its type and place are given.
        frames = _frames(error)
        place = next(
            (f for f in reversed(frames) if f.startswith("pi_memlint")), "an unknown place"
        )
        advice = "" if is_debugging else " with the output of PI_MEMLINT_DEBUG=1"
        message = f"internal error: {type(error).__name__} in {place}. Please report this{advice}."
        return _fail(arguments, message, frames if is_debugging else [])


def _execute(arguments: Sequence[str]) -> int:
    if list(arguments) == _COMMIT_HOOK:
        return _check_commit()
    from pi_memlint.cli.dispatch import parse

    return parse(arguments)()


def _check_commit() -> int:
    """The commit hook. It starts git early and spares argparse, which saves a sixth."""
    with head_start() as starting:
        from pi_memlint.linter import Linter
        from pi_memlint.location import locate

        starting.join()
        with Linter(locate()) as linter:
            console.use(linter.redactor)
            report = linter.check("staged")
    console.show_report(report, "text", None, is_hook=True)
    return int(report.fails)


def _fail(arguments: Sequence[str], message: str, frames: Sequence[str] = ()) -> int:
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
    from pi_memlint.linter import Linter
    from pi_memlint.location import locate

    with Linter(locate(is_global=is_global)) as linter:
        linter.make_read_only()
        linter.open()
        console.use(linter.redactor)


def _frames(error: Exception) -> list[str]:
    """Where each call stood, outermost first. No values: they may be a file's text."""
    frames, frame = [], error.__traceback__
    while frame:
        module, function = frame.tb_frame.f_globals.get("__name__"), frame.tb_frame.f_code.co_name
        frames.append(f"{module}.{function}, line {frame.tb_lineno}")
        frame = frame.tb_next
    return frames


def _versions() -> Iterator[str]:
    import platform
    from importlib.metadata import version

    from pi_memlint.git.processes import git_version

    yield f"pi-memlint {__version__}, Python {platform.python_version()} on {sys.platform}"
    yield git_version() or "git is not on PATH"
    yield ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
