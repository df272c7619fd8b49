"""A three-way merge in which a note is never cut, lost or doubled."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from pi_memlint.edits.indexes import numbering
from pi_memlint.errors import UserError
from pi_memlint.joining import units
from pi_memlint.joining.matching import Key, keyed
from pi_memlint.joining.units import Unit
from pi_memlint.markdown.parser import parse

Side = dict[Key, Unit]


class Joiner:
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
            versions = list(map(units.of_ignore_file, texts))
        else:
            entries = [parse(text, self._name, None).entries for text in texts]
            self._has_paragraph_notes = any(e.dialect == "paragraph" for of in entries for e in of)
            versions = list(map(units.of_file, texts, entries))
        start, end = _three_way(
            *(_edges(*version) for version in zip(texts, versions, strict=True))
        )
        joined = self._joined(*versions)
        if not self.conflicts and _brings_back_a_line(texts, joined):
            raise UserError(f"{self._name} is left to git's own merge.")
        end = end or "\n" * bool(self.conflicts)
        return _renumbered(f"{start}{joined}{end}") if joined else ""

    def _joined(self, base: Sequence[Unit], ours: Sequence[Unit], theirs: Sequence[Unit]) -> str:
        mine, other = keyed(base, ours), keyed(base, theirs)
        pieces: list[str] = []
        for key in _order(mine, other):
            before = base[key] if isinstance(key, int) else None
            if text := self._resolved(before, mine.get(key), other.get(key)):
                gaps = [unit.gap for unit in (mine.get(key), other.get(key)) if unit]
                gaps.sort(key=lambda gap: before is not None and gap == before.gap)
                gap = next((gap for gap in gaps if gap.startswith("\n")), None)
                pieces += [gap or _usual_gap([*ours, *theirs]), text]
        return "".join(pieces[1:])

    def _resolved(self, base: Unit | None, ours: Unit | None, theirs: Unit | None) -> str:
        before, mine, other = (unit.text if unit else "" for unit in (base, ours, theirs))
        if before in (mine, other) or mine == other:
            return other if before == mine else mine
        if ours and theirs and ours.has_parts and theirs.has_parts:
            texts = before, mine, other
            return self._joined(
                *units.of_parts(texts, has_paragraph_notes=self._has_paragraph_notes)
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
    """Our order, or theirs if only they have reordered, with the other side's units put in."""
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
    for key, unit in backbone.items():
        # Both sides' additions at one place: these go second, but not under a new heading or lead.
        if waiting and (key in others or not unit.is_note or unit.level < others[waiting[0]].level):
            order += waiting
            waiting = []
        order.append(key)
        waiting = following[key] if key in others else waiting
    return order + waiting


def _is_reordered(side: Side) -> bool:
    old = [key for key in side if isinstance(key, int)]
    return old != sorted(old)


def _usual_gap(known: list[Unit]) -> str:
    """What to put before a unit that was the first in its version."""
    gaps = [unit.gap for unit in known if unit.gap.startswith("\n")]
    is_list = all(unit.text.startswith(("- ", "* ", "!")) for unit in known)
    return gaps[-1] if gaps else "\n" if is_list else "\n\n"


def _edges(text: str, version: list[Unit]) -> tuple[str, str]:
    """What stands before the first unit, and after the last."""
    length = sum(len(unit.gap) + len(unit.text) for unit in version)
    return (version[0].gap, text[length:]) if version else ("", "\n")


def _three_way(*edges: tuple[str, str]) -> tuple[str, str]:
    return edges[2] if edges[0] == edges[1] else edges[1]


def _renumbered(text: str, *, blank: bool = False) -> str:
    for (start, end), number in sorted(numbering(text), reverse=True):
        text = f"{text[:start]}{0 if blank else number}{text[end:]}"
    return text
