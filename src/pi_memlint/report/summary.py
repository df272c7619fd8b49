"""The closing lines of the two text formats."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from pi_memlint.invocation import followable
from pi_memlint.model import Finding, Report
from pi_memlint.report.terminal import Style
from pi_memlint.text import plural


def shown_in_full(report: Report) -> list[Finding]:
    """The findings that the text format spells out. It only counts the others."""
    return [
        finding
        for finding in report.findings
        if not finding.folded and (finding.severity != "info" or finding.rule in report.selected)
    ]


def closing_lines(report: Report, style: Style) -> list[str]:
    shown, lines = shown_in_full(report), []
    infos = [f for f in report.findings if f.severity == "info" and f.rule not in report.selected]
    if shown:
        files = len({finding.path for finding in shown})
        lines.append(style.paint(f"Found {_counts(shown)} in {plural(files, 'file')}.", "bold"))
        lines += map(followable, _fixes(shown))
    elif report.files and not style.is_hook:
        lines.append(style.paint(f"All clear: {plural(report.files, 'file')} checked.", "good"))
    if infos and not style.is_hook:
        rules = [rule for rule, _ in Counter(info.rule for info in infos).most_common()]
        told = f"{_counts(infos)}, with nothing to do; `--select {','.join(rules)}` shows more."
        lines.append(style.paint(told, "dim"))
    return lines + not_from_this_commit(report, style, stands_alone=not shown)


def not_from_this_commit(report: Report, style: Style, *, stands_alone: bool) -> list[str]:
    folded = [f for f in report.findings if f.folded and f.severity != "info"]
    if not folded:
        return []
    lead = "pi-memlint: not from this commit:" if stands_alone else "Not from this commit:"
    advice = followable("Run `pi-memlint` for details.")
    return [style.paint(f"{lead} {_counts(folded)}. {advice}", "dim")]


def _counts(findings: Sequence[Finding]) -> str:
    counts = Counter[str](finding.severity for finding in findings)
    parts = [
        plural(counts[level], level) for level in ("error", "warning", "info") if counts[level]
    ]
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _fixes(findings: Sequence[Finding]) -> list[str]:
    counts = Counter(finding.fix for finding in findings)
    safe, unsafe = counts["safe"], counts["unsafe"]
    # Info is fixed only for a rule that is selected.
    is_info = any(finding.fix and finding.severity == "info" for finding in findings)
    rules = ",".join(sorted({finding.rule for finding in findings if finding.fix}))
    fix = f"pi-memlint fix --select {rules}" if is_info else "pi-memlint fix"
    if safe and unsafe:
        return [f"`{fix}` can fix {safe:,}, and {unsafe:,} more with `--unsafe`."]
    if unsafe:
        return [f"`{fix} --unsafe` can fix {unsafe:,}."]
    return [f"`{fix}` can fix {safe:,}."] if safe else []
