"""`pi-memlint review`."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from typing import NamedTuple

from pi_memlint.cli import console, screens
from pi_memlint.cli.editor import edit_text
from pi_memlint.cli.options import add_common, add_scope, open_linter
from pi_memlint.cli.writing import mention_backup
from pi_memlint.engine.outcomes import Outcome, members_of
from pi_memlint.engine.runner import Selection
from pi_memlint.errors import UserError
from pi_memlint.linter import Linter
from pi_memlint.markdown.document import Entry
from pi_memlint.memory.ages import deadline
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Edit
from pi_memlint.records.format1 import normalised
from pi_memlint.repair.archiving import archive
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.renewing import read_ttl, renew
from pi_memlint.repair.writer import DiskWriter
from pi_memlint.text import plural

EXAMPLES = """
  pi-memlint review
  pi-memlint review .pi/memory/MEMORY.md
"""
_RULES = ("expired-entry", "stale-entry", "undated-entry")
_ACTIONS = {"r": "renewed", "a": "archived", "e": "edited", "s": "skipped", "q": "quit"}
_PROMPT = "[r]enew, [a]rchive, [e]dit, [s]kip or [q]uit? "
_LINES_SHOWN = 24
_SUGGESTED_TTL = "90d"


class Item(NamedTuple):
    outcome: Outcome
    file: MemoryFile
    entry: Entry


def configure(parser: ArgumentParser) -> None:
    add_scope(parser)
    parser.add_argument("--no-baseline", action="store_true", help="include accepted findings")
    add_common(parser)


def execute(options: Namespace) -> int:
    if not console.is_interactive():
        raise UserError("`review` needs a terminal. In a script, use `renew` and `archive`.")
    with open_linter(options, options.paths) as linter:
        workspace = linter.open()
        items = _items(linter, workspace, use_baseline=not options.no_baseline)
        if not items:
            console.tell("Nothing to review: no entry is expired, stale or undated.")
            return 0
        review = _Review(linter, workspace)
        try:
            for number, item in enumerate(items, 1):
                if not review.decide(item, f"{number} of {len(items)}"):
                    break
        finally:
            done = ", ".join(f"{count} {action}" for action, count in review.tally.items())
            console.tell(
                "", f"{plural(len(items), 'entry', 'entries')} to review: {done or 'none changed'}."
            )
            mention_backup(review.writer)
    return 0


def _items(linter: Linter, workspace: Workspace, *, use_baseline: bool) -> list[Item]:
    enabled = Selection().rules(workspace.settings)
    others = [rule for rule in enabled if rule not in _RULES]
    items = [
        Item(outcome, file, entry)
        for found in linter.find(workspace, Selection(ignore=others, use_baseline=use_baseline))
        for outcome in members_of(found, linter.run_on(workspace))
        if (file := outcome.file)
        and linter.location.covers(file.path)
        and (entry := file.entry_at((outcome.problem.span or (0, 0))[0]))
    ]
    items.sort(key=lambda item: _RULES.index(item.outcome.rule))
    return list({(item.file.path, item.entry.span): item for item in items}.values())


class _Review:
    """Each answer is written at once, to the file as it is then: the agent may have appended."""

    def __init__(self, linter: Linter, workspace: Workspace) -> None:
        self.writer = DiskWriter(linter, "review")
        self.tally = Counter[str]()
        self._linter = linter
        self._first = workspace

    def decide(self, item: Item, position: str) -> bool:
        """Show an item and carry out the answer. Returns False once the user quits."""
        self._show(item, position)
        while (action := _ACTIONS.get(console.ask(_PROMPT)[:1] or "s")) is None:
            console.tell("Type one of the letters in brackets, then Enter.")
        if action == "quit":
            return False
        try:
            self.tally[self._carry_out(action, item)] += 1
        except UserError as error:
            console.tell(f"Skipped: {error}")
            self.tally["skipped"] += 1
        return True

    def _carry_out(self, action: str, item: Item) -> str:
        if action == "skipped":
            return action
        text = item.file.raw(item.entry.span)
        ttl = self._new_lifetime(item) if action == "renewed" else None
        edited = edit_text(text, self._linter.state_folder) if action == "edited" else text
        if action == "edited" and edited in (None, text):
            return "skipped"
        draft = self._draft()
        file, entry = _find_again(draft.base, item.file.path, text)
        if action == "renewed":
            said = renew(draft, file, entry, ttl)
        elif action == "archived":
            said = " ".join(archive(draft, file, entry))
        else:
            draft.apply([Edit(file.path, entry.span, edited or "")], keeps_review=False)
            said = self._after_edit(draft, file.path, entry.span[0], bool(edited))
        self.writer.write(draft)
        console.tell(said)
        return action

    def _after_edit(self, draft: Draft, path: str, start: int, has_text: bool) -> str:
        """Renew an edited entry: someone who has just corrected it has verified it."""
        file = draft.workspace.files[path]
        entry = file.entry_at(start) if has_text else None
        return f"Saved. {renew(draft, file, entry, None)}" if entry else "Saved."

    def _new_lifetime(self, item: Item) -> str | None:
        """Ask for a new lifetime if an expiry date has passed. A TTL starts again by itself."""
        today = self._linter.today()
        end = deadline(item.file, item.entry, self._first.settings, today)
        if not (end and end.field and end.field.kind == "expiry" and end.last_day < today):
            return None
        while True:
            ttl = (
                console.ask(f"For how long, such as 30d, 6mo or never? [{_SUGGESTED_TTL}] ")
                or _SUGGESTED_TTL
            )
            try:
                read_ttl(ttl)
            except UserError as error:
                console.tell(str(error))
            else:
                return ttl

    def _show(self, item: Item, position: str) -> None:
        screen = console.screen()
        finding = self._linter.findings(self._first, [item.outcome])[0]
        screen.print()
        screens.heading(screen, f"{position}: {finding.path}")
        screen.print(screens.finding_line(finding), "\n")
        screen.print(screens.listing(item.file, [item.entry.span], _LINES_SHOWN), "")

    def _draft(self) -> Draft:
        return Draft(self._linter, self._linter.open())


def _find_again(workspace: Workspace, path: str, text: str) -> tuple[MemoryFile, Entry]:
    if file := workspace.files.get(path):
        for entry in file.entries:
            if normalised(file.raw(entry.span)) == normalised(text):
                return file, entry
    raise UserError("the entry has changed since it was shown.")
