"""Rewriting parts of a text while remembering where everything came from."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable


class Rewritten:
    """A text with each `(start, end, replacement)` applied, and the way back to its offsets."""

    def __init__(self, original: str, edits: Iterable[tuple[int, int, str]]) -> None:
        self._marks = [0]
        self._shifts = [0]
        pieces: list[str] = []
        copied = shift = 0
        for start, end, replacement in edits:
            pieces += (original[copied:start], replacement)
            copied = end
            shift += end - start - len(replacement)
            self._marks.append(end - shift)
            self._shifts.append(shift)
        self.text = "".join(pieces) + original[copied:]

    def origin(self, offset: int) -> int:
        """Where an offset that is not inside a replacement stands in the original."""
        return offset + self._shifts[bisect_right(self._marks, offset) - 1]
