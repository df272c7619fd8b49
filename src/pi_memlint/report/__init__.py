"""Turns a report into text, in each of the output formats."""

from pi_memlint.model import Report
from pi_memlint.report.terminal import Style
from pi_memlint.report.text import as_concise, as_text

FORMATS = ("text", "concise", "json", "sarif", "github", "gitlab", "junit")
FORMATS_WITH_EDITS = ("json", "sarif")


def render(name: str, report: Report, style: Style) -> str:
    """The report in the format of that name."""
    if name == "text":
        return as_text(report, style)
    if name == "concise":
        return as_concise(report, style)
    from pi_memlint.report import machine

    return machine.FORMATS[name](report)
