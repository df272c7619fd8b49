"""The `status` command."""

from argparse import ArgumentParser, Namespace

from pi_memlint.api import EngineLinter
from pi_memlint.cli import console
from pi_memlint.cli.options import add_common, add_examples, add_scope, open_engine
from pi_memlint.cli.status_screen import draw


def configure_status(parser: ArgumentParser) -> None:
    add_scope(parser)
    parser.add_argument(
        "--format", choices=("text", "json"), default="text", help="a screen, or data"
    )
    add_common(parser)
    add_examples(
        parser,
        """
        pi-memlint status
        pi-memlint status --format json
        """,
    )


def run_status(options: Namespace) -> int:
    status = EngineLinter(open_engine(options, options.paths)).status()
    if options.format == "json":
        console.show_json({"version": 1, **status._asdict()})
    elif (
        status.stores
        or status.instructions
        or status.hooks
        or any(guard.runs for guard in status.guards)
    ):
        draw(status)
    console.tell(*(f"pi-memlint: {notice}" for notice in status.notices))
    if not (status.stores or status.instructions):
        console.tell("pi-memlint: no memory found.")
    return 0
