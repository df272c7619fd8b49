"""Chooses the entries to move out of an over-long handbook: as few as will do, its rules last."""

from datetime import date

from pi_memlint.markdown.document import Entry
from pi_memlint.memory.ages import category, entry_date
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span
from pi_memlint.patterns import any_form, pattern
from pi_memlint.repair.archiving import with_spacing
from pi_memlint.repair.cuts import Cutter
from pi_memlint.text import count_lines

_PREFERENCE = pattern(
    r"(?i)\b(?:preferences?|rules?|conventions?|constraints?|guidelines?|feedback|always|never)\b"
    r"|偏好|规则|规范|约定|" + any_form("quy tắc|quy ước|sở thích")
)
_DECISION = pattern(r"(?i)\bdecisions?\b|决策|决定|" + any_form("quyết định"))
_APPENDED_TO = ("piagent", "stamped", "section-signs")


def entries_to_move(
    file: MemoryFile, cutter: Cutter, lines: int, room: int, today: date
) -> list[list[Entry]]:
    """The entries whose going leaves `lines`, in groups of at most `room` lines.

    There are none if moving whole entries is not enough.
    """

    def rank(entry: Entry) -> tuple[int, date, int]:
        heading = cutter.heading_over(entry.span[0])
        label = category(file, entry)
        if label == "default":
            label = file.raw((heading.start, heading.end)) if heading else ""
        standing = 2 if _PREFERENCE.search(label) else 1 if _DECISION.search(label) else 0
        # Writers that append have the oldest first; people put what matters most first.
        place = entry.span[0] if entry.dialect in _APPENDED_TO else -entry.span[0]
        return standing, entry_date(entry, today) or date.min, place

    excess, chosen = count_lines(file.text) - lines, []
    for entry in sorted(file.entries, key=rank):
        if excess > 0 and _height(file, entry.span) <= room - 2:
            chosen.append(entry)
            excess -= file.text.count("\n", *with_spacing(file.text, entry.span))
    if excess > 0:
        return []
    groups: list[list[Entry]] = []
    used, last_heading = room, None
    for entry in sorted(chosen):
        heading = cutter.heading_over(entry.span[0])
        height = _height(file, entry.span) + 2 * (heading != last_heading and is_listed(entry))
        if used + height > room:
            groups.append([])
            used = 2
        groups[-1].append(entry)
        used, last_heading = used + height, heading
    return groups


def is_listed(entry: Entry) -> bool:
    """Whether it has no heading of its own, and so needs the one above it."""
    return entry.dialect in ("bullet", "paragraph")


def _height(file: MemoryFile, span: Span) -> int:
    return file.text.count("\n", *span) + 2
