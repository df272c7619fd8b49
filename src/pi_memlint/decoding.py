"""Turns a file's bytes into the text that rules see, and edited text back into bytes."""

from __future__ import annotations

import codecs
import re
from bisect import bisect_left
from contextlib import suppress
from functools import cached_property

from pi_memlint.model import Span
from pi_memlint.patterns import pattern

# UTF-32 comes first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_SAMPLE = 8192
_CONTROL_BYTES = bytes([*range(9), *range(14, 27), *range(28, 32)])
_UNDECODED = pattern("[\ud800-\udfff]")
_NON_ASCII_RUN = pattern(r"[^\x00-\x7f]+")
_VIETNAMESE_ONLY = pattern("[ưƯ][\u0300\u0301\u0303\u0309\u0323ơa-z]|[a-zăâêôơ][\u0309\u0323]")
_RETURN = pattern("\r(?=\n)")
_RETURN_OR_NUL = pattern("\r(?=\0?\n)|\0")
# What PowerShell's `>>` appends to a UTF-8 file.
_WIDE_ASCII = rb"(?:[\t\n\r -~]\0){2,}"
_SHORTEST_TAIL = 20


class Source:
    """A decoded file. `text` has LF line ends, no byte order mark and no undecoded bytes."""

    def __init__(
        self, raw: str, encoding: str = "utf-8", mark: bytes = b"", *, certain: bool = True
    ) -> None:
        self.raw = raw
        self.encoding = encoding
        self.mark = mark
        self.certain = certain
        breaks, pairs = raw.count("\n"), raw.count("\r\n")
        self.newline = (
            "\r\n" if 2 * pairs > breaks else "\r" if "\r" in raw and not breaks else "\n"
        )
        text = raw.replace("\r" if self.newline == "\r" else "\r\n", "\n")
        # The NULs of a part in UTF-16 would hide its words.
        self._dropping = _RETURN_OR_NUL if "\0" in raw and not certain else _RETURN
        if self._dropping is _RETURN_OR_NUL:
            text = _RETURN_OR_NUL.sub("", text if self.newline == "\r" else raw)
        self.text = text if certain else _UNDECODED.sub("\ufffd", text)

    @property
    def is_utf8(self) -> bool:
        return self.encoding == "utf-8" and self.certain

    @cached_property
    def _dropped(self) -> list[int]:
        """The offsets in `text` of what was left out. A NUL belongs to the character before it."""
        found = enumerate(self._dropping.finditer(self.raw))
        return sorted(max(0, match.start() - n - (match[0] == "\0")) for n, match in found)

    def original(self, span: Span) -> str:
        """That part of `text` as it was saved, with its own line ends and undecoded bytes."""
        start, end = (offset + bisect_left(self._dropped, offset) for offset in span)
        return self.raw[start:end]

    def encode(self, raw: str) -> bytes:
        """Bytes in this file's encoding. Raises UnicodeEncodeError if it lacks a character."""
        errors = "surrogateescape" if self.encoding == "utf-8" else "surrogatepass"
        return self.mark + raw.encode(self.encoding, errors)


def decode(data: bytes) -> Source | None:
    """The file's text, or None if it is binary."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return _with_utf8_tail(data[len(mark) :], encoding, mark)
    if b"\0" in data[:_SAMPLE]:
        if wide := _unmarked_utf16(data[:_SAMPLE]):
            return _with_utf8_tail(data, wide, b"")
        if is_binary(data):
            return None
    if b"\0" in data and re.search(_WIDE_ASCII, data):
        return Source(data.decode(errors="surrogateescape"), certain=False)
    source = _decode_as(data, "utf-8")
    return source if source.certain or _is_mostly_utf8(source) else _legacy(data) or source


def is_binary(data: bytes) -> bool:
    """Whether the bytes are no text. One stray NUL does not hide a text file from the rules."""
    sample = data[:_SAMPLE]
    if b"\0" not in sample or sample.startswith(tuple(mark for mark, _ in _MARKS)):
        return False
    narrow = re.sub(_WIDE_ASCII, b"", sample)
    controls = len(narrow) - len(narrow.translate(None, _CONTROL_BYTES))
    return controls > max(2, len(sample) // 25) and not _unmarked_utf16(sample)


def _with_utf8_tail(data: bytes, encoding: str, mark: bytes) -> Source:
    """Decode a file to whose wide text a program that writes UTF-8 may have appended."""
    end = data.rfind(b"\0") + 1
    end += end % 2
    tail = data[end:] if encoding != "utf-8" else b""
    if tail.endswith(b"\n") or (len(tail) >= _SHORTEST_TAIL and tail.isascii()):
        with suppress(UnicodeDecodeError):
            text = data[:end].decode(encoding, "replace") + tail.decode()
            if len(tail) > 2:
                return Source(text, encoding, mark, certain=False)
    return _decode_as(data, encoding, mark)


def _decode_as(data: bytes, encoding: str, mark: bytes = b"") -> Source:
    try:
        return Source(data.decode(encoding), encoding, mark)
    except UnicodeDecodeError:
        errors = "surrogateescape" if encoding == "utf-8" else "replace"
        return Source(data.decode(encoding, errors), encoding, mark, certain=False)


def _unmarked_utf16(sample: bytes) -> str | None:
    """The UTF-16 encoding of text without a mark, if it has one.

    ASCII puts its zero byte on one side only.
    """
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    # UTF-8 with a wide tail would decode too, and its first part as Chinese.
    opens_as_utf8 = len(opening := sample.partition(b"\0")[0]) > 2 and (
        b"\n" in opening[:-1] or (len(opening) >= _SHORTEST_TAIL and opening.isascii())
    )
    if max(even, odd) < max(3, 4 * min(even, odd)) or (opens_as_utf8 and _is_utf8(opening)):
        return None
    encoding = "utf-16-le" if odd > even else "utf-16-be"
    text = sample.decode(encoding, "replace")
    unprintable = sum(not (character.isprintable() or character.isspace()) for character in text)
    return encoding if unprintable <= 1 + len(text) // 100 else None


def _is_utf8(data: bytes) -> bool:
    return "\ufffd" not in data.removesuffix(data[-1:]).removesuffix(codecs.BOM_UTF16_LE).decode(
        errors="replace"
    )


def _is_mostly_utf8(source: Source) -> bool:
    damaged = source.text.count("\ufffd")
    sound = len(source.text) - len(source.text.encode("ascii", "ignore")) - damaged
    return sound >= damaged


def _legacy(data: bytes) -> Source | None:
    """The Windows code pages in which Chinese, Vietnamese and Western text gets saved."""
    for encoding, common in (("gb18030", "gb2312"), ("cp950", "big5"), ("gb18030", "gbk")):
        raw = _round_trip(data, encoding)
        if raw is not None and (count := _chinese_characters(raw, common)):
            return Source(raw, encoding, certain=common == "gb2312" and count >= 4)
    vietnamese = _round_trip(data, "cp1258")
    if vietnamese is not None and _VIETNAMESE_ONLY.search(vietnamese):
        return Source(vietnamese, "cp1258", certain=False)
    western = _round_trip(data, "cp1252")
    return None if western is None else Source(western, "cp1252", certain=False)


def _round_trip(data: bytes, encoding: str) -> str | None:
    try:
        raw = data.decode(encoding)
        return raw if raw.encode(encoding) == data else None
    except UnicodeError:
        return None


def _chinese_characters(raw: str, common: str) -> int:
    """How many there are, if the text reads as Chinese: in runs, and from the common set."""
    runs = _NON_ASCII_RUN.findall(raw)
    characters = "".join(runs)
    in_runs = sum(len(run) for run in runs if len(run) > 1)
    known = len(characters.encode(common, "ignore")) // 2
    # Each character of GB 2312 is two high bytes, which a lone Western accent never is.
    is_all_basic = common == "gb2312" and known == len(characters) and in_runs > 0
    plausible = is_all_basic or (
        2 * in_runs >= len(characters) and 5 * known >= 4 * len(characters)
    )
    return known if plausible else 0
