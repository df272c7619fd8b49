"""Private notes that are gone, and of which pi-memlint has the only copy."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Change, Fix, Problem
from pi_memlint.records.copies import Missing, count_of
from pi_memlint.records.missing_notes import NoteSearch
from pi_memlint.records.recovery import recoveries
from pi_memlint.rules.scopes import Run, repository_rule


@repository_rule()
def overwritten_memory(workspace: Workspace, run: Run) -> Iterator[Problem]:
    for path, losses in _losses(workspace, run, "overwritten-memory").items():
        # Of a file that git does not track now, only its past suggests who replaced it.
        culprit = "git" if path in run.view.tracked else "a checkout, or else a write,"
        yield Problem(
            path,
            f"{culprit} replaced your private copy of this file, "
            f"and {count_of(losses)} of yours with it",
            f"Run `pi-memlint fix` to put what is missing into {losses[0][0].local}/.",
            fix=Fix(True, partial(_recovery, run, losses)),
        )


@repository_rule()
def lost_notes(workspace: Workspace, run: Run) -> Iterator[Problem]:
    for path, losses in _losses(workspace, run, "lost-notes").items():
        subject = "file" if path == losses[0][0].path else "store"
        fate = "has lost" if run.view.has(path) else "is gone, and with it"
        yield _loss(path, f"this private {subject} {fate}", losses)
    for path, losses in _losses(workspace, run, "removed-worktree").items():
        yield _loss(path, "a worktree was removed, and with it", losses)


def _loss(path: str, what_happened: str, losses: Missing) -> Problem:
    titles = [f'"{note.title}"' for _, notes in losses for note in notes if note.title]
    named = ", ".join(titles[:3]) + (", …" if titles[3:] else "")
    return Problem(
        path,
        f"{what_happened} {count_of(losses)}: {named}",
        "Run `pi-memlint restore` to get them back, or `pi-memlint restore --dismiss` if "
        "they were meant to go.",
        agent_help="Run `pi-memlint restore` to get them back, unless they were meant to go.",
    )


def _losses(workspace: Workspace, run: Run, alarm: str) -> dict[str, Missing]:
    """The notes that raised this alarm and are still missing, by where it is reported."""
    found: dict[str, Missing] = {}
    copies = list(run.kept.gone(run.today, run.settings.keep_days, alarms=[alarm]))
    if copies and run.view.moment != "committed":
        anywhere = NoteSearch(list(workspace.files.values()))
        for copy in copies:
            notes = [note for note in copy.with_fate("lost") if not anywhere.has_text(note)]
            if any(note.title or alarm == "overwritten-memory" for note in notes):
                found.setdefault(copy.alarm_at, []).append((copy, notes))
    return found


def _recovery(run: Run, losses: Missing, _unsafe: bool) -> list[Change]:
    return [edit for recovered in recoveries(run.view, losses) for edit in recovered.edits]
