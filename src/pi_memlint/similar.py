"""Tells how alike texts are."""

from collections.abc import Mapping
from difflib import SequenceMatcher


def closest_lines(line: str, others: Mapping[int, str]) -> list[int]:
    """The numbers of the lines that are most like `line`."""
    likeness = {n: SequenceMatcher(None, line[:200], others[n][:200]).ratio() for n in others}
    best = max(likeness.values())
    return [number for number in others if likeness[number] == best]
