"""Blocks that remember nothing: headings, rules, remarks, placeholders and an index's rows."""

import re

from pi_memlint.markdown.outline import Block
from pi_memlint.markdown.page import Page
from pi_memlint.patterns import any_form, pattern

_PLACEHOLDER = pattern(
    r"[\W_]*+(?:(?:none|nothing|empty|tbd|todo|n/a|no \w++(?: \w++)? yet"
    rf"|暂无|无|待补充|{any_form('chưa có')})(?: yet| so far)?[\W_]*+)?",
    re.IGNORECASE,
)
# A link to a heading or a memory file, with any description set off from it; or only a file's name.
_ROW = pattern(
    r"\s*+(?:[-*+]|\d{1,4}[.)])\s++[*_]{0,2}(?:"
    r"\[[^\]\n]*+\]\((?:#[^)\n]*+|(?!\.\./)[^:)\n]{1,255}?\.md(?:#[^)\n]*+)?)\)"
    r"[*_]{0,2}\s*+(?:\Z|[-–—:：(（])"
    r"|(?:`[^`/\n]{1,255}\.md`|[^\s`/]{1,255}\.md|\[\[[^\]\n]++\]\])\Z)"
)


def is_filler(page: Page, block: Block) -> bool:
    text, start, end = page.text, block.start, block.end
    if block.kind == "html":
        return text.endswith("-->", start, end)
    if block.kind == "item" and _ROW.match(text, start, end):
        # A field shows that someone means it as an entry.
        return not page.candidates(start, end)
    return block.kind in ("heading", "rule") or _PLACEHOLDER.fullmatch(text, start, end) is not None
