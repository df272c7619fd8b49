"""Lines, spans and digests of text. Only a line feed ends a line."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from itertools import accumulate

from pi_memlint.model import Region, Span


class Lines:
    """Converts between offsets and line numbers, which count from 1."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]

    def number(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def span(self, number: int) -> Span:
        """The line without its line feed."""
        return self._starts[number - 1], self._starts[number] - 1

    def around(self, offset: int) -> Span:
        return self.span(self.number(offset))

    def text(self, number: int) -> str:
        start, end = self.span(number)
        return self._text[start:end]

    def region(self, span: Span) -> Region:
        first, last = self.number(span[0]), self.number(span[1])
        return Region(
            first, span[0] - self._starts[first - 1] + 1, last, span[1] - self._starts[last - 1] + 1
        )


def count_lines(text: str) -> int:
    return text.count("\n") + (bool(text) and not text.endswith("\n"))


def line_end(text: str, offset: int, limit: int | None = None) -> int:
    """Where the line around an offset ends, or `limit` if that comes first."""
    last = len(text) if limit is None else min(len(text), limit)
    end = text.find("\n", offset, last)
    return last if end < 0 else end


def ends_paragraph(text: str, end_of_line: int) -> bool:
    return text[end_of_line : end_of_line + 2] in ("", "\n", "\n\n")


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def trimmed(text: str, start: int, end: int, characters: str | None = None) -> Span:
    """The span without the white space, or the given characters, at its ends."""
    kept = text[start:end].lstrip(characters)
    start = end - len(kept)
    return start, start + len(kept.rstrip(characters))


def containing(spans: Sequence[Span], offset: int) -> Span | None:
    """The member of sorted, disjoint `spans` that holds `offset`."""
    index = bisect_right(spans, offset, key=lambda span: span[0]) - 1
    return spans[index] if index >= 0 and offset < spans[index][1] else None


def overlapping(spans: Sequence[Span], start: int, end: int) -> Sequence[Span]:
    """The members of sorted, disjoint `spans` that share a character with `start` to `end`."""
    first = bisect_right(spans, start, key=lambda span: span[1])
    return spans[first : bisect_left(spans, end, key=lambda span: span[0])]


def merged(spans: Iterable[Span]) -> list[Span]:
    """The spans sorted and disjoint, with those that touch joined."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def complement(spans: Iterable[Span], length: int) -> list[Span]:
    """What lies before, between and after sorted, disjoint `spans`. Some of it may be empty."""
    edges = [0, *(edge for span in spans for edge in span), length]
    return list(zip(edges[::2], edges[1::2], strict=True))


def replace_spans(text: str, spans: Iterable[Span], mark: str, within: Span | None = None) -> str:
    """The text, or the part `within`, with `mark` in place of each of the sorted spans."""
    position, limit = within or (0, len(text))
    pieces = []
    for start, end in spans:
        pieces += [text[position : max(position, start)], mark]
        position = max(position, end)
    return "".join([*pieces, text[position:limit]])


def digest(*parts: str | bytes) -> str:
    """128 bits of BLAKE2b over the parts, the same on every platform."""
    hasher = blake2b(digest_size=16)
    for part in parts:
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        hasher.update(b"%d:" % len(data))
        hasher.update(data)
    return hasher.hexdigest()


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"
