"""Finds unsafe text other than secrets. Each module's `find` gives sorted hazards."""

from typing import NamedTuple


class Hazard(NamedTuple):
    """Where unsafe text stands, and its kind, in words that quote nothing from the text."""

    start: int
    end: int
    kind: str


def without_overlaps(hazards: list[Hazard]) -> list[Hazard]:
    """The hazards sorted, with those that overlap joined into the first."""
    joined: list[Hazard] = []
    for hazard in sorted(hazards):
        if joined and hazard.start < joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(hazard.end, joined[-1].end))
        else:
            joined.append(hazard)
    return joined
