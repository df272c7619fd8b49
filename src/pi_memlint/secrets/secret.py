"""A secret that the detector found, and how overlapping ones combine."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from pi_memlint.model import Span


class Secret(NamedTuple):
    """Where a secret stands in a text, and what kind it is."""

    start: int
    end: int
    kind: str
    doubtful: bool
    is_a_word: bool = False
    """Whether its value is a common word, whose repeats mean nothing."""
    has_a_format: bool = False
    """Whether it is a token or a key of a known format, and so no ordinary example."""

    @property
    def span(self) -> Span:
        return self.start, self.end


def merge_secrets(secrets: Iterable[Secret]) -> list[Secret]:
    """Sorts the secrets and joins those that overlap. The one given first names the result."""
    joined: list[Secret] = []
    best_rank = 0
    for rank, secret in sorted(enumerate(secrets), key=lambda ranked: ranked[1].start):
        if not joined or joined[-1].end <= secret.start:
            joined.append(secret)
            best_rank = rank
            continue
        start, end, kind, doubtful, *_ = joined[-1]
        if rank < best_rank:
            kind, best_rank = secret.kind, rank
        joined[-1] = Secret(start, max(end, secret.end), kind, doubtful and secret.doubtful)
    return joined


def outside(secrets: Iterable[Secret], taken: list[Secret]) -> list[Secret]:
    """The secrets that overlap none of `taken`, which is merged."""
    starts = [secret.start for secret in taken]

    def is_free(secret: Secret) -> bool:
        earlier = bisect_left(starts, secret.end)
        return earlier == 0 or taken[earlier - 1].end <= secret.start

    return list(filter(is_free, secrets))
