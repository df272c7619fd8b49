"""`pi-memlint undo`."""

import os
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from datetime import date

from pi_memlint import paths
from pi_memlint.analysis import Analyser
from pi_memlint.cli import console
from pi_memlint.errors import UserError
from pi_memlint.linter import Session
from pi_memlint.location import locate
from pi_memlint.repair.writer import Writer
from pi_memlint.views.view import working_tree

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
        writer, hidden = Writer(session, "undo"), _hidden_memory(session)
        changed = [path for path in writer.undo() if not path.startswith(session.state_folder)]
        mask = Analyser(session.cache, {}, None).mask_name
        console.tell(f"Undid `{writer.journal.command}`.")
        for path in sorted(changed):
            name = mask(paths.from_native(path.removeprefix(os.path.join(location.root, ""))))
            console.tell(f"  {'restored' if os.path.lexists(path) else 'removed'} {name}")
        view = working_tree(location.root, location.repository)
        exposed = [mask(path) for path in hidden if view.kind(path) and not view.is_ignored(path)]
        view.close()
        if exposed and writer.journal.command != "unshare":
            console.tell(
                f"Warning: git no longer ignores {', '.join(exposed[:5])}, as before that command.",
                "`pi-memlint fix` adds the missing ignore rules.",
            )
    return 0


def _hidden_memory(session: Session) -> list[str]:
    # A broken configuration must not stand in the way of undoing.
    with suppress(UserError):
        workspace = session.working_tree()
        return list(filter(workspace.view.is_hidden_from_git, workspace.files))
    return []
