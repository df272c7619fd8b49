"""`pi-memlint merge`."""

from argparse import ArgumentParser, Namespace

from pi_memlint.cli import console
from pi_memlint.cli.options import add_common, add_global, open_linter
from pi_memlint.cli.targets import named_file
from pi_memlint.cli.writing import staging_advice, write_draft
from pi_memlint.repair.diff import render_diff
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.merging import merge

EXAMPLES = """
  pi-memlint merge .pi/memory/oom--edge.md --into .pi/memory/deploy--docker.md --diff
  pi-memlint merge .pi/memory/a.md .pi/memory/b.md --into .pi/memory/MEMORY.md
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file that goes to the archive")
    parser.add_argument("--into", required=True, metavar="FILE", help="the file that stays")
    parser.add_argument(
        "--diff", action="store_true", help="show the changes instead of making them"
    )
    add_global(parser)
    add_common(parser)


def execute(options: Namespace) -> int:
    with open_linter(options, [options.into, *options.files]) as linter:
        draft = Draft(linter, linter.open())
        target, *sources = (named_file(linter, draft.base, path) for path in linter.location.scope)
        said = merge(draft, sources, target)
        if options.diff:
            console.show(render_diff(draft, console.style()))
        else:
            write_draft(draft, options, *said, *staging_advice(draft))
    return 0
