"""JUnit XML: a failed test case for each finding, or one that passes."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pi_memlint.model import Report
from pi_memlint.report.concise import line_for, message_of, place_of
from pi_memlint.report.terminal import Style, printable


def render(report: Report, _style: Style) -> str:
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
            suite, "testcase", name=name, classname=path, file=path, line=str(finding.region.line)
        )
        failure = SubElement(
            case, "failure", message=printable(message_of(finding)), type=finding.severity
        )
        failure.text = f"{line_for(finding, Style())}\n{printable(finding.help)}"
    if not failures:
        SubElement(suite, "testcase", name="no findings", classname="pi-memlint")
    indent(suites)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(suites, encoding="unicode")}\n'
