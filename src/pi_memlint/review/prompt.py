"""The queue as a task for any agent: how to work through it, and its entries as data."""

import json
import os
from collections.abc import Sequence

from pi_memlint.invocation import command
from pi_memlint.location import Location
from pi_memlint.report.machine import as_data
from pi_memlint.report.terminal import printable
from pi_memlint.review.doubts import WITHHELD, is_unsafe
from pi_memlint.review.listing import review_items
from pi_memlint.review.queue import QueueItem
from pi_memlint.rules.scopes import Run

Row = dict[str, object]

NOTHING_TO_DO = "Nothing is left to review."
_LONGEST_TEXT = 6000
_CHANGES = 3
_IN_A_PROJECT = "Paths are from the repository's root; run the commands below there."
_AT_HOME = "These notes are for all projects: add `--global` to each command, and cite no evidence."
_TEMPLATE = os.path.join(os.path.dirname(__file__), "prompt.txt")


def prompt_rows(items: Sequence[QueueItem], run: Run) -> list[Row]:
    """Each item as JSON data with its note's text, masked."""
    rows = []
    for item, shown in zip(items, review_items(items, run), strict=True):
        file, span = item.note.file, item.note.span
        text = WITHHELD if is_unsafe(file, span) else run.redactor.mask(file.masked(span))
        text = "\n".join(map(printable, text.rstrip().split("\n")))
        text = text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}[cut]"
        row = as_data(shown._replace(changes=shown.changes[:_CHANGES])) | {"text": text}
        rows.append({key: value for key, value in row.items() if value})
    return rows


def review_prompt(rows: Sequence[Row], waiting: int, location: Location, options: str) -> str:
    """The task. `waiting` counts the whole queue, and `options` are those that listed it."""
    again = f"`{command()} review {'--global ' if location.is_home else ''}{options}`"
    is_part = waiting > len(rows)
    lines = "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    with open(_TEMPLATE, encoding="utf-8") as file:
        template = file.read()
    return template.format(
        command=command(),
        where=_AT_HOME if location.is_home else _IN_A_PROJECT,
        again=again,
        count=f"These are the first {len(rows)} of {waiting} entries." if is_part else "Entries:",
        rows=lines.replace("```", "`\\u0060`"),  # No note can then close the fence.
    )
