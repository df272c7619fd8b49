"""Every note in doubt, the best evidence first."""

from datetime import date
from typing import NamedTuple

from pi_memlint.engine.core import Engine
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.history.activity import CodeChange
from pi_memlint.memory.entries import entry_date, lifetime_fields, verified_on
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import RANK
from pi_memlint.review import signals
from pi_memlint.review.doubts import POINTS, Note, doubts_in
from pi_memlint.rules.overlaps import overlaps_in
from pi_memlint.rules.scopes import Run
from pi_memlint.rules.truth import TRUTH_RULES, judge_claims
from pi_memlint.stores.layout import AGEING

_DAYS_OF_TRUST = 30
"""For so long after it was verified, no hint brings an entry back."""


class QueueItem(NamedTuple):
    note: Note
    outcomes: list[Outcome]
    signals: list[str]
    changes: list[CodeChange]
    written: date | None
    overlaps: Note | None
    """Another note on the same subject."""

    @property
    def kind(self) -> str | None:
        """The weightiest rule that reports it."""
        return self.outcomes[0].rule if self.outcomes else None

    @property
    def points(self) -> int:
        rules = {
            "truth" if o.rule in TRUTH_RULES else o.rule: POINTS[o.rule] for o in self.outcomes
        }
        return sum(rules.values()) + len(self.signals)


def build_queue(engine: Engine, workspace: Workspace, use_baseline: bool = True) -> list[QueueItem]:
    doubts, run = doubts_in(engine, workspace, use_baseline=use_baseline), engine.run_on(workspace)
    files = [
        f for f in workspace.with_role(*AGEING, "instructions") if engine.location.covers(f.path)
    ]
    entries = [Note(file, entry.span, entry) for file in files for entry in file.entries]
    notes = list(dict.fromkeys([*doubts, *entries]))
    written = {note: day for note in notes if (day := _written(note, run))}
    judge_claims(list({note.file for note in notes}), run)
    changes, others = signals.changes_since(written, run), _overlaps(workspace, run)
    items = []
    for note in notes:
        outcomes, since, other = doubts.get(note, []), changes.get(note, []), others.get(note)
        hints = [*signals.in_wording(note), *signals.in_changes(since)]
        if other and all(outcome.rule != "overlapping-entries" for outcome in outcomes):
            place = f"{run.shown(other.file.path)}:{other.lines[0]}"
            hints.append(f"it treats the same subject as {place}")
        hints = [] if _is_vouched_for(note, run) else hints
        if outcomes or hints:
            items.append(QueueItem(note, outcomes, hints, since, written.get(note), other))
    return sorted(items, key=_urgency)


def _urgency(item: QueueItem) -> tuple[int, int, date]:
    """What the code refutes comes first, the proven before the likely. Then points, then age."""
    refuted = (RANK[o.severity] + 1 for o in item.outcomes if o.rule in TRUTH_RULES)
    return -max(refuted, default=0), -item.points, item.written or date.max


def _written(note: Note, run: Run) -> date | None:
    day = note.entry and entry_date(note.entry, run.today)
    if day or not note.file.tracked:
        return day
    origins = run.history.origins
    origin = origins.of_entry(note.file, note.entry) if note.entry else None
    origin = origin or origins.of_line(note.file, note.span)
    return origin.day if origin else None


def _is_vouched_for(note: Note, run: Run) -> bool:
    """Whether someone has lately verified it, or has said how long it holds."""
    is_fresh = run.today.toordinal() - verified_on(note.file, note.span[0]) <= _DAYS_OF_TRUST
    return is_fresh or bool(note.entry and lifetime_fields(note.entry))


def _overlaps(workspace: Workspace, run: Run) -> dict[Note, Note]:
    if run.settings.rules.get("overlapping-entries") == "off":
        return {}
    groups = (
        [Note.at(part.file, part.start) for part in overlap.parts]
        for content in workspace.stores
        for overlap in overlaps_in(content, run)
    )
    return {note: notes[at - 1] for notes in groups for at, note in enumerate(notes)}
