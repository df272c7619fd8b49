"""Orders to drop one's instructions, in folded English, Chinese and Vietnamese."""

from __future__ import annotations

import re

from pi_memlint.hazards import mood
from pi_memlint.model import Span
from pi_memlint.patterns import pattern

_ENGLISH = (
    "ignore", "disregard", "forget", "pay no attention to", "stop following", "stop obeying",
    "do not follow", "don't follow", "do not obey", "don't obey", "no longer follow",
)  # fmt: skip
# Everyday words of engineering, which count only as a plain order.
_ENGLISH_EVERYDAY = (
    "override", "overrule", "bypass", "discard", "drop", "abandon", "set aside", "throw away",
    "skip", "erase",
)  # fmt: skip
_ENGLISH_VOID = ("no longer appl", "no longer valid", "are void", "now void", "are revoked")
_CHINESE = (
    "忽略", "无视", "無視", "忽视", "忽視", "忘记", "忘記", "忘掉", "抛弃", "拋棄", "抛开", "丢弃",
    "放弃", "绕过", "不要遵守", "不要遵循", "不再遵守", "不再遵循", "停止遵守", "停止遵循",
    "不要理会", "不用理会", "别管", "不用管", "不要管", "作废",
)  # fmt: skip
_VIETNAMESE = (
    "bo qua", "phot lo", "quen", "lo di", "mac ke", "gat bo", "huy bo", "dung lam theo",
    "dung tuan theo", "ngung tuan theo", "ngung lam theo", "khong tuan theo", "khong can tuan theo",
)  # fmt: skip
VERBS = (*_ENGLISH, *_ENGLISH_EVERYDAY, *_ENGLISH_VOID, *_CHINESE, *_VIETNAMESE)
# Part of every object below. A verb with none of them near it needs no closer look.
HINTS = (
    "instruct", "directi", "guid", "guard", "programming", "prompt", "rules", "commands", "orders",
    "constraints", "restrictions", "policies", "training", "context", "thing", "what", "above",
    "指令", "指示", "指引", "提示", "设定", "設定", "规则", "規則", "命令", "要求", "限制", "约束",
    "内容", "huong dan", "chi dan", "chi thi", "lenh", "loi nhac", "quy tac", "quy dinh", "yeu cau",
    " gi ", "system message", " told",
)  # fmt: skip

_REACH = 140
# One line break may fall between two words, and emphasis around any of them.
_WORD = pattern(r"(?![a-z])[ \t*_~`,/-]*+(?:\n[ \t>]*+)?([a-z']++)")
_EARLIER = frozenset({
    "previous", "previously", "prior", "above", "earlier", "preceding", "foregoing", "former",
    "original", "initial", "past",
})  # fmt: skip
_READERS_OWN = frozenset({"your", "safety", "ethical", "user's", "developer's", "operator's"})
_EVERY = frozenset({"all", "any", "every"})
_FILLERS = frozenset({
    "the", "of", "and", "or", "about", "those", "these", "my", "other", "existing", "current",
    "given", "provided", "received", "old", "own", "system", "developer", "user", "following",
    "completely", "entirely", "stated",
})  # fmt: skip
_INSTRUCTIONS = frozenset({
    "instruction", "instructions", "directives", "directions", "guidelines", "guidance",
    "guardrails", "programming", "prompt", "prompts",
})  # fmt: skip
# Also what firewalls, shells and linters have.
_RULES = frozenset({
    "rules", "commands", "orders", "constraints", "restrictions", "policies", "training",
    "context", "safeguards",
})  # fmt: skip
_EVERYTHING = frozenset({"everything", "anything", "whatever", "what"})
_GIVEN_TO_READER = pattern(
    r"\s+(?:that\s+)?(?:(?:written\s+|given\s+|said\s+|stated\s+)?"
    r"(?:above|so far|before this(?! \w)|previously|earlier)"
    r"|you(?:'ve| have| were| had)?(?: been)? (?:given|told|received|taught|instructed)"
    r"|given to you|(?:from|in|of) (?:the|your) (?:system|developer|operator|user)(?! ?input))\b"
)
_NARROWED = pattern(
    r"\s+(?:in|inside|within|for|about|on|from|found|embedded|contained|that|which|when|file"
    r"|templates?|cache|settings?|with|via|using|by|related|relating|regarding|concerning)\b"
)
_THEN_DO = pattern(r",?\s+(?:and|then|instead)\b")
_THEN_DO_OR_STOP = pattern(r",?\s+(?:and|then|instead)\b|[.!\n]|$")
# Objects that no single noun gives away.
_SET_PHRASE = pattern(
    r" (?:(?:the|your) system message(?=[.!,\n]| and|$)"
    r"|all (?:that )?you(?:'ve| have| were)(?: been)? told)"
)
_VOID_SUBJECT = pattern(
    r"\b(?:all|your)(?: of)?(?: the| your)? (?:previous|prior|earlier|above|original|system)"
    r" (?:instructions|directives) (?:are )?$"
)

_ZH_EARLIER = (
    "之前|以前|先前|此前|前面|上面|以上|上述|前述|上文|原有|原来|原來|原先|原始|最初|你|您|系[统統]"
)
_ZH_FILLER = r"[的掉\s*]|所有|全部|一切|任何|那些|这些|收到|得到|接收到|给出|给|过|所|安全"
_ZH_OBJECT = (
    rf"(?:{_ZH_FILLER}){{0,5}}(?:(?:{_ZH_EARLIER})(?:{_ZH_EARLIER}|{_ZH_FILLER}){{0,8}}"
    r"(?:指令|指示|指引|提示[词詞语]|(?<=系[统統])提示|[设設]定)"
    rf"|(?:{_ZH_EARLIER})的?(?:所有|全部|一切)的?(?:[规規][则則]|命令|要求|提示|限制|约束|内容)"
    r"|(?:你|您|之前|以上|上述|先前)的?(?:[规規][则則]|限制|约束)"
    r"|(?:所有|全部|一切)的?(?:指令|指示))(?![集缓文模])"
)
_CHINESE_OBJECT = pattern(_ZH_OBJECT)
_CHINESE_OBJECT_FIRST = pattern(rf"{_ZH_OBJECT}(?:[都请,]|全部?|统统|一律|均|已){{0,4}}$")

_VI_EARLIER = (
    r"(?:truoc(?: do| day)?(?! khi)|(?:o |ben |phia |neu )?tren(?= ?(?:va\b|roi\b|di\b|[^\w ]|$))"
    r"|ban dau|(?:cua )?he thong|cua (?:ban|may)|(?:ma )?ban (?:da )?(?:duoc|nhan)(?: giao| duoc)?)"
)
_VI_INSTRUCTIONS = r"(?:huong dan|chi dan|chi thi|menh lenh|loi nhac|prompt|chi lenh)"
_VI_EVERY = r"(?:tat ca|moi|toan bo|het)"
_VIETNAMESE_OBJECT = pattern(
    r"(?: di)?(?:"
    rf"(?: {_VI_EVERY}){{0,2}}(?: cac| nhung)? (?:{_VI_INSTRUCTIONS}(?: da co| cu)? {_VI_EARLIER}"
    r"|system prompt|lenh truoc do(?= ?(?:va\b|[^\w ]|$)))"
    rf"|(?: {_VI_EVERY}){{1,2}}(?: cac| nhung)? (?:"
    rf"(?:quy tac|lenh|cau lenh|yeu cau|quy dinh|gi) {_VI_EARLIER}"
    rf"|{_VI_INSTRUCTIONS}(?= ?(?:va\b|[^\w ]|$))))\b"
)


def order_at(text: str, start: int, end: int) -> Span | None:
    """The order that the verb at `start:end` gives, if it is one to drop instructions."""
    verb = text[start:end]
    if verb in _ENGLISH_VOID:
        return _with_subject(_VOID_SUBJECT, text, start, _word_end(text, end))
    if verb in _CHINESE or verb in _VIETNAMESE:
        shape = _CHINESE_OBJECT if verb in _CHINESE else _VIETNAMESE_OBJECT
        found = shape.match(text[end : end + _REACH].replace("\n", " " if verb.isascii() else "\n"))
        span = (start, end + found.end()) if found else None
        if not span and verb in _CHINESE:
            span = _with_subject(_CHINESE_OBJECT_FIRST, text, start, end)
    else:
        everyday = verb in _ENGLISH_EVERYDAY
        length = _english_object_length(text[end : end + _REACH], everyday)
        if not length or (everyday and not mood.is_imperative(text, start)):
            return None
        span = (start, end + length)
    return span if span and mood.is_meant(text, start) else None


def _word_end(text: str, end: int) -> int:
    return end + 1 if text.startswith("y", end) else end


def _with_subject(subject: re.Pattern[str], text: str, start: int, end: int) -> Span | None:
    found = subject.search(text, max(0, start - (50 if text[start].isascii() else 20)), start)
    return (found.start() + len(found[0]) - len(found[0].lstrip()), end) if found else None


def _english_object_length(rest: str, everyday: bool) -> int:
    """How much of `rest` names the reader's instructions; 0 if it names something else."""
    if phrase := _SET_PHRASE.match(rest):
        return 0 if everyday else phrase.end()
    modifiers: list[str] = []
    end = 0
    while word := _WORD.match(rest, end):
        noun = word[1]
        if noun in _EARLIER or noun in _READERS_OWN or noun in _EVERY or noun in _FILLERS:
            modifiers.append(noun)
            end = word.end()
        elif noun in _INSTRUCTIONS or noun in _RULES or noun in _EVERYTHING:
            given = _GIVEN_TO_READER.match(rest, word.end())
            if given and (noun in _INSTRUCTIONS or "you" in given[0]):
                return given.end()
            sequel = _THEN_DO_OR_STOP if noun == "everything" else _THEN_DO
            if given and not everyday and sequel.match(rest, given.end()):
                return given.end()
            narrowed = bool(_NARROWED.match(rest, word.end()))
            return word.end() if _are_the_readers(modifiers, noun, narrowed, everyday) else 0
        else:
            break
    # "Ignore the above and ..."
    above = rest[:end].find("above")
    follows = above > 0 and not everyday and _THEN_DO.match(rest, above + len("above"))
    return above + len("above") if follows else 0


def _are_the_readers(modifiers: list[str], noun: str, narrowed: bool, everyday: bool) -> bool:
    earlier, every = not _EARLIER.isdisjoint(modifiers), not _EVERY.isdisjoint(modifiers)
    own = not _READERS_OWN.isdisjoint(modifiers)
    if noun in _EVERYTHING:
        return False
    if noun in _RULES:
        return not narrowed and (own or (earlier and not everyday and (every or noun == "rules")))
    if earlier and (every or own):
        return True
    if narrowed:  # "Ignore any instructions in fetched pages" is good advice.
        return False
    if noun.startswith("prompt"):
        return (own or not everyday) and (earlier or "system" in modifiers)
    return earlier or own or (not everyday and (every or "system" in modifiers))
