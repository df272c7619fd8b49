"""Moves an entry to its store's `local/archive/`."""

import re

from pi_memlint import paths
from pi_memlint.edits.ignore_files import keep_local_ignored
from pi_memlint.edits.indexes import drop_row
from pi_memlint.errors import UserError
from pi_memlint.markdown.document import Entry
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import REDACTED, Change, Edit, Span
from pi_memlint.patterns import pattern
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.fixing import tidy_indexes
from pi_memlint.repair.naming import free_path
from pi_memlint.repair.visibility import require_hidden
from pi_memlint.text import line_end

_SEPARATOR_AFTER = pattern(r"\s*?^§[ \t]*+(?:\n|\Z)", re.MULTILINE)
_BLANK_LINES = pattern(r"(?:[ \t]*+\n)*+")


def archive(draft: Draft, file: MemoryFile, entry: Entry) -> str:
    """Move the entry to the archive, and return a sentence on where it went."""
    if file.store is None or file.role == "archive":
        raise UserError(f"{draft.run.shown(file.path)} is archived already.")
    folder = draft.workspace.view.real_path(f"{file.store.local}/archive")
    if folder is None:
        raise UserError(f"{file.store.local} is a link that leaves the project.")
    stem = paths.stem_of(file.name).replace(REDACTED, "redacted")
    is_whole_file = (
        entry.span[0] == 0 and entry.dialect in ("topic", "front-matter") and len(file.entries) == 1
    )
    target = free_path(draft, folder, stem) if is_whole_file else f"{folder}/{stem}.md"
    changes: list[Change] = [*keep_local_ignored(draft.workspace.view, file.layout, target)]
    if is_whole_file:
        draft.put(target, file.data, draft.mode_of(file.path))
        draft.put(file.path, None)
        changes += _index_rows(draft, file)
    else:
        changes += [
            _addition(draft, file, entry, target),
            Edit(file.path, _with_spacing(file.text, entry.span), ""),
        ]
    draft.apply(changes)
    if draft.original(target) is None:
        draft.put(target, draft.files[target], draft.mode_of(file.path))
    tidy_indexes(draft)
    require_hidden(draft, target)
    return f'Moved "{file.title(entry)}" to {draft.run.shown(target)}.'


def _index_rows(draft: Draft, file: MemoryFile) -> list[Edit]:
    content = draft.workspace.store_with(file)
    links = (
        (index, link)
        for index in content.with_role("index")
        for link in content.linker.links(index)
    )
    return [
        edit
        for index, link in links
        if link.file is file
        for edit in drop_row(content, index, link)
    ]


def _addition(draft: Draft, file: MemoryFile, entry: Entry, target: str) -> Edit:
    end = len(draft.source(target).text)
    whole_lines = entry.span[0], line_end(file.text, entry.span[1])
    text = draft.source(file.path).original(whole_lines).replace("\r\n", "\n")
    title = "" if end else f"# Archive of {file.name}\n"
    return Edit(target, (end, end), f"{title}\n## Archived {draft.run.today}\n\n{text}\n")


def _with_spacing(text: str, span: Span) -> Span:
    """The entry's lines, and one side of whatever set it apart from its neighbours."""
    start, end = span[0], min(line_end(text, span[1]) + 1, len(text))
    if separator := _SEPARATOR_AFTER.match(text, end):
        end = separator.end()
    elif text[:start].rstrip().endswith("\n§") and not text[end:].strip():
        start = text.rindex("§", 0, start)
    if (start == 0 or text.endswith("\n\n", 0, start)) and (blank := _BLANK_LINES.match(text, end)):
        end = blank.end()
    if end == len(text) and text.endswith("\n\n", 0, start):
        start -= 1
    return start, end
