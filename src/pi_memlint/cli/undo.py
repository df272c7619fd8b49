"""`pi-memlint undo`."""

import os
from argparse import ArgumentParser, Namespace
from datetime import date

from pi_memlint import paths
from pi_memlint.cli import console
from pi_memlint.engine.location import locate
from pi_memlint.engine.session import Session
from pi_memlint.memory.analysis import Analyser
from pi_memlint.repair.writer import Writer

EXAMPLES = """
  pi-memlint undo
  pi-memlint undo --global
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="?", metavar="PATH", help="a project other than this one")
    parser.add_argument(
        "--global", dest="is_global", action="store_true", help="undo a change to global memory"
    )


def execute(options: Namespace) -> int:
    location = locate([options.paths] if options.paths else [], is_global=options.is_global)
    with Session(location, date.today()) as session:
        writer = Writer(session, "undo")
        restored = [path for path in writer.undo() if not path.startswith(session.state_folder)]
        # The configuration is not read: a broken one must not stand in the way of undoing.
        mask = Analyser(session.cache, {}, None).mask_name
        names = (
            paths.from_native(path.removeprefix(os.path.join(location.root, "")))
            for path in restored
        )
        console.tell(
            f"Undid `{writer.journal.command}`.",
            *(f"  restored {mask(name)}" for name in sorted(names)),
        )
    return 0
