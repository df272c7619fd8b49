"""One line for each finding."""

from __future__ import annotations

from pi_memlint.model import Finding, Report
from pi_memlint.report.summary import not_from_this_commit
from pi_memlint.report.terminal import Style, inert, printable


def render(report: Report, style: Style) -> str:
    lines = [line_for(finding, style) for finding in report.findings if not finding.folded]
    lines += not_from_this_commit(report, style, stands_alone=not lines)
    return "".join(f"{line}\n" for line in lines)


def line_for(finding: Finding, style: Style) -> str:
    label = style.paint(f"{finding.severity}[{finding.rule}]", finding.severity)
    return f"{place_of(finding)}: {label}: {printable(message_of(finding))}"


def place_of(finding: Finding) -> str:
    return f"{inert(printable(finding.path))}:{finding.region.line}:{finding.region.column}"


def message_of(finding: Finding) -> str:
    return (
        f"{finding.message} (commit {finding.commit[:10]})" if finding.commit else finding.message
    )
