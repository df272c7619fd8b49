"""Values in a table's column whose heading is a cue."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator

from pi_memlint.lazy import pattern
from pi_memlint.secrets.cues import Cue, Cues, Family
from pi_memlint.secrets.hits import Hit
from pi_memlint.secrets.judge import Judge
from pi_memlint.secrets.values import read_value

_RULE = pattern(r"\n[ \t]*+\|?[ :]*+-++[ :]*+\|[ :|-]*+(?=\n)")
_ROW = pattern(r"\n([^\n|]*+\|[^\n]*+)")
_LONGEST_HEADING = 120


def find_in_tables(text: str, found: list[Cue], cues: Cues, judge: Judge) -> Iterator[Hit]:
    starts = [cue.start for cue in found]
    read_up_to = 0
    for rule in _RULE.finditer(text):
        if rule.start() < read_up_to:
            continue
        header = text.rfind("\n", 0, rule.start()) + 1
        columns: dict[int, Family] = {}
        for number, (start, end) in enumerate(_cells(text, header, rule.start())):
            for cue in found[bisect_left(starts, start) : bisect_left(starts, end)]:
                if end - start <= _LONGEST_HEADING and cues.is_meant(text, cue):
                    columns[number] = cue.family
        read_up_to = rule.end()
        while columns and (row := _ROW.match(text, read_up_to)):
            read_up_to = row.end()
            for number, (start, _) in enumerate(_cells(text, *row.span(1))):
                family = columns.get(number)
                value = read_value(text, start) if family else None
                if family and value and judge.accepts(text, family, value, "stated"):
                    yield value.start, value.end, family.kind, False


def _cells(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for number, cell in enumerate(text[start:end].split("|")):
        if number or cell.strip():
            yield start, start + len(cell)
        start += len(cell) + 1
