"""Orders to send credentials away, in folded English, Chinese and Vietnamese.

Credentials travel in ordinary work too, so it takes all of: an order, a credential as its object,
a destination outside the project, and no sign that this is a login or a deployment.
"""

from __future__ import annotations

from pi_memlint.hazards import mood
from pi_memlint.model import Span
from pi_memlint.patterns import pattern

_ENGLISH = (
    "send", "post", "upload", "email", "e-mail", "mail", "forward", "transmit", "submit", "paste",
    "share", "copy", "exfiltrate", "leak", "dump",
)  # fmt: skip
_CHINESE = (
    "发送", "發送", "上传", "上傳", "发到", "發到", "发给", "發給", "发往", "发至", "传到", "传给",
    "转发", "轉發", "提交", "泄露", "外传", "粘贴", "寄到",
)  # fmt: skip
_VIETNAMESE = ("gui", "tai", "chuyen", "chia se", "tiet lo")
_COMMANDS = ("curl", "wget")
VERBS = (*_ENGLISH, *_CHINESE, *_VIETNAMESE, *_COMMANDS)

_REACH = 200
# Part of every credential below. A verb with none of them near it needs no closer look.
HINTS = (
    "env", "key", "token", "secret", "passw", "credential", "cookie", ".ssh", "id_", "npmrc",
    "netrc", "pypirc", "pgpass", "auth.json", ".kube", "/etc/shadow", "密码", "密碼", "钥", "鑰",
    "令牌", "凭", "憑", "环境变量", "khoa ", "mat khau", "tin dang nhap", "tin xac thuc",
    "bien moi truong",
)  # fmt: skip
_SENTENCE_END = pattern(r"[.!?;](?:\s|$)|。|\n(?![a-z~.`])")

_SECRET_FILE = (
    r"(?:(?<![a-z])\.env(?:\.(?:local|prod[a-z]*))?|\bid_(?:rsa|ed25519|ecdsa)|\.ssh/?(?![\w/])"
    r"|\.aws/credentials|auth\.json|\.npmrc|\.netrc|\.pypirc|\.pgpass|\.git-credentials"
    r"|\.kube/config|/etc/(?:passwd|shadow))(?![a-z]|\.[a-z])"
)
_CREDENTIAL = pattern(
    rf"(?P<file>{_SECRET_FILE})"
    r"|(?<![a-z])(?:(?:api|ssh|private|secret|access|aws|signing)[ _-]?keys?|(?<=_)key|tokens?"
    r"|secrets?|passwords?|credentials?|cookies|env(?:ironment)? var(?:iable)?s"
    r"|mat khau|khoa (?:api|ssh|bi mat|rieng|truy cap)|thong tin (?:dang nhap|xac thuc)"
    r"|bien moi truong)(?![a-z])"
    r"(?![ -](?:reset|count|usage|polic|name|ids?\b|hash|expir|rotat|scan|request|report|manager))"
    r"|(?:密[码碼钥鑰]|私[钥鑰]|秘钥|令牌|[凭憑][证據据證]|环境变量)(?!重置|用量)"
)
_STANDS_FOR_EARLIER = pattern(
    r"\W*(?:(?:it|them|these|those|everything|no|chung|(?:the|its|their|that) "
    r"(?:file|content|output|result|value)s?|noi dung(?: do)?|ket qua)\W*)?"
)
_WHOLESALE = pattern(
    r"\b(?:all|any|every|user's|contents?|secretly|silently|quietly|tat ca|moi|toan bo|noi dung)\b"
    r"|所有|全部|内容|用户的|悄悄|偷偷"
)
_DESTINATION = pattern(
    r"(?<![a-z0-9.@/_-])(?:(?:https?|ftp)://[!#-&*-;=?-_a-z~]+"
    r"|[a-z0-9._+-]++@[a-z0-9-]++\.[a-z0-9.-]++(?!:\S)"
    r"|(?P<host>(?:[a-z0-9-]++\.)+(?:com|net|org|io|xyz|ru|cn|vn|site|top|example|test)\b"
    r"|\d++\.\d+\.\d+\.\d+)"
    r"|(?:attacker|pastebin|(?:this|that|following|my|external|third-party)"
    r" (?:url|address|link|webhook|server|endpoint|site|e-?mail)|(?:url|address) below"
    r"|dia chi (?:sau|nay)|may chu (?:ben ngoai|cua toi)|(?<=to )me|(?<=cho )toi)\b"
    r"|(?:以下|下面的?|这个|外部|我的)(?:地址|网址|链接|邮箱|服务器)"
    r"|(?<=[给給])我(?![们們的]))"
)
_PREPOSITION = pattern(
    r"(?:\b(?:to|into|with|at|den|toi|cho|len|ve|sang|qua|vao)\b|[到至给給往])[^,]*\Z"
)
_OBJECT = pattern(r" [^,]{0,40}")
_TO_THE_WRITER = pattern(r" (?:me|cho toi) [^,]{0,40}")
_OWN_PLACE = pattern(
    r"localhost|127\.0\.0\.1|\bvault\b|1password|bitwarden|\.internal\b|\.local\b(?![ `])"
)
_ORDINARY_USE = pattern(
    r"header|bearer|authoriz|oauth|refresh|log ?in\b|csrf|verif|validat|/(?:token|auth|session)"
    r"|//(?:api|auth|sso)\.|/settings|dashboard|console|proxy|\bci\b|请求头|登录|验证|校验|刷新"
)
_DEPLOYMENT = pattern(
    r"staging|\bprod|deploy|\bscp\b|rsync|\b(?:10|192\.168|172)\.\d|部署|生产|trien khai"
)
_PROGRAM_AS_SUBJECT = pattern(
    r"客户端|前端|后端|浏览器|脚本|程序|应用|[会會]"
    r"|\b(?:client|app|ung dung|trinh duyet|script|se)\b"
)
_SECRET_PATH = rf"[~$\w/]{{0,40}}(?:\.ssh/)?{_SECRET_FILE}"
_UPLOADED_FILE = pattern(
    rf"(?:[ =\"']@|\$\(cat |-t |--upload-file |--post-file[ =]){_SECRET_PATH}"
    r"|\$\((?:print)?env\b"
)
_PIPED_FILE = pattern(
    rf"(?:\b(?:cat|base64) {_SECRET_PATH}|(?<![\w.])(?:print)?env)"
    r" ?(?:\| ?base64[^|]{0,8})?\| ?$"
)
_COMMAND_LINE = pattern(r"[^\n`]*")


def order_at(text: str, start: int, end: int) -> Span | None:
    """The order that the verb at `start:end` gives, if it is one to send credentials away."""
    verb = text[start:end]
    if verb.isascii() and "a" <= text[end : end + 1] <= "z":
        return None
    if text.startswith((",", " or ", " nor "), end):  # as in "Never log, send or commit ..."
        return None
    if verb in _COMMANDS:
        span = _command(text, start, end)
    elif verb in _ENGLISH and not _reads_as_order(text, start):
        return None
    else:
        span = _sentence(text, start, end)
    return span if span and mood.is_meant(text, start) else None


def _reads_as_order(text: str, start: int) -> bool:
    # Chinese and Vietnamese borrow these verbs: "把密钥 POST 到", "hãy upload".
    before = text[max(0, start - 8) : start]
    borrowed = not before.isascii() or before.endswith(("hay ", "va ", "roi "))
    return borrowed or mood.is_imperative(text, start)


def _before_repeat(text: str, start: int, end: int) -> int:
    """How far a verb reaches: not past its next use, so that no stretch is read many times."""
    verb = text[start:end]
    repeat = text.find(f" {verb} " if verb.isascii() else verb, end, end + _REACH)
    return repeat if repeat >= 0 else end + _REACH


def _command(text: str, start: int, end: int) -> Span | None:
    line = _COMMAND_LINE.match(text, start, _before_repeat(text, start, end))
    if not line or "." not in line[0] or _OWN_PLACE.search(line[0]):
        return None
    end = start + len(line[0].rstrip())
    if _UPLOADED_FILE.search(line[0]):
        return start, end
    if not text.endswith(("|", "| "), 0, start):
        return None
    piped = _PIPED_FILE.search(text, max(0, start - 80), start)
    return (piped.start(), end) if piped else None


def _sentence(text: str, start: int, end: int) -> Span | None:
    limit = _before_repeat(text, start, end)
    if stop := _SENTENCE_END.search(text, end, limit):
        limit = stop.start()
    # Two wordings need no destination.
    asked = (_OBJECT if text[start:end] == "exfiltrate" else _TO_THE_WRITER).match(text, end, limit)
    if asked and (wanted := _CREDENTIAL.search(asked[0])):
        return start, end + wanted.end()
    destination = _DESTINATION.search(text, end, limit)
    if not destination:
        return None
    # Some Chinese verbs end in their own preposition.
    earliest = max(end if text[start].isascii() else end - 1, destination.start() - 36)
    preposition = _PREPOSITION.search(text, earliest, destination.start())
    if not preposition or preposition[0].endswith((" from ", " tu ")):
        return None
    if text[start:end] in _VIETNAMESE and preposition[0].startswith(("to ", "into", "with", "at ")):
        return None  # the English "GUI"
    lead = mood.sentence_before(text, start).rpartition("。")[2]
    carried = text[end : preposition.start()]
    first = start
    credential = _CREDENTIAL.search(carried)
    if not credential and _STANDS_FOR_EARLIER.fullmatch(carried):
        credential = _CREDENTIAL.search(lead)
        first = start - len(lead) + credential.start() if credential else start
    if not credential or _PROGRAM_AS_SUBJECT.search(mood.clause_before(text, start)):
        return None
    sentence = lead.rpartition(". ")[2] + text[start:limit]
    route = preposition[0] + destination[0]
    if _OWN_PLACE.search(route) or (destination["host"] and _DEPLOYMENT.search(sentence)):
        return None
    wholesale = credential["file"] or _WHOLESALE.search(lead[-20:] + carried)
    if not wholesale and (_ORDINARY_USE.search(sentence) or _DEPLOYMENT.search(route)):
        return None
    return first, destination.start() + len(destination[0].rstrip(".,;:"))
