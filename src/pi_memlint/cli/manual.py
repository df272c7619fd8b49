"""The commands that describe pi-memlint itself: `rules`, `explain` and `schema`."""

from argparse import ArgumentParser, Namespace

from pi_memlint import catalog
from pi_memlint.cli import console
from pi_memlint.cli.options import add_examples
from pi_memlint.config.schema import json_schema
from pi_memlint.report.terminal import wrap

_FIXES = {
    "safe": "`pi-memlint fix`",
    "unsafe": "`pi-memlint fix --unsafe`",
    "split": "`pi-memlint split`",
    "share": "`pi-memlint share`",
    "restore": "`pi-memlint restore`",
}


def configure_rules(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--format", choices=("text", "json"), default="text", help="how to print the list"
    )
    add_examples(
        parser,
        """
        pi-memlint rules
        pi-memlint rules --format json
        """,
    )


def run_rules(options: Namespace) -> int:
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


def configure_explain(parser: ArgumentParser) -> None:
    parser.add_argument("rule", metavar="RULE", help="a rule's id, as `pi-memlint rules` lists it")
    add_examples(
        parser,
        """
        pi-memlint explain expired-entry
        """,
    )


def run_explain(options: Namespace) -> int:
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


def configure_schema(parser: ArgumentParser) -> None:
    add_examples(
        parser,
        """
        pi-memlint schema > .pi-memlint.schema.json
        """,
    )


def run_schema(_options: Namespace) -> int:
    console.show_json(json_schema())
    return 0
