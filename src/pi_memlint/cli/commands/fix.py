"""`pi-memlint fix`."""

import sys
from argparse import ArgumentParser, Namespace

from pi_memlint.cli import console
from pi_memlint.cli.options import add_common, add_scope, add_selection, open_session, selection
from pi_memlint.cli.reporting import build_report, print_report
from pi_memlint.cli.writing import commit_draft, staging_advice
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.engine.runner import evaluate
from pi_memlint.memory.workspace import Workspace
from pi_memlint.repair.diff import render_diff
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.fixing import Fixed, fix_all
from pi_memlint.text import plural

EXAMPLES = """
  pi-memlint fix                           Apply the fixes that only add to a file
  pi-memlint fix --unsafe --diff           Show every fix, and change nothing
  pi-memlint fix --unsafe --select secret  Redact secrets
"""
_FILES_NAMED = 6


def configure(parser: ArgumentParser) -> None:
    add_scope(parser)
    parser.add_argument(
        "--diff", action="store_true", help="show the changes instead of making them"
    )
    parser.add_argument("--unsafe", action="store_true", help="also remove, reword and rename")
    add_selection(parser)
    add_common(parser)


def execute(options: Namespace) -> int:
    chosen = selection(options)
    with open_session(options, options.paths) as session:
        draft = Draft(session, session.working_tree())

        def find(workspace: Workspace) -> list[Outcome]:
            # A file that a fix has renamed or created is still within what the user named.
            return [
                outcome
                for outcome in evaluate(workspace, chosen)
                if session.location.covers(outcome.problem.path)
                or (outcome.file and outcome.problem.path not in draft.base.files)
            ]

        fixed = fix_all(draft, find, unsafe=options.unsafe)
        if options.diff:
            console.show(render_diff(fixed.draft, console.style_for(sys.stdout)))
            console.tell(_summary(fixed, "Would fix"))
            result = build_report(session, draft.base, find(draft.base))
        else:
            commit_draft(
                session, fixed.draft, "fix", _summary(fixed, "Fixed"), *_if_tracked(fixed.draft)
            )
            remaining = [_as_it_stands(outcome, options) for outcome in fixed.remaining]
            result = build_report(session, fixed.draft.workspace, remaining)
            if result.findings:
                console.tell("")
            print_report(result)
        return int(result.fails(options.fail_on or draft.base.settings.fail_on))


def _summary(fixed: Fixed, verb: str) -> str:
    draft = fixed.draft
    files = [
        draft.workspace.shown(path)
        for path in draft.changed_in_project()
        if draft.files[path] is not None
    ]
    if not files:
        return "Nothing to fix."
    rules = ", ".join(f"{count:,} {rule}" for rule, count in sorted(fixed.counts.items()))
    where = ", ".join(files) if len(files) <= _FILES_NAMED else plural(len(files), "file")
    return f"{verb} {plural(fixed.counts.total(), 'finding')} ({rules}) in {where}."


def _if_tracked(draft: Draft) -> list[str]:
    """Until they are staged again, a commit would still have the old text."""
    is_tracked = any(path in draft.base.view.tracked for path in draft.changed())
    return staging_advice(draft) if is_tracked else []


def _as_it_stands(outcome: Outcome, options: Namespace) -> Outcome:
    """A fix that was tried and could not be made is not offered again."""
    fix = outcome.problem.fix
    if fix and not options.unsafe and (not fix.safe or fix.plan(True) != fix.plan(False)):
        return outcome._replace(problem=outcome.problem._replace(fix=fix._replace(safe=False)))
    return outcome._replace(problem=outcome.problem._replace(fix=None))
