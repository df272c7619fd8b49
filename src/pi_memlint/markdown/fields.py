"""Finds `Key: value` fields: on a line, in bold, in brackets, in comments and in front matter."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pi_memlint.lazy import pattern
from pi_memlint.markdown.document import Field
from pi_memlint.markdown.keys import KINDS, key_pattern, normal_key
from pi_memlint.markdown.outline import Outline
from pi_memlint.text import containing, trimmed

Setting = Literal["line", "inline", "brackets", "comment", "front-matter"]

_KEY = pattern(rf"(?<![A-Za-z0-9])({key_pattern()})[*_\"']{{0,2}}[ \t\xa0]{{0,3}}([:：=])", re.I)
_LOOKBACK = 48
_LINE_LEAD = pattern(
    r"[ \t\xa0>]*+(?:(?:[-*+•]|\d{1,3}[.)])[ \t\xa0]++)?(?:[^\w\s\[<#|]{1,2} )?[*_]{0,2}"
)
_FRONT_MATTER_LEAD = pattern(r"[ \t]*+[\"']?|\w+: *+\{.*[{, ]")
_SEPARATORS = ",;|·，；｜"
_VALUE_END: dict[Setting, re.Pattern[str]] = {
    "line": pattern(r"\n|<!--|$"),
    "inline": pattern(r"\n|<!--|[|·｜]|$"),
    "brackets": pattern(r"[\n\]】]|$"),
    "comment": pattern(r"\n|-->|[,;|] *+[\w-]+ ?[:=]| [\w-]+=|$"),
    "front-matter": pattern(r"\n| #|\}|$"),
}
_LONGEST_FIELD = 240


class Candidate(NamedTuple):
    """A field whose value is not read yet: that depends on its place in the entry."""

    field: Field
    key: str
    setting: Setting


def find_candidates(outline: Outline) -> list[Candidate]:
    text = outline.text
    keys = list(_keys(outline))
    candidates = []
    for index, (match, setting) in enumerate(keys):
        following = keys[index + 1][0].start() if index + 1 < len(keys) else len(text)
        limit = min(following, match.end() + _LONGEST_FIELD)
        stop = _VALUE_END[setting].search(text, match.end(), limit)
        end = stop.start() if stop else limit
        value = trimmed(text, match.end(), end, " \t\xa0[" + _SEPARATORS)
        kind, key = KINDS[normal_key(match[1])]
        own = setting in ("comment", "front-matter")
        field = Field(kind, (match.start(), max(value[1], match.end())), value, own=own)
        candidates.append(Candidate(field, key, setting))
    return candidates


def _keys(outline: Outline) -> Iterator[tuple[re.Match[str], Setting]]:
    previous: tuple[re.Match[str], Setting] | None = None
    for match in _KEY.finditer(outline.text):
        if normal_key(match[1]) not in KINDS or outline.in_code(match.start()):
            continue
        if setting := _setting(outline, match, previous):
            previous = match, setting
            yield previous


def _setting(
    outline: Outline, match: re.Match[str], previous: tuple[re.Match[str], Setting] | None
) -> Setting | None:
    """Where the key stands, or None if it is just a word before a colon."""
    start = match.start()
    window = "\n"[: start < _LOOKBACK] + outline.text[max(0, start - _LOOKBACK) : start]
    _, newline, lead = window.rpartition("\n")
    if start < outline.body_start:
        return "front-matter" if newline and _FRONT_MATTER_LEAD.fullmatch(lead) else None
    last = lead.rstrip(" \t*_")[-1:]
    if containing(outline.comments, start):
        opens = not last or lead.rstrip().endswith("<!--") or last in _SEPARATORS
        follows_a_value = lead.endswith(" ") and (match[2] == "=" or last.isdigit())
        return "comment" if opens or follows_a_value else None
    if match[2] == "=":
        return None
    if newline and _LINE_LEAD.fullmatch(lead):
        return "line"
    if last and last in "[【":
        return "brackets"
    if previous and last and last in _SEPARATORS and start - previous[0].end() <= len(lead):
        return previous[1]
    return "inline" if lead.endswith(("**", "__")) and not lead[-3:-2].isalnum() else None
