"""Standard output and standard error."""

import io
import os
import sys
from contextlib import suppress
from typing import TextIO

from pi_memlint.report.terminal import Style, printable

_WIDEST = 100


def prepare_streams() -> None:
    """Pipes get UTF-8 whatever the locale; a terminal keeps its encoding, with escapes."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding=None if stream.isatty() else "utf-8", errors="backslashreplace"
            )


def flush_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()


def style_for(stream: TextIO, *, is_hook: bool = False) -> Style:
    is_terminal = stream.isatty()
    understands_colour = os.environ.get("TERM") != "dumb" and (
        os.name != "nt" or "WT_SESSION" in os.environ
    )
    wants_colour = (is_terminal and understands_colour) or os.environ.get(
        "FORCE_COLOR", "0"
    ) not in ("", "0")
    columns = os.environ.get("COLUMNS", "")
    width = int(columns) if columns.isdecimal() else _WIDEST
    width = os.get_terminal_size(stream.fileno()).columns if is_terminal else width
    return Style(
        wants_colour and not os.environ.get("NO_COLOR"),
        min(max(width or _WIDEST, 40), _WIDEST),
        is_hook,
    )


def show(report: str) -> None:
    """A reader that has gone, as `head` does, changes neither the work nor the exit status."""
    try:
        sys.stdout.write(report)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def tell(*lines: str) -> None:
    sys.stderr.write("".join(f"{printable(line)}\n" for line in lines))
    sys.stderr.flush()


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()
