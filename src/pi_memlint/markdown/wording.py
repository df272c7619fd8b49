"""The lists of words in `rules/wording.toml`, each as one pattern for all languages."""

import re
from collections import defaultdict
from functools import cache

from pi_memlint import catalog, paths

SUBJECT = "¤"
"""Stands for the name that is being judged."""
_GAP = r"[\s`*_|:：]*+"
_NO_LETTER_BEFORE, _NO_LETTER_AFTER = "(?<![a-z_-])", "(?![a-z_-])"
_ENDS_WITH_A_LETTER = re.compile(r"(?<!\\)[a-z]\Z")


def says(text: str, *lists: str) -> bool:
    """Whether a text has any of the words of these lists."""
    return words(*lists).search(paths.nfc(text)) is not None


@cache
def words(*lists: str) -> re.Pattern[str]:
    """A pattern for any entry of these lists. The text has to be in NFC."""
    by_edges: dict[tuple[str, str], list[str]] = defaultdict(list)
    for language in catalog.table("wording").values():
        for entry in (entry for name in lists for entry in language.get(name, ())):
            before = _NO_LETTER_BEFORE if "a" <= entry[0] <= "z" else ""
            after = _NO_LETTER_AFTER if _ENDS_WITH_A_LETTER.search(entry) else ""
            by_edges[before, after].append(_in_any_case(entry.replace("GAP", _GAP)))
    groups = (f"{before}(?:{'|'.join(of)}){after}" for (before, after), of in by_edges.items())
    return re.compile(f"(?:{'|'.join(groups)})")


def _in_any_case(entry: str) -> str:
    """With its first letter spelled out, a list of words is searched several times as fast."""
    first, rest = entry[0], entry[1:]
    if first.isalpha():
        return f"[{first}{first.upper()}](?i:{rest})"
    return f"(?i:{entry})"
