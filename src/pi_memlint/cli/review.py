"""The commands that show the notes in doubt: `review` and `brief`."""

from argparse import ArgumentParser, Namespace

from pi_memlint.cli import console
from pi_memlint.cli.options import add_common, add_examples, add_scope, open_linter
from pi_memlint.errors import UserError
from pi_memlint.review.brief import brief, brief_rows, warnings_in
from pi_memlint.review.listing import as_data, as_text
from pi_memlint.review.queue import build_queue


def configure_review(parser: ArgumentParser) -> None:
    add_scope(parser)
    parser.add_argument("--format", choices=("text", "json"), help="print the queue; ask nothing")
    parser.add_argument("--no-baseline", action="store_true", help="include accepted findings")
    add_common(parser)
    add_examples(
        parser,
        """
        pi-memlint review
        pi-memlint review .pi/memory/MEMORY.md
        pi-memlint review --format json            A work list for your agent
        """,
    )


def run_review(options: Namespace) -> int:
    if not (options.format or console.is_interactive()):
        raise UserError(
            "`review` needs a terminal. In a script, list the queue with `--format text` or "
            "`json`, and use `renew` and `archive`."
        )
    with open_linter(options, options.paths) as linter:
        workspace = linter.open()
        items = build_queue(linter, workspace, use_baseline=not options.no_baseline)
        run = linter.run_on(workspace)
        console.tell(*(f"pi-memlint: {note}" for note in linter.report(workspace, []).notes))
        if options.format == "json":
            console.show_json({"version": 1, "items": [as_data(item, run) for item in items]})
        elif not items:
            console.tell("Nothing to review: no entry is in doubt.")
        elif options.format:
            console.show(as_text(items, run))
        else:
            from pi_memlint.cli.review_screen import Review

            Review(linter, workspace).walk_through(items)
    return 0


def configure_brief(parser: ArgumentParser) -> None:
    add_scope(parser)
    add_common(parser)
    add_examples(
        parser,
        """
        pi-memlint brief
        pi-memlint brief --global
        """,
    )


def run_brief(options: Namespace) -> int:
    with open_linter(options, options.paths) as linter:
        workspace = linter.open()
        console.show(brief(brief_rows(warnings_in(linter, workspace), linter.run_on(workspace))))
    return 0
