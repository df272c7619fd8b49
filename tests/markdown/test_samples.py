"""Whole files in every layout. `⟦date until last day|` opens an expected entry and `⟧` ends it."""

import json
from datetime import date
from pathlib import Path

import pytest

from pi_memlint.dates import Lifetime
from pi_memlint.memory.entries import entry_date, lifetime_fields
from pi_memlint.records.format1 import part_spans
from samples import LAYOUTS, MARK, parse
from support import TODAY


def label(entry):
    written = entry_date(entry, date.fromisoformat(TODAY))
    last_days = [
        Lifetime(*field.numbers).last_day(written)
        if field.kind == "lifetime"
        else date.fromordinal(field.numbers[1])
        for field in lifetime_fields(entry)
    ]
    faults = "".join(f" {field.fault}!" for field in entry.fields if field.fault)
    return f"{written or ''}{f' until {min(last_days)}' if last_days else ''}{faults}"


def with_marks(text, name):
    for entry in reversed(parse(text, name, None).entries):
        start, end = entry.span
        text = f"{text[:start]}⟦{label(entry)}|{text[start:end]}⟧{text[end:]}"
    return text


@pytest.mark.parametrize(("name", "marked"), LAYOUTS)
def test_entries_and_their_dates(name, marked):
    assert with_marks(MARK.sub("", marked), name) == marked


def test_the_cuts_of_format_1_never_move():
    """`format-1-cuts.json` holds the offsets at which the first release cut each sample."""
    pinned = json.loads(Path(__file__).with_name("format-1-cuts.json").read_text("utf-8"))
    texts = {sample.id: (MARK.sub("", sample.values[1]), sample.values[0]) for sample in LAYOUTS}
    for title, offsets in pinned.items():
        text, name = texts[title]
        parts = part_spans(text, parse(text, name, None).cuts)
        assert " ".join(f"{start}-{end}" for start, end in parts) == offsets, title
