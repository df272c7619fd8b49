"""The notes that wait for a reader, the most doubtful first."""

from datetime import date, timedelta
from typing import NamedTuple

from pi_memlint.engine.core import Engine
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.history.activity import CodeChange
from pi_memlint.memory.entries import entry_date, verified_on
from pi_memlint.memory.notes import Note
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import RANK
from pi_memlint.records.verdicts import Verdict
from pi_memlint.review import signals
from pi_memlint.review.doubts import POINTS, doubts_in
from pi_memlint.rules.evidence import CHANGED_EVIDENCE
from pi_memlint.rules.overlaps import overlaps_in
from pi_memlint.rules.scopes import Run
from pi_memlint.rules.truth import TRUTH_RULES, judge_claims
from pi_memlint.stores.layout import AGEING


class QueueItem(NamedTuple):
    """A note in the queue, with the reasons why it is there."""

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
    def is_in_doubt(self) -> bool:
        return bool(self.outcomes or self.signals)

    @property
    def urgency(self) -> tuple[int, int, date]:
        """Sorts changed evidence first, then what the code refutes, then by points and by age."""
        rules = {
            "truth" if o.rule in TRUTH_RULES else o.rule: POINTS[o.rule] for o in self.outcomes
        }
        proofs = [RANK[o.severity] + 1 for o in self.outcomes if o.rule in TRUTH_RULES]
        proof = RANK["never"] + 1 if CHANGED_EVIDENCE in rules else max(proofs, default=0)
        points = sum(rules.values()) + len(self.signals) if self.is_in_doubt else -1
        return -proof, -points, self.written or date.max


def entries_to_read(engine: Engine, workspace: Workspace) -> list[Note]:
    """Every entry that an agent follows, of the files that the user named."""
    files = workspace.with_role(*AGEING, "instructions")
    return [
        Note.of(f, entry) for f in files if engine.location.covers(f.path) for entry in f.entries
    ]


def build_queue(
    engine: Engine, workspace: Workspace, use_baseline: bool = True, *, everything: bool = False
) -> list[QueueItem]:
    """The notes in doubt; with `everything`, also each entry that has no standing verdict."""
    doubts, run = doubts_in(engine, workspace, use_baseline=use_baseline), engine.run_on(workspace)
    entries = dict.fromkeys(entries_to_read(engine, workspace))
    verdicts = {note: run.verdicts.on(note) for note in [*doubts, *entries]}
    written = {note: day for note, of in verdicts.items() if (day := _written(note, of, run))}
    judge_claims(list({note.file for note in verdicts}), run)
    changes, others = signals.changes_since(written, doubts, run), _overlaps(workspace, run)
    items = []
    for note, verdict in verdicts.items():
        outcomes = [o for o in doubts.get(note, []) if _casts_doubt(o, note, verdict)]
        since, other = changes.get(note, []), others.get(note)
        if verdict:
            hints = list(signals.in_named_files(verdict, run))
        else:
            hints = [*signals.in_changes(since), *_hints_until_renewed(note, outcomes, other, run)]
        item = QueueItem(note, outcomes, hints, since, written.get(note), other)
        if item.is_in_doubt or (everything and not verdict and note in entries):
            items.append(item)
    return sorted(items, key=lambda item: item.urgency)


def _casts_doubt(outcome: Outcome, note: Note, verdict: Verdict | None) -> bool:
    """Whether a finding puts its note in the queue.

    Under a verdict, only what its reader cannot have known does.
    """
    if verdict is None:
        return not (outcome.rule == "undated-entry" and note.file.is_another_agents)
    if outcome.rule in TRUTH_RULES:
        return not verdict.has_seen(outcome.rule, note.file, outcome.problem.span or note.span)
    return outcome.rule in (CHANGED_EVIDENCE, "expired-entry")


def _hints_until_renewed(
    note: Note, outcomes: list[Outcome], other: Note | None, run: Run
) -> list[str]:
    """The hints in its own words. They would be the same each time, so one reading answers them."""
    hints = list(signals.in_wording(note))
    if other and all(outcome.rule != "overlapping-entries" for outcome in outcomes):
        hints.append(f"it treats the same subject as {run.shown(other.file.path)}:{other.lines[0]}")
    return [] if verified_on(note.file, note.span[0]) else hints


def _written(note: Note, verdict: Verdict | None, run: Run) -> date | None:
    """The day after which a change to the code is news to the note."""
    if verdict:
        return verdict.day - timedelta(1)
    day = note.entry and entry_date(note.entry, run.today)
    if day or not note.file.tracked:
        return day
    origins = run.history.origins
    origin = origins.of_entry(note.file, note.entry) if note.entry else None
    origin = origin or origins.of_line(note.file, note.span)
    return origin.day if origin else None


def _overlaps(workspace: Workspace, run: Run) -> dict[Note, Note]:
    if run.settings.rules.get("overlapping-entries") == "off":
        return {}
    groups = (
        [Note.at(part.file, part.start) for part in overlap.parts]
        for content in workspace.stores
        for overlap in overlaps_in(content, run)
    )
    return {note: notes[at - 1] for notes in groups for at, note in enumerate(notes)}
