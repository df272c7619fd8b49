"""`check --range`, `--history` and `--pre-push`."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence

from pi_memlint import paths
from pi_memlint.cli import console
from pi_memlint.cli.options import selection
from pi_memlint.engine.commit_scan import HISTORY_RULES, HistoryScan
from pi_memlint.engine.masking import Masker
from pi_memlint.engine.runner import without_accepted
from pi_memlint.errors import UserError
from pi_memlint.git import revisions
from pi_memlint.git.repository import Repository
from pi_memlint.history.log import Commit
from pi_memlint.linter import Session
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Report
from pi_memlint.views import view as views

_LONG_SCAN = 100
_SHALLOW = (
    "warning: this clone is shallow, so older commits were not checked; "
    "`git fetch --unshallow` gets them."
)


def check_history(session: Session, options: Namespace) -> tuple[Workspace, Report]:
    chosen, repository = selection(options), session.repository("checking history")
    if chosen.select and set(chosen.select).isdisjoint(HISTORY_RULES):
        raise UserError(f"history is checked only for {' and '.join(HISTORY_RULES)}; select one.")
    wanted = _revisions(repository, options)
    if repository.bare:
        # HEAD of a bare repository may name a branch that nobody has pushed.
        tips = (repository.commit_id(tip) for tip in revisions.tips_of(repository, wanted))
        newest = repository.head or next(filter(None, tips), None)
        workspace = session.open(views.committed(repository, newest))
    else:
        workspace = session.working_tree()
    covers = session.location.covers
    scan = HistoryScan(workspace, repository, chosen.rules(workspace.settings))
    outcomes = [o for o in scan.run(wanted, _with_progress) if covers(o.problem.path)]
    masker = Masker(workspace, {outcome.file for outcome in outcomes if outcome.file})
    files, notes = sum(map(covers, scan.paths)), []
    if repository.shallow and not options.pre_push:
        notes.append(_SHALLOW)
    if not (files or outcomes or options.pre_push):
        there = " at the paths named" if session.location.scope else ""
        notes.append(f"no memory was added or changed{there} in these commits.")
    outcomes = without_accepted(workspace, outcomes) if chosen.use_baseline else outcomes
    return workspace, Report(masker.findings(outcomes), files, notes)


def _revisions(repository: Repository, options: Namespace) -> list[str]:
    if options.history:
        return revisions.whole_history(repository)
    if options.range is not None:
        return revisions.in_range(repository, options.range)
    if (pushed := revisions.pushed_under_pre_commit(repository, os.environ)) is not None:
        return pushed
    if sys.stdin is None or console.is_interactive() or "PRE_COMMIT" in os.environ:
        # Run by hand, with no push to go by: check what a push of HEAD would send.
        return revisions.pushed_under_pre_commit(repository, {"PRE_COMMIT_TO_REF": "HEAD"}) or []
    hook_input = paths.from_bytes(sys.stdin.buffer.read())
    return revisions.pushed_under_git(repository, hook_input, next(iter(options.paths), None))


def _with_progress(history: Sequence[Commit]) -> Iterable[Commit]:
    if len(history) < _LONG_SCAN or not sys.stderr.isatty():
        return history
    from rich.console import Console
    from rich.progress import track

    return track(history, "Scanning commits", console=Console(stderr=True), transient=True)
