"""Draws what `share` would publish, and asks about each entry."""

from collections import defaultdict
from collections.abc import Sequence

from rich.console import Console

from pi_memlint.cli import console, screens
from pi_memlint.engine.findings import findings_of
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.markdown.document import Entry
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Finding
from pi_memlint.records.format1 import parts_of
from pi_memlint.records.review import Record
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.publishing import with_their_sections
from pi_memlint.text import plural

_FINDINGS_SHOWN = 20
_SHOWN_FIRST = ("secret", "personal-data", "prompt-injection", "raw-transcript")


def draw(
    draft: Draft, files: list[MemoryFile], outcomes: list[Outcome], *, is_redacted: bool
) -> bool:
    """Show the new text of each file, and return whether there is anything to approve."""
    screen, record, shown = console.screen(), Record(draft.base.view), draft.run.shown
    has_news, by_path = False, defaultdict(list)
    for outcome in outcomes:
        by_path[outcome.problem.path].append(outcome)
    for file in files:
        parts, is_first = record.unreviewed(file), not record.covers(file)
        is_changed = file.path in draft.files
        if not (parts or is_first or is_changed or draft.base.view.is_hidden_from_git(file.path)):
            continue
        has_news = True
        screens.heading(screen, shown(file.path))
        screen.print(screens.plain(_scope(file, len(parts), is_first=is_first)))
        if is_redacted and is_changed:
            screen.print("Secrets and personal data are redacted.")
        if parts:
            screen.print("", screens.listing(file, (part.span for part in parts)))
        screen.print()
        if private := _private_links(draft, file):
            named = ", ".join(map(shown, private))
            screen.print(screens.plain(f"It links to notes that stay private: {named}."))

        _list_findings(screen, findings_of(by_path[file.path], draft.workspace, draft.run))
    return has_news


def choose(draft: Draft, files: list[MemoryFile]) -> dict[str, list[Entry]] | None:
    """Ask about each new entry, and return those to hold back. None if the user quits."""
    screen, record = console.screen(), Record(draft.base.view)
    new = [
        (file, entry)
        for file in files
        for entry in dict.fromkeys(file.entry_at(part.span[0]) for part in record.unreviewed(file))
        if entry
    ]
    held: dict[str, list[Entry]] = defaultdict(list)
    for number, (file, entry) in enumerate(new, 1):
        if file.path in held and entry in with_their_sections(file, held[file.path]):
            continue
        screens.heading(screen, f"{number} of {len(new)}: {draft.run.shown(file.path)}")
        screen.print(screens.listing(file, [entry.span]), "")
        question, actions = "[s]hare, [h]old back or [q]uit? ", ("share", "hold back", "quit")
        while not (answer := console.choice_in(console.ask(question), actions)):
            console.tell("Type one of the letters in brackets, then Enter.")
        if answer == "quit":
            return None
        if answer == "hold back":
            held[file.path].append(entry)
    return held


def _scope(file: MemoryFile, unreviewed: int, *, is_first: bool) -> str:
    if file.source is None:
        return "This is not a text file, so its content cannot be shown or checked."
    if is_first:
        entries = f" ({plural(len(file.entries), 'entry', 'entries')})" if file.entries else ""
        return f"First review: all of this will be published{entries}."
    parts = plural(len(parts_of(file)), "passage")
    return f"New or changed since the last review: {unreviewed:,} of {parts}."


def _private_links(draft: Draft, file: MemoryFile) -> list[str]:
    links = draft.workspace.store_with(file).linker.links(file)
    return sorted({link.file.path for link in links if link.file and not link.file.tracked})


def _list_findings(screen: Console, findings: Sequence[Finding]) -> None:
    if not findings:
        screen.print("The rules found nothing in it.\n")
        return
    screen.print(f"Found in it: {plural(len(findings), 'finding')}.")
    findings = sorted(findings, key=lambda finding: finding.rule not in _SHOWN_FIRST)
    for finding in findings[:_FINDINGS_SHOWN]:
        screen.print(" ", screens.finding_line(finding))
    if rest := findings[_FINDINGS_SHOWN:]:
        screen.print(f"  and {len(rest):,} more; `pi-memlint check` shows them.")
    screen.print()
