"""The commands that show the notes in doubt: `review` and `brief`."""

import shlex
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from pi_memlint.cli import console
from pi_memlint.cli.options import add_common, add_examples, add_scope, open_engine
from pi_memlint.cli.review_screen import Review
from pi_memlint.engine.checks import report_on
from pi_memlint.errors import UserError
from pi_memlint.review.brief import brief, brief_rows, warnings_in
from pi_memlint.review.listing import as_text, review_items
from pi_memlint.review.prompt import NOTHING_TO_DO, prompt_rows, review_prompt
from pi_memlint.review.queue import build_queue


def configure_review(parser: ArgumentParser) -> None:
    add_scope(parser)
    parser.add_argument(
        "--format", choices=("text", "json", "prompt"), help="print the queue; ask nothing"
    )
    parser.add_argument("--all", action="store_true", help="add every entry that has no verdict")
    parser.add_argument("--limit", type=_count, metavar="N", help="keep only the first N entries")
    parser.add_argument("--no-baseline", action="store_true", help="include accepted findings")
    add_common(parser)
    add_examples(
        parser,
        """
        pi-memlint review
        pi-memlint review .pi/memory/MEMORY.md
        pi-memlint review --all --limit 10 --format prompt    A task for any agent
        """,
    )


def run_review(options: Namespace) -> int:
    if not (options.format or console.is_interactive()):
        raise UserError(
            "`review` needs a terminal. In a script, list the queue with `--format text` or "
            "`json`, and use `verify`, `renew` and `archive`."
        )
    with open_engine(options, options.paths) as engine:
        workspace = engine.open()
        whole = build_queue(engine, workspace, not options.no_baseline, everything=options.all)
        queue, run = whole[: options.limit], engine.run_on(workspace)
        console.tell(*(f"pi-memlint: {note}" for note in report_on(engine, workspace, []).notices))
        if options.format == "json":
            console.show_json({"version": 1, "items": review_items(queue, run)})
        elif options.format == "prompt":
            given = shlex.join(word for word in options.arguments if word != "--global")
            task = review_prompt(prompt_rows(queue, run), len(whole), engine.location, given)
            console.show(task if queue else f"{NOTHING_TO_DO}\n")
        elif not queue:
            reason = "every entry has a verdict" if options.all else "no entry is in doubt"
            console.tell(f"Nothing to review: {reason}.")
        elif options.format:
            console.show(as_text(queue, run))
        else:
            Review(engine, workspace).walk_through(queue)
    return 0


def _count(written: str) -> int:
    if not (written.isdecimal() and int(written)):
        raise ArgumentTypeError("it takes a number from 1 up")
    return int(written)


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
