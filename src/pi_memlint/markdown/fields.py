"""Finds `Key: value` fields: on a line, in bold, in brackets, in comments and in front matter."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pi_memlint.markdown.document import FILE_DATE_KEY, Field, FieldKind
from pi_memlint.markdown.outline import Outline
from pi_memlint.patterns import pattern
from pi_memlint.text import containing, trimmed

_KEYS: dict[FieldKind, str] = {
    "written": (
        "recorded|recorded at|date|created|created at|updated|updated at|last|last updated|"
        "last updated at|verified|verified at|last verified|last verified at|"
        "更新于|更新|日期|记录于|更新日期|更新时间|最后更新|创建于|"
        "ngày|cập nhật|ngày cập nhật|ngay|cap nhat"
    ),
    "lifetime": "ttl|有效期|thời hạn|thoi han",
    "expiry": (
        "expires|expires at|valid until|review by|review after|"
        "过期|有效期至|过期时间|hết hạn|ngày hết hạn|het han"
    ),
    "branch": "applies to",
    "category": "category|type|分类|类别|loại",
}
# The dialects do not see these, since that would move the cuts which stored records digest.
_LATER_KEYS: dict[FieldKind, str] = {
    "written": f"{FILE_DATE_KEY}|last modified|last reviewed|最近更新|最后更新时间|最后更新日期",
    "lifetime": "ttl days|expires in",
    "expiry": "expires on|expiry|expiry date|expiration|expiration date",
}
ALSO_PROSE = frozenset(
    {FILE_DATE_KEY, "expiry", "expiration", "expires in", "last modified", "last reviewed"}
    | {"created", "updated", "last", "verified", "更新", "cập nhật", "cap nhat", "ngay"}
    | {"review by", "review after", "过期", "hết hạn", "het han"}
)
"""Keys that also open ordinary remarks, as in `Verified: the tests pass`."""
_JOINERS = pattern(r"[-_\s]")

Placement = Literal["line", "inline", "brackets", "parentheses", "comment", "front-matter"]

_BLOCK_SCALAR = pattern(r"^( *+)[\w-]++: *+[|>][-+]? *+\n(?:\1 .*+\n|\n)*+", re.MULTILINE)
_LOOKBACK = 48
_LINE_LEAD = pattern(r"[\s>]*+(?:(?:[-*+•]|\d{1,3}[.)])\s++)?(?:[^\w\s\[<#|]{1,2} )?[*_]{0,2}")
_FRONT_MATTER_LEAD = pattern(r"[ \t]*+[\"']?|\w+: *+\{.*[{, ]")
_SEPARATORS = ",;|·，；｜"
_VALUE_END: dict[Placement, re.Pattern[str]] = {
    "line": pattern(r"\n|<!--|$"),
    "inline": pattern(r"\n|<!--|[|·｜]|$"),
    "brackets": pattern(r"[\n\]】]|$"),
    "parentheses": pattern(r"[\n)）]|$"),
    "comment": pattern(r"\n|-->|[,;|] *+[\w-]+ ?[:=]| [\w-]+=|$"),
    "front-matter": pattern(r"\n| #|\}|$"),
}
_LONGEST_FIELD = 240


def normal_key(written: str) -> str:
    """A key as it is compared: without case, and with `-`, `_`, a space and camel case alike."""
    return _JOINERS.sub("", unicodedata.normalize("NFC", written).casefold())


def _by_name(table: dict[FieldKind, str]) -> dict[str, tuple[FieldKind, str]]:
    return {normal_key(key): (kind, key) for kind, keys in table.items() for key in keys.split("|")}


LATER_KINDS = _by_name(_LATER_KEYS)

KINDS = _by_name(_KEYS) | LATER_KINDS


def _backward_key_pattern() -> str:
    """Matches any key in reversed text."""
    spellings = {
        unicodedata.normalize(form, key) for _, key in KINDS.values() for form in ("NFC", "NFD")
    }
    longest_first = sorted(spellings, key=lambda key: (-len(key), key))
    return "|".join(key[::-1].replace(" ", r"[-_ \xa0]?") for key in longest_first)


# Colons are rare and letters are not, so keys are read backwards from their colon.
_BACKWARD_KEY = pattern(
    rf"[:：=][ \t\xa0]{{0,3}}[*_\"'`]{{0,2}}({_backward_key_pattern()})(?![A-Za-z0-9])", re.I
)


class Candidate(NamedTuple):
    """A field whose value is not read yet: that depends on its place in the entry."""

    field: Field
    key: str
    placement: Placement


class _Key(NamedTuple):
    start: int
    end: int
    """After its colon."""
    name: str
    placement: Placement
    is_plain: bool
    """Whether it is written in one of the ways by which a file is cut into entries."""


def find_candidates(outline: Outline) -> tuple[list[Candidate], list[Candidate]]:
    """All the possible fields, and those that the dialects go by."""
    keys = list(_keys(outline))
    plain, everything = [key for key in keys if key.is_plain], _candidates(outline.text, keys)
    return everything, everything if keys == plain else _candidates(outline.text, plain)


def _candidates(text: str, keys: list[_Key]) -> list[Candidate]:
    candidates = []
    for index, (start, after, name, placement, _) in enumerate(keys):
        following = keys[index + 1].start if index + 1 < len(keys) else len(text)
        limit = min(following, after + _LONGEST_FIELD)
        stop = _VALUE_END[placement].search(text, after, limit)
        value = trimmed(text, after, stop.start() if stop else limit)
        value = trimmed(text, *value, " \t\xa0[" + _SEPARATORS)
        if index + 1 < len(keys) and keys[index + 1].placement == "parentheses":
            value = value[0], value[0] + len(text[slice(*value)].rstrip("*_ (（"))
        kind, key = KINDS[name]
        own = placement in ("comment", "front-matter")
        field = Field(kind, (start, max(value[1], after)), value, own=own)
        candidates.append(Candidate(field, key, placement))
    return candidates


def _keys(outline: Outline) -> Iterator[_Key]:
    text, previous = outline.text, None
    folded = [match.span() for match in _BLOCK_SCALAR.finditer(text, 0, outline.body_start)]
    for match in reversed([*_BACKWARD_KEY.finditer(text[::-1])]):
        start, end = len(text) - match.end(), len(text) - match.start()
        name = normal_key(match[1][::-1])
        is_quoted = "`" in match[0]
        if is_quoted:
            start -= 1
            if containing(outline.code_spans, start) != (start, text.rfind("`", start, end) + 1):
                continue
        in_code = containing(outline.code_blocks, start) if is_quoted else outline.in_code(start)
        if name not in KINDS or in_code or containing(folded, start):
            continue
        plain = _placement(outline, start, text[end - 1], previous)
        if placement := plain or _hand_typed_placement(outline, start, name, previous):
            follows_other = previous and not previous.is_plain and start - previous.end < _LOOKBACK
            follows_other = previous and follows_other and "\n" not in text[previous.end : start]
            is_plain = bool(plain) and not (is_quoted or name in LATER_KINDS or follows_other)
            previous = _Key(start, end, name, placement, is_plain)
            yield previous


def _hand_typed_placement(
    outline: Outline, start: int, name: str, previous: _Key | None
) -> Placement | None:
    """Where the key stands in `TTL = 30d`, or in `Updated: 2026-09-20 (TTL: 30d)`."""
    if KINDS[name][0] == "category" or start < outline.body_start:
        return None
    lead = outline.text[max(0, start - _LOOKBACK) : start].rpartition("\n")[2]
    if len(lead) < _LOOKBACK and _LINE_LEAD.fullmatch(lead):
        return "line"
    follows_a_field = previous and start - previous.end <= len(lead)
    return "parentheses" if follows_a_field and lead.rstrip("*_").endswith(("(", "（")) else None


def _placement(outline: Outline, start: int, sign: str, previous: _Key | None) -> Placement | None:
    """Where the key stands, or None if it is just a word before a colon."""
    text = outline.text
    window = f"\n{text[:start]}" if start < _LOOKBACK else text[start - _LOOKBACK : start]
    _, newline, lead = window.rpartition("\n")
    if start < outline.body_start:
        return "front-matter" if newline and _FRONT_MATTER_LEAD.fullmatch(lead) else None
    last = lead.rstrip(" \t*_")[-1:]
    if containing(outline.comments, start):
        opens = not last or lead.rstrip().endswith("<!--") or last in _SEPARATORS
        follows_a_value = lead.endswith(" ") and (sign == "=" or last.isdigit())
        return "comment" if opens or follows_a_value else None
    if sign == "=":
        return None
    if newline and _LINE_LEAD.fullmatch(lead):
        return "line"
    if last and last in "[【":
        return "brackets"
    if previous and last and last in _SEPARATORS and start - previous.end <= len(lead):
        return previous.placement
    return "inline" if lead.endswith(("**", "__")) and not lead[-3:-2].isalnum() else None
