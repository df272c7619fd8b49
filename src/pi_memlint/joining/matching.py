"""Tells which of a side's units are the base's, changed or not, and which are new."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from itertools import takewhile

from pi_memlint.joining.units import Unit
from pi_memlint.text import words_of

_MOST_COMPARISONS = 40_000
_LONGEST_RUN = 20

Key = Hashable
"""A unit's position in the base, or what a new one is known by."""


def keyed(base: Sequence[Unit], side: Sequence[Unit]) -> dict[Key, Unit]:
    """The side's units, in its order."""
    origins: dict[int, int] = {}
    for known_by in (lambda u: u.text, lambda u: u.name, lambda u: u.title):
        _match_equal(base, side, origins, known_by)
    _match_similar(base, side, origins)
    _match_in_place(base, side, origins)
    units: dict[Key, Unit] = {}
    seen, previous = Counter[Key](), -1
    for position, unit in enumerate(side):
        if position in origins:
            previous = origins[position]
            units[previous] = unit
        else:
            # What is no note of its own collides with whatever the other side adds there.
            name: Key = (unit.name or unit.text) if unit.is_note else ("after", previous)
            seen[name] += 1
            units[name, seen[name]] = unit
    return units


def _left(base: Sequence[Unit], side: Sequence[Unit], origins: dict[int, int]) -> list[list[int]]:
    taken = set(origins.values())
    return [
        [at for at in range(len(base)) if at not in taken],
        [at for at in range(len(side)) if at not in origins],
    ]


def _match_equal(
    base: Sequence[Unit],
    side: Sequence[Unit],
    origins: dict[int, int],
    known_by: Callable[[Unit], str],
) -> None:
    gone, new = _left(base, side, origins)
    waiting: dict[str, deque[int]] = defaultdict(deque)
    for at in gone:
        waiting[known_by(base[at])].append(at)
    for at in new:
        if (name := known_by(side[at])) and waiting[name]:
            origins[at] = waiting[name].popleft()


def _match_similar(base: Sequence[Unit], side: Sequence[Unit], origins: dict[int, int]) -> None:
    """Pair what was retitled or reworded. Word pairs tell notes on one topic apart."""
    gone, new = _left(base, side, origins)
    if len(gone) * len(new) > _MOST_COMPARISONS:
        return
    olds = {at: _word_pairs(base[at]) for at in gone}
    for at in new:
        pairs = _word_pairs(side[at])
        shares = {n: len(pairs & old) / max(1, len(pairs | old)) for n, old in olds.items()}
        best = max(shares, key=shares.__getitem__, default=None)
        if best is not None and shares[best] >= 0.5:
            origins[at] = best
            del olds[best]


def _word_pairs(unit: Unit) -> set[tuple[str, str]]:
    lines = unit.text.split("\n")[bool(unit.title) :]
    fields = ("- Recorded:", "- Category:", "- Source:")
    words = words_of("\n".join(line for line in lines if not line.startswith(fields)))
    return set(zip(["", *words], words, strict=False))


def _match_in_place(base: Sequence[Unit], side: Sequence[Unit], origins: dict[int, int]) -> None:
    """An untitled unit that stands where another stood is that one, rewritten."""
    free = set(_left(base, side, origins)[0])
    for at in range(len(side)):
        place = origins.get(at - 1, -2) + 1 if at else 0
        if at in origins or place not in free or base[place].title:
            continue
        run = takewhile(lambda n: n not in origins, range(at, min(at + _LONGEST_RUN, len(side))))
        words = set(words_of(base[place].text))
        shared = {
            n: len(words.intersection(words_of(side[n].text))) for n in run if not side[n].title
        }
        if shared:
            origins[max(shared, key=shared.__getitem__)] = place
            free.remove(place)
