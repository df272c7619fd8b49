"""Groups the entries of a store that treat one subject."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pi_memlint import paths
from pi_memlint.markdown.document import Entry
from pi_memlint.memory.bodies import body_of
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span
from pi_memlint.patterns import pattern
from pi_memlint.rules.subjects import Terms, close_pairs, terms_of
from pi_memlint.text import line_start, overlapping, words_of

_SHORTEST = 150
"""In bytes. Shorter texts share words by chance."""
_SHORTEST_NOTE = 12
_TERMS_IN_COMMON = 17
"""With fewer, two texts mostly share a template, or a short fact that both need."""
_MOST_LINES = 30
_SERIES = 50
"""So many short notes that differ only in their numbers were written by a loop."""
_ADDRESS = pattern(r"://\S++")
_TITLED = ("piagent", "section", "topic")

Place = tuple[int, int]
"""A file's position among the store's, and an offset in it."""
Likeness = tuple[int, int]
"""A hash that entries share, and how many it takes to make a group."""
Unit = tuple[Span, Terms]


def groups_in(files: Sequence[MemoryFile], repeats: set[Place]) -> list[tuple[list[Place], bool]]:
    """The groups, each with whether its parts have only little in common.

    The entries at `repeats` are left out, since another rule reports them.
    """
    units = [
        ((number, span[0]), terms)
        for number, file in enumerate(files)
        for entry, parts in file.derived(_units)
        if (number, entry) not in repeats
        for span, terms in parts
    ]
    pairs = close_pairs(
        [terms for _, terms in units], lambda a, b: units[a][0][0] != units[b][0][0]
    )
    links, slight = list[list[Place]](), list[list[Place]]()
    for (one, terms), (other, others) in ((units[a], units[b]) for a, b in pairs):
        is_slight = len(terms.keys() & others.keys()) < _TERMS_IN_COMMON
        (slight if is_slight else links).append([one, other])
    alike: dict[Likeness, list[Place]] = defaultdict(list)
    for number, file in enumerate(files):
        for start, likeness in file.derived(_likenesses):
            if (number, start) not in repeats:
                alike[likeness].append((number, start))
    links += [places for (_, fewest), places in alike.items() if len(places) >= fewest]
    linked = {place for places in links for place in places}
    slight = [places for places in slight if linked.isdisjoint(places)]
    return [(group, found is slight) for found in (links, slight) for group in _joined(found)]


def _units(file: MemoryFile) -> list[tuple[int, list[Unit]]]:
    long_enough = (entry for entry in file.entries if entry.end - entry.start > _SHORTEST // 3)
    return [(entry.start, list(_parts(file, entry))) for entry in long_enough]


def _parts(file: MemoryFile, entry: Entry) -> Iterator[Unit]:
    """An entry as a whole, or section by section if it is long."""
    start, end = entry.span
    cuts = [start, end]
    if file.text.count("\n", start, end) >= _MOST_LINES:
        headings = overlapping(file.document.headings, max(start, entry.title[1]), end)
        cuts[1:1] = [at for at in (line_start(file.text, h[0]) for h in headings) if at > start]
    for span in pairwise(cuts):
        title = file.raw(entry.title) if span[0] == start else ""
        text = f"{title}\n{body_of(file, entry, span)}"
        if len(text.encode(errors="replace")) >= _SHORTEST:
            yield span, terms_of(_ADDRESS.sub(" ", text) if "://" in text else text)


def _likenesses(file: MemoryFile) -> list[tuple[int, Likeness]]:
    """What entries share that differ only in their numbers, or have one title in one handbook."""
    found = []
    # The parts that `split` makes of a shared handbook are still that handbook.
    is_part = paths.name_of(paths.parent(file.place)) == "parts"
    folder = paths.parent(paths.parent(file.place) if is_part else file.place)
    for entry in file.entries:
        text = file.raw(entry.span)
        words = text.encode(errors="replace").translate(None, b"0123456789")
        if len(words) >= _SHORTEST_NOTE:
            found.append((entry.start, (hash(words), 2 if len(text) >= 2 * _SHORTEST else _SERIES)))
        if (is_part or file.role == "handbook") and entry.dialect in _TITLED:
            title = " ".join(words_of(file.raw(entry.title)))
            found += [(entry.start, (hash((folder, title)), 2))] if title else []
    return found


def _joined(links: list[list[Place]]) -> list[list[Place]]:
    """The sets that the links connect."""
    group_of: dict[Place, list[Place]] = {}
    for first, *others in links:
        for other in others:
            one, two = (group_of.setdefault(place, [place]) for place in (first, other))
            if one is not two:
                small, large = sorted((one, two), key=len)
                large += small
                group_of.update(dict.fromkeys(small, large))
    return sorted(map(sorted, {id(group): group for group in group_of.values()}.values()))
