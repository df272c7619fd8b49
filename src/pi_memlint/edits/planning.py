"""Turns the changes that a fix plans into plain edits, for `fix` and for reports alike."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from pi_memlint.decoding import Source, decode
from pi_memlint.errors import UnreadableError
from pi_memlint.hazards import conflict
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Anonymise, Change, Edit
from pi_memlint.patterns import pattern

_MARK = pattern(r"\[REDACTED_([A-Z]+)(?:_(\d{1,9}))?\]")


class Marks:
    """Gives each personal value a mark of its own, after those that memory has already."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._given: dict[tuple[str, str], str] = {}

    def fill_in(self, workspace: Workspace, changes: Sequence[Change]) -> list[Change]:
        return [self._edit(workspace, c) if isinstance(c, Anonymise) else c for c in changes]

    def _edit(self, workspace: Workspace, change: Anonymise) -> Edit:
        path, span, label = change
        key = label, workspace.files[path].raw(span).casefold()
        if key not in self._given:
            self._highest[label] += 1
            number = self._highest[label]
            self._given[key] = f"[REDACTED_{label}{f'_{number}' if number > 1 else ''}]"
        return Edit(path, span, self._given[key])

    @cached_property
    def _highest(self) -> Counter[str]:
        highest = Counter[str]()
        for file in self._workspace.files.values():
            for label, number in _MARK.findall(file.text):
                highest[label] = max(highest[label], int(number or 1))
        return highest


def can_change(workspace: Workspace, change: Change) -> bool:
    """Whether the file that a change is for can take it without damage."""
    file = workspace.files.get(change.path)
    if file is None:
        return True
    if file.source is None or not survives_saving(file) or file.derived(has_conflict):
        return False
    return not (file.source.is_a_guess and isinstance(change, Edit) and not change.text.isascii())


def has_conflict(file: MemoryFile) -> bool:
    """Whether it has conflict markers. Those in a code block count only while git is merging."""
    is_merging = file.blob is not None and file.blob.is_unmerged
    return bool(conflict.find(file.text, () if is_merging else file.document.code_blocks))


def in_order(text: str, edits: Iterable[Edit]) -> list[Edit]:
    """Edits of one text from first to last. One that appends a line ends the last line first."""

    def appends_a_line(edit: Edit) -> bool:
        return edit.span[0] == len(text) and edit.text.endswith("\n")

    ordered = sorted(edits, key=lambda edit: (edit.span, appends_a_line(edit)))
    if text and not text.endswith("\n") and (first := next(filter(appends_a_line, ordered), None)):
        ordered[ordered.index(first)] = first._replace(text=f"\n{first.text}")
    return ordered


def source_at(workspace: Workspace, path: str) -> Source | None:
    """The text of any file of the project. An absent one is empty, and an unreadable one None."""
    if file := workspace.files.get(path):
        return file.source
    with suppress(UnreadableError):
        return decode(workspace.view.read_if_present(path) or b"")
    return None


def survives_saving(file: MemoryFile) -> bool:
    """Whether saving its text again gives the same bytes."""
    return file.source is not None and (file.source.certain or file.source.restores(file.data))
