"""The JSON report."""

import json

from pi_memlint.model import Finding, Report
from pi_memlint.report.terminal import Style, escape_for_json

VERSION = 1


def render(report: Report, _style: Style) -> str:
    summary = {
        "files": report.files,
        "errors": report.count("error"),
        "warnings": report.count("warning"),
        "infos": report.count("info"),
    }
    findings = [_finding(finding) for finding in report.findings]
    return dump({"version": VERSION, "findings": findings, "summary": summary})


def dump(document: object) -> str:
    return escape_for_json(json.dumps(document, indent=2, ensure_ascii=False)) + "\n"


def _finding(finding: Finding) -> dict[str, object]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "path": finding.path,
        **finding.region._asdict(),
        "message": finding.message,
        "help": finding.help,
        "fingerprint": finding.fingerprint,
        "fixable": finding.fix is not None,
        "commit": finding.commit,
    }
