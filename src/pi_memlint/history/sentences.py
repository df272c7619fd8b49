"""The line, the sentence and the mention of a claim. Each can tell when it was written."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span
from pi_memlint.patterns import pattern
from pi_memlint.text import containing

_BREAK = pattern(
    r"(?m)(?<=[.!?])\s|(?<=[。！？])"
    r"|\n(?=[ \t>]*+(?:$|[-*+] |\d+[.)] |#+ |\||```))|^[ \t]*+(?:#+ |\||```).*+\n"
)
_TOKEN = pattern(r"\w++(?:[./@-]++\w++)*+")
_LIKE_CODE = pattern(r"(?a)`[^`]*+`|(?<![\w./-])[A-Za-z]*+(?:[\d_]|[./-]\w)[\w./-]*+")
_REACH = 800
_SHORTEST = 20
"""Fewer characters may stand in an older text by chance."""
_PIECE = _SHORTEST // 2
"""Wherever a text is cut into such pieces, a sentence in it covers a whole one."""
_LAYOUT = str.maketrans("", "", " \xa0\u3000\t\r\n>*+-")


class Mention(NamedTuple):
    """A name on a line. It stays the same when other names and values there are corrected."""

    name: str
    prose: str
    """The line without its code, paths and numbers."""


def line_around(file: MemoryFile, offset: int) -> Span:
    """The line, or of a very long one the part near an offset."""
    start, end = file.lines.around(offset)
    return (start, end) if end - start < 4000 else (max(start, offset - 80), min(end, offset + 80))


def sentence_around(file: MemoryFile, offset: int) -> str:
    """The masked sentence, the same however it is wrapped or listed. Empty if it is no guide."""
    if containing(file.document.code_blocks, offset):
        return ""
    start, end = max(0, offset - _REACH), min(len(file.text), offset + _REACH)
    for found in _BREAK.finditer(file.text, start, end):
        if found.end() > offset:
            end = found.start()
            break
        start = found.end()
    sentence = unwrapped(file.masked((start, end))).lstrip("0123456789.)")
    return sentence if len(sentence) >= _SHORTEST else ""


def mention_at(file: MemoryFile, offset: int) -> Mention:
    """The masked mention of the name at an offset."""
    line = line_around(file, offset)
    token = next((t.span() for t in _TOKEN.finditer(file.text, *line) if t.end() > offset), (0, 0))
    return Mention(paths.nfc(file.masked(token)), _prose_of(file.masked(line)))


def mentions_in(line: str, names: set[str]) -> list[Mention]:
    """The mentions that a line makes of any of these names."""
    found = names.intersection(_TOKEN.findall(paths.nfc(line)))
    prose = _prose_of(line) if found else ""
    return [Mention(name, prose) for name in found]


def _prose_of(line: str) -> str:
    return unwrapped(_LIKE_CODE.sub("", line))


def unwrapped(text: str) -> str:
    """A text without its white space, or the marks of lists, quotes and emphasis."""
    return paths.nfc(text).translate(_LAYOUT)


def texts_with(sentences: Collection[str], texts: Sequence[str]) -> dict[str, list[int]]:
    """For each sentence, the positions of the texts that have it.

    To search every text for every sentence would take quadratic time. So the texts are cut into
    pieces once, and a sentence is looked for only where its rarest piece is, however it was cut.
    """
    wanted = {piece for s in sentences for shift in range(_PIECE) for piece in _pieces(s[shift:])}
    holders: dict[str, list[int]] = defaultdict(list)
    for position, text in enumerate(texts):
        for piece in wanted.intersection(_pieces(text)):
            holders[piece].append(position)
    found = {}
    for sentence in sentences:
        suspects = set[int]()
        for shift in range(_PIECE):
            rarest = min((holders[piece] for piece in _pieces(sentence[shift:])), key=len)
            suspects.update(rarest)
        found[sentence] = [position for position in sorted(suspects) if sentence in texts[position]]
    return found


def _pieces(text: str) -> Iterator[str]:
    return (text[end - _PIECE : end] for end in range(_PIECE, len(text) + 1, _PIECE))
