"""`pi-memlint fix`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from pi_memlint.cli import console
from pi_memlint.cli.options import add_common, add_scope, add_selection, open_linter, selection
from pi_memlint.cli.writing import staging_advice, write_draft
from pi_memlint.engine.outcomes import Outcome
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
    with open_linter(options, options.paths) as linter:
        draft = Draft(linter, linter.open())

        def find(workspace: Workspace) -> list[Outcome]:
            # A file that a fix has renamed or created is still within what the user named.
            return [
                _unless_only_noted(outcome, chosen.select)
                for outcome in linter.find(workspace, chosen)
                if linter.location.covers(outcome.problem.path)
                or (outcome.file and outcome.problem.path not in draft.base.files)
            ]

        fixed = fix_all(draft, find, unsafe=options.unsafe)
        if options.diff:
            console.show(render_diff(fixed.draft, console.style()))
            console.tell(_summary(fixed, "Would fix"))
            result = linter.report(draft.base, find(draft.base), chosen)
        else:
            write_draft(fixed.draft, options, _summary(fixed, "Fixed"), *_if_tracked(fixed.draft))
            remaining = [_as_it_stands(outcome, options) for outcome in fixed.remaining]
            result = linter.report(fixed.draft.workspace, remaining, chosen)
            if result.findings:
                console.tell("")
            console.show_report(result)
        return int(result.fails)


def _unless_only_noted(outcome: Outcome, selected: Sequence[str]) -> Outcome:
    """The outcome without its fix if it is info, which needs nothing done unless one asks."""
    if outcome.severity == "info" and outcome.rule not in selected:
        return outcome._replace(problem=outcome.problem._replace(fix=None))
    return outcome


def _summary(fixed: Fixed, verb: str) -> str:
    draft = fixed.draft
    files = [
        draft.run.shown(path)
        for path in draft.changed_in_project()
        if draft.files[path] is not None
    ]
    if not files:
        return "Nothing to fix."
    rules = ", ".join(f"{count:,} {rule}" for rule, count in sorted(fixed.counts.items()))
    where = ", ".join(files) if len(files) <= _FILES_NAMED else plural(len(files), "file")
    return f"{verb} {plural(fixed.counts.total(), 'finding')} ({rules}) in {where}."


def _if_tracked(draft: Draft) -> list[str]:
    """The `git add` for tracked files, without which a commit would still have the old text."""
    is_tracked = any(path in draft.base.view.tracked for path in draft.changed())
    return staging_advice(draft) if is_tracked else []


def _as_it_stands(outcome: Outcome, options: Namespace) -> Outcome:
    """The outcome without a fix that was tried and could not be made."""
    fix = outcome.problem.fix
    if fix and not options.unsafe and (not fix.safe or fix.plan(True) != fix.plan(False)):
        return outcome._replace(problem=outcome.problem._replace(fix=fix._replace(safe=False)))
    return outcome._replace(problem=outcome.problem._replace(fix=None))
