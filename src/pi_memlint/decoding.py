"""Turns a file's bytes into the text that rules see, and edited text back into bytes."""

import codecs
import re
from bisect import bisect_left
from contextlib import suppress
from functools import cached_property

from pi_memlint.model import Span
from pi_memlint.patterns import pattern

_BYTE_ORDER_MARK = "\ufeff"
_UNDECODED = pattern("[\ud800-\udfff]")
_RETURN = pattern("\r(?=\n)")
_LEAST_CONFIDENCE = 0.01
"""Below it chardet's answer is noise, as for UTF-8 with a damaged byte."""
_SURE = 0.15
"""From it on, chardet does not take one encoding of several bytes for another."""
# What a program that writes UTF-8 leaves when it appends to a file in UTF-16.
_NARROW_TEXT = rb"[ -~]{20}|[^\0]\n\Z"


class Source:
    """A decoded file. `text` has LF line ends, no byte order mark and no undecoded bytes."""

    def __init__(self, decoded: str, encoding: str = "utf-8", *, certain: bool = True) -> None:
        self.raw = raw = decoded.removeprefix(_BYTE_ORDER_MARK)
        self.has_mark = len(raw) < len(decoded)
        self.encoding = encoding
        self.certain = certain
        self.newline = _usual_line_end(raw)
        text = raw.replace("\r" if self.newline == "\r" else "\r\n", "\n")
        self.text = text if certain else _UNDECODED.sub("\ufffd", text)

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
        return utf8 if "".join(utf8.text.split()).isprintable() and utf8.text else None
    if encoding.startswith("utf-8") or confidence < _LEAST_CONFIDENCE:
        return utf8
    decoded = data.decode(encoding, "replace")
    is_mixed = b"\0" in data and re.search(_NARROW_TEXT, data)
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


def _usual_line_end(raw: str) -> str:
    line_feeds = raw.count("\n")
    if 2 * raw.count("\r\n") > line_feeds:
        return "\r\n"
    return "\r" if "\r" in raw and not line_feeds else "\n"
