"""`pi-memlint archive`."""

from argparse import ArgumentParser, Namespace

from pi_memlint.cli.options import add_common, add_global, open_linter
from pi_memlint.cli.targets import entry_on_line, named_file, split_place
from pi_memlint.cli.writing import staging_advice, write_draft
from pi_memlint.repair.archiving import archive
from pi_memlint.repair.draft import Draft

EXAMPLES = """
  pi-memlint archive .pi/memory/MEMORY.md:13
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("place", metavar="FILE:LINE", help="any line of the entry")
    add_global(parser)
    add_common(parser)


def execute(options: Namespace) -> int:
    path, line = split_place(options.place)
    with open_linter(options, [path]) as linter:
        draft = Draft(linter, linter.open())
        file = named_file(linter, draft.base)
        said = archive(draft, file, entry_on_line(linter, file, line))
        write_draft(draft, options, *said, *staging_advice(draft))
    return 0
