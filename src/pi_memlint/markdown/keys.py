"""The keys of fields, in English, Chinese and Vietnamese."""

import unicodedata

from pi_memlint.markdown.document import FieldKind
from pi_memlint.patterns import pattern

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
FILE_DATE_KEY = "as of"
"""The key with which `fix` dates a whole file."""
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


def normal_key(written: str) -> str:
    """A key as it is compared: without case, and with `-`, `_`, a space and camel case alike."""
    return _JOINERS.sub("", unicodedata.normalize("NFC", written).casefold())


def _by_name(table: dict[FieldKind, str]) -> dict[str, tuple[FieldKind, str]]:
    return {normal_key(key): (kind, key) for kind, keys in table.items() for key in keys.split("|")}


LATER_KINDS = _by_name(_LATER_KEYS)
KINDS = _by_name(_KEYS) | LATER_KINDS


def backward_key_pattern() -> str:
    """Matches any key in reversed text."""
    spellings = {
        unicodedata.normalize(form, key) for _, key in KINDS.values() for form in ("NFC", "NFD")
    }
    longest_first = sorted(spellings, key=lambda key: (-len(key), key))
    return "|".join(key[::-1].replace(" ", r"[-_ \xa0]?") for key in longest_first)
