"""What an entry says, apart from what every entry has."""

from pi_memlint.markdown.document import Entry
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span
from pi_memlint.patterns import pattern
from pi_memlint.text import overlapping, replace_spans

# Two patterns, each opening with plain characters: one with alternatives is several times slower.
_BOILERPLATE_LINE = pattern(r"\n[-*+ ]*+(?i:source|keywords|关键词)[*` ]*+[:：].*")
_DATE = pattern(r"[12]\d{3}[-/.年]\d\d?[-/.月]\d\d?日?(?:[T ]\d\d:[\d:.]+Z?)?")


def title_of(file: MemoryFile, entry: Entry) -> str:
    return "" if entry.style == "front-matter" else _DATE.sub(" ", file.raw(entry.title))


def body_of(file: MemoryFile, entry: Entry, part: Span | None = None) -> str:
    """The text below an entry's title, or a part of it, without fields, comments and dates."""
    start, end = part or entry.span
    start = max(start, entry.title[1], file.document.body_start)
    fields = [field.span for field in entry.fields if start <= field.start < end]
    skipped = sorted([*fields, *overlapping(file.document.comments, start, end)])
    body = replace_spans(file.text, skipped, " ", (start, end))
    body = _BOILERPLATE_LINE.sub(" ", body) if ":" in body or "：" in body else body
    return (_DATE.sub(" ", body) if "20" in body or "19" in body else body).strip()
