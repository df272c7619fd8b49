"""The commands that show the notes in doubt: `review` and `brief`."""

from argparse import ArgumentParser, Namespace

from pi_memlint.cli import console
from pi_memlint.cli.options import add_common, add_examples, add_scope, open_engine
from pi_memlint.cli.review_screen import Review
from pi_memlint.engine.checks import report_on
from pi_memlint.errors import UserError
from pi_memlint.review.brief import brief, brief_rows, warnings_in
from pi_memlint.review.listing import as_text, review_item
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
    with open_engine(options, options.paths) as engine:
        workspace = engine.open()
        queue = build_queue(engine, workspace, not options.no_baseline)
        run = engine.run_on(workspace)
        console.tell(*(f"pi-memlint: {note}" for note in report_on(engine, workspace, []).notices))
        if options.format == "json":
            console.show_json({"version": 1, "items": [review_item(item, run) for item in queue]})
        elif not queue:
            console.tell("Nothing to review: no entry is in doubt.")
        elif options.format:
            console.show(as_text(queue, run))
        else:
            Review(engine, workspace).walk_through(queue)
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
    with open_engine(options, options.paths) as engine:
        workspace = engine.open()
        console.show(brief(brief_rows(warnings_in(engine, workspace), engine.run_on(workspace))))
    return 0
