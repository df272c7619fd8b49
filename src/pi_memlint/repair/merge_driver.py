"""Git's merge driver for shared memory: a three-way merge that never cuts, loses or doubles a note.

Each version is cut into passages. Those of each side are matched with the base's, and each is
then merged as a whole.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from pi_memlint.edits.indexes import numbering
from pi_memlint.errors import UserError
from pi_memlint.markdown.document import MARKED_DIALECTS, Entry
from pi_memlint.markdown.outline import Outline
from pi_memlint.markdown.parser import Scan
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
_OPENING = "\n"
"""The title of what stands before the first entry or section. No line can be the same."""


class Passage(NamedTuple):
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

    @property
    def level(self) -> int:
        heading = _HEADING.match(self.text)
        return len(heading[0]) if heading else _NO_HEADING


Side = dict[Key, Passage]


class NoteMerge:
    """Joins the base's, our and their version of one file."""

    def __init__(self, name: str, marker_size: int = 7) -> None:
        self.conflicts = 0
        self._name = name
        self._marker_size = marker_size
        self._has_paragraph_notes = False

    def join(self, base: str, ours: str, theirs: str) -> str:
        # A topic index numbers its rows, so that adding one changes the others.
        texts = [_renumbered(text, blank=True) for text in (base, ours, theirs)]
        if self._name == ".gitignore":
            versions = list(map(passages_of_ignore_file, texts))
        else:
            entries = [Scan(text, self._name, None).entries for text in texts]
            self._has_paragraph_notes = any(e.dialect == "paragraph" for of in entries for e in of)
            versions = list(map(passages_of_file, texts, entries))
        start, end = _three_way(
            *(_edges(*version) for version in zip(texts, versions, strict=True))
        )
        joined = self._joined(*versions)
        if not self.conflicts and _brings_back_a_line(texts, joined):
            raise UserError(f"{self._name} is left to git's own merge.")
        end = end or ("\n" if self.conflicts else "")
        return _renumbered(f"{start}{joined}{end}") if joined else ""

    def _joined(
        self, base: Sequence[Passage], ours: Sequence[Passage], theirs: Sequence[Passage]
    ) -> str:
        mine, other = keyed(base, ours), keyed(base, theirs)
        pieces: list[str] = []
        for key in _order(mine, other):
            before = base[key] if isinstance(key, int) else None
            if text := self._resolved(before, mine.get(key), other.get(key)):
                gaps = [passage.gap for passage in (mine.get(key), other.get(key)) if passage]
                gaps.sort(key=lambda gap: before is not None and gap == before.gap)
                gap = next((gap for gap in gaps if gap.startswith("\n")), None)
                pieces += [gap or _usual_gap([*ours, *theirs]), text]
        return "".join(pieces[1:])

    def _resolved(self, base: Passage | None, ours: Passage | None, theirs: Passage | None) -> str:
        before, mine, other = (passage.text if passage else "" for passage in (base, ours, theirs))
        if before in (mine, other) or mine == other:
            return other if before == mine else mine
        if ours and theirs and ours.has_parts and theirs.has_parts:
            texts = before, mine, other
            return self._joined(
                *passages_of_parts(texts, has_paragraph_notes=self._has_paragraph_notes)
            )
        self.conflicts += 1
        opening, middle, closing = (sign * self._marker_size for sign in "<=>")
        lines = f"{opening} ours", mine, middle, other, f"{closing} theirs"
        return "\n".join(filter(None, lines))


def _brings_back_a_line(texts: Sequence[str], joined: str) -> bool:
    """Whether a line that one side removed is still there, since the other side has moved it."""
    base, ours, theirs, result = (Counter(map(str.strip, t.split("\n"))) for t in (*texts, joined))
    return any(base[line] == 1 == ours[line] + theirs[line] for line in result if len(line) > 3)


def _order(ours: Side, theirs: Side) -> list[Key]:
    """Our order, or theirs if only they have reordered, with the other side's passages put in."""
    follows_theirs = _is_reordered(theirs) and not _is_reordered(ours)
    backbone, others = (theirs, ours) if follows_theirs else (ours, theirs)
    following: dict[Key, list[Key]] = defaultdict(list)
    anchor: Key = None
    for key in others:
        if key in backbone:
            anchor = key
        else:
            following[anchor].append(key)
    order: list[Key] = []
    waiting = following[None]
    for key, passage in backbone.items():
        # Both sides' additions at one place: these go second, but not under a new heading or lead.
        if waiting and (
            key in others or not passage.is_note or passage.level < others[waiting[0]].level
        ):
            order += waiting
            waiting = []
        order.append(key)
        waiting = following[key] if key in others else waiting
    return order + waiting


def _is_reordered(side: Side) -> bool:
    old = [key for key in side if isinstance(key, int)]
    return old != sorted(old)


def _usual_gap(known: list[Passage]) -> str:
    """What to put before a passage that was the first in its version."""
    gaps = [passage.gap for passage in known if passage.gap.startswith("\n")]
    is_list = all(passage.text.startswith(("- ", "* ", "!")) for passage in known)
    return gaps[-1] if gaps else "\n" if is_list else "\n\n"


def _edges(text: str, version: list[Passage]) -> tuple[str, str]:
    """What stands before the first passage, and after the last."""
    length = sum(len(passage.gap) + len(passage.text) for passage in version)
    return (version[0].gap, text[length:]) if version else ("", "\n")


def _three_way(*edges: tuple[str, str]) -> tuple[str, str]:
    return edges[2] if edges[0] == edges[1] else edges[1]


def _renumbered(text: str, *, blank: bool = False) -> str:
    for (start, end), number in sorted(numbering(text), reverse=True):
        text = f"{text[:start]}{0 if blank else number}{text[end:]}"
    return text


def keyed(base: Sequence[Passage], side: Sequence[Passage]) -> dict[Key, Passage]:
    """The side's passages, in its order."""
    origins: dict[int, int] = {}
    for known_by in (lambda u: u.text, lambda u: u.name, lambda u: u.title):
        _match_equal(base, side, origins, known_by)
    _match_similar(base, side, origins)
    _match_in_place(base, side, origins)
    passages: dict[Key, Passage] = {}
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
    lines = passage.text.split("\n")[bool(passage.title) :]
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
    """The passages inside three versions of one: its sections, or else its blocks."""
    outlines = list(map(Outline, texts))
    level = min((h.level for outline in outlines for h in outline.headings if h.start), default=0)
    if not level:
        return [_blocks(outline, has_paragraph_notes) for outline in outlines]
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


def passages_of_ignore_file(text: str) -> list[Passage]:
    """Its lines, of which only those that `share` writes can be added by both sides."""
    lines = (match.span() for match in re.finditer(r".+", text))
    found = ((gap, text[slice(*span)]) for gap, span in _with_gaps(text, lines))
    return [Passage(gap, line, line, is_note=line.startswith("!")) for gap, line in found]


def _blocks(outline: Outline, has_paragraph_notes: bool) -> list[Passage]:
    text = outline.text
    whole = [(0, outline.body_start)] if outline.body_start else []
    whole += [(b.start, b.end) for b in outline.blocks if b.kind not in ("table", "rule")]
    items = {block.start for block in outline.blocks if block.kind == "item"}
    passages = []
    for gap, span in _with_gaps(text, part_spans(text, whole)):
        body = text[slice(*span)]
        row = _ROW.match(body)
        listed = row[1] or row[2] if row else ""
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
