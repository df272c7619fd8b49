"""How far a cue reaches, and which strings stand within that reach."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pi_memlint.patterns import pattern
from pi_memlint.secrets.cues import Cue, is_vietnamese

# Five digits, six characters that include a digit or a symbol, or sixteen of any kind.
_RUN = r"[!#-&(-;=?-\[\]-_a-{}~]"
_CANDIDATE = pattern(
    rf"(?<!{_RUN})(?={_RUN}{{6}}|\d{{5}})(?=[A-Za-z(*_.:/=\[-]*+[\d!@#$%^&]|\S{{16}}){_RUN}++"
)
_REST_OF_RUN = pattern(f"{_RUN}*+")
_UNLIKE_A_NAME = pattern(r"\d|[a-z][A-Z]+[a-z]{1,2}[A-Z]|[a-z]{16}")
# Matched backwards, as is the next.
_LINE_OF_BASE64 = pattern(r" *\n[A-Za-z\d+/]{60}")
_USER_THEN_SLASH = pattern(r"""[`"']? ?[/／] ?[`"']?[\w.@+-]{2,40}(?![\w.@+/-])""")
_INTRODUCES = pattern(r"[^\n]{0,80}+(?:(?<=[:：])|(?<=[:：] )|(?<=[:：]\*\*))\n")
_LIST = pattern(r"\n*(?:```\w*\n)?(?:[^\n#][^\n]*(?:\n|$))*")
_WRAPPED = pattern(r"[^\n]*(?:(?<![.。|])\n[ \t]*(?![-*#|>\s]|\d+\. )[^\n]*)?")
_BEHIND, _AHEAD, _LIST_REACH = 80, 140, 400


def runs_near(text: str, cues: list[Cue]) -> Iterator[re.Match[str]]:
    """The strings within reach of a cue that are no plain words."""
    at = 0
    for cue in cues:
        limit = cue.end + (_LIST_REACH if _introduces(text, cue) else _AHEAD)
        at = max(at, cue.start - _BEHIND)
        while at < limit and (run := _CANDIDATE.search(text, at, limit + 16)):
            whole = _REST_OF_RUN.match(text, run.start())
            assert whole
            at = whole.end()
            if "://" in whole[0] or not _UNLIKE_A_NAME.search(whole[0]):
                continue
            if not _continues_a_block(text, whole.start()):
                yield whole
        at = max(at, limit)


def reaches(text: str, cue: Cue, start: int, end: int) -> bool:
    """A cue reaches along its line, onto a wrapped line, and into a list that it introduces."""
    is_noun = cue.start >= end and is_vietnamese(text, cue)
    if cue.family.is_mostly_a_verb and not is_noun and not 0 <= start - cue.end <= _BEHIND // 2:
        return False
    if cue.start >= end:
        return cue.start - end <= _BEHIND and "\n" not in text[end : cue.start]
    distance = start - cue.end
    if not 0 <= distance <= _LIST_REACH:
        return False
    if distance <= _AHEAD and _WRAPPED.fullmatch(text, cue.end, start + 1):
        return True
    line_end = text.find("\n", cue.end, start)
    if line_end < 0 or not _introduces(text, cue):
        return False
    return _LIST.fullmatch(text, line_end, start + 1) is not None


def user_before(text: str, start: int) -> str:
    """The first half of `user / password`, if the value at `start` is the second."""
    user = _USER_THEN_SLASH.match(text[max(0, start - 50) : start][::-1])
    return user[0][::-1].strip("`\"' /／") if user else ""


def _continues_a_block(text: str, start: int) -> bool:
    """Whether this is a later line of a certificate or of other wrapped base64."""
    before = text[max(0, start - 100) : start]
    return before.endswith("\\") or _LINE_OF_BASE64.match(before[::-1]) is not None


def _introduces(text: str, cue: Cue) -> bool:
    """Whether the cue stands in a heading, or in a line that ends with a colon."""
    line_start = text.rfind("\n", max(0, cue.start - 60), cue.start) + 1
    is_heading = cue.start - line_start <= 60 and text.startswith("#", line_start)
    return is_heading or _INTRODUCES.match(text, cue.end) is not None
