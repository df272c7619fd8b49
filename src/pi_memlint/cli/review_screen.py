"""Walks a person through the review queue."""

from collections import Counter
from collections.abc import Sequence

from pi_memlint.cli import console, screens
from pi_memlint.cli.editor import edit_text
from pi_memlint.cli.writing import mention_backup
from pi_memlint.engine.core import Engine
from pi_memlint.engine.findings import findings_of
from pi_memlint.errors import UserError
from pi_memlint.git import log
from pi_memlint.memory.entries import deadline
from pi_memlint.memory.notes import Note
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Edit
from pi_memlint.records.format1 import normalised
from pi_memlint.repair.archiving import archive
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.merging import merge
from pi_memlint.repair.renewing import read_ttl, renew_all
from pi_memlint.repair.verifying import RefusalError, verify
from pi_memlint.repair.writer import DiskWriter
from pi_memlint.review.listing import changes_of
from pi_memlint.review.queue import QueueItem
from pi_memlint.rules.overlaps import merge_order
from pi_memlint.text import plural

_KEYS = {
    "verify": "It is true. It comes back when a file that it names changes",
    "unsure": "The code cannot tell. It leaves the queue, and is not verified",
    "renew": "Write today's date into it, which also settles what the code says against it",
    "lifetime": "The same, and say how long it holds",
    "archive": "Move it to local/archive/",
    "edit": "Correct it in your editor, which verifies it",
    "merge": "Make one file of it and the note that it overlaps",
    "whole": "Show all of it",
    "diff": "Show how the code that it names has changed",
    "back": "Go to the entry before this one",
    "skip": "Leave it for later, as Enter does",
    "quit": "Stop. What you have answered is saved",
}
_DONE = {
    "verify": "verified",
    "unsure": "unsure",
    "renew": "renewed",
    "lifetime": "given a lifetime",
    "archive": "archived",
    "edit": "edited",
    "merge": "merged",
    "skip": "skipped",
}
_FOR_ALL = ("verify", "unsure", "renew", "lifetime", "archive", "skip")
_DIFF_LINES = 200
_LINES_SHOWN = 24
_SUGGESTED_TTL = "90d"


class Review:
    """Each answer is written at once, to the file as it is then: the agent may have appended."""

    def __init__(self, engine: Engine, workspace: Workspace) -> None:
        self._writer = DiskWriter(engine, "review")
        self._answers: dict[Note, str] = {}
        self._engine = engine
        self._first = workspace

    def walk_through(self, items: Sequence[QueueItem]) -> None:
        waiting, earlier = list(items), list[list[QueueItem]]()
        try:
            while waiting:
                self._show(waiting[0], f"{len(items) - len(waiting) + 1} of {len(items)}")
                action, chosen = self._ask(waiting, can_go_back=bool(earlier))
                if action == "quit":
                    break
                if action == "back":
                    waiting = earlier.pop()
                    continue
                self._carry_out(action, chosen)
                earlier.append(waiting)
                settled = set(map(id, chosen))
                waiting = [item for item in waiting if id(item) not in settled]
        finally:
            done = ", ".join(
                f"{count} {action}" for action, count in Counter(self._answers.values()).items()
            )
            total = plural(len(items), "entry", "entries")
            console.tell("", f"{total} to review: {done or 'none changed'}.")
            mention_backup(self._writer)

    def _ask(self, waiting: list[QueueItem], *, can_go_back: bool) -> tuple[str, list[QueueItem]]:
        """An action, and the items that it is for: the first, or all of its kind."""
        item = waiting[0]
        alike = [other for other in waiting if other.kind == item.kind]
        actions = [a for a in _KEYS if _is_offered(a, item) and (a != "back" or can_go_back)]
        *first, last = (f"[{action[0]}]{action[1:]}" for action in actions)
        if len(alike) > 1:
            kind = f"`{item.kind}`" if item.kind else "no finding"
            console.tell(f"Add ! to answer for all {len(alike):,} with {kind}, as in s!")
        while True:
            answer = console.ask(f"{', '.join(first)}, [?] or {last}? ") or "s"
            action = console.choice_in(answer.rstrip("! "), actions)
            if action == "whole":
                console.screen().print(screens.listing(item.note.file, [item.note.span]))
            elif action == "diff":
                self._show_diff(item)
            elif action:
                return action, alike if answer.endswith("!") and action in _FOR_ALL else [item]
            else:
                keys = (f"  {action[0]}  {_KEYS[action]}" for action in actions)
                console.tell("Type one of the letters in brackets, then Enter.", *keys)

    def _show_diff(self, item: QueueItem) -> None:
        """The files that a note names, from before the first commit that changed one until now."""
        files = sorted({path for change in item.changes for path in change.paths})
        diff = log.diff_since(self._engine.git("a diff"), item.changes[-1].commit, files)
        lines, screen = self._engine.redactor.mask_foreign(diff).split("\n"), console.screen()
        for line in lines[:_DIFF_LINES]:
            screen.print(screens.plain(line, {"+": "green", "-": "red"}.get(line[:1], "")))
        if rest := lines[_DIFF_LINES:]:
            screen.print(screens.plain(f"... {plural(len(rest), 'more line')}", "dim"))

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
            if is_done or item.note not in self._answers:
                self._answers[item.note] = _DONE[action if is_done else "skip"]

    def _change(self, action: str, item: QueueItem, ttl: str | None) -> bool:
        text = item.note.file.raw(item.note.span)
        edited = edit_text(text, self._engine.state_folder) if action == "edit" else None
        if action == "edit" and edited in (None, text):
            return False
        draft = Draft(self._engine, self._engine.open())
        file, span, entry = note = _find_again(draft.base, item.note)
        if edited is not None:
            draft.apply([Edit(file.path, span, edited)], keeps_review=False)
            self._writer.write(draft)
            draft = Draft(self._engine, self._engine.open())
            said = ["Saved.", *(_after_edit(draft, file.path, span[0]) if edited else ())]
        elif action in ("verify", "unsure"):
            said = verify(draft, [note], (), is_sure=action == "verify")
        elif action == "merge" and item.overlaps:
            source, target = merge_order(file, _find_again(draft.base, item.overlaps).file)
            said = merge(draft, [source], target)
        elif entry is None:
            raise UserError("that line is in no entry, so it can only be edited.")
        else:
            said = (
                archive(draft, file, entry)
                if action == "archive"
                else renew_all(draft, [note], ttl)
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


def _is_offered(action: str, item: QueueItem) -> bool:
    file, span, entry = item.note
    conditions = {
        "renew": entry,
        "lifetime": entry and file.role != "instructions",
        "archive": entry and file.role != "instructions",
        "merge": item.overlaps and item.overlaps.file is not file,
        "whole": file.text.count("\n", *span) >= _LINES_SHOWN,
        "diff": item.changes,
    }
    return bool(conditions.get(action, True))


def _after_edit(draft: Draft, path: str, start: int) -> list[str]:
    """Verify an edited note, which its editor has read, unless the code still refutes it."""
    try:
        return verify(draft, [Note.at(draft.base.files[path], start)], (), is_sure=True)
    except RefusalError as refusal:
        return [f"Not verified: {refusal}"]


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
