"""Whole files in every layout. `⟦date until last day|` opens an expected entry and `⟧` ends it."""

import re
from datetime import date
from pathlib import Path

import pytest

from pi_memlint.markdown.parser import parse
from pi_memlint.memory.ages import entry_date, lifetime_fields
from pi_memlint.timing.lifetimes import Lifetime
from support import TODAY

MARK = re.compile(r"⟦[^|]*\||⟧")
SAMPLES = [
    pytest.param(name, marked, id=f"{file.stem}: {title}")
    for file in sorted(Path(__file__).with_name("samples").glob("*.txt"))
    for name, title, marked in re.findall(
        r"^=== (\S+): ([^\n]+)\n(.*?)(?=^=== |\Z)", file.read_text("utf-8"), re.M | re.S
    )
]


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


@pytest.mark.parametrize(("name", "marked"), SAMPLES)
def test_entries_and_their_dates(name, marked):
    assert with_marks(MARK.sub("", marked), name) == marked
