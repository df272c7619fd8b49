"""GitLab's Code Quality report."""

from pi_memlint.model import Finding, Report
from pi_memlint.report.concise import message_of
from pi_memlint.report.json import dump
from pi_memlint.report.terminal import Style, printable
from pi_memlint.text import digest

_SEVERITIES = {"error": "major", "warning": "minor", "info": "info"}


def render(report: Report, _style: Style) -> str:
    return dump(list(map(_issue, report.findings)))


def _issue(finding: Finding) -> dict[str, object]:
    is_leak = finding.rule == "secret" and finding.severity == "error"
    return {
        "description": printable(f"{message_of(finding)}. {finding.help}"),
        "check_name": finding.rule,
        # GitLab merges equal fingerprints, and two weak passwords in history can share one.
        "fingerprint": digest(finding.fingerprint, finding.commit)
        if finding.commit
        else finding.fingerprint,
        "severity": "critical" if is_leak else _SEVERITIES[finding.severity],
        "location": {"path": finding.path, "lines": {"begin": finding.region.line}},
    }
