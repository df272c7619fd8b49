"""Reports the notes whose verdict rests on evidence that no longer holds."""

from collections.abc import Iterator

from pi_memlint.claims.claim import datable_offsets
from pi_memlint.history.evidence import Condition
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.notes import Note
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Evidence, Problem
from pi_memlint.records.verdicts import Verdict
from pi_memlint.rules.scopes import Run, repository_rule
from pi_memlint.stores.layout import BELIEVED
from pi_memlint.text import digest

CHANGED_EVIDENCE = "changed-evidence"
_LONGEST_QUOTE = 80


@repository_rule()
def changed_evidence(workspace: Workspace, run: Run) -> Iterator[Problem]:
    verdicts, history = run.verdicts, run.history
    if not any(verdicts.data):
        return
    witness = history.witness(workspace.view, workspace.is_memory)
    key = digest(*verdicts.data, *run.settings.stores, *run.settings.exclude)
    if not (breaches := history.breaches(witness, lambda: verdicts.evidence, key)):
        return
    broken = {
        verdict: (failed[0], breaches[failed[0]])
        for verdict in verdicts.newest
        if (failed := [condition for condition in verdict.conditions if condition in breaches])
    }
    doubted = {verdict.path for verdict in broken}
    has_moved = any(map(verdicts.is_orphan, broken))
    for file in workspace.with_role(*BELIEVED, "log"):
        if not (has_moved or verdicts.path_of(file) in doubted):
            continue
        for note in notes_in(file):
            if (standing := verdicts.on(note)) and standing in broken:
                condition, path = broken[standing]
                problem = _problem(note, standing, condition, path, run)
                yield problem._replace(is_staged=witness.held_before_staging(condition))


def notes_in(file: MemoryFile) -> list[Note]:
    """All that can have a verdict: the entries, and other lines with a claim or a to-do."""
    lines = (Note.at(file, offset) for offset in datable_offsets(file))
    return list(dict.fromkeys([*(Note.of(file, entry) for entry in file.entries), *lines]))


def what_breaks(condition: Condition, path: str, run: Run) -> str:
    """A clause on the file that breaks a condition."""
    text = run.redactor.mask(condition.text)
    text = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
    if condition.kind == "absent":
        return f"there is {run.shown(path)}"
    if condition.kind == "lacks":
        return f"{run.shown(path)} has `{text}`"
    return f"{run.shown(path)} " + (f"no longer has `{text}`" if run.view.has(path) else "is gone")


def _problem(note: Note, verdict: Verdict, condition: Condition, path: str, run: Run) -> Problem:
    file, place = note.file, run.argument(note.file.path, note.lines[0])
    cause = what_breaks(condition, path, run)
    return Problem(
        file.path,
        f'"{note.title}" was verified on {verdict.day}, and now {cause}',
        f"Correct the note if it is wrong now. Then run `pi-memlint verify {place}` with evidence.",
        file.lines.around(note.span[0]),
        identity=f"{verdict.words} {verdict.time}",
        evidence=Evidence(path, tuple(condition.text.split()[:1])),
    )
