"""Keeps the hook from repeating, on every commit, its count of findings that are not new."""

import json
import os
from collections import Counter
from contextlib import suppress

from pi_memlint.engine.checks import notices_on_the_clone
from pi_memlint.engine.core import Engine
from pi_memlint.model import Report
from pi_memlint.report.text import shown_in_full
from pi_memlint.state import read_if_present, write_private


def without_repeats(report: Report, engine: Engine) -> Report:
    """The report to show. What is not new comes once a day, and again only if a count has grown."""
    counts = Counter[str](f.severity for f in report.findings if f.folded and f.severity != "info")
    lasting = notices_on_the_clone(engine)
    news = tuple(notice for notice in report.notices if notice not in lasting)
    counts += Counter(notice=len(lasting))
    path, today = os.path.join(engine.state_folder, "last-count"), str(engine.today())
    day, before = "", Counter[str]()
    with suppress(OSError, ValueError, TypeError):
        day, listed = json.loads(read_if_present(path) or b"")
        before = Counter({severity: int(count) for severity, count in listed})
    if (day, before) != (today, counts) and (counts or before):
        with suppress(OSError):
            write_private(path, json.dumps([today, [*counts.items()]]).encode(), durable=False)
    if day != today or counts - before or shown_in_full(report):
        return report
    return report._replace(findings=tuple(f for f in report.findings if not f.folded), notices=news)
