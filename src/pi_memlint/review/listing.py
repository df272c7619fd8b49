"""The queue as data, and as text."""

from collections.abc import Iterator, Sequence
from typing import Any

from pi_memlint.report.terminal import printable
from pi_memlint.review.queue import Item
from pi_memlint.review.relaying import is_unsafe, message_of, relayed, title_of
from pi_memlint.rules.scopes import Run
from pi_memlint.text import plural

_CHANGES_IN_DATA = 10
_CHANGES_IN_TEXT = 3


def as_data(item: Item, run: Run) -> dict[str, Any]:
    """An item as `--format json` gives it. It is meant for an agent, so its text is relayed."""
    note, (line, end_line) = item.note, item.note.lines
    reasons = [(outcome.rule, message_of(note, outcome)) for outcome in item.outcomes]
    hints = [] if is_unsafe(note.file, note.span) and reasons else item.signals
    return {
        "path": run.shown(note.file.path),
        "line": line,
        "end_line": end_line,
        "title": title_of(note),
        "reasons": [
            {"rule": rule, "message": message}
            for rule, message in dict.fromkeys([*reasons, *((None, hint) for hint in hints)])
        ],
        "changes": [
            {"commit": commit, "date": str(day), "subject": _subject(subject, run), "paths": paths}
            for commit, day, subject, paths in item.changes[:_CHANGES_IN_DATA]
        ],
    }


def as_text(items: Sequence[Item], run: Run) -> str:
    lines = []
    for item in items:
        data = as_data(item, run)
        lines += [f"{data['path']}:{data['line']}: {data['title']}"]
        lines += [f"  {r['rule'] or 'signal'}: {r['message']}" for r in data["reasons"]]
        lines += [*(f"  {change}" for change in changes_of(item, run)), ""]
    return "".join(f"{printable(run.redactor.mask(line))}\n" for line in lines)


def changes_of(item: Item, run: Run) -> Iterator[str]:
    for commit, day, subject, paths in item.changes[:_CHANGES_IN_TEXT]:
        more = f" and {len(paths) - 1} more" if paths[1:] else ""
        yield f"since: {commit[:7]} {day} {_subject(subject, run)} ({paths[0]}{more})"
    if earlier := len(item.changes[_CHANGES_IN_TEXT:]):
        yield f"since: {plural(earlier, 'earlier commit')}"


def _subject(written: str, run: Run) -> str:
    return relayed(run.redactor.mask_foreign(written))
