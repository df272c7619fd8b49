"""Building blocks of the screens that rich draws. A user's text is never read as markup."""

from collections.abc import Iterable

from rich.console import Console
from rich.table import Table
from rich.text import Text

from pi_memlint.cli import console
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import REDACTED, Finding, Span
from pi_memlint.report.terminal import printable

SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow", "info": "bold cyan"}


def plain(text: str, style: str = "") -> Text:
    """A user's text, masked before rich can fold or cut it."""
    return Text(printable(console.redactor.mask(text)), style)


def heading(screen: Console, text: str) -> None:
    screen.rule(plain(text, "bold"), align="left", characters="-", style="dim")


def listing(file: MemoryFile, spans: Iterable[Span], max_lines: int | None = None) -> Table:
    """These parts of a file, masked and with line numbers. Long lines fold; none is cut."""
    table = Table.grid(padding=(0, 1))
    table.add_column(justify="right", style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    previous_end = None
    for span in spans:
        first = file.lines.number(span[0])
        if previous_end is not None and first > previous_end + 1:
            table.add_row("", "")
        lines = file.masked(span).split("\n")
        for number, line in enumerate(lines[:max_lines], first):
            text = plain(line, "bold" if line.startswith("#") else "")
            text.highlight_words([REDACTED], "red")
            table.add_row(f"{number} |", text)
        if max_lines and len(lines) > max_lines:
            table.add_row("", plain(f"... {len(lines) - max_lines} more lines", "dim"))
        previous_end = file.lines.number(span[1])
    return table


def finding_line(finding: Finding) -> Text:
    label = plain(f"{finding.severity}[{finding.rule}]", SEVERITY_STYLES[finding.severity])
    return Text.assemble(label, plain(f" line {finding.line}: {finding.message}"))
