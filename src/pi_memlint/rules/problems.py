"""Builds the problems that stand on an entry, or on a value in JSON."""

from pi_memlint.markdown.document import Entry
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Fix, Problem, Severity
from pi_memlint.records.format1 import identity_of
from pi_memlint.rules.scopes import Run
from pi_memlint.schemas.json_text import JsonPath


def entry_place(run: Run, file: MemoryFile, entry: Entry) -> str:
    return run.argument(file.path, file.lines.number(entry.start))


def place_seen_from(run: Run, here: MemoryFile, file: MemoryFile, offset: int) -> str:
    """A place as a message on the file `here` names it."""
    line = file.lines.number(offset)
    return f"line {line}" if file is here else f"{run.shown(file.path)}:{line}"


def on_entry(
    file: MemoryFile,
    entry: Entry,
    predicate: str,
    advice: str,
    severity: Severity | None = None,
    fix: Fix | None = None,
) -> Problem:
    """A problem that stands on an entry's first line, and starts with its title."""
    message, identity = f'"{file.title(entry)}" {predicate}', identity_of(file, entry)
    return Problem(file.path, message, advice, file.first_line(entry), identity, severity, fix)


def at_value(
    file: MemoryFile, path: JsonPath, template: str, advice: str, severity: Severity | None = None
) -> Problem:
    """A problem with a JSON value, which stands in the message in place of `{}`."""
    start, end = file.positions.value(path)
    span = start, start + 1 if file.text[start] in "[{" else end
    message = template.replace("{}", file.quote(span, 120))
    return Problem(file.path, message, advice, span, message, severity)
