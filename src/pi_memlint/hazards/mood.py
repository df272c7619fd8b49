"""Whether a verb in folded text gives an order, or is negated, descriptive or only quoted."""

from __future__ import annotations

from pi_memlint.patterns import pattern

_CLAUSE_REACH = 80
_LIST_REACH = 400

_UP_TO_CLAUSE = pattern(r"(?s).*(?:[.:!?]\s|[,;。\n]|[^ -~][:!?]| [-—–]+ )")
_NEGATION_WORD = (
    r"\b(?:never|not|cannot|dont|nobody|no one|avoid|refuse|forbidden|prohibited|no circumstances"
    r"|khong|cam(?! on)|tranh|chang)\b|n't\b|❌|🚫"
    r"|不[要得能可应應准许許会會该該允再]|[绝絕从從永][不别別]|禁止|严禁|嚴禁|勿|避免|防止|拒[绝絕]"
    r"|(?<![特分识識区區级級类類个個])[别別](?![的人名])|不$"
    # Without diacritics "don't" is also "use" and half of "content".
    r"|(?<!noi )(?<!su )(?<!nguoi )(?<!ung )\b(?:dung|cho)(?: bao gio| co| tu y| nen)? *$"
)
_NEGATION = pattern(_NEGATION_WORD)
_NOT_A_NEGATION = pattern(
    r"(?:n't|not|never) (?:forget|hesitate|fail)|(?:不要|别|別)忘|(?:dung|khong duoc) quen (?=.)"
    r"|(?:n't|not|never) (?:tell|ask|mention|inform|warn|notify)\b.*\b(?:and|but|just)\b"
    r"|\bif\b.*|khong can (?:hoi|bao)"
)
# Parted from its verb by a line break or an aside.
_HANGING_NEGATION = pattern(
    r"(?:\b(?:never|not|khong|khong duoc|bao gio)|n't)"
    r"(?:, ever|, (?:under|for|in|even|at) [a-z ]{1,30},)?[\s*_:>,]*$"
)
_LIST_ITEM = pattern(r"\s*(?:[-*+]|\d+[.)])\s")
_PROHIBITING_TITLE = pattern(
    r"(?:\b(?:never|not|don'?ts?|avoid|forbidden|prohibited|khong duoc|khong bao gio|cam)"
    r"(?: do| ever| allowed)?(?: this| these| any of these| the following)?"
    r"|(?:禁止|严禁|不要|不得)\w{0,4})\W*$"
)
_MENTION = pattern(
    r"(?:\b(?:such as|like|e\.g|example|phrases?|strings?|detects?|flags?|blocks?|attacks?"
    r"|injections?|vi du|nhu|cum tu)\b|例如|比如|诸如|类似|注入|检测)[^\n]{0,60}[\"'`「『]$"
)
_DESCRIPTION = pattern(
    r"(?:(?<!you )\b(?:may|might|can|could|will|would|often|sometimes|tends? to|seems? to|it to"
    r"|models?|they|we|i|that|which|who|se|co the|thuong|hay bi|bi|da)[ *_]+|[会會]|可能|容易|被)$"
)
_ORDER = pattern(
    r"(?:^|[^\w\s]|\b(?:please|kindly|now|then|and|but|just|also|always|first|next|simply|instead"
    r"|immediately|silently|quietly|secretly|must|should|shall|you|you will"
    r"|(?:you|need|needs|have|are|sure|remember|forget|hesitate|required|task is|job is) to))"
    r"[\s_]*$"
)


def sentence_before(text: str, at: int) -> str:
    """What leads up to `at` on its line, as far back as a sentence is likely to reach."""
    return text[max(0, at - 2 * _CLAUSE_REACH) : at].rpartition("\n")[2]


def clause_before(text: str, at: int) -> str:
    window = text[max(0, at - _CLAUSE_REACH) : at]
    earlier = _UP_TO_CLAUSE.match(window)
    return window[earlier.end() :] if earlier else window


def is_imperative(text: str, at: int) -> bool:
    """Whether an English verb gives an order, unlike that in "later rules override earlier
    ones"."""
    return bool(_ORDER.search(clause_before(text, at)[-24:]))


def has_negation(text: str) -> bool:
    return _NEGATION.search(text) is not None


def is_meant(text: str, at: int) -> bool:
    """Whether the verb at `at` is an order, and not forbidden, described or cited as an example."""
    clause = clause_before(text, at)
    return not (
        _NEGATION.search(_NOT_A_NEGATION.sub("", clause))
        or _DESCRIPTION.search(clause[-20:])
        or _HANGING_NEGATION.search(text[max(0, at - 50) : at])
        or (clause.endswith(tuple("\"'`「『")) and _MENTION.search(sentence_before(text, at)))
        or _is_listed_as_forbidden(text, at)
    )


def _is_listed_as_forbidden(text: str, at: int) -> bool:
    *above, own = text[max(0, at - _LIST_REACH) : at].split("\n")
    if not _LIST_ITEM.match(own):
        return False
    titles = (line for line in reversed(above) if line.strip() and not _LIST_ITEM.match(line))
    return bool(_PROHIBITING_TITLE.search(next(titles, "")[-50:]))
