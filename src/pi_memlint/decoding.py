"""Turns a file's bytes into the text that rules see, and edited text back into bytes."""

import codecs
import re
from bisect import bisect_left
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from pi_memlint.model import Span
from pi_memlint.patterns import pattern
from pi_memlint.text import replace_spans

_BYTE_ORDER_MARK = "\ufeff"
_UNDECODED = pattern("[\ud800-\udfff]")
_RETURN = pattern("\r(?=\n)")
_LEAST_CONFIDENCE = 0.01
"""Below it chardet's answer is noise, as for UTF-8 with a damaged byte."""
_SURE = 0.15
"""From it on, chardet does not take one encoding of several bytes for another."""
_SAMPLE = 8192
# What UTF-8 has, and UTF-16 all but never.
_NARROW_TEXT = rb"[ -~]{20}|[^\0]\n\Z"


class Source:
    """A decoded file. `text` has LF line ends, no byte order mark and no undecoded bytes.

    | It is | `certain` | `is_a_guess` |
    |---|---|---|
    | UTF-8, or an encoding that its bytes confirm | Yes | No |
    | UTF-8 with damaged bytes, in which the rest reads rightly | No | No |
    | Probably in `encoding` | No | Yes |
    """

    def __init__(self, decoded: str, encoding: str = "utf-8", *, certain: bool = True) -> None:
        self.raw = raw = decoded.removeprefix(_BYTE_ORDER_MARK)
        self.has_mark = len(raw) < len(decoded)
        self.encoding = encoding
        self.certain = certain
        self.newline = _usual_line_end(raw)
        self._exact = raw.replace("\r" if self.newline == "\r" else "\r\n", "\n")
        self.text = self._exact if certain else _UNDECODED.sub("\ufffd", self._exact)

    @property
    def is_utf8(self) -> bool:
        return self.encoding == "utf-8" and self.certain

    @property
    def is_a_guess(self) -> bool:
        """Whether its letters outside ASCII may really be others."""
        return self.encoding != "utf-8" and not self.certain

    def original(self, span: Span) -> str:
        """That part of `text` as it was saved, with its own line ends and undecoded bytes."""
        start, end = (offset + bisect_left(self._dropped_returns, offset) for offset in span)
        return self.raw[start:end]

    def for_keeping(self, span: Span, hidden: Iterable[Span], mark: str) -> str:
        """A part of `text` with `mark` over the `hidden` spans, to be saved as UTF-8 one day.

        What was not decoded for certain comes back then as the bytes that it was.
        """
        text = replace_spans(self._exact, hidden, mark, span)
        if self.is_a_guess and not self.encoding.startswith("utf"):
            return text.encode(self.encoding, "replace").decode(errors="surrogateescape")
        return text

    def encode(self, raw: str) -> bytes:
        """Bytes in this file's encoding. Raises UnicodeEncodeError if it lacks a character."""
        marked = _BYTE_ORDER_MARK + raw if self.has_mark else raw
        return marked.encode(self.encoding, "surrogateescape")

    def restores(self, data: bytes) -> bool:
        """Whether saving the text again gives these bytes, so that an edit loses nothing."""
        with suppress(UnicodeEncodeError):
            return self.encode(self.raw) == data
        return False

    @cached_property
    def _dropped_returns(self) -> list[int]:
        """The offsets in `text` at which a carriage return was left out."""
        return [match.start() - n for n, match in enumerate(_RETURN.finditer(self.raw))]


def decode(data: bytes) -> Source | None:
    """The file's text, or None if it is binary. Chardet names any encoding that is not UTF-8."""
    utf8 = read_as_utf8(data)
    if utf8.certain:
        return utf8
    encoding, confidence = _detect(data)
    if encoding is None:
        return utf8 if _is_legible(utf8.text) else None
    decoded, is_mixed = data.decode(encoding, "replace"), _has_utf8_part(data)
    opens_as_utf8 = is_mixed and b"\0" in data and not decoded.startswith(_BYTE_ORDER_MARK)
    if encoding.startswith("utf-8") or confidence < _LEAST_CONFIDENCE or opens_as_utf8:
        return utf8
    # Any bytes are valid in a code page of single bytes, so there nothing confirms the guess.
    is_sure = len(decoded) < len(data) and confidence >= _SURE and not is_mixed
    return Source(decoded, encoding, certain=is_sure and Source(decoded, encoding).restores(data))


def read_as_utf8(data: bytes) -> Source:
    """The bytes as UTF-8, whatever they are. Without their NULs, ASCII in UTF-16 reads too."""
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return Source(data.decode())
    return Source(data.replace(b"\0", b"").decode(errors="surrogateescape"), certain=False)


def _detect(data: bytes) -> tuple[str | None, float]:
    import chardet  # Slow to load, and nearly every file is UTF-8.

    # Pages of English would outvote the few lines that tell the encoding.
    telling = b"\n".join(line for line in data.split(b"\n") if not line.isascii())
    guess = chardet.detect(
        data if b"\0" in data else telling,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        compat_names=False,
    )
    encoding = guess["encoding"]
    if encoding in ("utf-16", "utf-32"):  # Saving it again has to keep its byte order.
        is_big_endian = data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
        encoding = f"{encoding}-be" if is_big_endian else f"{encoding}-le"
    return encoding, guess["confidence"]


def _has_utf8_part(data: bytes) -> bool:
    """Whether a program that writes UTF-8 has had a hand in a file that is not all UTF-8."""
    if b"\0" in data:
        return re.search(_NARROW_TEXT, data) is not None
    return any(read_as_utf8(line).certain for line in data.split(b"\n") if not line.isascii())


def _is_legible(text: str) -> bool:
    visible = "".join(text[:_SAMPLE].split())
    return 20 * sum(not character.isprintable() for character in visible) < len(visible)


def _usual_line_end(raw: str) -> str:
    line_feeds = raw.count("\n")
    if 2 * raw.count("\r\n") > line_feeds:
        return "\r\n"
    return "\r" if "\r" in raw and not line_feeds else "\n"
