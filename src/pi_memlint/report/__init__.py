"""One module for each output format, each with `render(report, style) -> str`."""

from importlib import import_module

from pi_memlint.model import Report
from pi_memlint.report.terminal import Style

FORMATS = ("text", "concise", "json", "sarif", "github", "gitlab", "junit")


def render(name: str, report: Report, style: Style) -> str:
    return str(import_module(f"pi_memlint.report.{name}").render(report, style))
