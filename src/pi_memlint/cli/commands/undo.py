"""`pi-memlint undo`."""

import os
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from pi_memlint import paths
from pi_memlint.cli import console
from pi_memlint.errors import UserError
from pi_memlint.linter import Linter
from pi_memlint.location import locate
from pi_memlint.repair.writer import DiskWriter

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
    with Linter(location) as linter:
        console.use(linter.redactor)
        writer, hidden = DiskWriter(linter, "undo"), _hidden_memory(linter)
        changed = [path for path in writer.undo() if not path.startswith(linter.state_folder)]
        still_hidden = _hidden_memory(linter, is_ours=True)
        console.tell(f"Undid `{writer.journal.command}`.")
        for path in sorted(changed):
            name = paths.from_native(path.removeprefix(os.path.join(location.root, "")))
            console.tell(f"  {'restored' if os.path.lexists(path) else 'removed'} {name}")
        exposed = [path for path in hidden if hidden[path] and still_hidden.get(path) is False]
        if exposed and writer.journal.name != "unshare":
            console.tell(
                f"Warning: git no longer ignores {', '.join(exposed[:5])}, as before that command.",
                "`pi-memlint fix` adds the missing ignore rules.",
            )
    return 0


def _hidden_memory(linter: Linter, *, is_ours: bool = False) -> dict[str, bool]:
    """Whether git ignores each memory file."""
    # A broken configuration must not stand in the way of undoing.
    with suppress(UserError):
        workspace = linter.open(is_ours=is_ours)
        return {path: workspace.view.is_hidden_from_git(path) for path in workspace.files}
    return {}
