"""Home paths, people's e-mail addresses and private IP addresses.

Every pattern starts with a literal, which is fast to search for, and then looks a short way back.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pi_memlint.hazards import impersonal
from pi_memlint.hazards.numbers import phones_and_cards
from pi_memlint.hazards.spans import Hazard, without_overlaps
from pi_memlint.model import Span
from pi_memlint.patterns import pattern

_SEPARATOR = r"(?:\\{1,4}/?|/)"
_HOME_FOLDERS = tuple(
    (folder, pattern(rf"{folder}(?<=[/\\]{folder}){_SEPARATOR}"))
    for folder in ("home", "Users", "users", "USERS")
)
# The start of a path, and not the middle of a URL or of a relative path. `\n` is JSON's.
_PATH_START = (
    r"(?:(?<![A-Za-z0-9_.~/\\)}\]*-])|(?<=\\[nt])|(?<=file://)|(?<=file:///)|(?<= -[ILv]))"
)
_UNIX_ROOT = pattern(
    rf"{_PATH_START}(?:/mnt/[a-z]|/cygdrive/[a-z]|/[a-z]|/var|/usr|/export|/data)?\\?/\Z"
)
_WINDOWS_ROOT = pattern(rf"{_PATH_START}[A-Za-z]:{_SEPARATOR}\Z")
_WSL_ROOT = pattern(r"wsl(?:\$|\.localhost)\\+[\w.-]+(\\+)\Z")
_LATIN = r"A-Za-z0-9_\u00c0-\u024f\u0300-\u036f\u1e00-\u1eff"
_LATIN_NAME = rf"[{_LATIN}](?:[{_LATIN}.~-]{{0,62}}[{_LATIN}])?"
# Chinese text follows a name without a space, so a name in another script needs a clear end.
_ACCOUNT = pattern(rf"{_LATIN_NAME}|\w{{1,32}}(?=[/\\])|\w{{1,12}}(?!\w)")
_SPACED_ACCOUNT = pattern(rf"{_LATIN_NAME}(?: {_LATIN_NAME}){{1,3}}(?=\\|/\w)")
_PAGE = pattern(r"\d+|.*\.(?:html?|php|aspx?|[jt]sx?|vue|md|json|py|css|png|txt|sh|log)")

_DOMAIN = pattern(r"@((?:[A-Za-z0-9-]{1,63}+\.){1,8}[A-Za-z]{2,24}+)(?![A-Za-z0-9@-]|\.\w)")
_REVERSED_MAILBOX = pattern(r"[A-Za-z0-9_.%+-]{1,65}")
_REMOTE_PATH = pattern(r":[A-Za-z0-9~/._]|/[A-Za-z0-9]")
_SHELL_LOGIN = pattern(r"s(?:sh|cp|ftp|sh-copy-id)(?: -\w+(?: [^\s-]\S*)?)* \Z")
# What stands before the host in a URL, or before the password in a connection string.
_USER_INFO = pattern(
    r"(?ai)(?://[!-.0-~]*|\b(?!mailto|e?-?mail|to:|cc:|from|contact|author|owner)[a-z_]+:)\Z"
)
_AUTOMATED = pattern(r"no[-_.]?reply|do[-_.]?not[-_.]?reply|@lists?\.|@example\.")

_IP_PREFIXES = tuple(
    (start, pattern(rf"{re.escape(start)}{rest}(?![0-9A-Za-z]|\.[0-9])"))
    for start, rest in (
        ("10.", r"[0-9]{1,3}\.[0-9]{1,3}\.[0-9]{1,3}"),
        ("172.", r"(?:1[6-9]|2[0-9]|3[01])\.[0-9]{1,3}\.[0-9]{1,3}"),
        ("192.168.", r"[0-9]{1,3}\.[0-9]{1,3}"),
    )
)
_BEFORE_A_VERSION = pattern(
    r"(?:(?<!\\)[a-z]|[0-9]|[0-9a-z]\.|[a-z]-|[=<>~]=|\^|§ ?"
    r"|(?:\b(?:version|ver|build|driver|firmware|release|sdk|section|cudnn|tensorrt|windows|oracle"
    r"|phiên bản|phien ban)|版本号?|驱动)(?: is| là)?[ :：=\"'`*]{0,4})\Z"
)
_AFTER_A_RANGE_OR_VERSION = pattern(r"/[0-9]{1,2}(?![0-9A-Za-z/])|[-+](?:rc|beta|alpha|dev)")
_UNIQUE_LOCAL_IPV6 = pattern(
    r"fd(?<![0-9A-Za-z:]fd)[0-9a-f]{2}(?:(?::[0-9a-f]{1,4}){7}"
    r"|(?::[0-9a-f]{1,4}){0,5}:(?::[0-9a-f]{1,4}){1,6})(?![0-9A-Za-z]|[:/][0-9a-f])"
)


def find(text: str, code_blocks: Sequence[Span]) -> list[Hazard]:
    """The part of each that would have to be redacted."""
    found = [(*span, "home path") for span in _home_paths(text)]
    found += [(*span, "e-mail address") for span in _mail_addresses(text)]
    found += [(*span, "private IP address") for span in _private_addresses(text)]
    return without_overlaps([*found, *phones_and_cards(text)])


def _home_paths(text: str) -> Iterator[Span]:
    for name, form in _HOME_FOLDERS:
        if f"/{name}" not in text and f"\\{name}" not in text:
            continue
        for folder in form.finditer(text):
            start = _root_start(text, folder.start(), name)
            if start is None:
                continue
            spaced = text[start].isalpha() and _SPACED_ACCOUNT.match(text, folder.end())
            account = spaced or _ACCOUNT.match(text, folder.end())
            if account and _is_personal_account(account[0].lower()):
                yield start, account.end()


def _root_start(text: str, at: int, folder: str) -> int | None:
    reach = max(0, at - 14)
    if folder != "home" and (drive := _WINDOWS_ROOT.search(text, reach, at)):
        return drive.start()
    if folder in ("home", "Users") and (root := _UNIX_ROOT.search(text, reach, at)):
        return root.start()
    share = _WSL_ROOT.search(text, max(0, at - 50), at) if text[at - 1] == "\\" else None
    return share.start(1) if share else None


def _is_personal_account(name: str) -> bool:
    return not (
        name in impersonal.PLACEHOLDER_NAMES
        or name in impersonal.SERVICE_ACCOUNTS
        or name in impersonal.NOT_HOMES
        or name in ("all users", "default user", "your name", "user name")
        or _PAGE.fullmatch(name)
    )


def _mail_addresses(text: str) -> Iterator[Span]:
    if "@" not in text:
        return
    for domain in _DOMAIN.finditer(text):
        at, end = domain.span()
        backwards = _REVERSED_MAILBOX.match(text[max(0, at - 65) : at][::-1])
        if not backwards or _REMOTE_PATH.match(text, end):
            continue
        mailbox = backwards[0][::-1].lstrip("_.%+-")
        if text.endswith("\\", 0, at - len(mailbox)) and mailbox.startswith(("n", "t")):
            mailbox = mailbox[1:]  # an escape in a JSON string
        start = at - len(mailbox)
        if _is_personal_address(mailbox.lower(), domain[1].lower()) and not _is_login(text, start):
            yield start, end


def _is_login(text: str, start: int) -> bool:
    before = text[max(0, start - 80) : start]
    if _SHELL_LOGIN.search(before):
        return True
    word = before.rpartition(" ")[2]
    return ":" in word and bool(_USER_INFO.search(word))


def _is_personal_address(mailbox: str, domain: str) -> bool:
    ending = domain.rpartition(".")[2]
    is_country = len(ending) == 2 and ending not in impersonal.FILE_EXTENSIONS
    if not (is_country or ending in impersonal.LONG_TOP_LEVEL_DOMAINS):
        return False
    name = mailbox.partition("+")[0]
    role = name.replace("_", "-").replace(".", "-").rpartition("-")[2]  # as in `backend-team`
    return not (
        not 0 < len(mailbox) <= 48
        or name in impersonal.PLACEHOLDER_NAMES
        or name in impersonal.SERVICE_ACCOUNTS
        or name in impersonal.ROLE_MAILBOXES
        or role in impersonal.ROLE_MAILBOXES
        or role in ("bot", "ci", "dev", "admin", "users", "service")
        or f".{domain}".endswith(impersonal.IMPERSONAL_DOMAINS)
        or _AUTOMATED.search(f"{mailbox}@{domain}")
    )


def _private_addresses(text: str) -> Iterator[Span]:
    for prefix, form in _IP_PREFIXES:
        if prefix in text:
            yield from (found.span() for found in form.finditer(text) if _is_host(text, found))
    if text.count(":") > 1 and "fd" in text:
        yield from (found.span() for found in _UNIQUE_LOCAL_IPV6.finditer(text))


def _is_host(text: str, address: re.Match[str]) -> bool:
    octets = address[0].split(".")
    if any(int(octet) > 255 or octet != str(int(octet)) for octet in octets):
        return False
    start, end = address.span()
    return not (
        octets[-1] in ("0", "255")  # a network, or its broadcast address
        or address[0] in impersonal.FIXED_ADDRESSES
        or _AFTER_A_RANGE_OR_VERSION.match(text, end)
        or _BEFORE_A_VERSION.search(text[max(0, start - 20) : start].lower())
    )
