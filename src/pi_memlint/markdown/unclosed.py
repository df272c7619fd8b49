"""Finds notes that a tool appended after a code fence or a comment which was never closed.

CommonMark makes them part of that block, but their writer meant each to stand alone.
"""

from bisect import bisect_left

from pi_memlint.markdown.commonmark import Ranges
from pi_memlint.patterns import pattern
from pi_memlint.text import containing

# Only what a tool writes to the letter: piagent's heading and time, or a stamp with its id.
_APPENDED = pattern(
    r"\n(?=### [^\n]*+\s++[-*] Recorded: \d{4}-\d\d-\d\dT\d\d:"
    r"|<!-- (?:last updated: |HANDOFF )?\d{4}-\d\d-\d\d \d\d:\d\d:\d\d \[\w++\] -->)"
)
_FENCE = pattern(r" {0,3}(`{3,}+|~{3,}+)")


def fresh_starts(text: str, found: Ranges) -> list[int]:
    """The start of every appended note from the first swallowed one on. Mostly there is none."""
    verbatim = [block[:2] for block in found["blocks"] if block[2] in ("code", "html")]
    starts = [match.end() for match in _APPENDED.finditer(text)] if verbatim else []
    holders = dict.fromkeys(containing(verbatim, start - 1) for start in starts)
    # One missing fence turns each later opening into a closing, so the last is left open.
    is_shifted = bool(starts) and is_open_fence(text[slice(*verbatim[-1])])
    for start, end in filter(None, holders):
        swallowed = starts[bisect_left(starts, start + 1) : bisect_left(starts, end)]
        block = text[start:end]
        if swallowed and (
            _is_open(block) or (is_shifted and _may_be_open(block, swallowed[0] - start))
        ):
            return starts[bisect_left(starts, swallowed[0]) :]
    return []


def _is_open(block: str) -> bool:
    """Whether nothing closed it, or only the end of a later block of the same kind."""
    if fence := _FENCE.match(block):
        inside = block.rstrip().rpartition("\n")[0]
        return is_open_fence(block) or f"\n{fence[1]}" in inside
    return not block.rstrip().endswith(">") or block.count("<!--") > 1


def is_open_fence(block: str) -> bool:
    fence = _FENCE.match(block)
    _, newline, last_line = block.rstrip().rpartition("\n")
    closing = last_line.strip()
    return fence is not None and not (
        newline and closing.startswith(fence[1]) and not closing.strip("`~")
    )


def _may_be_open(block: str, note: int) -> bool:
    """A fence that holds the note from its first line on quotes it as an example."""
    return _FENCE.match(block) is not None and "\n" in block[:note].strip()
