"""Chooses the kept notes that `restore` can put back."""

from collections.abc import Iterator

from pi_memlint.records.copies import Copy, KeptNote
from pi_memlint.records.missing_notes import BranchSearch, NoteSearch
from pi_memlint.repair.draft import Draft


def missing_notes(draft: Draft) -> Iterator[tuple[Copy, list[KeptNote]]]:
    """The kept notes that are nowhere in memory or on a branch now, each once, newest first."""
    run, seen = draft.run, set[str]()
    anywhere = NoteSearch(list(draft.base.files.values()))
    branches = BranchSearch(run.history, run.redactor.mask)
    for copy in reversed(list(run.kept.gone(run.today, run.settings.keep_days))):
        if draft.engine.location.covers(copy.path):
            notes = [
                note._replace(fate="lost") if note.fate == "committed" else note
                for note in copy.notes
                if not (note.text.strip() in seen or anywhere.has_text(note))
                and not (note.fate == "committed" and branches.holds(copy, note))
            ]
            seen.update(note.text.strip() for note in notes if note.title and note.fate == "lost")
            if notes:
                yield copy, notes
