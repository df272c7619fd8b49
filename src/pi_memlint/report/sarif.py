"""SARIF 2.1.0, with what GitHub code scanning requires."""

from urllib.parse import quote

from pi_memlint import __version__, catalog, paths
from pi_memlint.model import Finding, Report
from pi_memlint.report.concise import message_of
from pi_memlint.report.json import dump
from pi_memlint.report.terminal import Style, printable

_LEVELS = {"error": "error", "warning": "warning", "info": "note"}
_LONGEST_DESCRIPTION = 1024
# In a SARIF message, `[text](target)` is a link.
_ESCAPES = str.maketrans({"[": "\\[", "]": "\\]"})


def render(report: Report, _style: Style) -> str:
    driver = {
        "name": "pi-memlint",
        "version": __version__,
        "rules": list(map(_rule, catalog.rule_ids())),
    }
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": list(map(_result, report.findings)),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return dump({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _rule(rule: str) -> dict[str, object]:
    page = catalog.page(rule)
    description = f"{page.summary} {page.reason}"
    return {
        "id": rule,
        "shortDescription": {"text": page.summary},
        "fullDescription": {"text": description[:_LONGEST_DESCRIPTION]},
        "help": {"text": description, "markdown": page.body},
        "defaultConfiguration": {"level": _LEVELS[page.severity]},
    }


def _result(finding: Finding) -> dict[str, object]:
    bounds = ("startLine", "startColumn", "endLine", "endColumn")
    place = {
        "artifactLocation": {"uri": quote(paths.to_bytes(finding.path))},
        "region": dict(zip(bounds, finding.region, strict=True)),
    }
    text = printable(f"{message_of(finding)}. {finding.help}")
    return {
        "ruleId": finding.rule,
        "ruleIndex": catalog.rule_ids().index(finding.rule),
        "level": _LEVELS[finding.severity],
        "message": {"text": text.translate(_ESCAPES) if "](" in text else text},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"piMemlint/v1": finding.fingerprint},
    }
