"""Finds unsafe text other than secrets. Each module's `find` gives sorted hazards."""

from __future__ import annotations

# Start, end, and a kind that quotes nothing from the text.
Hazard = tuple[int, int, str]


def without_overlaps(hazards: list[Hazard]) -> list[Hazard]:
    """The hazards sorted, with those that overlap joined into the first."""
    joined: list[Hazard] = []
    for start, end, kind in sorted(hazards):
        if joined and start < joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]), joined[-1][2])
        else:
            joined.append((start, end, kind))
    return joined
