"""The commands that other programs call: `guard` for an agent, and `join` for git."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from typing import Any

from pi_memlint import paths
from pi_memlint.cli import console
from pi_memlint.cli.options import add_examples
from pi_memlint.errors import UserError, cause_of
from pi_memlint.git.merging import Versions
from pi_memlint.guard import claude
from pi_memlint.guard.pi import PiSession
from pi_memlint.hooks.merge_driver import CONFLICTED
from pi_memlint.repair.merge_driver import merge_file
from pi_memlint.state import read_if_present, write_private


def configure_guard(parser: ArgumentParser) -> None:
    parser.add_argument("agent", choices=("pi", "claude"), help="whose protocol to speak")
    add_examples(
        parser,
        """
        pi-memlint guard pi       As Pi's extension starts it, after `init --agent pi`
        pi-memlint guard claude   As Claude Code's hooks call it, after `init --agent claude`
        """,
    )


def run_guard(options: Namespace) -> int:
    if console.is_interactive():
        raise UserError(
            f"`guard` is for an agent to call; run `pi-memlint init --agent {options.agent}`."
        )
    return _serve_pi() if options.agent == "pi" else answer_claude(sys.stdin.buffer.read())


def answer_claude(data: bytes) -> int:
    """Answer one event. The status is always 0: Claude Code takes 2 as a refusal of any call."""
    try:
        answer = claude.Event(_event_in(data)).answer()
    except Exception as error:
        answer = {"systemMessage": claude.failure_notice(_cause(error))}
    if answer:
        console.show_line(answer)
    return 0


def _event_in(data: bytes) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(event := json.loads(data), dict) and "hook_event_name" in event:
            return event
    raise UserError("its input is not an event of Claude Code's hooks.")


def _serve_pi() -> int:
    session = PiSession()
    for line in sys.stdin.buffer:
        question: dict[str, Any] = json.loads(line)
        try:
            answer = session.answer(question)
        except Exception as error:
            answer = session.failure_of(question, _cause(error))
        console.show_line(answer)
        session.rest(saves=question.get("event") == "start")
    session.rest(saves=True)
    return 0


def _cause(error: Exception) -> str:
    return console.redactor.mask_failure(cause_of(error)).rstrip(".")


def configure_join(parser: ArgumentParser) -> None:
    parser.add_argument("base", help="the common ancestor's version")
    parser.add_argument("ours", help="our version, which the result replaces")
    parser.add_argument("theirs", help="the other branch's version")
    parser.add_argument("marker_size", type=int, help="the width of conflict markers")
    parser.add_argument("path", help="the file's path in the repository")
    add_examples(
        parser,
        """
        pi-memlint join %O %A %B %L %P    As git calls it, after `init`
        """,
    )


def run_join(options: Namespace) -> int:
    versions = Versions(*map(_read, (options.base, options.ours, options.theirs)))
    merged = merge_file(paths.name_of(options.path), versions, options.marker_size)
    write_private(os.path.abspath(options.ours), merged.data)
    return 0 if merged.is_clean else CONFLICTED


def _read(path: str) -> bytes:
    if (data := read_if_present(path)) is None:
        raise UserError(f"there is no file {path}.")
    return data
