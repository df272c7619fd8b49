"""The closing lines of the two text formats."""

from collections import Counter
from collections.abc import Sequence

from pi_memlint.model import Finding, Report
from pi_memlint.report.terminal import Style
from pi_memlint.text import plural


def closing_lines(report: Report, style: Style) -> list[str]:
    shown = [finding for finding in report.findings if not finding.folded]
    folded = [finding for finding in report.findings if finding.folded]
    lines = []
    if shown:
        files = len({finding.path for finding in shown})
        lines.append(style.paint(f"Found {_counts(shown)} in {plural(files, 'file')}.", "bold"))
        lines += _fixes(shown)
    elif report.files and not folded and not style.is_hook:
        lines.append(style.paint(f"All clear: {plural(report.files, 'file')} checked.", "good"))
    if folded:
        lead = "Not from this commit:" if shown else "pi-memlint: not from this commit:"
        lines.append(style.paint(f"{lead} {_counts(folded)}. Run `pi-memlint` for details.", "dim"))
    return lines


def _counts(findings: Sequence[Finding]) -> str:
    counts = Counter[str](finding.severity for finding in findings)
    parts = [
        plural(counts[level], level) for level in ("error", "warning", "info") if counts[level]
    ]
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _fixes(findings: Sequence[Finding]) -> list[str]:
    counts = Counter(finding.fix for finding in findings)
    safe, unsafe = counts["safe"], counts["unsafe"]
    if safe and unsafe:
        return [f"`pi-memlint fix` can fix {safe:,}, and {unsafe:,} more with `--unsafe`."]
    if unsafe:
        return [f"`pi-memlint fix --unsafe` can fix {unsafe:,}."]
    return [f"`pi-memlint fix` can fix {safe:,}."] if safe else []
