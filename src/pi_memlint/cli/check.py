"""The `check` command."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from typing import TypeVar

from pi_memlint import paths, report
from pi_memlint.api import EngineLinter
from pi_memlint.cli import console
from pi_memlint.cli.options import (
    add_common,
    add_examples,
    add_scope,
    add_selection,
    open_engine,
    selection,
)
from pi_memlint.cli.reminders import without_repeats
from pi_memlint.engine.core import Engine
from pi_memlint.errors import UserError
from pi_memlint.git import revisions
from pi_memlint.git.repository import Repository
from pi_memlint.model import Report
from pi_memlint.views.layers import MAX_BYTES

T = TypeVar("T")
_LONG_SCAN = 100
_SHALLOW = (
    "warning: this clone is shallow, so older commits were not checked; "
    "`git fetch --unshallow` gets them."
)


def configure_check(parser: ArgumentParser) -> None:
    add_scope(parser)
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--staged", action="store_true", help="check the commit being made")
    what.add_argument(
        "--since", metavar="REV", help="leave out the warnings that are older than this branch"
    )
    what.add_argument("--ref", metavar="REV", help="check a commit's tree")
    what.add_argument(
        "--stdin-filename", metavar="PATH", help="check standard input as if it were saved at PATH"
    )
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
    add_examples(
        parser,
        """
        pi-memlint check                            All memory, the ignored files too
        pi-memlint check --staged                   The commit being made
        pi-memlint check --since origin/main        What a pull request brings
        pi-memlint check --range origin/main..HEAD  Every commit of a branch
        pi-memlint check --format sarif --output memlint.sarif
        """,
    )


def run_check(options: Namespace) -> int:
    is_history = options.range is not None or options.history or options.pre_push
    is_in_git = is_history or options.staged or (options.ref, options.since) != (None, None)
    if options.is_global and is_in_git:
        raise UserError("--global checks files on disk, and cannot be combined with a git option.")
    proposed = options.stdin_filename
    if proposed is not None and (options.paths or not proposed):
        raise UserError("--stdin-filename takes the one path to check, and no other may be named.")
    # Git passes a pre-push hook the remote's name and address.
    named = () if options.pre_push else [proposed] if proposed else options.paths
    must_exist = not (is_history or proposed) and options.ref is None
    with open_engine(options, named, must_exist=must_exist) as engine:
        result = _check_commits(engine, options) if is_history else _check_files(engine, options)
    is_hook = options.staged or options.pre_push
    is_for_a_person = options.format in ("text", "concise") and not options.output
    shown = without_repeats(result, engine) if options.staged and is_for_a_person else result
    console.show_report(shown, options.format, options.output, is_hook=is_hook)
    if options.format == "github" and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        console.add_table(result, summary)
    return 0 if result.passed else 1


def _check_files(engine: Engine, options: Namespace) -> Report:
    chosen = selection(options)
    return EngineLinter(engine).check(
        options.staged,
        options.since,
        ref=options.ref,
        proposed=_standard_input(engine, options.stdin_filename)
        if options.stdin_filename
        else None,
        select=chosen.select,
        ignore=chosen.ignore,
        baseline=chosen.use_baseline,
        fail_on=options.fail_on,
        edits=options.format in report.FORMATS_WITH_EDITS,
    )


def _standard_input(engine: Engine, name: str) -> dict[str, bytes]:
    """Standard input, as the file that the user named."""
    path = os.path.join(engine.location.root, paths.to_native(engine.location.scope[0]))
    if os.path.isdir(path):
        raise UserError(f"{name} is a folder; --stdin-filename names a file.")
    engine.cache.make_read_only()
    return {path: sys.stdin.buffer.read(MAX_BYTES + 1) if sys.stdin else b""}


def _check_commits(engine: Engine, options: Namespace) -> Report:
    from pi_memlint.engine.commit_scan import check_commits

    chosen, repository = selection(options), engine.git("checking history")
    wanted = (
        _pushed(engine, repository, options.paths)
        if options.pre_push
        else _named(repository, options)
    )
    result = check_commits(engine, wanted, chosen, _with_progress, is_push=options.pre_push)
    notices = list(result.notices)
    if repository.shallow and not options.pre_push:
        notices.append(_SHALLOW)
    if not (result.files or result.findings or options.pre_push):
        there = " at the paths named" if engine.location.scope else ""
        notices.append(f"no memory was added or changed{there} in these commits.")
    return result._replace(notices=tuple(notices))


def _named(repository: Repository, options: Namespace) -> list[str]:

    return (
        revisions.whole_history(repository)
        if options.history
        else revisions.in_range(repository, options.range)
    )


def _pushed(engine: Engine, repository: Repository, remote_and_address: list[str]) -> list[str]:

    push = revisions.from_pre_commit(os.environ)
    if push is None:
        has_input = sys.stdin and not console.is_interactive() and "PRE_COMMIT" not in os.environ
        hook_input = paths.from_bytes(sys.stdin.buffer.read()) if has_input else ""
        push = revisions.from_git(hook_input, *remote_and_address[:2])
        # Git gives a hook no input when there is nothing to push, but it does name the remote.
        if not (push.updates or (has_input and push.remote)):
            return revisions.of_head(repository)
    return revisions.unpushed(repository, push, engine.state_folder)


def _with_progress(history: Sequence[T]) -> Iterable[T]:
    if len(history) < _LONG_SCAN or not console.has_screen(for_progress=True):
        return history
    from rich.progress import track

    screen = console.screen(for_progress=True)
    return track(history, "Scanning commits", console=screen, transient=True)
