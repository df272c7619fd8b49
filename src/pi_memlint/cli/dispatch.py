"""Parses the command line, and finds the command that it names."""

import argparse
import os
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import NamedTuple, NoReturn

from pi_memlint import __version__
from pi_memlint.cli import console
from pi_memlint.errors import UserError
from pi_memlint.similar import did_you_mean


class Command(NamedTuple):
    """Where a command is, and what it does. Its module has `configure_NAME` and `run_NAME`."""

    module: str
    summary: str


COMMANDS = {
    "check": Command("check", "Check memory: the working tree, a commit or history (the default)"),
    "fix": Command("findings", "Apply the fixes that findings offer"),
    "status": Command("status", "Show each store: what is shared, entries by age, budgets"),
    "review": Command("review", "Walk through the entries in doubt, the most doubtful first"),
    "brief": Command("review", "Tell an agent which notes not to rely on"),
    "verify": Command("entries", "Record that entries were checked, and watch the evidence"),
    "renew": Command("entries", "Write today's date into entries"),
    "archive": Command("entries", "Move entries to their store's local/archive/"),
    "split": Command("notes", "Split an over-long file into linked parts"),
    "merge": Command("notes", "Make one file of several that overlap"),
    "share": Command("sharing", "Review a file and let git track it"),
    "unshare": Command("sharing", "Make a shared file private again"),
    "restore": Command("recovery", "Put lost private notes back"),
    "undo": Command("recovery", "Restore the files that the last writing command changed"),
    "init": Command("setup", "Add the ignore rules, and install the git hooks or an agent's guard"),
    "baseline": Command("findings", "Accept today's findings, so that only new ones are reported"),
    "rules": Command("manual", "List the rules"),
    "explain": Command("manual", "Show one rule's page"),
    "schema": Command("manual", "Print the JSON Schema of the configuration"),
    "guard": Command(
        "plumbing", "What an agent calls to have its reads and writes of memory checked"
    ),
    "join": Command("plumbing", "What git calls to merge two branches' versions of shared memory"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. See `{self.prog} --help`.")

    def print_help(self, _file: object = None) -> None:
        console.show(self.format_help())


def parse(arguments: Sequence[str]) -> Callable[[], int]:
    """The command that the arguments ask for, ready to run. It returns the exit status."""
    first = arguments[0] if arguments else ""
    if first in ("--version", "-V"):
        return partial(_show, f"pi-memlint {__version__}\n")
    if first == "help" and arguments[1:]:
        return parse([arguments[1], "--help"])
    if first in ("--help", "-h", "help"):
        return partial(_show, _overview())
    if first.isalpha() and first not in COMMANDS and not os.path.lexists(first):
        raise UserError(
            f"there is no command, file or folder `{first}`.{did_you_mean(first, COMMANDS)}"
        )
    name, rest = (first, arguments[1:]) if first in COMMANDS else ("check", arguments)
    module = import_module(f"pi_memlint.cli.{COMMANDS[name].module}")
    parser = _Parser(
        prog=f"pi-memlint {name}",
        description=f"{COMMANDS[name].summary}.",
        formatter_class=partial(
            argparse.RawDescriptionHelpFormatter, width=80, max_help_position=26
        ),
        allow_abbrev=False,
    )
    getattr(module, f"configure_{name}")(parser)
    parser.set_defaults(command_line=" ".join([name, *rest]), arguments=rest)
    return partial(getattr(module, f"run_{name}"), parser.parse_args(_with_texts_as_values(rest)))


def _with_texts_as_values(arguments: Sequence[str]) -> list[str]:
    """Evidence such as `--dry-run` would be taken for an option. A space does not count in it."""
    texts = {at + 2 for at, word in enumerate(arguments) if word in ("--has", "--lacks")}
    return [f" {word}" if at in texts else word for at, word in enumerate(arguments)]


def _show(text: str) -> int:
    console.show(text)
    return 0


def _overview() -> str:
    commands = plumbing = ""
    for name, command in COMMANDS.items():
        row = f"  {name:9} {command.summary}\n"
        if command.module == "plumbing":
            plumbing += row
        else:
            commands += row
    return (
        "usage: pi-memlint [COMMAND] [OPTIONS]\n\n"
        "Checks coding agents' memory and instructions: secrets, truth, age and sharing.\n\n"
        f"commands:\n{commands}\n"
        f"plumbing, for other programs to call:\n{plumbing}\n"
        "options:\n"
        "  -h, --help     Show this text; after a command, its options and examples\n"
        "  -V, --version  Show the version\n\n"
        "examples:\n"
        "  pi-memlint          Check all memory, the ignored files too\n"
        "  pi-memlint init     Check every commit and push from now on\n"
        "  pi-memlint init --agent pi    And every note, as the agent writes it\n\n"
        "exit status: 0 passed, 1 findings, 2 could not run\n"
    )
