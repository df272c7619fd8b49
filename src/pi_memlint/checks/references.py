"""Paths that memory names and git has since removed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.checks.scopes import Run, file_rule
from pi_memlint.memory.ages import entry_date
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Edit, Problem, Span, unsafe_fix
from pi_memlint.stores.layout import CURRENT


class Mention(NamedTuple):
    """One reading of a path in a note."""

    file: MemoryFile
    span: Span
    base: str
    """The folder that it is read from: the project's, or the root."""
    path: str


def _ask_about_paths(files: Sequence[MemoryFile], run: Run) -> None:
    run.history.removed_among({m.path for file in files for m in _unresolved(run, file)})


@file_rule(*CURRENT, ask_ahead=_ask_about_paths)
def dead_reference(file: MemoryFile, run: Run) -> Iterator[Problem]:
    mentions = list(_unresolved(run, file))
    removed = run.history.removed_among({mention.path for mention in mentions})
    suspects = [
        mention
        for mention in mentions
        if mention.path in removed
        # Someone who writes `db/pool.py` may mean any file that ends so.
        and not run.view.tracked.has_part(paths.relative_to(mention.path, mention.base))
        and not _is_present(run, mention.path)
    ]
    reported: set[Span] = set()
    for mention in _true_when_written(run, suspects):
        if mention.span not in reported:
            reported.add(mention.span)
            yield _problem(run, mention)


def _unresolved(run: Run, file: MemoryFile) -> Iterator[Mention]:
    for span in file.document.mentions:
        written = paths.nfc(file.raw(span))
        readings = {base: paths.resolve(base, written) for base in (file.layout.folder, "")}
        if not any(path is None or run.view.tracked.has(path) for path in readings.values()):
            yield from (Mention(file, span, base, path) for base, path in readings.items() if path)


def _is_present(run: Run, path: str) -> bool:
    """Whether it is untracked on purpose, as a `.env` that was once committed by mistake."""
    view = run.view
    return view.has(path) or view.is_ignored(path) or view.is_ignored(f"{path}/")


def _true_when_written(run: Run, suspects: list[Mention]) -> Iterator[Mention]:
    """Those whose path existed then: by commit order if the line is committed, else by date."""
    if not suspects:
        return
    origins, removed, committed = run.history.origins, run.history.removed, []
    for mention in suspects:
        file = mention.file
        if origin := origins.of_line(file, file.raw(file.lines.around(mention.span[0]))):
            committed += [(origin.commit, mention)] if origin.day else []
            continue
        entry = file.entry_at(mention.span[0])
        day = (entry and entry_date(entry, run.today)) or run.last_saved(file)
        if removed.existed_on(mention.path, day):
            yield mention
    existed = removed.existed_in((commit, mention.path) for commit, mention in committed)
    yield from (mention for commit, mention in committed if (commit, mention.path) in existed)


def _problem(run: Run, mention: Mention) -> Problem:
    file, span, removed = mention.file, mention.span, run.history.removed
    named = f"`{file.quote(span, 120)}`"
    new_path = removed.new_name(mention.path)
    if new_path is None:
        day = removed.removed_on(mention.path)
        advice = "Update or archive the entry. To keep it as history, strike the text through."
        return Problem(file.path, f"{named} was deleted{f' on {day}' if day else ''}", advice, span)
    base = mention.base if paths.is_within(new_path, mention.base) else ""
    relative = run.redactor.mask(paths.relative_to(new_path, base))
    new_name = paths.like(file.raw(span), relative)
    return Problem(
        file.path,
        f"{named} was renamed to `{new_name}`",
        "Write the new name, and check that the rest still holds.",
        span,
        fix=unsafe_fix(Edit(file.path, span, new_name)),
    )
