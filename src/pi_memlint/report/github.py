"""Workflow commands that GitHub Actions shows as annotations."""

from pi_memlint.model import Finding, Report
from pi_memlint.report.concise import message_of
from pi_memlint.report.terminal import Style, printable

_LEVELS = {"error": "error", "warning": "warning", "info": "notice"}
_IN_MESSAGES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_MESSAGE = str.maketrans(_IN_MESSAGES)
_PROPERTY = str.maketrans(_IN_MESSAGES | {":": "%3A", ",": "%2C"})


def render(report: Report, _style: Style) -> str:
    return "".join(map(_annotation, report.findings))


def _annotation(finding: Finding) -> str:
    region = finding.region
    properties: dict[str, object] = {
        "file": finding.path,
        "line": region.line,
        "endLine": region.end_line,
    }
    # GitHub takes columns only within one line.
    if region.line == region.end_line:
        properties |= {"col": region.column, "endColumn": region.end_column}
    properties["title"] = f"pi-memlint ({finding.rule})"
    listed = ",".join(
        f"{name}={printable(str(value).translate(_PROPERTY))}" for name, value in properties.items()
    )
    # GitHub annotates ten errors a step. The rest are only in its log, which drops the properties.
    text = f"{finding.path}:{region.line}: {message_of(finding)}\n{finding.help}"
    message = printable(text.translate(_MESSAGE))
    return f"::{_LEVELS[finding.severity]} {listed}::{message}\n"
