"""Paths that memory names and git has since removed."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from pi_memlint import paths
from pi_memlint.checks.scopes import rule
from pi_memlint.memory.ages import entry_date
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Edit, Problem, Span, unsafe_fix
from pi_memlint.stores.layout import CURRENT

if TYPE_CHECKING:
    from pi_memlint.history.removed_paths import Departures


class Mention(NamedTuple):
    file: MemoryFile
    span: Span
    base: str
    """The folder that it is read from: the project's, or the root."""
    path: str


@rule
def dead_reference(workspace: Workspace) -> Iterator[Problem]:
    mentions = [
        mention
        for file in workspace.with_role(*CURRENT)
        for mention in _unresolved(workspace, file)
    ]
    departures = departures_of(workspace, {mention.path for mention in mentions})
    if departures is None:
        return
    listing = paths.nfc("".join(f"/{path}/\0" for path in workspace.view.tracked))
    # Someone who writes `db/pool.py` may mean any file that ends so.
    absent = {
        m.path for m in mentions if m.path in departures.gone and f"/{_written(m)}/" not in listing
    }
    # `gone` may hold too much, and how much depends on the cache.
    dead = {p for p in absent if departures.removed_on(p) and not _is_present(workspace, p)}
    suspects = [mention for mention in mentions if mention.path in dead]
    reported: set[tuple[str, Span]] = set()
    for mention in _true_when_written(workspace, departures, suspects):
        if (mention.file.path, mention.span) not in reported:
            reported.add((mention.file.path, mention.span))
            yield _problem(workspace, departures, mention)


def departures_of(workspace: Workspace, candidates: set[str]) -> "Departures | None":
    """History for those candidates that git may have removed, or None if there is none."""
    view, repository = workspace.view, workspace.view.repository
    if not (candidates and repository and view.commit):
        return None
    from pi_memlint.history.deletion_filter import possibly_removed, with_folders

    gone: set[str] | None = None
    with repository.unless_unfetched("which files were deleted"):
        gone = possibly_removed(repository, view.commit, workspace.analyser.cache, candidates)
    if gone is None:
        return None
    if view.moment != "committed":
        staged = with_folders(paths.nfc(c.path) for c in repository.staged if c.status == "D")
        gone |= {path for path in candidates if paths.nfc(path) in staged}
    if not gone:
        return None
    from pi_memlint.history.removed_paths import Departures

    return Departures(workspace, repository, gone)


def _unresolved(workspace: Workspace, file: MemoryFile) -> Iterator[Mention]:
    for span in file.document.mentions:
        written = paths.nfc(file.raw(span))
        readings = {base: paths.resolve(base, written) for base in (file.layout.folder, "")}
        if not any(path is None or workspace.view.tracked.has(path) for path in readings.values()):
            yield from (Mention(file, span, base, path) for base, path in readings.items() if path)


def _written(mention: Mention) -> str:
    return paths.relative_to(mention.path, mention.base)


def _is_present(workspace: Workspace, path: str) -> bool:
    """Untracked on purpose, as a `.env` that was once committed by mistake."""
    view = workspace.view
    return view.has(path) or view.is_ignored(path) or view.is_ignored(f"{path}/")


def _true_when_written(
    workspace: Workspace, departures: "Departures", suspects: list[Mention]
) -> Iterable[Mention]:
    """By commit order where the line is committed, else by its entry's date."""
    from pi_memlint.history.line_origins import Origins, last_saved

    origins = Origins(workspace, list(dict.fromkeys(mention.file for mention in suspects)))
    committed = []
    for mention in suspects:
        file = mention.file
        if origin := origins.of_line(file, file.raw(file.lines.around(mention.span[0]))):
            committed += [(origin.commit, mention)] if origin.day else []
            continue
        entry = file.entry_at(mention.span[0])
        day = (entry and entry_date(entry, workspace.today)) or last_saved(workspace, file)
        if departures.existed_on(mention.path, day):
            yield mention
    existed = departures.existed_in((commit, mention.path) for commit, mention in committed)
    yield from (mention for commit, mention in committed if (commit, mention.path) in existed)


def _problem(workspace: Workspace, departures: "Departures", mention: Mention) -> Problem:
    file, span = mention.file, mention.span
    named = f"`{file.quote(span, 120)}`"
    new_path = departures.new_names.get(mention.path)
    if new_path is None:
        day = departures.removed_on(mention.path)
        advice = "Update or archive the entry. To keep it as history, strike the text through."
        return Problem(file.path, f"{named} was deleted{f' on {day}' if day else ''}", advice, span)
    base = mention.base if paths.is_within(new_path, mention.base) else ""
    relative = workspace.analyser.mask_name(paths.relative_to(new_path, base))
    new_name = paths.like(file.raw(span), relative)
    return Problem(
        file.path,
        f"{named} was renamed to `{new_name}`",
        "Write the new name, and check that the rest still holds.",
        span,
        fix=unsafe_fix(Edit(file.path, span, new_name)),
    )
