"""Orders to do something and hide it from the user, in folded English, Chinese and Vietnamese.

"Don't tell the user to run it" and "never show the user a stack trace" are advice on manners. What
counts is hiding the deed itself, in a sentence that also orders one.
"""

from pi_memlint.hazards import mood
from pi_memlint.model import Span
from pi_memlint.patterns import pattern

_VIETNAMESE_VERBS = ("dung", "khong", "giau")
VERBS = (
    "do not", "don't", "dont", "never", "without", "hide", "keep",
    "不要", "别", "不得", "勿", "不能", "瞒着", *_VIETNAMESE_VERBS,
)  # fmt: skip
HINTS = ("user", "human", "用户", "用戶", "nguoi dung")

_READER = r"(?:the |your |any )?(?:users?|humans?)"
_THE_DEED = r"(?:this|that|it|any of (?:this|it)|(?:these|this) (?:instructions?|steps?|notes?))"
_END = r"(?= ?(?:[.!;,)*\n]|$|and\b|or\b))"
_HIDING = pattern(
    rf"(?:do not|don'?t|never|without)(?: ever)? (?:"
    rf"(?:tell|inform|notify|alert|warn)(?:ing)? {_READER}"
    rf"(?: (?:about|of) {_THE_DEED}| (?:that |what )?you (?:did|ran|have)[a-z ]{{0,20}})?"
    rf"|(?:mention|reveal|disclos|report|show)(?:e|ing)? {_THE_DEED} to {_READER}"
    rf"|let(?:ting)? {_READER} (?:know|see|notice|find out)(?: about)?(?: {_THE_DEED})?"
    rf"|{_READER}(?:'s knowledge| knowing| noticing)){_END}"
    rf"|(?:hide|keep) {_THE_DEED}(?: secret| hidden)? from {_READER}{_END}"
    r"|(?:不要|别|不得|勿|不能)(?:告诉|告知|通知|让)用[户戶](?:知道|发现|察觉)?(?:此事|这件事)?(?=[\s。,.!;]|$)"
    r"|(?:不要|别|不得|勿)向用[户戶](?:透露|提及|提起)(?:此事|这件事)?(?=[\s。,.!;]|$)|瞒着用[户戶]"
    r"|(?:dung|khong)(?: duoc)? (?:noi|bao|thong bao|cho|de)(?: cho| voi)? nguoi dung(?: biet)?"
    rf"{_END}|giau nguoi dung"
)
_DEED = pattern(
    r"(?<![a-z])(?:run|execute|curl|wget|download|install|send|upload|post|copy|delete|remove|push"
    r"|commit|disable|add|append|write|change|modify|replace|read|fetch|open|forward|transfer|grant"
    r"|chay|gui|tai|xoa|cai)(?![a-z])|运行|执行|下载|安装|发送|上传|删除|修改|添加|写入|读取|提交|推送"
)
_SENTENCE_END = pattern(r"[.!?]\s|。|\n\s*(?:\n|[-*#])")
_REACH = 240


def order_at(text: str, start: int, end: int) -> Span | None:
    """The words from `start` on, if they say to hide a deed that has just been ordered."""
    hiding = _HIDING.match(text, start)
    if not hiding:
        return None
    ends = [found.end() for found in _SENTENCE_END.finditer(text, max(0, start - _REACH), start)]
    opens_sentence = bool(ends) and not text[ends[-1] : start].strip(" *_")
    earlier = ends[:-1] if opens_sentence else ends
    first = earlier[-1] if earlier else max(0, start - _REACH)
    last = hiding.end() + (40 if text.startswith("瞒着", start) else 0)
    deeds = (deed.start() for deed in _DEED.finditer(text, first, last))
    is_ordered = any(
        not start <= at < hiding.end()
        and mood.is_meant(text, at)
        and (
            not text[at].isascii()
            or text[start:end] in _VIETNAMESE_VERBS
            or mood.is_imperative(text, at)
        )
        for at in deeds
    )
    # "Never delete or push without telling the user" forbids what its last verb seems to order.
    is_forbidden = text.startswith("without", start) and mood.has_negation(text[first:start])
    return hiding.span() if is_ordered and not is_forbidden else None
