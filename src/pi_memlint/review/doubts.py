"""The notes on which findings cast doubt, and how their text is made fit to hand to a model."""

import json
from collections.abc import Collection

from pi_memlint.engine.core import Engine
from pi_memlint.engine.outcomes import Outcome, members_of
from pi_memlint.engine.runner import Selection
from pi_memlint.hazards import hidden, injection
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.notes import Note
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Span
from pi_memlint.report.terminal import printable
from pi_memlint.rules.evidence import CHANGED_EVIDENCE
from pi_memlint.rules.truth import TRUTH_RULES

POINTS = {
    **dict.fromkeys((CHANGED_EVIDENCE, *TRUTH_RULES, "open-loop", "expired-entry"), 3),
    **dict.fromkeys(("overlapping-entries", "duplicate-entry"), 1),
    **dict.fromkeys(("stale-entry", "undated-entry"), 0),
}
"""The rules that cast doubt, and how much."""


def points_of(outcome: Outcome) -> int:
    """How much doubt a finding casts.

    A note that is unsafe outweighs any that is in doubt.
    """
    return POINTS.get(outcome.rule, 4)


def doubts_in(
    engine: Engine,
    workspace: Workspace,
    rules: Collection[str] = POINTS,
    *,
    use_baseline: bool = True,
) -> dict[Note, list[Outcome]]:
    """The notes that these rules report, each with its outcomes, the weightiest first."""
    found = engine.find(workspace, Selection.only(rules, use_baseline=use_baseline))
    run, doubts = engine.run_on(workspace), dict[Note, list[Outcome]]()
    for group in sorted(found, key=lambda outcome: -points_of(outcome)):
        for outcome in members_of(group, run):
            file, span = outcome.file, outcome.problem.span
            if file and span and engine.location.covers(file.path):
                doubts.setdefault(Note.at(file, span[0]), []).append(outcome)
    return doubts


WITHHELD = "(its text is withheld: it holds hidden characters or reads as an instruction)"


def is_unsafe(file: MemoryFile, span: Span) -> bool:
    """Whether `prompt-injection` or `hidden-characters` flags anything there, silenced or not."""
    flagged = (*file.hazards("injection"), *file.hazards("hidden"))
    return any(hazard.start <= span[1] and span[0] <= hazard.end for hazard in flagged)


def title_of(note: Note) -> str:
    return WITHHELD if is_unsafe(note.file, note.span) else note.title


def message_of(note: Note | None, outcome: Outcome) -> str:
    """What a finding says of a note. Most rules' messages may quote any part of that note."""
    quotes_nothing = outcome.rule in ("prompt-injection", "hidden-characters", "secret")
    is_withheld = note and not quotes_nothing and is_unsafe(note.file, note.span)
    return WITHHELD if is_withheld else outcome.problem.message


def quoted(text: str) -> str:
    """Masked text as one string literal, which nothing in it can end."""
    return json.dumps(printable(text), ensure_ascii=False)


def relayed(text: str) -> str:
    """Text from outside memory's files, such as a path or a commit's subject."""
    is_flagged = any(any(True for _ in hazard.find(text, ())) for hazard in (hidden, injection))
    return WITHHELD if is_flagged else text
