"""The queue as it is handed out: as data, and as text."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.notes import Note, ids_of
from pi_memlint.report.terminal import printable
from pi_memlint.review.doubts import is_unsafe, message_of, relayed, title_of
from pi_memlint.review.queue import QueueItem
from pi_memlint.rules.evidence import notes_in
from pi_memlint.rules.scopes import Run
from pi_memlint.text import plural

_CHANGES_IN_DATA = 10
_CHANGES_IN_TEXT = 3


class Reason(NamedTuple):
    """Why an entry is in doubt."""

    rule: str | None
    """None for a hint, which is too weak to be a finding."""
    message: str


class LaterCommit(NamedTuple):
    """A commit, after an entry was written, to files that the entry names."""

    commit: str
    date: date
    subject: str
    paths: tuple[str, ...]


class ReviewItem(NamedTuple):
    """An entry in doubt. Its text is masked, and fit to hand to an agent."""

    id: str
    path: str
    line: int
    end_line: int
    title: str
    reasons: tuple[Reason, ...]
    changes: tuple[LaterCommit, ...]


def review_items(items: Sequence[QueueItem], run: Run) -> list[ReviewItem]:
    ids: dict[Note, str] = {}
    for file in {item.note.file for item in items}:
        ids |= note_ids(file, run)
    return [_review_item(item, ids[item.note], run) for item in items]


def note_ids(file: MemoryFile, run: Run) -> dict[Note, str]:
    """The id of each note of a file that can be in the queue."""
    return ids_of(notes_in(file), run.verdicts.path_of(file))


def _review_item(item: QueueItem, note_id: str, run: Run) -> ReviewItem:
    note = item.note
    reasons = [Reason(outcome.rule, message_of(note, outcome)) for outcome in item.outcomes]
    if not (reasons and is_unsafe(note.file, note.span)):
        reasons += (Reason(None, hint) for hint in item.signals)
    changes = tuple(
        LaterCommit(commit, day, _subject(subject, run), tuple(paths))
        for commit, day, subject, paths in item.changes[:_CHANGES_IN_DATA]
    )
    place = run.shown(note.file.path), *note.lines
    found = ReviewItem(note_id, *place, title_of(note), tuple(dict.fromkeys(reasons)), changes)
    return run.redactor.mask_data(found)


def as_text(items: Sequence[QueueItem], run: Run) -> str:
    lines = []
    for item, shown in zip(items, review_items(items, run), strict=True):
        lines += [f"{shown.path}:{shown.line}: {shown.title} (id {shown.id})"]
        lines += [f"  {reason.rule or 'signal'}: {reason.message}" for reason in shown.reasons]
        lines += [*(f"  {change}" for change in changes_of(item, run)), ""]
    return "".join(f"{printable(run.redactor.mask(line))}\n" for line in lines)


def changes_of(item: QueueItem, run: Run) -> Iterator[str]:
    for commit, day, subject, paths in item.changes[:_CHANGES_IN_TEXT]:
        more = f" and {len(paths) - 1} more" if paths[1:] else ""
        yield f"since: {commit[:7]} {day} {_subject(subject, run)} ({paths[0]}{more})"
    if earlier := len(item.changes[_CHANGES_IN_TEXT:]):
        yield f"since: {plural(earlier, 'earlier commit')}"


def _subject(written: str, run: Run) -> str:
    return relayed(run.redactor.mask_foreign(written))
