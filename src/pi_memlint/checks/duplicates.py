"""Entries that say the same thing twice."""

from collections.abc import Iterator
from functools import partial

from pi_memlint.checks.scopes import rule
from pi_memlint.markdown.document import Entry
from pi_memlint.memory.ages import entry_date
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Problem
from pi_memlint.patterns import pattern
from pi_memlint.stores.layout import AGEING
from pi_memlint.text import digest, overlapping, replace_spans

Located = tuple[MemoryFile, Entry]

# Two patterns, each opening with plain characters: one with alternatives is several times slower.
_BOILERPLATE_LINE = pattern(r"\n[-*+ ]*+(?i:source|keywords|关键词)[*` ]*+[:：].*")
_DATE = pattern(r"[12]\d{3}[-/.年]\d\d?[-/.月]\d\d?日?(?:[T ]\d\d:[\d:.]+Z?)?")


@rule
def duplicate_entry(workspace: Workspace) -> Iterator[Problem]:
    for content in workspace.active_stores:
        files = content.with_role(*AGEING)
        entries = [(file, entry) for file in files for entry in file.entries]
        if len(entries) < 2:
            continue
        inputs = (f"{file.key} {file.role} {file.name}" for file in files)
        key = digest("repeats", str(workspace.settings.date_order), *inputs)
        pairs = workspace.analyser.cache.get(key, partial(_repeats, entries))
        ordered = dict(_later_first(workspace, entries, *pair) for pair in pairs)
        for later, earlier in ordered.items():
            yield _problem(workspace, entries[later], entries[earlier])


def _repeats(entries: list[Located]) -> list[tuple[int, int]]:
    from pi_memlint.checks.near_duplicates import repeats

    return repeats(_title_and_body(*located) for located in entries)


def _title_and_body(file: MemoryFile, entry: Entry) -> tuple[str, str]:
    start, end = max(entry.title[1], file.document.body_start), entry.span[1]
    fields = [field.span for field in entry.fields if field.span[0] >= start]
    skipped = sorted([*fields, *overlapping(file.document.comments, start, end)])
    body = replace_spans(file.text, skipped, " ", (start, end))
    title = "" if entry.style == "front-matter" else file.raw(entry.title)
    return _DATE.sub(" ", title), _DATE.sub(" ", _BOILERPLATE_LINE.sub(" ", body)).strip()


def _later_first(
    workspace: Workspace, entries: list[Located], one: int, other: int
) -> tuple[int, int]:
    """Within a file, later means further down. Between files only the dates can tell."""
    days = [entry_date(entries[position][1], workspace.today) for position in (one, other)]
    is_reversed = (
        entries[one][0] is not entries[other][0] and days[0] and days[1] and days[0] < days[1]
    )
    return (other, one) if is_reversed else (one, other)


def _problem(workspace: Workspace, later: Located, earlier: Located) -> Problem:
    (file, entry), (other, first) = later, earlier
    line = other.lines.number(first.span[0])
    where = f"line {line}" if other is file else f"{workspace.shown(other.path)}:{line}"
    place = workspace.argument(file.path, file.lines.number(entry.span[0]))
    return Problem(
        file.path,
        f'"{file.title(entry)}" repeats the entry at {where}',
        f"Merge the two, or run `pi-memlint archive {place}`.",
        file.first_line(entry),
        entry.span,
    )
