"""Hints that a note is out of date. None is right often enough to be a finding."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date

from pi_memlint.claims.claim import Claim, claims_in
from pi_memlint.claims.files import Path
from pi_memlint.claims.judging import readings_of, words_to_search
from pi_memlint.claims.names import Symbol
from pi_memlint.claims.values import Constant
from pi_memlint.history.activity import CodeChange
from pi_memlint.history.history import History
from pi_memlint.patterns import any_form, pattern
from pi_memlint.review.doubts import Note
from pi_memlint.rules.scopes import Run
from pi_memlint.text import containing, plural

_PROVISIONAL = pattern(
    r"(?ai)\b(?:currently|for now|right now|temporar(?:y|ily)|tomorrow|not yet"
    r"|(?-i:TODO|TBD|WIP|NEW)"
    r"|workaround|planned|in progress|pending|next steps?|will be|to be (?:added|done|implemented)"
    r"|future|upcoming)\b|- \[ \]|目前|暂时|临时|明天|尚未|待办|计划|"
    + any_form("hiện tại|tạm thời|ngày mai|dự kiến")
)
_COUNT = pattern(
    r"(?ai)(?<![\w.#-])~?\d[\d,]*+\+? (?:[a-z-]+ )?(?:tests|specs|suites|files|lines|modules|tables"
    r"|endpoints|routes|components|packages|services|tabs|pages|commands|migrations|passing)\b"
    r"|\d ?个(?:测试|文件|模块|接口)"
)
_MOST_FILES = 3
"""A name that more files have points at none of them."""


def in_wording(note: Note) -> Iterator[str]:
    file = note.file
    for form, remark in ((_PROVISIONAL, "is worded as provisional"), (_COUNT, "states a count")):
        spans = (match.span() for match in form.finditer(file.text, *note.span))
        if span := next(
            (s for s in spans if not containing(file.document.code_blocks, s[0])), None
        ):
            yield f'it {remark}: "{file.quote(span)}"'


def in_changes(changes: list[CodeChange]) -> Iterator[str]:
    if changes:
        files = plural(len({path for change in changes for path in change.paths}), "file")
        yield f"{plural(len(changes), 'commit')} since changed {files} that it names"


def changes_since(written: Mapping[Note, date], run: Run) -> dict[Note, list[CodeChange]]:
    """The commits after each note's day that touch what it names, newest first."""
    changes: dict[Note, list[CodeChange]] = defaultdict(list)
    for history, readers in _readers_of_files(written, run).items():
        for change in history.activity.changes(readers) if history.activity else ():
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
            elif type(claim) in (Symbol, Constant) or isinstance(claim, Path):
                holding[history] += readings_of([claim])
    for history, claims in holding.items():
        if codebase := history.require_codebase():
            now = codebase.current(words_to_search(claims))
            for claim in claims:
                named = [p for p in claim.evidence(now) if not p.startswith(history.memory_folders)]
                for path in named if len(named) <= _MOST_FILES else ():
                    readers[history][path].add(Note.at(claim.file, claim.start))
    return readers
