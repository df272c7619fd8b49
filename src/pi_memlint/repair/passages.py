"""Cuts the versions of a file into passages, and tells which of them are the same one."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from pi_memlint.markdown.document import MARKED_DIALECTS, Entry
from pi_memlint.markdown.outline import Outline
from pi_memlint.model import Span
from pi_memlint.records.format1 import part_spans
from pi_memlint.similar import jaccard, word_pairs, words_of
from pi_memlint.text import containing

_MOST_COMPARISONS = 40_000
_LONGEST_RUN = 20

Key = Hashable
"""A passage's position in the base, or what a new one is known by."""

_ROW = re.compile(r"[-*+] +\[[^\]]*\]\(([^)]+\.md)\)|\| *\d+ *\| *([^|]+)\|")
_STAMP = re.compile(r"(?m)^- Recorded:.*")
_FRONT_MATTER = re.compile(r"(?s)---\n.*?\n---")
_HEADING = re.compile(r"#{1,6}(?= )")
_NO_HEADING = 7
_TABLE = "|"
_OPENING = "\n"
"""The title of what stands before the first entry or section. No line can be the same."""


class Passage(NamedTuple):
    """A piece of a file that a merge takes or leaves whole."""

    gap: str
    """The blank lines and separators before it."""
    text: str
    title: str = ""
    """What it is known by when its text has changed."""
    name: str = ""
    """What makes it the same as one that the other side has added. Often that is its text alone."""
    has_parts: bool = False
    is_note: bool = True
    """Whether it stands by itself, unlike a paragraph that goes on from the one before."""

    def fits(self, other: "Passage") -> bool:
        """Whether two versions can be merged part by part. Rows need the same columns."""
        has_other_columns = self.title == _TABLE and self.name != other.name
        return self.has_parts and other.has_parts and not has_other_columns

    @property
    def level(self) -> int:
        heading = _HEADING.match(self.text)
        return len(heading[0]) if heading else _NO_HEADING


Side = dict[Key, Passage]


def keyed_sides(
    base: Sequence[Passage], ours: Sequence[Passage], theirs: Sequence[Passage]
) -> tuple[Side, Side]:
    """Each side's passages in its order, under keys that are equal for the same passage."""
    mine, other = _origins(base, ours), _origins(base, theirs)
    # Where both took a passage away, one that stands in its place may be it, under a new title.
    gone = set(range(len(base))).difference(mine.values(), other.values())
    for side, origins, facing in ((ours, mine, theirs), (theirs, other, ours)):
        shared = {passage.text for passage in facing}
        place = 0
        for at, passage in enumerate(side):
            if at not in origins and place in gone and passage.text not in shared:
                origins[at] = place
            place = origins[at] + 1 if at in origins else place
    return _keyed(ours, mine), _keyed(theirs, other)


def _origins(base: Sequence[Passage], side: Sequence[Passage]) -> dict[int, int]:
    """The position in the base of each of a side's passages that is not new."""
    origins: dict[int, int] = {}
    for known_by in (lambda u: u.text, lambda u: u.name, lambda u: u.title):
        _match_equal(base, side, origins, known_by)
    _match_similar(base, side, origins)
    _match_in_place(base, side, origins)
    return origins


def _keyed(side: Sequence[Passage], origins: dict[int, int]) -> Side:
    passages: Side = {}
    seen, previous = Counter[Key](), -1
    for position, passage in enumerate(side):
        if position in origins:
            previous = origins[position]
            passages[previous] = passage
        else:
            # What is no note of its own collides with whatever the other side adds there.
            name: Key = (passage.name or passage.text) if passage.is_note else ("after", previous)
            seen[name] += 1
            passages[name, seen[name]] = passage
    return passages


def _left(
    base: Sequence[Passage], side: Sequence[Passage], origins: dict[int, int]
) -> list[list[int]]:
    taken = set(origins.values())
    return [
        [at for at in range(len(base)) if at not in taken],
        [at for at in range(len(side)) if at not in origins],
    ]


def _match_equal(
    base: Sequence[Passage],
    side: Sequence[Passage],
    origins: dict[int, int],
    known_by: Callable[[Passage], str],
) -> None:
    gone, new = _left(base, side, origins)
    waiting: dict[str, deque[int]] = defaultdict(deque)
    for at in gone:
        waiting[known_by(base[at])].append(at)
    for at in new:
        if (name := known_by(side[at])) and waiting[name]:
            origins[at] = waiting[name].popleft()


def _match_similar(
    base: Sequence[Passage], side: Sequence[Passage], origins: dict[int, int]
) -> None:
    """Pair what was retitled or reworded. Word pairs tell notes on one topic apart."""
    gone, new = _left(base, side, origins)
    if len(gone) * len(new) > _MOST_COMPARISONS:
        return
    olds = {at: _word_pairs(base[at]) for at in gone}
    for at in new:
        pairs = _word_pairs(side[at])
        shares = {n: jaccard(pairs, old) for n, old in olds.items()}
        best = max(shares, key=shares.__getitem__, default=None)
        if best is not None and shares[best] >= 0.5:
            origins[at] = best
            del olds[best]


def _word_pairs(passage: Passage) -> set[int]:
    lines = passage.text.split("\n")
    if passage.title:
        lines = lines[1:]
    fields = ("- Recorded:", "- Category:", "- Source:")
    # The opening word gives a note of one word a pair too.
    return word_pairs(
        "\n".join(["start", *(line for line in lines if not line.startswith(fields))])
    )


def _match_in_place(
    base: Sequence[Passage], side: Sequence[Passage], origins: dict[int, int]
) -> None:
    """An untitled passage that stands where another stood is that one, rewritten."""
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


def passages_of_file(text: str, entries: Sequence[Entry]) -> list[Passage]:
    """Each entry that opens with a marker, and each stretch of other text."""
    marked = [entry.span for entry in entries if entry.dialect in MARKED_DIALECTS]
    edges = [0, *(edge for span in marked for edge in span), len(text)]
    passages: list[Passage] = []
    for gap, span in _with_gaps(text, pairwise(edges)):
        body = text[slice(*span)]
        title, stamp = body.partition("\n")[0], _STAMP.search(body)
        if not containing(marked, span[0]):
            place = f"after {passages[-1].name or passages[-1].text}" if passages else _OPENING
            passages.append(Passage(gap, body, place, place, has_parts=True))
        elif title.startswith("#"):
            passages.append(Passage(gap, body, title, f"{title} {stamp[0]}" if stamp else title))
        else:
            passages.append(Passage(gap, body, title if title.startswith("<!--") else ""))
    return passages


def passages_of_parts(texts: Sequence[str], *, has_paragraph_notes: bool) -> list[list[Passage]]:
    """The passages inside three versions of one: its sections, blocks or rows."""
    outlines = list(map(Outline, texts))
    level = min((h.level for outline in outlines for h in outline.headings if h.start), default=0)
    if not level or any(_regroups(outlines[0], side) for side in outlines[1:]):
        is_one_table = all([b.kind for b in o.blocks] in ([], ["table"]) for o in outlines)
        is_one_table &= len({text.partition("\n")[0] for text in texts if text}) == 1
        return [_blocks(outline, has_paragraph_notes, is_one_table) for outline in outlines]
    versions = []
    for text, outline in zip(texts, outlines, strict=True):
        starts = {heading.start for heading in outline.headings if heading.level == level}
        passages = []
        for gap, span in _with_gaps(text, pairwise(sorted({0, *starts, len(text)}))):
            body = text[slice(*span)]
            title = body.partition("\n")[0] if span[0] in starts else _OPENING
            passages.append(Passage(gap, body, title, title, has_parts=True))
        versions.append(passages)
    return versions


def _regroups(base: Outline, side: Outline) -> bool:
    """Whether a side has put a new heading among the blocks of a section that it keeps."""
    before, after = _headings_over(base), _headings_over(side)
    old, kept = {"", *before.values()}, {"", *after.values()}
    return any(
        heading not in old and before[block] in kept
        for block, heading in after.items()
        if block in before
    )


def _headings_over(outline: Outline) -> dict[str, str]:
    """The nearest heading of each block that stands in the text only once."""
    texts = [outline.text[block.start : block.end] for block in outline.blocks]
    found, heading, counts = {}, "", Counter(texts)
    for block, text in zip(outline.blocks, texts, strict=True):
        heading = text if block.level else heading
        if counts[text] == 1:
            found[text] = heading
    return found


def passages_of_ignore_file(text: str) -> list[Passage]:
    """Its lines, of which only those that `share` writes can be added by both sides."""
    lines = (match.span() for match in re.finditer(r".+", text))
    found = ((gap, text[slice(*span)]) for gap, span in _with_gaps(text, lines))
    return [Passage(gap, line, line, is_note=line.startswith("!")) for gap, line in found]


def _blocks(outline: Outline, has_paragraph_notes: bool, is_one_table: bool) -> list[Passage]:
    text = outline.text
    whole = [(0, outline.body_start)] if outline.body_start else []
    whole += [(b.start, b.end) for b in outline.blocks if b.kind != "rule" and not is_one_table]
    tables = {block.start for block in outline.blocks if block.kind == "table" and not is_one_table}
    items = {block.start for block in outline.blocks if block.kind == "item"}
    passages = []
    for gap, span in _with_gaps(text, part_spans(text, whole)):
        body = text[slice(*span)]
        if span[0] in tables:
            header = body.partition("\n")[0]
            passages.append(Passage(gap, body, _TABLE, header, has_parts=True))
            continue
        row = _ROW.match(body)
        listed = row[1] or row[2] if row else body[1:].partition("|")[0] if is_one_table else ""
        is_note = (
            (has_paragraph_notes and not body.endswith((":", "：")))
            or span[0] in items
            or body.startswith("|")
        )
        passages.append(Passage(gap, body, listed, listed, is_note=is_note))
    return passages


def _with_gaps(text: str, spans: Iterable[Span]) -> Iterator[tuple[str, Span]]:
    """Each span that has text, without the separators at its edges, after all since the last."""
    position = 0
    for start, end in spans:
        lines = list(part_spans(text[start:end], ()))
        if lines:
            opens_front_matter = start == 0 and _FRONT_MATTER.match(text, 0, end)
            first = start if opens_front_matter else start + lines[0][0]
            last = max(start + lines[-1][1], opens_front_matter.end() if opens_front_matter else 0)
            yield text[position:first], (first, last)
            position = last
