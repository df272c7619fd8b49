"""`pi-memlint explain`."""

import sys
from argparse import ArgumentParser, Namespace

from pi_memlint import catalog
from pi_memlint.cli import console

EXAMPLES = """
  pi-memlint explain expired-entry
"""
_FIXES = {
    "safe": "`pi-memlint fix`",
    "unsafe": "`pi-memlint fix --unsafe`",
    "split": "`pi-memlint split`",
    "share": "`pi-memlint share`",
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("rule", metavar="RULE", help="a rule's id, as `pi-memlint rules` lists it")


def execute(options: Namespace) -> int:
    page = catalog.page(options.rule)
    title, _, rest = page.body.partition("\n\n")
    facts = f"Severity: {page.severity}.{f' Fix: {_FIXES[page.fix]}.' if page.fix else ''}"
    text = f"{title}\n\n{facts}\n\n{rest}\n"
    if sys.stdout.isatty():
        from rich.console import Console
        from rich.markdown import Markdown

        Console(width=console.style_for(sys.stdout).width).print(
            Markdown(text, code_theme="ansi_dark")
        )
    else:
        console.show(text)
    return 0
