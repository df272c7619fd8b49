"""`pi-memlint renew`."""

import os
from argparse import ArgumentParser, Namespace

from pi_memlint.cli.options import add_common, add_global, open_linter
from pi_memlint.cli.targets import entry_on_line, named_file, split_place
from pi_memlint.cli.writing import write_draft
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.renewing import renew, renew_file

EXAMPLES = """
  pi-memlint renew .pi/memory/MEMORY.md:13
  pi-memlint renew .pi/memory/MEMORY.md:13 --ttl 6mo
  pi-memlint renew .pi/memory/MEMORY.md      All its entries that have no date of their own
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("place", metavar="FILE:LINE", help="any line of the entry")
    parser.add_argument("--ttl", metavar="T", help="a new lifetime, such as 30d, 6mo or never")
    add_global(parser)
    add_common(parser)


def execute(options: Namespace) -> int:
    path, line = (options.place, 0) if os.path.isfile(options.place) else split_place(options.place)
    with open_linter(options, [path]) as linter:
        draft = Draft(linter, linter.open())
        file = named_file(linter, draft.base)
        # A finding on a whole file stands on line 1.
        is_whole = line == 0 or (line == 1 and not file.entry_at(0))
        if is_whole and not options.ttl and (outcome := renew_file(draft, file)):
            write_draft(draft, options, outcome)
            return 0
        line = line or split_place(options.place)[1]
        outcome = renew(draft, file, entry_on_line(linter, file, line), options.ttl)
        write_draft(draft, options, outcome)
    return 0
