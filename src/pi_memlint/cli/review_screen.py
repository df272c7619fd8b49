"""Walks a person through the review queue."""

import os
import shlex
import subprocess
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from pi_memlint.cli import console, screens
from pi_memlint.cli.writing import mention_backup
from pi_memlint.decoding import decode
from pi_memlint.engine.core import Engine
from pi_memlint.engine.findings import findings_of
from pi_memlint.errors import UserError
from pi_memlint.memory.entries import deadline
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Edit
from pi_memlint.records.format1 import normalised
from pi_memlint.repair.archiving import archive
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.merging import merge
from pi_memlint.repair.renewing import read_ttl, renew
from pi_memlint.repair.writer import DiskWriter
from pi_memlint.review.doubts import Note
from pi_memlint.review.listing import changes_of
from pi_memlint.review.queue import QueueItem
from pi_memlint.rules.overlaps import merge_order
from pi_memlint.rules.truth import TRUTH_RULES
from pi_memlint.state import scratch_name, write_private
from pi_memlint.text import plural

_DONE = {
    "renew": "renewed",
    "lifetime": "given a lifetime",
    "archive": "archived",
    "edit": "edited",
    "merge": "merged",
    "skip": "skipped",
}
_FOR_ALL = ("renew", "lifetime", "archive", "skip")
_LINES_SHOWN = 24
_SUGGESTED_TTL = "90d"


class Review:
    """Each answer is written at once, to the file as it is then: the agent may have appended."""

    def __init__(self, engine: Engine, workspace: Workspace) -> None:
        self._writer = DiskWriter(engine, "review")
        self._tally = Counter[str]()
        self._engine = engine
        self._first = workspace

    def walk_through(self, items: Sequence[QueueItem]) -> None:
        waiting = list(items)
        try:
            while waiting:
                self._show(waiting[0], f"{len(items) - len(waiting) + 1} of {len(items)}")
                action, chosen = self._ask(waiting)
                if action == "quit":
                    break
                self._carry_out(action, chosen)
                settled = set(map(id, chosen))
                waiting = [item for item in waiting if id(item) not in settled]
        finally:
            done = ", ".join(f"{count} {action}" for action, count in self._tally.items())
            total = plural(len(items), "entry", "entries")
            console.tell("", f"{total} to review: {done or 'none changed'}.")
            mention_backup(self._writer)

    def _ask(self, waiting: list[QueueItem]) -> tuple[str, list[QueueItem]]:
        """An action, and the items that it is for: the first, or all of its kind."""
        item = waiting[0]
        alike = [other for other in waiting if other.kind == item.kind]
        can_merge = item.overlaps and item.overlaps.file is not item.note.file
        actions = ["renew", "lifetime", "archive"] if item.note.entry else []
        actions = actions[:1] if item.note.file.role == "instructions" else actions
        actions += ["edit", *(["merge"] if can_merge else []), "skip", "quit"]
        *first, last = (f"[{action[0]}]{action[1:]}" for action in actions)
        if len(alike) > 1:
            kind = f"`{item.kind}`" if item.kind else "hints only"
            console.tell(f"Add ! to answer for all {len(alike):,} with {kind}, as in s!")
        while True:
            answer = console.ask(f"{', '.join(first)} or {last}? ") or "s"
            action = next((action for action in actions if action[0] == answer[0]), None)
            if action:
                return action, alike if answer.endswith("!") and action in _FOR_ALL else [item]
            console.tell("Type one of the letters in brackets, then Enter.")

    def _carry_out(self, action: str, items: list[QueueItem]) -> None:
        needs_ttl = action == "lifetime" or (action == "renew" and any(map(self._is_over, items)))
        ttl = _ask_for_lifetime() if needs_ttl else None
        for item in items:
            try:
                own_ttl = ttl if action == "lifetime" or self._is_over(item) else None
                is_done = action != "skip" and self._change(action, item, own_ttl)
            except UserError as error:
                console.tell(f"Skipped: {error}")
                is_done = False
            self._tally[_DONE[action if is_done else "skip"]] += 1

    def _change(self, action: str, item: QueueItem, ttl: str | None) -> bool:
        text = item.note.file.raw(item.note.span)
        edited = edit_text(text, self._engine.state_folder) if action == "edit" else None
        if action == "edit" and edited in (None, text):
            return False
        draft = Draft(self._engine, self._engine.open())
        file, span, entry = _find_again(draft.base, item.note)
        if edited is not None:
            draft.apply([Edit(file.path, span, edited)], keeps_review=False)
            said = [_after_edit(draft, file.path, span[0]) if edited else "Saved."]
        elif action == "merge" and item.overlaps:
            source, target = merge_order(file, _find_again(draft.base, item.overlaps).file)
            said = merge(draft, [source], target)
        elif entry is None:
            raise UserError("that line is in no entry, so it can only be edited.")
        else:
            said = (
                archive(draft, file, entry)
                if action == "archive"
                else [renew(draft, file, entry, ttl)]
            )
        self._writer.write(draft)
        console.tell(*said)
        return True

    def _is_over(self, item: QueueItem) -> bool:
        """Whether its expiry date has passed. A TTL starts again by itself."""
        (file, _, entry), today = item.note, self._engine.today()
        end = entry and deadline(file, entry, self._first.settings, today)
        return bool(end and end.field and end.field.kind == "expiry" and end.last_day < today)

    def _show(self, item: QueueItem, position: str) -> None:
        screen, note = console.screen(), item.note
        screen.print()
        run = self._engine.run_on(self._first)
        screens.heading(screen, f"{position}: {run.shown(note.file.path)}")
        for finding in findings_of(
            item.outcomes[:8], self._first, self._engine.run_on(self._first)
        ):
            screen.print(screens.finding_line(finding))
        for line in (*(f"signal: {signal}" for signal in item.signals), *changes_of(item, run)):
            screen.print(screens.plain(line, "dim"))
        screen.print("\n", screens.listing(note.file, [_focus(item)], _LINES_SHOWN), "")


def _focus(item: QueueItem) -> tuple[int, int]:
    """The part of a note to show: of a long one, from just above its first finding."""
    file, (start, end), _ = item.note
    at = (item.outcomes[0].problem.span or (start, end))[0] if item.outcomes else start
    first, line = file.lines.number(start), file.lines.number(at)
    return file.lines.span(line - 4)[0] if line - first > _LINES_SHOWN - 4 else start, end


def _after_edit(draft: Draft, path: str, start: int) -> str:
    """Renew an edited entry, which its editor has verified, unless the code still refutes it."""
    file = draft.workspace.files[path]
    entry, found = file.entry_at(start), draft.engine.find_by(draft.workspace, TRUTH_RULES)
    for problem in (outcome.problem for outcome in found if outcome.file is file):
        if entry and problem.span and file.entry_at(problem.span[0]) == entry:
            return f"Saved, and not renewed: {problem.message}."
    return f"Saved. {renew(draft, file, entry, None)}" if entry else "Saved."


def _ask_for_lifetime() -> str:
    while True:
        question = f"For how long, such as 30d, 6mo or never? [{_SUGGESTED_TTL}] "
        ttl = console.ask(question) or _SUGGESTED_TTL
        try:
            read_ttl(ttl)
        except UserError as error:
            console.tell(str(error))
        else:
            return ttl


def _find_again(workspace: Workspace, note: Note) -> Note:
    text = note.file.raw(note.span)
    if file := workspace.files.get(note.file.path):
        starts = [e.start for e in file.entries] if note.entry else [max(0, file.text.find(text))]
        for found in (Note.at(file, start) for start in starts):
            if normalised(file.raw(found.span)) == normalised(text):
                return found
    raise UserError("the entry has changed since it was shown.")


def edit_text(text: str, state_folder: str) -> str | None:
    """The text after the user has edited a private copy, or None if the editor failed."""
    is_windows = os.name == "nt"
    editor = (
        os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if is_windows else "vi")
    )
    path = scratch_name(state_folder, "md")
    write_private(path, f"{text}\n".encode())
    try:
        try:
            # Outside POSIX mode backslashes survive, but so do the quotes around a path.
            words = shlex.split(editor, posix=not is_windows)
            command = [word.strip('"') for word in words] if is_windows else words
            done = subprocess.run([*command, path], check=False)
        except (OSError, ValueError):
            raise UserError(
                f"cannot start the editor `{editor}`; set EDITOR to one that exists."
            ) from None
        with open(path, "rb") as file:
            source = decode(file.read())
        return source.text.rstrip("\n") if source and done.returncode == 0 else None
    finally:
        with suppress(OSError):
            os.unlink(path)
