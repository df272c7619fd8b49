"""Standard output, standard error and report files. No other module writes to them.

Every function here passes its text through the redactor; a report's findings have passed it.
"""

from __future__ import annotations

import io
import json
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, TextIO

from pi_memlint import report
from pi_memlint.errors import UserError
from pi_memlint.invocation import followable
from pi_memlint.model import Report
from pi_memlint.redaction import Redactor
from pi_memlint.report.terminal import Style, printable

if TYPE_CHECKING:
    from rich.console import Console

_WIDEST = 100
redactor = Redactor()


def use(current: Redactor) -> None:
    """Mask with what this redactor knows from now on."""
    global redactor
    redactor = current


def prepare_streams() -> None:
    """Set the encodings: UTF-8 for a pipe whatever the locale, and escapes for a terminal."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding=None if stream.isatty() else "utf-8", errors="backslashreplace"
            )


def style(*, is_hook: bool = False) -> Style:
    """The colours and the width that standard output takes."""
    is_terminal, environment = has_screen(), os.environ
    understands_colour = environment.get("TERM") != "dumb" and (
        os.name != "nt" or "WT_SESSION" in environment
    )
    is_forced = environment.get("FORCE_COLOR", "0") not in ("", "0")
    columns = environment.get("COLUMNS", "")
    width = int(columns) if columns.isdecimal() else _WIDEST
    width = os.get_terminal_size(sys.stdout.fileno()).columns if is_terminal else width
    return Style(
        ((is_terminal and understands_colour) or is_forced) and not environment.get("NO_COLOR"),
        min(max(width or _WIDEST, 40), _WIDEST),
        is_hook,
    )


def show(text: str) -> None:
    """Write a command's result to standard output."""
    _write(sys.stdout, redactor.mask(text))


def show_json(document: object) -> None:
    from pi_memlint.report.machine import dump

    _write(sys.stdout, dump(redactor.mask_data(document)))


def show_line(document: object) -> None:
    """Write JSON on one line, for an agent. The guard has masked it, knowing each project."""
    _write(sys.stdout, f"{json.dumps(document)}\n")


def show_report(
    result: Report, format_name: str = "text", output: str | None = None, *, is_hook: bool = False
) -> None:
    """Write the findings to standard output or to the file `output`, and tell the notes."""
    if output:
        _save(output, report.render(format_name, result, Style(is_hook=is_hook)))
    else:
        _write(sys.stdout, report.render(format_name, result, style(is_hook=is_hook)))
    tell(*(f"pi-memlint: {note}" for note in result.notices))


def add_table(result: Report, path: str) -> None:
    """Append the findings to a job's summary."""
    _save(path, report.render("table", result, Style()), appends=True)


def tell(*lines: str) -> None:
    """Write lines to standard error."""
    _write(sys.stderr, "".join(f"{followable(printable(redactor.mask(line)))}\n" for line in lines))


def ask(question: str) -> str:
    """The user's answer, in lower case. The end of input counts as Ctrl-C."""
    _write(sys.stderr, redactor.mask(question))
    try:
        if answer := sys.stdin.readline():
            return answer.strip().lower()
        raise KeyboardInterrupt
    except KeyboardInterrupt:
        tell("")
        raise


def choice_in(answer: str, actions: Iterable[str]) -> str | None:
    """The action that an answer spells or begins. "abort" is not "archive"."""
    return next((action for action in actions if answer and action.startswith(answer)), None)


def screen(*, for_progress: bool = False) -> Console:
    """A rich console on standard output or error. It never reads a user's text as markup."""
    from rich.console import Console

    return Console(
        file=_Masking(sys.stderr if for_progress else sys.stdout),  # type: ignore[arg-type]
        width=style().width,
        color_system="auto" if style().colour else None,
        markup=False,
        highlight=False,
        emoji=False,
    )


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def has_screen(*, for_progress: bool = False) -> bool:
    stream = sys.stderr if for_progress else sys.stdout
    return stream is not None and stream.isatty()


class _Masking:
    """Stands for a stream, for a library that wants to write by itself."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.encoding = stream.encoding
        self.isatty = stream.isatty

    def write(self, text: str) -> None:
        _write(self._stream, redactor.mask(text))

    def flush(self) -> None:
        """Each write has been flushed."""


def _write(stream: TextIO | None, text: str) -> None:
    """Write and flush. A reader that has gone, as `head` does, changes neither the work nor the
    exit status."""
    if stream is None or not text:
        return
    try:
        stream.write(text)
        stream.flush()
    except BrokenPipeError:
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _save(path: str, rendered: str, *, appends: bool = False) -> None:
    try:
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        with open(path, "ab" if appends else "wb") as file:
            file.write(rendered.encode(errors="backslashreplace"))
    except OSError as error:
        raise UserError(f"cannot write the report to {path}: {error.strerror}.") from None
