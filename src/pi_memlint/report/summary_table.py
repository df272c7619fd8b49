"""The findings as a Markdown table, for the summary of a job on GitHub."""

from pi_memlint.model import RANK, Finding, Report
from pi_memlint.patterns import pattern
from pi_memlint.report.terminal import printable
from pi_memlint.report.text import message_of

_MOST_ROWS = 100
# Whatever could start emphasis, code, a link, HTML, mathematics, an emoji or a new cell.
_MARKUP = pattern(
    r"[\\`*\[\]<>&|~$!@#]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|:(?![\d ])|(?<=[Ww]{3})\."
)


def as_table(report: Report) -> str:
    """The table, worst first, under a heading. Nothing if there is no finding."""
    if not report.findings:
        return ""
    findings = sorted(report.findings, key=lambda finding: -RANK[finding.severity])
    head = [
        "### pi-memlint",
        "",
        "| Severity | Rule | Where | What | Caused by |",
        "|---|---|---|---|---|",
    ]
    rest = len(findings) - _MOST_ROWS
    more = ["", f"{rest:,} more are in the job's log."] if rest > 0 else []
    return "\n".join(["", *head, *map(_row, findings[:_MOST_ROWS]), *more, ""])


def _row(finding: Finding) -> str:
    causes = ", ".join(f"{cause.path}:{cause.line}" for cause in finding.related)
    cells = (
        finding.severity,
        finding.rule,
        f"{finding.path}:{finding.line}",
        message_of(finding),
        causes,
    )
    return f"| {' | '.join(map(_as_text, cells))} |"


def _as_text(text: str) -> str:
    """A text that Markdown shows as it is."""
    return _MARKUP.sub(lambda sign: f"&#{ord(sign[0])};", printable(text))
