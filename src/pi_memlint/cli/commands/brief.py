"""`pi-memlint brief`."""

from argparse import ArgumentParser, Namespace

from pi_memlint.cli import console
from pi_memlint.cli.options import add_common, add_scope, open_linter
from pi_memlint.review.brief import brief, brief_rows, warnings_in

EXAMPLES = """
  pi-memlint brief
  pi-memlint brief --global
"""


def configure(parser: ArgumentParser) -> None:
    add_scope(parser)
    add_common(parser)


def execute(options: Namespace) -> int:
    with open_linter(options, options.paths) as linter:
        workspace = linter.open()
        console.show(brief(brief_rows(warnings_in(linter, workspace), linter.run_on(workspace))))
    return 0
