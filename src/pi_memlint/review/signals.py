"""Hints that a note is out of date. None is right often enough to be a finding."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date

from pi_memlint.history.activity import Change
from pi_memlint.history.queries import History
from pi_memlint.history.verdicts import Statement
from pi_memlint.patterns import any_form, pattern
from pi_memlint.review.doubts import Note
from pi_memlint.rules.claims import statements_of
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


def in_changes(changes: list[Change]) -> Iterator[str]:
    if changes:
        files = plural(len({path for change in changes for path in change.paths}), "file")
        yield f"{plural(len(changes), 'commit')} since changed {files} that it names"


def changes_since(written: Mapping[Note, date], run: Run) -> dict[Note, list[Change]]:
    """The commits after each note's day that touch what it names, newest first."""
    changes: dict[Note, list[Change]] = defaultdict(list)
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
    stated: dict[History, list[tuple[Note, Statement]]] = defaultdict(list)
    readers: dict[History, dict[str, set[Note]]] = defaultdict(lambda: defaultdict(set))
    for file in {note.file for note in notes}:
        history, verdicts = run.history.about(file), run.verdicts.get(file, {})
        for claim in file.document.claims:
            if (note := Note.at(file, claim[1][0])) not in notes:
                continue
            if claim in verdicts:
                readers[history][verdicts[claim].path].add(note)
            elif claim[0] in ("path", "symbol", "constant"):
                stated[history] += [(note, found) for found in statements_of(file, claim)]
    for history, statements in stated.items():
        files = history.truth.files_of(s for _, s in statements) if history.truth else {}
        for note, statement in statements:
            named = [
                p for p in files.get(statement, ()) if not p.startswith(history.memory_folders)
            ]
            for path in named if len(named) <= _MOST_FILES else ():
                readers[history][path].add(note)
    return readers
