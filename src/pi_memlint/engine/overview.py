"""The state of each store at a glance: what is shared, how old it is, and how full."""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date
from typing import NamedTuple

from pi_memlint.checks.topics import MAX_TOPIC_FILES
from pi_memlint.markdown.document import Entry
from pi_memlint.memory.ages import deadline, entry_date
from pi_memlint.memory.budgets import budgets
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import StoreContent, Workspace
from pi_memlint.stores.layout import AGEING, CURRENT
from pi_memlint.text import count_lines

AGES = ("fresh", "older", "stale", "expired", "undated")
FRESH_DAYS = 30


class Usage(NamedTuple):
    path: str
    unit: str
    used: int
    limit: int


class Upcoming(NamedTuple):
    last_day: date
    becomes: str
    """"expired" or "stale"."""
    path: str
    line: int
    title: str


class Overview(NamedTuple):
    ages: Counter[str]
    upcoming: list[Upcoming]
    usage: list[Usage]


def overview(
    workspace: Workspace, content: StoreContent, is_shown: Callable[[MemoryFile], bool]
) -> Overview:
    ages, upcoming = Counter[str](), []
    for file in filter(is_shown, content.with_role(*AGEING)):
        for entry in file.entries:
            ages[_age(workspace, file, entry)] += 1
            end = deadline(file, entry, workspace.settings, workspace.today)
            if end and workspace.today <= end.last_day < date.max:
                line = file.lines.number(entry.span[0])
                upcoming.append(
                    Upcoming(
                        end.last_day,
                        "expired" if end.field else "stale",
                        file.path,
                        line,
                        file.title(entry),
                    )
                )
    usage = sorted(
        _usage(workspace, content, is_shown),
        key=lambda usage: usage.used / usage.limit,
        reverse=True,
    )
    return Overview(ages, sorted(upcoming), usage)


def _age(workspace: Workspace, file: MemoryFile, entry: Entry) -> str:
    today = workspace.today
    end, written = deadline(file, entry, workspace.settings, today), entry_date(entry, today)
    if end and end.last_day < today:
        return "expired" if end.field else "stale"
    if written is None:
        return "undated"
    return "fresh" if (today - written).days <= FRESH_DAYS else "older"


def _usage(
    workspace: Workspace, content: StoreContent, is_shown: Callable[[MemoryFile], bool]
) -> Iterator[Usage]:
    limits = {
        (f.path, "line"): (count_lines(f.text), workspace.settings.max_lines)
        for f in filter(is_shown, content.with_role(*CURRENT))
    }
    yield from (Usage(path, unit, *amounts) for (path, unit), amounts in limits.items())
    for budget in budgets(content):
        if is_shown(budget.file) and limits.get((budget.file.path, budget.unit)) != (
            budget.used,
            budget.limit,
        ):
            yield Usage(budget.file.path, budget.unit, budget.used, budget.limit)
    if topics := len(content.with_role("topic")):
        yield Usage(content.store.folder, "topic file", topics, MAX_TOPIC_FILES)
