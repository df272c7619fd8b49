"""The commands that settle findings: `fix` and `baseline`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from pi_memlint.cli import console
from pi_memlint.cli.options import (
    add_common,
    add_examples,
    add_global,
    add_scope,
    add_selection,
    open_engine,
    selection,
)
from pi_memlint.cli.writing import staging_advice, write_draft
from pi_memlint.engine.checks import report_on
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.memory.workspace import Workspace
from pi_memlint.records.baseline import (
    BASELINE,
)
from pi_memlint.repair.accepting import accept_all
from pi_memlint.repair.diff import render_diff
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.fixing import Fixed, fix_all
from pi_memlint.text import plural

_FILES_NAMED = 6


def configure_fix(parser: ArgumentParser) -> None:
    add_scope(parser)
    parser.add_argument(
        "--diff", action="store_true", help="show the changes instead of making them"
    )
    parser.add_argument("--unsafe", action="store_true", help="also remove, reword and rename")
    add_selection(parser)
    add_common(parser)
    add_examples(
        parser,
        """
        pi-memlint fix                           Apply the fixes that keep a note's meaning
        pi-memlint fix --unsafe --diff           Show every fix, and change nothing
        pi-memlint fix --unsafe --select secret  Redact secrets
        """,
    )


def run_fix(options: Namespace) -> int:
    chosen = selection(options)
    with open_engine(options, options.paths) as engine:
        draft = Draft(engine, engine.open())

        def find(workspace: Workspace) -> list[Outcome]:
            # A file that a fix has renamed or created is still within what the user named.
            return [
                _unless_only_noted(outcome, chosen.select)
                for outcome in engine.find(workspace, chosen)
                if engine.location.covers(outcome.problem.path)
                or (outcome.file and outcome.problem.path not in draft.base.files)
            ]

        fixed = fix_all(draft, find, unsafe=options.unsafe)
        if options.diff:
            console.show(render_diff(fixed.draft, console.style()))
            console.tell(_fix_summary(fixed, "Would fix"))
            result = report_on(engine, draft.base, find(draft.base), chosen)
        else:
            write_draft(
                fixed.draft, options, _fix_summary(fixed, "Fixed"), *_if_tracked(fixed.draft)
            )
            remaining = [_as_it_stands(outcome, options) for outcome in fixed.remaining]
            result = report_on(engine, fixed.draft.workspace, remaining, chosen)
            if result.findings:
                console.tell("")
            console.show_report(result)
        return 0 if result.passed else 1


def _unless_only_noted(outcome: Outcome, selected: Sequence[str]) -> Outcome:
    """The outcome without its fix if it is info, which needs nothing done unless one asks."""
    # Personal data is info once it is committed, but `--unsafe` is how one asks to be rid of it.
    if outcome.severity == "info" and outcome.rule not in (*selected, "personal-data"):
        return outcome._replace(problem=outcome.problem._replace(fix=None))
    return outcome


def _fix_summary(fixed: Fixed, verb: str) -> str:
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


def configure_baseline(parser: ArgumentParser) -> None:
    add_global(parser)
    add_common(parser)
    add_examples(
        parser,
        """
        pi-memlint baseline             Accept what is found today, and drop what has been fixed
        pi-memlint check --no-baseline  See the accepted findings again
        """,
    )


def run_baseline(options: Namespace) -> int:
    with open_engine(options) as engine:
        draft = Draft(engine, engine.open())
        outcomes, dropped = accept_all(draft)
        private = sum(draft.base.view.is_private(outcome.problem.path) for outcome in outcomes)
        said = [*_accepted_counts(len(outcomes) - private, private, dropped), *_cautions(outcomes)]
        write_draft(draft, options, *said, *staging_advice(draft))
    return 0


def _accepted_counts(public: int, private: int, dropped: int) -> list[str]:
    sentences = (
        (public, f"Accepted {{}} in {BASELINE}."),
        (private, "Accepted {} in private files, on this machine only."),
        (dropped, "Dropped {}, now fixed."),
    )
    said = [sentence.format(plural(count, "finding")) for count, sentence in sentences if count]
    return said or ["There is nothing to accept."]


def _cautions(outcomes: list[Outcome]) -> Iterator[str]:
    """Warnings about accepted findings that let text be published."""
    secrets = [outcome for outcome in outcomes if outcome.rule == "secret"]
    if secrets:
        yield f"That includes {plural(len(secrets), 'secret')}, which you should still rotate."
    if tracked := sum(bool(outcome.file and outcome.file.tracked) for outcome in secrets):
        yield (
            f"Warning: the hooks will now let {plural(tracked, 'secret')} be committed and pushed. "
            "If it is not public yet, run `pi-memlint undo`, then `pi-memlint fix --unsafe`."
        )
    if unread := {o.problem.path for o in outcomes if o.rule == "unreviewed-share"}:
        yield f"Warning: this waives the review of {plural(len(unread), 'tracked file')}."
