"""`pi-memlint explain`."""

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
    "restore": "`pi-memlint restore`",
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("rule", metavar="RULE", help="a rule's id, as `pi-memlint rules` lists it")


def execute(options: Namespace) -> int:
    page = catalog.page(options.rule)
    title, _, rest = page.body.partition("\n\n")
    facts = f"Severity: {page.severity}.{f' Fix: {_FIXES[page.fix]}.' if page.fix else ''}"
    text = f"{title}\n\n{facts}\n\n{rest}\n"
    if console.has_screen():
        from rich.markdown import Markdown

        console.screen().print(Markdown(text, code_theme="ansi_dark"))
    else:
        console.show(text)
    return 0
