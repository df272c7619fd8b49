"""The formats that people read: compiler-style diagnostics, or one line for each finding."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from pi_memlint import catalog
from pi_memlint.invocation import followable
from pi_memlint.model import RANK, Excerpt, Finding, Report
from pi_memlint.report.terminal import Style, display_width, inert, printable, spelled_out, wrap
from pi_memlint.text import plural

_FILES_IN_FULL = {"error": 3, "warning": 1, "info": 1}
_REPEATS_LISTED = {"error": 8, "warning": 4, "info": 2}
_REPEATS_ON_COMMIT = 30
"""A commit is told only once of the notes that it makes untrue."""
_LINES_SHIFT = (
    "Each command shifts the lines below: name several entries in one, or use `pi-memlint review`."
)


def as_text(report: Report, style: Style) -> str:
    by_rule: dict[tuple[str, str], dict[str, list[Finding]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for finding in shown_in_full(report):
        by_rule[finding.rule, finding.severity][finding.path].append(finding)
    blocks = []
    for (_, severity), by_file in by_rule.items():
        groups = list(by_file.values())
        *first, last = groups[: _FILES_IN_FULL[severity]]
        blocks += [*first, last + [f for group in groups[len(first) + 1 :] for f in group]]
    blocks.sort(key=lambda block: (-RANK[block[0].severity], block[0].path, block[0].region))
    lines, explained = [], set()
    for block in blocks:
        lines += [*_block(block, style, with_reason=block[0].rule not in explained), ""]
        explained.add(block[0].rule)
    return "".join(f"{line}\n" for line in [*lines, *closing_lines(report, style)])


def _block(findings: list[Finding], style: Style, *, with_reason: bool) -> Iterator[str]:
    finding, *repeats = findings
    number = str(finding.line)
    margin = " " * len(number)
    label = style.paint(f"{finding.severity}[{finding.rule}]", finding.severity)
    yield f"{label}: {style.paint(printable(message_of(finding)), 'bold')}"
    yield f"{margin}{style.paint('-->', 'frame')} {place_of(finding)}"
    if finding.excerpt:
        source, carets = _marked_line(
            finding.excerpt, spell_out=finding.rule == "hidden-characters"
        )
        yield f"{style.paint(f'{number} |', 'frame')} {source}"
        yield f"{style.paint(f'{margin} |', 'frame')} {style.paint(carets, finding.severity)}"
    notes = [("why", catalog.page(finding.rule).reason)] if with_reason else []
    is_by_line = f"{finding.path}:" in finding.help and any(r.path == finding.path for r in repeats)
    for name, text in (
        *notes,
        ("help", followable(f"{finding.help} {_LINES_SHIFT}" if is_by_line else finding.help)),
        *(("also", line) for line in _repeats(finding, repeats, style)),
    ):
        lead = f"{margin} = {name}: "
        first, *rest = (
            wrap(printable(text), style.width - len(lead)) if name != "also" else [printable(text)]
        )
        yield f"{style.paint(f'{margin} =', 'frame')} {style.paint(f'{name}:', 'bold')} {first}"
        yield from (" " * len(lead) + inert(line) for line in rest)


def _marked_line(excerpt: Excerpt, *, spell_out: bool) -> tuple[str, str]:
    marked = printable(excerpt.marked)
    if spell_out and not excerpt.marked.isascii():
        marked = "".join(map(spelled_out, excerpt.marked[:6])) + ("…" if excerpt.marked[6:] else "")
    before = printable(excerpt.before)
    carets = " " * display_width(before) + "^" * max(1, display_width(marked.rstrip()))
    return f"{before}{marked}{printable(excerpt.after)}".rstrip(), carets


def _repeats(first: Finding, repeats: list[Finding], style: Style) -> Iterator[str]:
    is_told_once = style.is_hook and first.severity == "warning"
    limit = _REPEATS_ON_COMMIT if is_told_once else _REPEATS_LISTED[first.severity]
    listed = repeats if len(repeats) <= limit + 1 else repeats[:limit]
    for finding in listed:
        place = f"line {finding.line}" if finding.path == first.path else place_of(finding)
        is_whole_file = finding.path == first.path and finding.excerpt is None
        yield message_of(finding) if is_whole_file else f"{place}: {message_of(finding)}"
    if rest := repeats[len(listed) :]:
        files = plural(len({finding.path for finding in rest}), "file")
        yield f"{len(rest):,} more in {files}; `--format concise` lists them all"


def as_concise(report: Report, style: Style) -> str:
    lines = [line_for(finding, style) for finding in report.findings if not finding.folded]
    lines += not_from_this_commit(report, style, stands_alone=not lines)
    return "".join(f"{line}\n" for line in lines)


def line_for(finding: Finding, style: Style) -> str:
    label = style.paint(f"{finding.severity}[{finding.rule}]", finding.severity)
    return f"{place_of(finding)}: {label}: {printable(message_of(finding))}"


def place_of(finding: Finding) -> str:
    return f"{inert(printable(finding.path))}:{finding.line}:{finding.region.column}"


def message_of(finding: Finding) -> str:
    return (
        f"{finding.message} (commit {finding.commit[:10]})" if finding.commit else finding.message
    )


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
        told = f"{_counts(infos)}, not shown; `--select {','.join(rules)}` lists info."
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
