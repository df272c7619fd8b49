"""`pi-memlint check`."""

from __future__ import annotations

from types import SimpleNamespace
from typing import TYPE_CHECKING, cast

from pi_memlint import report
from pi_memlint.cli.options import add_common, add_scope, add_selection, open_session, selection
from pi_memlint.cli.reporting import build_report, print_report
from pi_memlint.engine.runner import evaluate
from pi_memlint.engine.staged import as_on_commit
from pi_memlint.errors import UserError
from pi_memlint.linter import Session
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Report
from pi_memlint.records.kept_copies import keep_copies
from pi_memlint.views import view as views

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

EXAMPLES = """
  pi-memlint check                            All memory, the ignored files too
  pi-memlint check --staged                   The commit being made
  pi-memlint check --range origin/main..HEAD  Every commit of a branch
  pi-memlint check --format sarif --output memlint.sarif
"""
_UNSET = ("ref", "range", "output", "fail_on", "config", "today")
_OFF = ("is_global", "history", "pre_push", "no_baseline", "no_cache")
_DEFAULTS = dict.fromkeys(_UNSET) | dict.fromkeys(_OFF, False)
HOOK_OPTIONS = cast(
    "Namespace",
    SimpleNamespace(**_DEFAULTS, staged=True, format="text", paths=[], select=[], ignore=[]),
)
"""What `--staged` alone parses to, without the time that argparse takes to say so."""


def configure(parser: ArgumentParser) -> None:
    add_scope(parser)
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--staged", action="store_true", help="check the commit being made")
    what.add_argument("--ref", metavar="REV", help="check a commit's tree")
    what.add_argument(
        "--range", metavar="A..B", help="look for secrets and private files in these commits"
    )
    what.add_argument("--history", action="store_true", help="the same for all commits")
    what.add_argument(
        "--pre-push", action="store_true", help="the same for the commits being pushed"
    )
    parser.add_argument(
        "--format",
        choices=report.FORMATS,
        default="text",
        metavar="FORMAT",
        help=", ".join(report.FORMATS),
    )
    parser.add_argument("--output", metavar="FILE", help="write the report to FILE")
    add_selection(parser)
    add_common(parser)


def execute(options: Namespace) -> int:
    is_history = options.range is not None or options.history or options.pre_push
    is_in_git = is_history or options.staged or options.ref is not None
    if options.is_global and is_in_git:
        raise UserError("--global checks files on disk, and cannot be combined with a git option.")
    # Git passes a pre-push hook the remote's name and address.
    named = () if options.pre_push else options.paths
    with open_session(options, named, must_exist=not is_in_git or options.staged) as session:
        if is_history:
            from pi_memlint.cli.history import check_history

            workspace, result = check_history(session, options)
        else:
            workspace, result = _check_tree(session, options)
        is_hook = options.staged or options.pre_push
        print_report(result, options.format, options.output, is_hook=is_hook)
        return int(result.fails(options.fail_on or workspace.settings.fail_on))


def _check_tree(session: Session, options: Namespace) -> tuple[Workspace, Report]:
    chosen = selection(options)
    if options.staged:
        workspace = session.open(views.staged(session.repository("--staged")))
    elif options.ref is not None:
        repository = session.repository("--ref")
        workspace = session.open(
            views.committed(repository, repository.require_commit(options.ref))
        )
    else:
        workspace = session.working_tree()
    keep_copies(workspace)
    outcomes = evaluate(workspace, chosen)
    if options.staged:
        fail_on = options.fail_on or workspace.settings.fail_on
        outcomes = as_on_commit(
            session, workspace, session.repository("--staged"), outcomes, fail_on
        )
    return workspace, build_report(session, workspace, outcomes, is_hook=options.staged)
