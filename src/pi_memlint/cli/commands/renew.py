"""`pi-memlint renew`."""

from argparse import ArgumentParser, Namespace

from pi_memlint.cli.options import add_common, open_linter
from pi_memlint.cli.targets import entry_on_line, named_file, split_place
from pi_memlint.cli.writing import write_draft
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.renewing import renew

EXAMPLES = """
  pi-memlint renew .pi/memory/MEMORY.md:13
  pi-memlint renew .pi/memory/MEMORY.md:13 --ttl 6mo
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("place", metavar="FILE:LINE", help="any line of the entry")
    parser.add_argument("--ttl", metavar="T", help="a new lifetime, such as 30d, 6mo or never")
    add_common(parser)


def execute(options: Namespace) -> int:
    path, line = split_place(options.place)
    with open_linter(options, [path]) as linter:
        draft = Draft(linter, linter.open())
        file = named_file(linter, draft.base)
        outcome = renew(draft, file, entry_on_line(linter, file, line), options.ttl)
        write_draft(draft, options, outcome)
    return 0
