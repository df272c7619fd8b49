"""Questions about sorted spans of a text."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from operator import itemgetter

Span = tuple[int, int]
# Start, end, and a kind that quotes nothing from the text.
Hazard = tuple[int, int, str]


def covers(spans: Sequence[Span], offset: int) -> bool:
    index = bisect_right(spans, offset, key=itemgetter(0))
    return index > 0 and offset < spans[index - 1][1]


def without_overlaps(hazards: list[Hazard]) -> list[Hazard]:
    """Sorted, with those that overlap joined into the first."""
    joined: list[Hazard] = []
    for start, end, kind in sorted(hazards):
        if joined and start < joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]), joined[-1][2])
        else:
            joined.append((start, end, kind))
    return joined
