"""Indexes, links and the summary's version line."""

from collections.abc import Iterator, Sequence
from functools import partial

from pi_memlint import paths
from pi_memlint.checks.scopes import Run, file_rule, store_rule
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.links import Link
from pi_memlint.memory.workspace import StoreContent
from pi_memlint.model import REDACTED, Change, Edit, Fix, Problem, safe_fix
from pi_memlint.patterns import pattern
from pi_memlint.stores.layout import CURRENT, RESERVED_NAMES
from pi_memlint.text import line_end

_VERSION_LINE = pattern(r"\s*+([vV]\d[\d.]*+)[ \t]*+(?:\n|$)")


@store_rule()
def broken_link(content: StoreContent, run: Run) -> Iterator[Problem]:
    for file in content.with_role(*CURRENT):
        if file.document.pointers:
            problems = (
                _link_problem(run, content, file, link) for link in content.linker.links(file)
            )
            yield from filter(None, problems)


@store_rule()
def unindexed_file(content: StoreContent, run: Run) -> Iterator[Problem]:
    indexes = [index for index in content.with_role("index") if index.source]
    if not indexes:
        return
    listed = {link.path for index in indexes for link in content.linker.links(index)}
    omitted = [file for file in content.with_role("topic", "note") if file.place not in listed]
    by_folder = _indexes_by_folder(content, indexes) if omitted else {}
    for file in omitted:
        index = by_folder.get(paths.parent(file.place))
        if index is None or file.name in RESERVED_NAMES or file.error:
            continue
        # A private file's name must not be written into an index that git can see.
        if run.view.is_hidden_from_git(file.path) and not run.view.is_hidden_from_git(index.path):
            continue
        can_list = (file.tracked or not index.tracked) and REDACTED not in file.name
        yield Problem(
            file.path,
            f"{index.name} does not list this file",
            f"Link to it in {index.name}{'' if can_list else ', once git tracks it'}.",
            fix=Fix(True, partial(_listing, content, index, file)) if can_list else None,
        )


@file_rule("summary")
def summary_header(file: MemoryFile, _run: Run) -> Iterator[Problem]:
    first_line = 0, line_end(file.text, 0)
    if file.place != file.layout.summary or file.raw(first_line).rstrip() == "v1":
        return
    version = _VERSION_LINE.match(file.text)
    fix = None if version else safe_fix(Edit(file.path, (0, 0), "v1\n\n"))
    if version and version[1] == "v1" and not file.raw(first_line).strip():
        fix = safe_fix(Edit(file.path, (0, version.start(1)), ""))
    message = "the summary's first line is not `v1`"
    yield Problem(file.path, message, "Make `v1` its first line.", first_line, identity="", fix=fix)


def _link_problem(run: Run, content: StoreContent, file: MemoryFile, link: Link) -> Problem | None:
    if not link.is_missing and (link.file is None or link.file.tracked):
        return None
    is_row = file.role == "index" and link.is_to_memory
    dropping = Fix(False, partial(_dropping, content, file, link))
    if is_row and file.tracked and link.file and not link.file.tracked:
        return Problem(
            file.path,
            f"the tracked index links to `{file.quote(link.span, 120)}`, which git does not track",
            "Commit that file with the index, or take its row out: a clone will not have it.",
            link.span,
            # A file that is only waiting for `git add` keeps its row.
            fix=dropping if run.view.is_ignored(link.file.path) else None,
        )
    if not link.is_missing or (link.kind == "item" and not is_row):
        return None
    named = f"`{file.quote(link.span, 120)}`"
    if is_row:
        advice = "Restore the file, correct the link, or drop the row."
        return Problem(
            file.path,
            f"the index links to {named}, which is missing",
            advice,
            link.span,
            fix=dropping,
        )
    # A clone lacks what git ignores: build output, say, or the writer's own local notes.
    is_absent_on_purpose = file.tracked or not paths.is_within(link.path, content.store.folder)
    if is_absent_on_purpose and run.view.is_ignored(link.path):
        return None
    message = f"the link to {named} leads to no file"
    return Problem(
        file.path, message, "Correct the link, or remove it.", link.span, severity="warning"
    )


def _indexes_by_folder(content: StoreContent, indexes: list[MemoryFile]) -> dict[str, MemoryFile]:
    """The index that answers for each folder: its own, or one that lists a file in it."""
    by_folder: dict[str, MemoryFile] = {}
    for index in indexes:
        listed = (link.file for link in content.linker.links(index) if link.file)
        by_folder |= {paths.parent(file.place): index for file in listed}
    for index in reversed(indexes):
        is_above_store = index.place in content.store.roots
        by_folder[content.store.folder if is_above_store else paths.parent(index.place)] = index
    by_folder.pop(content.store.local, None)
    return by_folder


def _dropping(
    content: StoreContent, index: MemoryFile, link: Link, _unsafe: bool
) -> Sequence[Change]:
    from pi_memlint.edits.indexes import drop_row

    return drop_row(content, index, link)


def _listing(
    content: StoreContent, index: MemoryFile, file: MemoryFile, _unsafe: bool
) -> Sequence[Change]:
    from pi_memlint.edits.indexes import add_row

    title = file.document.name or file.document.title
    return add_row(
        content, index, file.place, file.quote(title) if title else paths.stem_of(file.name)
    )
