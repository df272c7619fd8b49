"""Chooses the entries to move out of an over-long handbook: as few as will do, its rules last."""

from datetime import date

from pi_memlint.markdown.document import MARKED_DIALECTS, Entry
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
        place = entry.span[0] if entry.dialect in MARKED_DIALECTS else -entry.span[0]
        return standing, entry_date(entry, today) or date.min, place

    excess, chosen = count_lines(file.text) - lines, []
    for entry in sorted(file.entries, key=rank):
        if excess > 0 and _height(file, entry.span) <= room - 2:
            chosen.append(entry)
            excess -= file.text.count("\n", *with_spacing(file.text, entry.span))
    if excess > 0:
        return []
    groups: list[list[Entry]] = []
    used, above = room, list[Span]()
    for entry in sorted(chosen):
        leads, height = cutter.leads_of(entry), _height(file, entry.span)
        height += 2 * len(cutter.definitions_for([entry]))
        if used + height + 2 * len(leads) * (leads != above) > room:
            groups.append([])
            used, above = 0, []
        groups[-1].append(entry)
        used, above = used + height + 2 * len(leads) * (leads != above), leads
    return groups


def _height(file: MemoryFile, span: Span) -> int:
    return file.text.count("\n", *span) + 2
