"""Lines, spans and digests of text. Only a line feed ends a line."""

from __future__ import annotations

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from itertools import accumulate

from pi_memlint.model import Region, Span
from pi_memlint.patterns import pattern

_WORD = pattern(r"[぀-ヿ㐀-鿿]|[^\W_぀-ヿ㐀-鿿]+")
_ASCII_WORDS = bytes(code if chr(code).isalnum() else 32 for code in range(128)).lower() + bytes(
    128
)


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


def replace_spans(text: str, spans: Iterable[Span], mark: str, within: Span | None = None) -> str:
    """The text, or the part `within`, with `mark` in place of each of the sorted spans."""
    position, limit = within or (0, len(text))
    pieces = []
    for start, end in spans:
        pieces += [text[position : max(position, start)], mark]
        position = max(position, end)
    return "".join([*pieces, text[position:limit]])


def words_of(text: str) -> list[str]:
    """The words of a text in lower case, with each Chinese character a word."""
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS).decode().split()
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def encoded_words_of(text: str) -> list[bytes]:
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS).split()
    return " ".join(words_of(text)).encode().split()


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


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is a misspelling or an abbreviation of, whatever its case."""
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in choices}
    word = word[:64].lower()
    close = get_close_matches(word, by_lower_case, n=1, cutoff=0.7) or [
        choice
        for choice in by_lower_case
        if min(len(word), len(choice)) >= 3 and (word.startswith(choice) or choice.startswith(word))
    ]
    return by_lower_case[close[0]] if close else None


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that suggests the nearest choice, after a space; or nothing if none is near."""
    meant = nearest(word, choices)
    return f" Did you mean `{meant}`?" if meant else ""
