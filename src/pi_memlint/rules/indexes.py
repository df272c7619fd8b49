"""Indexes, links and the summary's version line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from pi_memlint import paths
from pi_memlint.edits.indexes import add_row, drop_row, link_target
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.links import Link, has_anchor
from pi_memlint.memory.workspace import StoreContent
from pi_memlint.model import (
    REDACTED,
    Change,
    Edit,
    Fix,
    Problem,
    Span,
    as_one,
    safe_fix,
    unsafe_fix,
)
from pi_memlint.patterns import pattern
from pi_memlint.rules.scopes import Run, file_rule, store_rule
from pi_memlint.stores.layout import CURRENT, RESERVED_NAMES
from pi_memlint.text import line_end

_MOST_ROWS = 10
_VERSION_LINE = pattern(r"\s*+([vV]\d[\d.]*+)[ \t]*+(?:\n|$)")


@store_rule()
def broken_link(content: StoreContent, run: Run) -> Iterator[Problem]:
    for file in content.with_role(*CURRENT):
        if file.document.pointers:
            judged = (
                _link_problem(run, content, file, link) for link in content.linker.links(file)
            )
            inner = (s for _, s in file.document.pointers if file.text.startswith("#", s[0]))
            problems = list(
                filter(None, [*judged, *(_missing_heading(file, s, file) for s in inner)])
            )
            rows = [problem for problem in problems if not problem.severity]
            if len(rows) > _MOST_ROWS:
                yield as_one(rows)
                problems = [problem for problem in problems if problem.severity]
            yield from problems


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
            crowd=content.store.folder,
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
    if not link.is_missing and (link.file is None or link.file.tracked or not file.tracked):
        return _missing_heading(file, link.span, link.file) if link.kind == "link" else None
    is_row = file.role == "index" and link.is_to_memory
    dropping = Fix(False, partial(_dropping, content, file, link))
    if is_row and file.tracked and link.file and not link.file.tracked:
        return Problem(
            file.path,
            f"the tracked index links to `{file.quote(link.span, 120)}`, which git does not track",
            "Share that file, or take its row out: a clone will not have it."
            if run.view.is_ignored(link.file.path)
            else f"Run `git add {run.argument(link.file.path)}`: a clone would not have it.",
            link.span,
            # A file that is only waiting for `git add` keeps its row.
            fix=dropping if run.view.is_ignored(link.file.path) else None,
        )
    if not link.is_missing or (link.kind == "item" and not is_row):
        return None
    named, found = f"`{file.quote(link.span, 120)}`", _namesake(run, content, file, link)
    correction = unsafe_fix(Edit(file.path, link.span, found)) if found else None
    advice = f"The one file of that name is `{found}`; link to that." if found else None
    if is_row:
        message = f"the index links to {named}, which is missing"
        advice = advice or "Restore the file, correct the link, or drop the row."
        return Problem(file.path, message, advice, link.span, fix=correction or dropping)
    # A clone lacks what git ignores: build output, say, or the writer's own local notes.
    is_absent_on_purpose = file.tracked or not paths.is_within(link.path, content.store.folder)
    if is_absent_on_purpose and run.view.is_ignored(link.path):
        return None
    message = f"the link to {named} leads to no file"
    advice = advice or "Correct the link, or remove it."
    return Problem(file.path, message, advice, link.span, severity="warning", fix=correction)


def _namesake(run: Run, content: StoreContent, file: MemoryFile, link: Link) -> str | None:
    """A link to the one file with the missing one's name, if `file` may tell of it."""
    name = paths.name_of(link.path)
    is_hidden = run.view.is_hidden_from_git
    found = [
        f.place for f in content.linker.named(name) if is_hidden(file.path) or not is_hidden(f.path)
    ]
    if not (found or link.is_to_memory):
        found = run.view.tracked.named(name)
    if len(found) != 1 or link.kind != "link" or run.redactor.mask(found[0]) != found[0]:
        return None
    _, mark, heading = file.raw(link.span).partition("#")
    return link_target(file.place, found[0]) + mark + heading


def _missing_heading(file: MemoryFile, span: Span, target: MemoryFile | None) -> Problem | None:
    if not target or has_anchor(target, file.raw(span)):
        return None
    where = "this file" if target.path == file.path else target.name
    message = f"the link to `{file.quote(span, 120)}` names a heading that {where} lacks"
    return Problem(file.path, message, "Correct the link, or remove it.", span, severity="warning")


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
    return drop_row(content, index, link)


def _listing(
    content: StoreContent, index: MemoryFile, file: MemoryFile, _unsafe: bool
) -> Sequence[Change]:
    title = file.document.name or file.document.title
    return add_row(
        content, index, file.place, file.quote(title) if title else paths.stem_of(file.name)
    )
