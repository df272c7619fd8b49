"""Values in a table's column whose heading is a cue: Markdown, CSV, or aligned with spaces."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator

from pi_memlint.model import Span
from pi_memlint.patterns import pattern
from pi_memlint.secrets.cues import Cue, Cues, Family
from pi_memlint.secrets.judge import Connection, Judge
from pi_memlint.secrets.secret import Secret
from pi_memlint.secrets.values import read_value

_RULE = pattern(r"\n[ \t]*+\|?[ :]*+-++[ :]*+\|[ :|-]*+(?=\r?\n)")
_ROW = pattern(r"\n([^\n]++)")
_CELL_BY_DELIMITER = {
    "|": pattern(r"[^|]*+\|?"),
    **{mark: pattern(rf'(?:"[^"]*+")?[^{mark}]*+{mark}?') for mark in ",;\t"},
    "  ": pattern(r" *+(?:[^ ]++ ?)*+ *+"),
}
# With no rule under it, only a line of short names passes for a header.
_NAME = r'"?[^\W\d][\w-]{0,24}+(?: [\w-]{1,16}+){0,2}+"?'
_HEADER = pattern(
    rf"[ ]*+(?:{_NAME}([,;\t]){_NAME}(?:\1{_NAME})*+|{_NAME}(?:(  ) *+{_NAME})++"
    rf"|(\|)(?: *+{_NAME} *+\|){{2,}}+) *+\r?(?=\n)"
)
_DASHES = pattern(r"\n[ \t]*+[-=+][-=+ \t]{3,}+(?=\r?\n)")
_USER_AND_SLASH = pattern(r" *`?[\w.@+-]{1,40}`? ?/ ?")
_UNLIKE_A_WORD = pattern(r"[\d!@#$%^&*]|[A-Za-z]{20}")
_TEST_RESULTS = pattern(r"(?i)\bpass\W+fail")
_LONGEST_HEADING = 120


def find_in_tables(text: str, found: list[Cue], cues: Cues, judge: Judge) -> Iterator[Secret]:
    starts = [cue.start for cue in found]
    read_up_to = 0
    for cue in found:
        if cue.start < read_up_to:
            continue
        header = text.rfind("\n", 0, cue.start) + 1, text.find("\n", cue.start)
        if header[1] < 0:
            return
        rule = _RULE.match(text, header[1])
        delimiter = "|" if rule else _delimiter(text, header[0])
        read_up_to = header[1]
        if not delimiter or _TEST_RESULTS.search(text, *header):
            continue
        headings = _cells(text, header, delimiter)
        columns = {
            number: named.family
            for number, (start, end) in enumerate(headings)
            if end - start <= _LONGEST_HEADING
            for named in found[bisect_left(starts, start) : bisect_left(starts, end)]
            if (rule or _can_head(named, number, delimiter)) and cues.is_meant(text, named)
        }
        underline = rule or _DASHES.match(text, header[1])
        read_up_to = underline.end() if underline else header[1]
        while columns and (row := _ROW.match(text, read_up_to)):
            cells = _cells(text, row.span(1), delimiter)
            if "|" not in row[1] if rule else len(cells) != len(headings):
                break
            if _RULE.match(text, row.end()):
                break  # The header of the next table.
            read_up_to = row.end()
            for number, cell in enumerate(cells):
                if number in columns and (rule or _UNLIKE_A_WORD.search(text, *cell)):
                    yield from _read_cell(text, cell, columns[number], judge)


def _delimiter(text: str, line_start: int) -> str:
    if text.endswith("|\n", 0, line_start):
        return ""  # A row of a table whose header named no credential.
    header = _HEADER.match(text, line_start)
    return header[header.lastindex] if header and header.lastindex else ""


def _can_head(cue: Cue, column: int, delimiter: str) -> bool:
    """Whether a cue can head a column. Outside CSV, one in the first is likelier a row's name."""
    return not cue.family.needs_a_ruled_table and (column > 0 or delimiter in ",;")


def _cells(text: str, line: Span, delimiter: str) -> list[Span]:
    cells = [
        (cell.start(), cell.start() + len(cell[0].removesuffix(delimiter)))
        for cell in _CELL_BY_DELIMITER[delimiter].finditer(text, *line)
        if cell[0].strip(" \r")
    ]
    opens_with_bar = delimiter == "|" and cells and not text[slice(*cells[0])].strip()
    return cells[1:] if opens_with_bar else cells


def _read_cell(text: str, cell: Span, family: Family, judge: Judge) -> Iterator[Secret]:
    # A copy, so that the value and its clause end with the cell.
    content = f" {text[cell[0] : cell[1]]}"
    user = _USER_AND_SLASH.match(content) if family.takes_pairs or family.is_password else None
    readings: list[tuple[int, Connection]] = [(0, "stated")]
    if user:
        readings.append((user.end(), "pair"))
    for at, link in readings:
        value = read_value(content, at)
        if value and judge.accepts(content, family, value, link):
            yield Secret(cell[0] + value.start - 1, cell[0] + value.end - 1, family.kind, False)
            return
