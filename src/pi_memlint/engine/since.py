"""Judges a branch: of the warnings and infos, only those that are new since its merge base."""

from pi_memlint.engine.core import Engine
from pi_memlint.engine.outcomes import Outcome, new_beside
from pi_memlint.errors import UserError
from pi_memlint.git import log
from pi_memlint.git.repository import Repository
from pi_memlint.memory.workspace import Workspace
from pi_memlint.stores.search import places_around
from pi_memlint.views.view import before_staging


def merge_base(repository: Repository, revision: str) -> str:
    """The commit at which HEAD left the history of `revision`."""
    other = repository.require_commit(revision)
    if base := repository.head and repository.output("merge-base", other, repository.head):
        return base
    hint = (
        " This clone is shallow; `git fetch --unshallow` gets the rest."
        if repository.shallow
        else ""
    )
    raise UserError(f"`{revision}` and HEAD have no commit in common.{hint}")


def new_since(engine: Engine, now: Workspace, outcomes: list[Outcome], base: str) -> list[Outcome]:
    """The errors, and what of the other outcomes the commit `base` did not have."""
    repository = engine.git("--since")
    rules = {outcome.rule for outcome in outcomes if outcome.severity != "error"}
    if not rules:
        return outcomes
    moves: dict[str, str] = {}
    with repository.unless_missing("which files were moved"):
        moves = {new: old for old, new in log.renames_since(repository, base).items()}
    # What git ignores belongs to no branch, so it is taken to have been there already.
    unstaged = [p for p in now.files if now.view.is_private(p) and not now.view.is_ignored(p)]
    view = before_staging(repository, base, without=unstaged)
    run, places = engine.run_on(now), now.places.joined(places_around(view.tracked))
    then = engine.load(view, now.settings, places)
    what_is_new = new_beside(engine.find_by(then, rules), run, lambda path: moves.get(path, path))
    return list(filter(None, (o if o.severity == "error" else what_is_new(o) for o in outcomes)))
