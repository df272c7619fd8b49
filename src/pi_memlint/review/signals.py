"""Hints that a note is out of date. None is right often enough to be a finding."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date

from pi_memlint.claims.claim import Claim, claims_in
from pi_memlint.claims.files import MOST_FILES_MEANT, PathClaim
from pi_memlint.claims.judging import readings_of, words_to_search
from pi_memlint.claims.names import Symbol
from pi_memlint.claims.values import Constant
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.history.activity import CodeChange
from pi_memlint.history.history import History
from pi_memlint.memory.notes import Note
from pi_memlint.patterns import pattern
from pi_memlint.records.verdicts import UNCHANGED, Verdict
from pi_memlint.rules.evidence import CHANGED_EVIDENCE
from pi_memlint.rules.scopes import Run
from pi_memlint.text import containing, plural

_COUNT = pattern(
    r"(?ai)(?<![\w.#-])~?\d[\d,]*+\+? (?:[a-z-]+ )?(?:tests|specs|suites|files|lines|modules|tables"
    r"|endpoints|routes|components|packages|services|tabs|pages|commands|migrations|passing)\b"
    r"|\d ?个(?:测试|文件|模块|接口)"
)


def in_wording(note: Note) -> Iterator[str]:
    file = note.file
    spans = (match.span() for match in _COUNT.finditer(file.text, *note.span))
    if span := next((s for s in spans if not containing(file.document.code_blocks, s[0])), None):
        yield f'it states a count: "{file.quote(span)}"'


def in_named_files(verdict: Verdict, run: Run) -> Iterator[str]:
    """What has become of the files that a verdict without evidence watches."""
    witness = run.history.witness(run.view, lambda _: False)
    for _, path, versions in verdict.of_kind(UNCHANGED):
        blob = run.view.tracked.blob(path) or run.view.tracked.blob(witness.follow(path))
        if not (blob and blob.object_id.startswith(tuple(versions.split(",")))):
            yield f"{run.shown(path)} has changed since it was read on {verdict.day}"


def in_changes(changes: list[CodeChange]) -> Iterator[str]:
    if changes:
        files = plural(len({path for change in changes for path in change.paths}), "file")
        yield f"{plural(len(changes), 'later commit')} changed {files} that it names"


def changes_since(
    written: Mapping[Note, date], doubts: Mapping[Note, list[Outcome]], run: Run
) -> dict[Note, list[CodeChange]]:
    """The commits after each note's day that touch what it names or cites, newest first."""
    changes: dict[Note, list[CodeChange]] = defaultdict(list)
    by_history = _readers_of_files(written, run)
    for note in written:
        for outcome in doubts.get(note, ()):
            if outcome.rule == CHANGED_EVIDENCE and outcome.problem.evidence:
                by_history[run.history][outcome.problem.evidence.path].add(note)
    for history, readers in by_history.items():
        if history.activity is None:
            continue
        for change in history.activity.changes(readers):
            touched = defaultdict(list)
            for path in change.paths:
                for note in readers[path]:
                    touched[note].append(path)
            for note, paths in touched.items():
                if change.day > written[note]:
                    changes[note].append(change._replace(paths=paths))
    return changes


def _readers_of_files(notes: Mapping[Note, date], run: Run) -> dict[History, dict[str, set[Note]]]:
    """In each history, the notes that name each file or something in it."""
    holding: dict[History, list[Claim]] = defaultdict(list)
    readers: dict[History, dict[str, set[Note]]] = defaultdict(lambda: defaultdict(set))
    for file in {note.file for note in notes}:
        history = run.history.about(file)
        refuted = {(type(c), c.spans): found for c, found in run.refuted[file].items()}
        for claim in claims_in(file):
            if (note := Note.at(file, claim.start)) not in notes:
                continue
            if refutation := refuted.get((type(claim), claim.spans)):
                readers[history][refutation.path].add(note)
            elif type(claim) in (Symbol, Constant) or isinstance(claim, PathClaim):
                holding[history] += readings_of([claim])
    for history, claims in holding.items():
        if codebase := history.require_codebase():
            now = codebase.current(words_to_search(claims))
            for claim in claims:
                named = [
                    p
                    for p in claim.evidence(now)
                    if not (p == claim.file.path or p.startswith(history.memory_folders))
                ]
                if len(named) > MOST_FILES_MEANT:
                    continue
                for path in named:
                    readers[history][path].add(Note.at(claim.file, claim.start))
    return readers
