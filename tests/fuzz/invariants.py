"""What must hold for any input. The fuzzer and the seeded property tests share these."""

import marshal
from contextlib import suppress
from datetime import date
from itertools import pairwise

from pi_memlint.claims.claim import find_claims
from pi_memlint.dates import LifetimeError, find_dates, parse_lifetime
from pi_memlint.decoding import decode
from pi_memlint.errors import UserError
from pi_memlint.markdown.document import freeze, thaw
from pi_memlint.markdown.parser import Scan
from pi_memlint.memory.entries import entry_date
from pi_memlint.records.format1 import read_list, write_list
from pi_memlint.schemas import json_text

NAMES = ("MEMORY.md", "note.md", "cache--redis,ttl.md", "2026-01-02.md")
ORDERS = (None, "dmy", "mdy")


def assert_within(spans, start, end):
    assert all(start <= first <= last <= end for first, last in spans), (spans, start, end)


def assert_in_order(spans, end):
    assert_within(spans, 0, end)
    assert all(one[1] <= other[0] for one, other in pairwise(spans)), spans


def entries(data):
    text = data.decode(errors="ignore").replace("\r\n", "\n")
    scan = Scan(text, NAMES[len(data) % 4], ORDERS[len(data) % 3], "maybe an index")
    document = scan.document()
    assert thaw(marshal.loads(marshal.dumps(freeze(document)))) == document
    for spans in (document.code_blocks, document.comments, [e.span for e in document.entries]):
        assert_in_order(spans, len(text))
    loose = filter(None, (document.title, document.keywords, document.name))
    assert_within(
        [*loose, *(name for _, name, _ in find_claims(scan)), *(s for _, s in document.pointers)],
        0,
        len(text),
    )
    for entry in document.entries:
        start, end = entry.span
        assert text[start:end].strip()
        assert start == 0 or text[start - 1] == "\n"
        assert_within([entry.title, *(field.value for field in entry.fields)], start, end)
        assert start <= entry.anchor <= len(text)
        assert "\n" in f"\n{text}\n"[entry.anchor : entry.anchor + 2]
        entry_date(entry, date(2026, 6, 15))


def dates(data):
    text = data.decode(errors="ignore")
    found = list(find_dates(text, 0, len(text), ORDERS[len(data) % 3]))
    assert_in_order([written[:2] for written in found], len(text))
    for written in found:
        assert written.fault or date.fromordinal(written.first) <= date.fromordinal(written.last)


def lifetimes(data):
    with suppress(LifetimeError):
        lifetime = parse_lifetime(data.decode(errors="ignore"), hours=len(data) % 2 == 0)
        for start in (date(1970, 1, 31), date(2028, 2, 29), date.max):
            assert lifetime.last_day(start) >= start


def decoding(data):
    if source := decode(data):
        source.text.encode()
        assert source.original((0, len(source.text))) == source.raw
        assert source.restores(data) or not source.certain


def json_positions(data):
    text = data.decode(errors="ignore")
    try:
        pending = [((), json_text.parse(text))]
    except json_text.JsonError as error:
        assert 0 <= error.offset <= len(text)
        return
    positions = json_text.Positions(text)
    assert_within(positions.repeated_keys, 0, len(text))
    for path, value in pending:
        assert json_text.parse(text[slice(*positions.value(path))]) == value
        assert_within([positions.key(path)], 0, len(text))
        if isinstance(value, dict | list):
            members = value.items() if isinstance(value, dict) else enumerate(value)
            pending += [((*path, key), member) for key, member in members]


def records(data):
    with suppress(UserError):
        items = read_list("record", data)
        assert read_list("record", write_list("shared", items)) == items


TARGETS = {
    check.__name__: check
    for check in (entries, dates, lifetimes, decoding, json_positions, records)
}
