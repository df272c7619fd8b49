"""`pi-memlint guard`."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from pi_memlint.cli import console
from pi_memlint.errors import UserError

EXAMPLES = """
  pi-memlint guard pi       As Pi's extension starts it, after `init --agent pi`
  pi-memlint guard claude   As Claude Code's hooks call it, after `init --agent claude`
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("agent", choices=("pi", "claude"), help="whose protocol to speak")


def execute(options: Namespace) -> int:
    if console.is_interactive():
        raise UserError(
            f"`guard` is for an agent to call; run `pi-memlint init --agent {options.agent}`."
        )
    return _serve_pi() if options.agent == "pi" else answer_claude(sys.stdin.buffer.read())


def answer_claude(data: bytes) -> int:
    """Answer one event. The status is always 0: Claude Code takes 2 as a refusal of any call."""
    from pi_memlint.agents import claude

    try:
        answer = claude.answer(json.loads(data))
    except Exception as error:
        answer = {"systemMessage": f"pi-memlint did not check memory: {_cause(error)}."}
    if answer:
        console.show_line(answer)
    return 0


def _serve_pi() -> int:
    from pi_memlint.agents.pi import PiSession, failure_of

    session = PiSession()
    for line in sys.stdin.buffer:
        question: dict[str, Any] = json.loads(line)
        try:
            answer = session.answer(question)
        except Exception as error:
            answer = failure_of(question, _cause(error))
        console.show_line(answer)
        session.rest(saves=question.get("event") == "start")
    session.rest(saves=True)
    return 0


def _cause(error: Exception) -> str:
    """An exception's own text may quote a file, so only ours and the system's are given."""
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno)
    if isinstance(error, UserError):
        console.redactor.learn_text(str(error))
        return console.redactor.mask(str(error)).rstrip(".")
    return f"internal error: {type(error).__name__}"
