"""Private key blocks."""

from __future__ import annotations

from collections.abc import Iterator

from pi_memlint.patterns import pattern
from pi_memlint.secrets.secret import Secret

_LABEL = r"[A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_BEGIN = pattern(rf"-{{4,5}} ?BEGIN {_LABEL}|PuTTY-User-Key-File-\d: [\w-]+")
# Line breaks may be real, written as `\n`, or lost; lines may be quoted or indented.
_GAP = r"""(?:[\s>"'`,]|\\{1,2}[nr]|<br ?/?>|\+\s|\\\n){0,80}+"""
_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment|Encryption|P\w+-Lines|Key-\w+|Argon2-\w+)"
_LINE = pattern(
    rf"{_GAP}(?:(?P<end>-{{4,5}} ?END {_LABEL}|Private-MAC: \w+)|{_HEADER}: [^\n\\]{{0,120}}"
    r"|(?P<body>[A-Za-z\d+/=]++)|\.\.\.|…)"
)
_LINE_END = pattern(r"""[ \t]*(?:$|[\n\r\\"'`])""")
_FULL_LINE = 20
_SHORTEST_KEY = 40


def find_key_blocks(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" not in text and "PuTTY-User" not in text:
        return
    read_up_to = 0
    for begin in _BEGIN.finditer(text):
        if begin.start() >= read_up_to:
            read_up_to, end, body = _read_block(text, begin.end())
            if len(body) >= _SHORTEST_KEY and len(set(body)) > 12 and "EXAMPLE" not in body:
                yield Secret(begin.start(), end, "private key", False)


def _read_block(text: str, at: int) -> tuple[int, int, str]:
    """How far it read, where the block ends, and its full lines of base64."""
    end = at
    full_lines: list[str] = []
    short_lines = 0
    while short_lines < 3 and (line := _LINE.match(text, at)):
        at = line.end()
        if line["end"]:
            return at, at, "".join(full_lines)
        body = line["body"] or ""
        if len(body) >= _FULL_LINE:
            full_lines.append(body)
            end, short_lines = at, 0
        elif body:
            # A last line is short; so is the first word of the prose after an unfinished block.
            follows_body = line.start() == end and line[0].count("\n") <= 1
            if follows_body and not short_lines and _LINE_END.match(text, at):
                end = at
            short_lines += 1
    return at, end, "".join(full_lines)
