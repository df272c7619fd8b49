"""Cuts a file into the notes that are kept, and tells what has become of those that left it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from pi_memlint import paths
from pi_memlint.history.history import History
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import REDACTED, Span
from pi_memlint.patterns import pattern
from pi_memlint.records.copies import Copy, KeptNote
from pi_memlint.records.format1 import part_spans
from pi_memlint.similar import WordIndex, words_of

_REWORDED = 0.5
"""The share of a note's words that make an entry which was just written its rewording."""
_SAID_ELSEWHERE = 0.8
"""The share for an entry that was there before, and so may share words by chance."""
_FIELD_LINE = pattern(r"(?im)^[-* ]*(?:recorded|category|source|type|verified|updated):.*")
_UNWATCHED_NAMES = ("SCRATCHPAD.md", "activeContext.md")


def copy_of(file: MemoryFile, *, is_shared: bool, committed: str = "") -> Copy:
    """The notes of a file that the `committed` version of it lacks."""
    assert file.store
    spans = list(part_spans(file.text, [entry.span for entry in file.entries]))
    titles = {entry.start: entry for entry in file.entries}
    ends = [*(start for start, _ in spans[1:]), len(file.text)]
    held = lines_of(committed)
    notes = [
        KeptNote(
            (file.title(titles[start]) or "-") if start in titles else "",
            _kept_text(file, (start, end)),
        )
        for (start, _), end in zip(spans, ends, strict=False)
        if not (held and held.issuperset(lines_of(file.raw((start, end)))))
    ]
    is_advice = file.role in ("handbook", "topic", "note") and file.name not in _UNWATCHED_NAMES
    return Copy(
        file.path,
        file.layout.folder,
        file.store.roots[0],
        file.store.local,
        file.role,
        is_watched=is_advice and not file.tracked,
        was_tracked=file.tracked or is_shared,
        notes=notes,
    )


def lines_of(text: str) -> set[str]:
    return {line.strip() for line in paths.nfc(text).split("\n")} - {"", "§", "---"}


class NoteSearch:
    """Looks for notes in some files."""

    def __init__(self, files: Sequence[MemoryFile], *, is_just_written: bool = False) -> None:
        self._files = files
        self._share = _REWORDED if is_just_written else _SAID_ELSEWHERE

    def has_text(self, note: KeptNote) -> bool:
        return self._lines.issuperset(lines_of(note.text))

    def has_rewording(self, note: KeptNote) -> bool:
        """Whether an entry has the note's title, or enough of its words."""
        return note.title.casefold() in self._titles or self.has_words(note)

    def has_words(self, note: KeptNote) -> bool:
        return self._entries.any_has(_telling_words(note.text), self._share)

    @cached_property
    def _lines(self) -> set[str]:
        return set[str]().union(
            *(lines_of(_kept_text(file, (0, len(file.text)))) for file in self._files)
        )

    @cached_property
    def _titles(self) -> set[str]:
        return {file.title(entry).casefold() for file in self._files for entry in file.entries}

    @cached_property
    def _entries(self) -> WordIndex:
        return WordIndex([_telling_words(f.raw(e.span)) for f in self._files for e in f.entries])


class BranchSearch:
    """Looks for notes in git's branches. A commit may have been made with no check."""

    def __init__(self, history: History, mask: Callable[[str], str]) -> None:
        self._history = history
        self._mask = mask
        self._lines: dict[tuple[str, bool, bool], set[str]] = {}

    def holds(self, copy: Copy, note: KeptNote, *, or_did: bool = False) -> bool:
        """Whether a branch has the note; with `or_did`, or had it before an amend or a rebase."""
        # A file that is private here is worth restoring even if HEAD's past has it, as after
        # `unshare`.
        view, path = self._history.view, copy.path
        is_private = path not in view.tracked and (view.has(path) or view.is_ignored(path))
        key = copy.store if paths.is_within(path, copy.store) else path, is_private, or_did
        if key not in self._lines:
            text = self._history.committed.text_on_branches(
                key[0], beyond_head=is_private, with_reflog=or_did
            )
            self._lines[key] = lines_of(self._mask(text))
        return self._lines[key].issuperset(lines_of(note.text))


def classify_missing(
    notes: Iterable[KeptNote], just_written: NoteSearch, anywhere: NoteSearch, *, is_file_gone: bool
) -> list[KeptNote]:
    """The notes whose text is no longer in memory, each marked as reworded or lost.

    The changed files are searched first, which settles an ordinary edit without the others.
    """
    missing = []
    for note in notes:
        if just_written.has_text(note):
            continue
        if just_written.has_rewording(note) if note.title else not is_file_gone:
            missing.append(note._replace(fate="reworded"))
        elif not anywhere.has_text(note):
            is_reworded = note.title and anywhere.has_rewording(note)
            missing.append(note._replace(fate="reworded" if is_reworded else "lost"))
    return missing


def _kept_text(file: MemoryFile, span: Span) -> str:
    return file.source.for_keeping(span, file.secrets_within(span), REDACTED) if file.source else ""


def _telling_words(text: str) -> set[str]:
    return set(words_of(_FIELD_LINE.sub("", text)))
