"""`pi-memlint rules`."""

from argparse import ArgumentParser, Namespace

from pi_memlint import catalog
from pi_memlint.cli import console
from pi_memlint.report.terminal import wrap

EXAMPLES = """
  pi-memlint rules
  pi-memlint rules --format json
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--format", choices=("text", "json"), default="text", help="how to print the list"
    )


def execute(options: Namespace) -> int:
    pages = [catalog.page(rule) for rule in catalog.rule_ids()]
    if options.format == "json":
        listed = [
            {"id": p.id, "severity": p.severity, "summary": p.summary, "fix": p.fix or None}
            for p in pages
        ]
        console.show_json(listed)
        return 0
    style, column = console.style(), max(len(page.id) for page in pages) + 2
    indent = column + len("warning  ")
    for page in pages:
        summary = f"\n{' ' * indent}".join(wrap(page.summary, max(30, style.width - indent)))
        console.show(
            f"{page.id:{column}}{style.paint(f'{page.severity:9}', page.severity)}{summary}\n"
        )
    return 0
