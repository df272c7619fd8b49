"""Finds where a file points at others: links, and the rows of an index."""

import re

from pi_memlint.markdown.document import PointerKind
from pi_memlint.markdown.outline import Outline
from pi_memlint.model import Span
from pi_memlint.patterns import pattern
from pi_memlint.text import containing, merged

_ITEM = r"^[ \t]*+(?:[-*+]|\d{1,4}[.)])[^\S\n]++"
# The topic writer does not escape its links, so CommonMark misses those with a space.
_UNESCAPED_ROW = pattern(_ITEM + r"\[[^\]\n]*+\]\(([^<\n].{0,255}?\.md)\)", re.MULTILINE)
_WHOLE_ITEM = pattern(
    _ITEM + r"(?:`([^`/\\\n]{1,255}\.md)`|([^\s`/\\\[*]{1,255}\.md))[^\S\n]*+$", re.MULTILINE
)
_NAME = pattern(r"`([^`\n]{1,255}\.md)`|(?<![^\s|*：])([^\s`|*：()\[\]]{1,255}\.md)\b")
_WIKI = pattern(r"\[\[([^\[\]|#\n]{1,255})(?:[|#][^\[\]\n]*+)?\]\]")
_NOT_A_FILE = pattern(r"[A-Za-z][A-Za-z0-9+.-]*+:(?!\d)|[#/~\\$<{]|www\.")

FILE_NAME = pattern(r".+\.[A-Za-z]\w{0,9}|\.[a-z]{3,}|[A-Z][a-z]+file")


def find_pointers(outline: Outline, *, maybe_index: bool) -> list[tuple[PointerKind, Span]]:
    text = outline.text
    found: dict[int, tuple[PointerKind, Span]] = {}
    if maybe_index:
        forms: tuple[tuple[PointerKind, re.Pattern[str]], ...] = (
            ("name", _NAME),
            ("wiki", _WIKI),
            ("item", _WHOLE_ITEM),
            ("link", _UNESCAPED_ROW),
        )
        for kind, form in forms:
            spans = (match.span(match.lastindex or 0) for match in form.finditer(text))
            found |= {span[0]: (kind, span) for span in spans}
    found |= {span[0]: ("link", span) for span in outline.link_targets}
    targets = merged(span for kind, span in found.values() if kind == "link")
    return [
        (kind, span)
        for _, (kind, span) in sorted(found.items())
        if (kind == "link" or not containing(targets, span[0]))
        and not containing(outline.code_blocks, span[0])
        and not containing(outline.comments, span[0])
        and (not _NOT_A_FILE.match(text, *span) or (kind == "link" and text[span[0]] == "#"))
        # In `[[name]](a remark)`, the parentheses are no target.
        and not (text.endswith("]](", 0, span[0]) and not FILE_NAME.fullmatch(text, *span))
    ]
