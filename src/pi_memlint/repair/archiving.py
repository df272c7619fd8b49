"""Moves entries into their store's `local/`: to its archive, or to where they stay in use."""

import re
from collections.abc import Sequence

from pi_memlint import paths
from pi_memlint.edits.ignore_files import keep_ignored
from pi_memlint.edits.indexes import drop_row, moved_links
from pi_memlint.errors import UserError
from pi_memlint.markdown.document import Entry
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import REDACTED, REDACTED_IN_A_NAME, Edit
from pi_memlint.repair.context import Context
from pi_memlint.repair.cuts import with_spacing
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.fixing import tidy_indexes
from pi_memlint.repair.naming import free_paths
from pi_memlint.repair.visibility import require_hidden
from pi_memlint.stores.layout import CURRENT
from pi_memlint.text import complement, count_lines, line_end, merged, plural


def archive(draft: Draft, file: MemoryFile, *entries: Entry) -> list[str]:
    """Move entries of one file to the archive, and return sentences on where they went."""
    if file.role == "instructions":
        shown = draft.run.shown(file.path)
        raise UserError(f"{shown} is an instruction file, which has no archive. Edit it instead.")
    if file.is_one_note:
        target = move_file(draft, file, "archive")
    else:
        target = move_entries(draft, file, entries, "archive", f"## Archived {draft.run.today}\n\n")
    said = [
        f'Moved "{file.title(entry)}" ({plural(count_lines(file.raw(entry.span)), "line")}) '
        f"to {draft.run.shown(target)}."
        for entry in entries
    ]
    return said + _dangling_links(draft, file) if file.is_one_note else said


def move_file(draft: Draft, file: MemoryFile, subfolder: str) -> str:
    """Move a whole file into `local/` with the words of its index rows, and return where to."""
    target = next(free_paths(draft, _private_folder(draft, file, subfolder), _stem(file)))
    rows = _index_rows(draft, file)
    listed = [draft.workspace.files[row.path].raw(row.span).strip() for row in rows]
    remarks = [f"\nListed in the index as: {row}\n" for row in listed]
    gap = "\n" if remarks and not file.text.endswith("\n") else ""
    draft.compose(file.path, [(0, len(file.text)), gap, *remarks], target, keeps_review=False)
    draft.put(file.path, None)
    _finish(draft, file, target, rows, 0)
    return target


def move_entries(
    draft: Draft, file: MemoryFile, entries: Sequence[Entry], subfolder: str, heading: str
) -> str:
    """Move entries, under a `heading`, to a private file in `local/`, and return that file."""
    folder, view = _private_folder(draft, file, subfolder), draft.workspace.view
    names = (
        f"{folder}/{name}"
        for name in paths.numbered(_stem(file) if subfolder else f"held-from-{_stem(file).lower()}")
    )
    # Ignore rules do nothing for a file that git tracks already.
    target = next(name for name in names if name not in view.tracked)
    draft.require_known_encoding(file.path)
    end, source = len(draft.source(target).text), draft.source(file.path)
    spans = sorted((entry.start, line_end(file.text, entry.end)) for entry in entries)
    context, moved = Context(file), spans
    staying = complement(moved, len(file.text))
    left_behind = "".join(f"\n{file.raw(span)}\n" for span in context.definitions_for(staying))
    spans = context.with_leads(spans)
    definitions = context.definitions_for(spans)
    # A footnote that only these entries use is as private as they are.
    rest = complement(merged([*moved, *definitions]), len(file.text))
    unused = set(definitions).difference(context.definitions_for(rest))
    spans += definitions
    text = "\n\n".join(source.original(span).replace("\r\n", "\n") for span in spans)
    title = "" if end else f"# {'Archive of' if subfolder else 'Held back from'} {file.name}\n"
    removals = [Edit(file.path, with_spacing(file.text, entry.span), "") for entry in entries]
    removals += (Edit(file.path, with_spacing(file.text, span), "") for span in sorted(unused))
    if left_behind:
        removals.append(Edit(file.path, (len(file.text),) * 2, left_behind))
    addition = Edit(target, (end, end), f"{title}\n{heading}{text}\n")
    _finish(draft, file, target, [addition, *removals], end)
    return target


def _private_folder(draft: Draft, file: MemoryFile, subfolder: str) -> str:
    if file.store is None or file.role == "archive":
        raise UserError(f"{draft.run.shown(file.path)} is archived already.")
    folder = draft.workspace.view.real_path(paths.join(file.store.local, subfolder))
    if folder is None:
        raise UserError(f"{file.store.local} is a link that leaves the project.")
    return folder


def _stem(file: MemoryFile) -> str:
    return paths.stem_of(file.name).replace(REDACTED, REDACTED_IN_A_NAME)


def _finish(draft: Draft, file: MemoryFile, target: str, edits: Sequence[Edit], start: int) -> None:
    """Make the edits, and keep the target private. Its moved text begins at `start`."""
    assert file.store
    mode = draft.mode_of(file.path)
    draft.apply(
        [*keep_ignored(draft.workspace.view, file.layout, file.store.local, target), *edits]
    )
    moved = draft.workspace.files.get(target)
    if moved and moved.role != "archive":
        draft.apply(moved_links(draft.workspace.view, moved, file.place, start))
    if draft.original(target) is None:
        draft.put(target, draft.files[target], mode)
    tidy_indexes(draft)
    require_hidden(draft, target)


def _index_rows(draft: Draft, file: MemoryFile) -> list[Edit]:
    content = draft.workspace.store_with(file)
    return [
        edit
        for index in content.with_role("index")
        for link in content.linker.links(index)
        if link.file is file
        for edit in drop_row(content, index, link)
    ]


def _dangling_links(draft: Draft, file: MemoryFile) -> list[str]:
    """A sentence on the notes that still point at an archived file."""
    names = {paths.stem_of(file.place), file.raw(file.document.name or (0, 0))} - {""}
    wiki = re.compile(rf"(?i)\[\[(?:{'|'.join(map(re.escape, names))})(?:\.md)?[\]|#]")
    places = [
        f"{draft.run.shown(other.path)}:{other.lines.number(offset)}"
        for content in draft.workspace.stores
        if content.store == file.store
        for other in content.with_role(*CURRENT)
        for offset in sorted(
            {link.span[0] for link in content.linker.links(other) if link.path == file.place}
            | {match.start() for match in wiki.finditer(other.text)}
        )
    ]
    return [f"These still link to it: {', '.join(dict.fromkeys(places))}."] if places else []
