"""The entry point: turns whatever happens into an exit status."""

from collections.abc import Sequence
from contextlib import suppress

from pi_memlint.cli import console
from pi_memlint.errors import UserError
from pi_memlint.git.processes import HeadStart

_INTERRUPTED = 130


def main(arguments: Sequence[str]) -> int:
    try:
        return _execute(arguments)
    except SystemExit as request:
        return request.code if isinstance(request.code, int) else 2
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        return 0
    except UserError as error:
        return _fail(str(error))
    except OSError as error:
        subject = f": {error.filename}" if error.filename else ""
        return _fail(f"{error.strerror or type(error).__name__}{subject}.")
    except Exception as error:
        return _fail(_crash_report(error))


def _execute(arguments: Sequence[str]) -> int:
    """The commit hook is run far more often than the rest, so it gets a short cut."""
    if list(arguments) != ["check", "--staged"]:
        from pi_memlint.cli.dispatch import dispatch

        return dispatch(arguments)
    with HeadStart():
        from pi_memlint.cli.commands import check

        return check.execute(check.HOOK_OPTIONS)


def _fail(message: str) -> int:
    """Messages quote arguments, names and settings, any of which may hold a secret."""
    with suppress(Exception):
        from pi_memlint.analysis import Analyser
        from pi_memlint.cache import Cache

        analyser = Analyser(Cache(), {}, None)
        message = analyser.mask_name(analyser.mask_text(message))
    console.tell(f"pi-memlint: {message}")
    return 2


def _crash_report(error: Exception) -> str:
    """The exception's own text may quote a file, so only its type and place are given."""
    frame, place = error.__traceback__, "an unknown place"
    while frame:
        if (module := frame.tb_frame.f_globals.get("__name__", "")).startswith("pi_memlint"):
            place = f"{module}, line {frame.tb_lineno}"
        frame = frame.tb_next
    return f"internal error: {type(error).__name__} in {place}. Please report this."
