"""The formats that programs read: JSON, SARIF, GitHub's annotations, GitLab's report and JUnit."""

import json
from collections.abc import Iterator
from datetime import date
from itertools import groupby, starmap
from typing import Any
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pi_memlint import __version__, catalog, paths
from pi_memlint.model import Finding, Region, Related, Report
from pi_memlint.report.summary_table import as_table
from pi_memlint.report.terminal import Style, escape_for_json, printable
from pi_memlint.report.text import line_for, message_of, place_of
from pi_memlint.text import digest

VERSION = 1
_JSON_KEYS = (
    *("rule", "severity", "path", "line", "column", "end_line", "end_column"),
    *("message", "help", "fingerprint", "fixable", "commit", "edits", "related"),
)

_SARIF_LEVELS = {"error": "error", "warning": "warning", "info": "note"}
_LONGEST_DESCRIPTION = 1024
# In a SARIF message, `[text](target)` is a link.
_SARIF_ESCAPES = str.maketrans({"[": "\\[", "]": "\\]"})

_GITHUB_LEVELS = {"error": "error", "warning": "warning", "info": "notice"}
_IN_MESSAGES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_MESSAGE = str.maketrans(_IN_MESSAGES)
_PROPERTY = str.maketrans(_IN_MESSAGES | {":": "%3A", ",": "%2C"})

_GITLAB_LEVELS = {"error": "major", "warning": "minor", "info": "info"}


def as_json(report: Report) -> str:
    findings = [{key: getattr(f, key) for key in _JSON_KEYS} for f in report.findings]
    return dump({"version": VERSION, "findings": findings, "summary": report.summary})


def dump(document: object) -> str:
    return escape_for_json(json.dumps(as_data(document), indent=2, ensure_ascii=False)) + "\n"


def as_data(value: Any) -> Any:
    """The value as JSON has it: a named tuple is an object, and a date is text."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: as_data(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(as_data, value))
    return str(value) if isinstance(value, date) else value


def as_sarif(report: Report) -> str:
    driver = {
        "name": "pi-memlint",
        "version": __version__,
        "rules": list(map(_sarif_rule, catalog.rule_ids())),
    }
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": list(map(_sarif_result, report.findings)),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return dump({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _sarif_rule(rule: str) -> dict[str, object]:
    page = catalog.page(rule)
    description = f"{page.summary} {page.reason}"
    return {
        "id": rule,
        "shortDescription": {"text": page.summary},
        "fullDescription": {"text": description[:_LONGEST_DESCRIPTION]},
        "help": {"text": description, "markdown": page.body},
        "defaultConfiguration": {"level": _SARIF_LEVELS[page.severity]},
    }


def _sarif_result(finding: Finding) -> dict[str, object]:
    place = {"artifactLocation": _sarif_file(finding.path), "region": _sarif_region(finding.region)}
    result: dict[str, object] = {
        "ruleId": finding.rule,
        "ruleIndex": catalog.rule_ids().index(finding.rule),
        "level": _SARIF_LEVELS[finding.severity],
        "message": _sarif_message(f"{message_of(finding)}. {finding.help}"),
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"piMemlint/v1": finding.fingerprint},
    }
    if finding.related:
        result["relatedLocations"] = list(starmap(_sarif_related, enumerate(finding.related)))
    return result | {"fixes": [_sarif_fix(finding)]} if finding.edits else result


def _sarif_related(number: int, cause: Related) -> dict[str, object]:
    place = {"artifactLocation": _sarif_file(cause.path), "region": {"startLine": cause.line}}
    return {"id": number, "physicalLocation": place, "message": _sarif_message(cause.message)}


def _sarif_message(message: str) -> dict[str, str]:
    text = printable(message)
    return {"text": text.translate(_SARIF_ESCAPES) if "](" in text else text}


def _sarif_fix(finding: Finding) -> dict[str, object]:
    changes = [
        {
            "artifactLocation": _sarif_file(path),
            "replacements": [
                {"deletedRegion": _sarif_region(e.region), "insertedContent": {"text": e.text}}
                for e in edits
            ],
        }
        for path, edits in groupby(finding.edits, lambda edit: edit.path)
    ]
    description = {"text": "What `pi-memlint fix --unsafe` would change"}
    return {"description": description, "artifactChanges": changes}


def _sarif_file(path: str) -> dict[str, str]:
    return {"uri": quote(paths.to_bytes(path))}


def _sarif_region(region: Region) -> dict[str, int]:
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), region, strict=True))


def as_github(report: Report) -> str:
    return "".join(line for finding in report.findings for line in _github_annotations(finding))


def _github_annotations(finding: Finding) -> Iterator[str]:
    """One on the note, and one on each change that made it untrue, where the reviewer looks."""
    region = finding.region
    bounds = {"line": region.line, "endLine": region.end_line}
    # GitHub takes columns only within one line.
    if region.line == region.end_line:
        bounds |= {"col": region.column, "endColumn": region.end_column}
    yield _github_command(finding, finding.path, bounds, f"{message_of(finding)}\n{finding.help}")
    for cause in finding.related:
        yield _github_command(finding, cause.path, {"line": cause.line}, cause.message)


def _github_command(finding: Finding, path: str, bounds: dict[str, int], text: str) -> str:
    properties = {"file": path, **bounds, "title": f"pi-memlint ({finding.rule})"}
    listed = ",".join(
        f"{name}={printable(str(value).translate(_PROPERTY))}" for name, value in properties.items()
    )
    # GitHub annotates ten errors a step. The rest are only in its log, which drops the properties.
    message = printable(f"{path}:{bounds['line']}: {text}".translate(_MESSAGE))
    return f"::{_GITHUB_LEVELS[finding.severity]} {listed}::{message}\n"


def as_gitlab(report: Report) -> str:
    return dump(list(map(_gitlab_issue, report.findings)))


def _gitlab_issue(finding: Finding) -> dict[str, object]:
    is_leak = finding.rule == "secret" and finding.severity == "error"
    return {
        "description": printable(f"{message_of(finding)}. {finding.help}"),
        "check_name": finding.rule,
        # GitLab merges equal fingerprints, and two weak passwords in history can share one.
        "fingerprint": digest(finding.fingerprint, finding.commit)
        if finding.commit
        else finding.fingerprint,
        "severity": "critical" if is_leak else _GITLAB_LEVELS[finding.severity],
        "location": {"path": finding.path, "lines": {"begin": finding.line}},
    }


def as_junit(report: Report) -> str:
    failures = len(report.findings)
    totals = {
        "name": "pi-memlint",
        "tests": str(failures or 1),
        "failures": str(failures),
        "errors": "0",
    }
    suites = Element("testsuites", totals)
    suite = SubElement(suites, "testsuite", totals)
    for number, finding in enumerate(report.findings, 1):
        path = printable(finding.path)
        name = f"{finding.rule} at {place_of(finding)} (#{number})"
        case = SubElement(
            suite, "testcase", name=name, classname=path, file=path, line=str(finding.line)
        )
        failure = SubElement(
            case, "failure", message=printable(message_of(finding)), type=finding.severity
        )
        failure.text = f"{line_for(finding, Style())}\n{printable(finding.help)}"
    if not failures:
        SubElement(suite, "testcase", name="no findings", classname="pi-memlint")
    indent(suites)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(suites, encoding="unicode")}\n'


FORMATS = {
    "json": as_json,
    "sarif": as_sarif,
    "github": as_github,
    "gitlab": as_gitlab,
    "junit": as_junit,
    "table": as_table,
}
