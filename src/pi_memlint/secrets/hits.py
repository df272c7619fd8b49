"""A finding of the detector, and how overlapping ones combine."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable

# Start, end, kind, and whether it is doubtful.
Hit = tuple[int, int, str, bool]


def merged(hits: Iterable[Hit]) -> list[Hit]:
    """Sorts the hits and joins those that overlap. The one given first names the result."""
    joined: list[Hit] = []
    best_rank = 0
    for rank, hit in sorted(enumerate(hits), key=lambda ranked: ranked[1][0]):
        if not joined or joined[-1][1] <= hit[0]:
            joined.append(hit)
            best_rank = rank
            continue
        start, end, kind, doubtful = joined[-1]
        if rank < best_rank:
            kind, best_rank = hit[2], rank
        joined[-1] = (start, max(end, hit[1]), kind, doubtful and hit[3])
    return joined


def outside(hits: Iterable[Hit], taken: list[Hit]) -> list[Hit]:
    """The hits that overlap none of `taken`, which is merged."""
    starts = [hit[0] for hit in taken]

    def is_free(hit: Hit) -> bool:
        earlier = bisect_left(starts, hit[1])
        return earlier == 0 or taken[earlier - 1][1] <= hit[0]

    return list(filter(is_free, hits))
