"""Finds unreviewed text in what a push sends. A merge, a rebase or a pick runs no commit hook."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from pi_memlint.engine.core import Engine
from pi_memlint.engine.outcomes import Outcome, earlier_fingerprints
from pi_memlint.errors import UserError
from pi_memlint.git.repository import Repository
from pi_memlint.git.revisions import boundary_of, tips_of
from pi_memlint.memory.workspace import Workspace
from pi_memlint.rules.scopes import Run
from pi_memlint.stores.search import places_around
from pi_memlint.views.view import committed

PUSH_RULE = "unreviewed-share"
_MOST_BASES = 8


def unreviewed_in_tips(
    engine: Engine, repository: Repository, revisions: Sequence[str]
) -> Iterator[Outcome]:
    """The unreviewed text of each pushed tip that none of the commits under the push has."""
    tips = tips_of(repository, revisions)
    there, reported = [revision for revision in revisions if revision not in tips], set[str]()
    for tip in tips:
        bases = boundary_of(repository, [tip, *there])[:_MOST_BASES]
        if not (bases or repository.output("rev-list", "-1", tip, *there, "--")):
            continue
        workspace = _open(engine, repository, tip, bases)
        if workspace.settings.rules.get(PUSH_RULE) == "off":
            continue
        found = engine.unaccepted(workspace, engine.find_by(workspace, [PUSH_RULE]))
        if not found:
            continue
        run, known = engine.run_on(workspace), set(reported)

        for base in bases:
            with suppress(UserError):
                known.update(
                    o.fingerprint
                    for o in engine.find_by(_open(engine, repository, base, []), [PUSH_RULE])
                )
        for outcome in found:
            if known.isdisjoint(earlier_fingerprints(outcome, run, partial(_former, run))):
                reported.add(outcome.fingerprint)
                yield outcome._replace(commit=tip)


def _former(run: Run, path: str) -> str:
    return run.history.new_commit.former_path(path) or path


def _open(engine: Engine, repository: Repository, commit: str, bases: list[str]) -> Workspace:
    view = committed(repository, commit)
    # Of a whole history, nobody can say which files were added without a review.
    view.parents = bases or None
    return engine.load(view, engine.settings_of(view), places_around(view.tracked))
