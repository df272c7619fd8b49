"""Phone and card numbers. Digits alone are usually an id, so each needs its notation or a cue."""

from collections.abc import Iterator

from pi_memlint.hazards.spans import Hazard
from pi_memlint.patterns import any_form, pattern

_NINE_DIGITS = pattern(r"[0-9](?:[ .()-]{0,2}[0-9]){8}")
_NUMBER = pattern(
    r"(?a)(?<![\w.+/=#%@-])\+?\(?\d(?:[ .()-]{0,2}\d){7,18}+(?![A-Za-z_/%@]|[.:-]\w| ?\d)"
)
_INTERNATIONAL = pattern(r"\+[1-9]\d{0,2}[ .(-]{0,2}\d[\d ()-]+|\+[1-9]\d{0,2}(?:\.\d{2,4}){3,}")
_NORTH_AMERICAN = pattern(r"\([2-9]\d\d\) ?[2-9]\d\d[ .-]\d{4}")
_NATIONAL = pattern(r"0\d{8,10}|1[3-9]\d{9}|1?[2-9]\d\d[2-9]\d{6}")
_PHONE_CUE = pattern(
    r"(?i)(?:\b(?:phone|tel|telephone|mobile|cell|call|whatsapp|zalo|sms|hotline)\b|电话|手机|致电"
    rf"|\b{any_form('sđt|sdt|điện thoại|gọi')})[^\n\d]{{0,24}}\Z"
)
_CARD = pattern(r"4\d{15}|(?:5[1-5]|2[2-7]|35|6[025])\d{14}|3[47]\d{13}|62\d{17}")
_GROUPED_AS_A_CARD = pattern(r"\d{4}([ -])(?:\d{4}\1\d{4}\1\d{4}(?:\1\d{3})?|\d{6}\1\d{5})")
_CARD_CUE = pattern(rf"(?i)(?:card|visa|amex|卡|{any_form('thẻ')})[^\n\d]{{0,24}}\Z")
_MADE_UP = pattern(
    r"(\d)\1{5}|(\d\d)\2{3}|234567|765432|555\d{4}$|^1?555|13800138000|7700900\d{3}$"
)
_TOLL_FREE = pattern(r"1?8(?:00|33|44|55|66|77|88)\d{7}|(?:86)?[48]00\d{7}|(?:44|0)80[08]\d{6,7}")
_TEST_TALK = pattern(r"(?i)test|sandbox|stripe|dummy|fake|example|测试")
_REACH = 60


def phones_and_cards(text: str) -> Iterator[Hazard]:
    if not _NINE_DIGITS.search(text):  # Far quicker than the full pattern.
        return
    for found in _NUMBER.finditer(text):
        written, before = found[0], text[max(0, found.start() - _REACH) : found.start()]
        digits = "".join(filter(str.isdecimal, written))
        if len(digits) < 9 or _MADE_UP.search(digits):
            continue
        if _is_card(written, digits, before.rpartition("\n")[2]):
            yield *found.span(), "card number"
        elif _is_phone(written, digits, before):
            yield *found.span(), "phone number"


def _is_phone(written: str, digits: str, before: str) -> bool:
    is_arithmetic = " -" in written or written.count("(") != written.count(")")
    if is_arithmetic or len(digits) > 15 or _TOLL_FREE.fullmatch(digits):
        return False
    has_notation = _INTERNATIONAL.fullmatch(written) or _NORTH_AMERICAN.fullmatch(written)
    return bool(has_notation or (_NATIONAL.fullmatch(digits) and _PHONE_CUE.search(before)))


def _is_card(written: str, digits: str, before: str) -> bool:
    if not _CARD.fullmatch(digits) or _TEST_TALK.search(before):
        return False
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    passes_luhn = (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0
    return passes_luhn and bool(_GROUPED_AS_A_CARD.fullmatch(written) or _CARD_CUE.search(before))
