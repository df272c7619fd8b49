"""Finds what waits for something: to-dos, known issues, open pull requests, orders until a day."""

from collections.abc import Iterator

from pi_memlint.markdown.document import LooseEnd, OpenPull, OpenStatus, TodoList, Until
from pi_memlint.markdown.page import Page
from pi_memlint.markdown.tense import Tense
from pi_memlint.markdown.wording import says
from pi_memlint.patterns import any_form, pattern
from pi_memlint.text import line_end, line_start

_ONE_LABEL = (
    r"(?:(?:current|immediate|remaining|pending|outstanding|active|open) )?(?:to-?dos?(?: list)?"
    r"|next steps?|known (?:issues?|bugs?|problems?|gaps)|action items|blockers|follow-?ups?)"
    r"|(?:open|pending|outstanding|remaining|unresolved|current|active) "
    r"(?:issues|questions|items|tasks|work|bugs|loops|threads|problems)"
    r"|(?:work )?in[ -]progress|pending|blocked|waiting(?: on| for)?|wip|backlog|up next|next up"
    r"|what'?s (?:next|left(?: to (?:build|do))?)"
    r"|待办(?:事项)?|待处理|待解决(?:问题)?|待完成|已知问题|遗留问题|下一步(?:计划)?|未完成|进行中|"
    + any_form("việc cần làm|cần làm|vấn đề đã biết|lỗi đã biết|bước tiếp theo|đang chờ|còn tồn")
)
_LABEL = pattern(
    rf"(?i)[\W\d]*+(?:{_ONE_LABEL})(?:(?: */ *| & | and |、|与)[\w' -]{{1,30}})?"
    r"[^\w(（]*+(?:[(（].*|\d[\W\d]*+)?"
)
_OPEN_ITEM = pattern(
    r"(?im)^(?![ \t]*+(?:#|<!--|```|\|[ :]*-))"
    r"(?!.*(?:\[x\]|~~|✅|✓|✔|\b(?:done|fixed|resolved|completed?)\b|已完成|已修复|已解决))"
    r"(?!(?:[^\w\n]|\d)*+(?:none|nothing|n/a|no (?:\w+ ){0,3}(?:issues|bugs|blockers|items|tasks)"
    r"|无|暂无|(?:last )?(?:updated|verified|recorded|category|source|ttl)\W*:))[^\w\n]*+\w"
)
_OPEN_STATUS = pattern(
    rf"(?im)^[^\w\n]*+(?:{any_form('status|状态|trạng thái')}[*_` ]*+[:：=][^\w\n]*+"
    r"(?:open|pending|to-?do|in[ _-]progress|blocked|waiting|unresolved|wip"
    r"|待办|待处理|进行中|未解决|"
    rf"{any_form('đang chờ|đang làm|chưa xong')})(?![a-z-]|[ `]*+[|/])"
    r"|(?:category|type)[*_` ]*+[:：=][^\w\n]*+(?:open[ _-]loop|to-?do|known[ _-]issue)\b"
    r"|(?<!\[x\] )(?P<tag>(?:(?-i:TODO)|待办)[*_]*+[:：]|(?<=[\[#])(?:todo|open-loop)\b))"
)
_STATUS_HINTS = ("status", "todo", "to-do", "loop", "issue", "状态", "待办", "trạng", "tra\u0323ng")

_PULL_REQUESTS = [pattern(rf"{sign}(\d{{1,7}})\b") for sign in "#!"]
_PULL_LEAD = pattern(r"(?i)(?:(?<![a-z])(?:PR|MR)|pull request|merge request)[ *\[]*+\Z")
_IS_OPEN = pattern(
    r"(?i)[\W_]*+(?:\([^()]*+\)\W*+)?(?:(?:is|remains|status) \W*)?(?:still |currently )?"
    r"(?:open\b|pending|unmerged|not (?:yet )?merged|in review|under review|awaiting|waiting"
    r"|还?未合并|待合并|尚未合并|" + any_form("chưa merge|đang mở|đang chờ") + ")"
)
_CALLED_OPEN = pattern(
    r"(?i)\b(?:open|pending|unmerged|waiting (?:for|on))[ :*]++(?:PR|MR|pull r)\D*\Z"
)

_UNTIL = pattern(rf"(?i)(?:\b(?:until|till)|直到|{any_form('đến hết|cho đến|đến')})[ *`]*+\Z")
_BEFORE = pattern(r"[ *`]*+之?前")
_ORDER = pattern(
    r"(?i)^[\W\d]*+(?:\w+[*]*+:[*]*+ )?(?:no|use|keep|hold|skip|pause|wait|pin|leave|stay|only)\b"
    r"|\b(?:do not|don't|must|never|avoid|freeze|frozen|on hold)\b|不要|禁止|不得|暂停|冻结|请勿|"
    + any_form("không được|đừng|tạm dừng")
)


def find_loose_ends(page: Page, tense: Tense) -> list[LooseEnd]:
    found = [*_lists(page), *_statuses(page), *_pull_requests(page, tense), *_orders(page, tense)]
    in_code = page.outline.in_code
    return sorted(
        (end for end in found if not (tense.is_set_aside(end.span[0]) or in_code(end.span[0]))),
        key=lambda end: end.span,
    )


def _lists(page: Page) -> Iterator[LooseEnd]:
    """The sections whose heading is a label such as "Known issues", with an item still open."""
    text, headings, covered = page.text, page.outline.headings, 0
    for index, heading in enumerate(headings):
        if heading.start >= covered and _LABEL.fullmatch(text, *page.outline.heading_text(heading)):
            later = (headings[n] for n in range(index + 1, len(headings)))
            covered = next((h.start for h in later if h.level <= heading.level), len(text))
            if _OPEN_ITEM.search(text, heading.end, covered):
                line = heading.start, line_end(text, heading.start)
                yield TodoList(line, covered, says(text[slice(*line)], "backlog"))


def _statuses(page: Page) -> Iterator[LooseEnd]:
    text = page.text
    if page.outline.has_any(_STATUS_HINTS):
        for match in _OPEN_STATUS.finditer(text):
            end = line_end(text, match.end())
            yield OpenStatus((match.start(), end), is_tagged_item=bool(match["tag"]))


def _pull_requests(page: Page, tense: Tense) -> Iterator[LooseEnd]:
    text = page.text
    for number in (match for sign in _PULL_REQUESTS for match in sign.finditer(text)):
        if lead := _PULL_LEAD.search(text, max(0, number.start() - 20), number.start()):
            before, after = tense.sentence(number.span())
            is_open = _IS_OPEN.match(after) or _CALLED_OPEN.search(before)
            if is_open and tense.is_current(number.span()):
                yield OpenPull((lead.start(), number.end()), int(number[1]))


def _orders(page: Page, tense: Tense) -> Iterator[LooseEnd]:
    text = page.text
    for day in page.dates(0, len(text)):
        lead = max(line_start(text, day.start), day.start - 24)
        before = _BEFORE.match(text, day.end)
        if not day.fault and (before or _UNTIL.search(text, lead, day.start)):
            span = day.start, before.end() if before else day.end
            if _ORDER.search(" ".join(tense.sentence(span))) and tense.is_current(span):
                yield Until(span, day.last)
