"""Markers that a merge left behind."""

from __future__ import annotations

from collections.abc import Sequence

from pi_memlint.hazards import Hazard
from pi_memlint.model import Span
from pi_memlint.patterns import pattern
from pi_memlint.text import containing

# Seven is the usual width; `conflict-marker-size` and nested merges make wider ones.
_MARKER = pattern(r"(?m)^(<{7,}+|={7,}+|>{7,}+|\|{7,}+)(?:[ \t](.*))?$")
# What git writes after a closing marker, as opposed to a sentence quoted seven deep.
_GIT_LABEL = pattern(
    r"[\w@][\w./:@~^{}+#-]*(?<![.:])"
    r"|(?:parent of )?[0-9a-f]{7,64}(?:\.\.\.)? .*"
    r"|Stashed changes|Temporary merge branch \d|\S+ \(Incoming Change\)"
)


def find(text: str, code_blocks: Sequence[Span]) -> list[Hazard]:
    """The first marker line of each conflict."""
    if "<<<<<<<" not in text and ">>>>>>>" not in text and "|||||||" not in text:
        return []
    found: list[Hazard] = []
    opening: Hazard | None = None
    reported = divided = False
    for marker in _MARKER.finditer(text):
        if containing(code_blocks, marker.start()):
            continue
        sign, label = marker[1][0], (marker[2] or "").strip()
        here = Hazard(*marker.span(), "conflict marker")
        labelled = len(marker[1]) == 7 and label != "" and not label.endswith(("<<", ">>", "|"))
        if sign == "=":
            divided = True
        elif sign == "<" or (sign == "|" and labelled and opening is None):
            opening, reported, divided = here, labelled, False
            if labelled:
                found.append(here)
        elif sign == ">":
            if opening and divided and not reported:
                found.append(opening)
            elif not (opening and reported) and labelled and _GIT_LABEL.fullmatch(label):
                found.append(here)
            opening = None
    return found
