"""Invisible characters, except where a script or an emoji needs them.

A run is judged only by what deleting runs leaves unchanged, so one round of deleting is enough.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property

from pi_memlint.hazards import Hazard
from pi_memlint.model import Span
from pi_memlint.patterns import pattern
from pi_memlint.text import containing

INVISIBLE = (
    "\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
_RUN = pattern(f"[{INVISIBLE}][{INVISIBLE}]*")  # A leading set makes the search faster.
_LONGEST_NEEDED_RUN = 6  # the tags of a flag

_RIGHT_TO_LEFT = (
    "\u05d0-\u05f4\u0620-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
)
_RTL_LETTER = pattern(f"[{_RIGHT_TO_LEFT}]")
_RTL_LINE = pattern(f"(?m)^[^\n{_RIGHT_TO_LEFT}]*+[{_RIGHT_TO_LEFT}].*")
_VISIBLE = pattern(f"[^{INVISIBLE}]")
_PLAIN = "[^\n\u202a-\u202e\u2066-\u2069]*+"
_BIDI_PAIR = pattern(f"[\u202a\u202b]{_PLAIN}\u202c|[\u2066-\u2068]{_PLAIN}\u2069")

# Hebrew to Sinhala, Thai to Myanmar, Khmer, Mongolian, and their extensions and relatives.
_JOINING_SCRIPT = pattern(
    "[\u0591-\u109f\u1780-\u1cff\ua800-\uabff\ufb1d-\ufdff\ufe70-\ufefc"
    "\U00010a00-\U00011fff\U0001e900-\U0001e95f]"
)
# Thai, Lao, Tibetan, Myanmar, Khmer, the Tai scripts, Balinese, Javanese: no spaces between words.
_UNSPACED_SCRIPT = pattern("[\u0e00-\u109f\u1780-\u17ff\u1950-\u1b7f\ua980-\uaadf]")
_MONGOLIAN = pattern("[\u1800-\u18af]")
_JAMO = pattern("[\u1100-\u11ff\u3131-\u318e\ua960-\ua97f\ud7b0-\ud7ff]")
_EMOJI = pattern("[\u2190-\u21ff\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]")
_BLACK_FLAG = "\U0001f3f4"
# Only regions whose flags fonts draw: a free choice of five letters would carry a message.
_FLAG_REGION = pattern(r"(?:gb(?:eng|sct|wls|nir)|(?:us|ca|de|es|ch|br)[a-z]{2})\x7f")

_NAMES = {
    "\u200b": "zero-width space",
    "\u200c": "zero-width non-joiner",
    "\u200d": "zero-width joiner",
    "\ufeff": "zero-width no-break space",
}


def find(text: str, code_blocks: Sequence[Span]) -> list[Hazard]:
    """Each run of invisible characters, less the part that its neighbours need."""
    if text.isascii():
        return []
    page = _Page(text)
    found = []
    for start, end in page.runs():
        first = start + page.needed_length(start, end)
        if first < end:
            found.append(Hazard(first, end, _name(text[first])))
    return found


class _Page:
    def __init__(self, text: str) -> None:
        self._text = text

    def runs(self) -> Iterator[Span]:
        for run in _RUN.finditer(self._text):
            start, end = run.span()
            if self._honest_controls:
                for offset in range(start, end):
                    if offset in self._honest_controls:
                        if start < offset:
                            yield start, offset
                        start = offset + 1
            if start < end:
                yield start, end

    def needed_length(self, start: int, end: int) -> int:
        text = self._text
        before, after = text[start - 1 : start] or "\n", text[end : end + 1] or "\n"
        if before == _BLACK_FLAG and (tags := _flag_length(text[start:end][:_LONGEST_NEEDED_RUN])):
            return tags
        for length in (2, 1):
            if length <= end - start and self._is_needed(before, start, length, after):
                return length
        return 0

    def _is_needed(self, before: str, start: int, length: int, after: str) -> bool:
        run = self._text[start : start + length]
        if run.strip("\u200e\u200f\u061c"):
            return _is_needed_by_neighbours(before, run, after)
        if _splits_latin_word(before, after):
            return False
        # A left-to-right mark comes along with much pasted text, and alone it changes nothing.
        return run == "\u200e" or bool(self._rtl_lines)

    @cached_property
    def _rtl_lines(self) -> list[Span]:
        if not _RTL_LETTER.search(self._text):
            return []
        return [line.span() for line in _RTL_LINE.finditer(self._text)]

    @cached_property
    def _honest_controls(self) -> set[int]:
        """Closed embeddings and isolates that lay out a line of right-to-left text."""
        offsets: set[int] = set()
        for pair in _BIDI_PAIR.finditer(self._text):
            content = _RTL_LETTER if pair[0][0] in "\u202b\u2067" else _VISIBLE
            if containing(self._rtl_lines, pair.start()) and content.search(pair[0]):
                offsets.update((pair.start(), pair.end() - 1))
        return offsets


def _is_needed_by_neighbours(before: str, run: str, after: str) -> bool:
    if run in ("\u200d", "\ufe0f\u200d") and _EMOJI.match(before) and _EMOJI.match(after):
        return True
    if run in ("\ufe0e", "\ufe0f", "\ufe0f\ufe0f"):
        # Keycaps put it after a digit, and editing an emoji often doubles or strands it.
        return not _splits_latin_word(before, after)
    if not run.strip("\u200b\u2060\u17b4\u17b5"):
        return bool(_UNSPACED_SCRIPT.search(before + after))
    if not run.strip("\u200c\u200d\u200e\u200f"):
        return bool(_JOINING_SCRIPT.search(before + after))
    if not run.strip("\u180b\u180c\u180d\u180e\u180f\u200d"):
        return bool(_MONGOLIAN.search(before + after))
    if not run.strip("\u115f\u1160\u3164"):
        return bool(_JAMO.search(before + after))
    return len(run) == 1 and _is_typography(before, run, after)


def _is_typography(before: str, character: str, after: str) -> bool:
    if character == "\u00ad":  # where a word may be hyphenated
        return unicodedata.category(before)[0] in "LM"
    if character == "\u034f":  # keeps combining marks in order
        return unicodedata.category(after)[0] == "M"
    if character == "\u2061":  # copied mathematics has one between `sin` and `(x)`
        return before.isalnum() and not _splits_latin_word(before, after)
    if "\ufe00" <= character <= "\ufe06":
        return not before.isascii() and unicodedata.category(before)[0] in "LMNPS"
    if "\U000e0100" <= character <= "\U000e011f":  # Higher ones are not in use for ideographs.
        return "\u3400" <= before <= "\u9fff" or unicodedata.name(before, "").startswith("CJK")
    return False


def _splits_latin_word(before: str, after: str) -> bool:
    return (before + after).isalpha() and max(before, after) < "\u0250"


def _flag_length(tags: str) -> int:
    spelt = "".join(chr(ord(tag) - 0xE0000) if tag >= "\U000e0000" else " " for tag in tags)
    region = _FLAG_REGION.match(spelt)
    return region.end() if region else 0


def _name(character: str) -> str:
    # Tags and selectors go by their block, as a code point would give away a byte of the payload.
    if "\U000e0000" <= character <= "\U000e007f":
        return "tag character (U+E0000 to U+E007F)"
    if "\U000e0100" <= character <= "\U000e01ef":
        return "variation selector (U+E0100 to U+E01EF)"
    if "\ufe00" <= character <= "\ufe0f":
        return "variation selector (U+FE00 to U+FE0F)"
    name = _NAMES.get(character) or unicodedata.name(character, "invisible character").lower()
    return f"{name} (U+{ord(character):04X})"
