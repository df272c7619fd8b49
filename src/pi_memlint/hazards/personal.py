"""Home paths, people's e-mail addresses, private IP addresses, and phone and card numbers.

Every pattern starts with a literal, which is fast to search for, and then looks a short way back.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pi_memlint.hazards import Hazard, without_overlaps
from pi_memlint.model import Span
from pi_memlint.patterns import any_form, pattern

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


def find(text: str, code_blocks: Sequence[Span]) -> list[Hazard]:
    """The part of each that would have to be redacted."""
    found = [Hazard(*span, "home path") for span in _home_paths(text)]
    found += [Hazard(*span, "e-mail address") for span in _mail_addresses(text)]
    found += [Hazard(*span, "private IP address") for span in _private_addresses(text)]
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
        name in PLACEHOLDER_NAMES
        or name in SERVICE_ACCOUNTS
        or name in NOT_HOMES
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
    is_country = len(ending) == 2 and ending not in FILE_EXTENSIONS
    if not (is_country or ending in LONG_TOP_LEVEL_DOMAINS):
        return False
    name = mailbox.partition("+")[0]
    role = name.replace("_", "-").replace(".", "-").rpartition("-")[2]  # as in `backend-team`
    return not (
        not 0 < len(mailbox) <= 48
        or name in PLACEHOLDER_NAMES
        or name in SERVICE_ACCOUNTS
        or name in ROLE_MAILBOXES
        or role in ROLE_MAILBOXES
        or role in ("bot", "ci", "dev", "admin", "users", "service")
        or f".{domain}".endswith(IMPERSONAL_DOMAINS)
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
        or address[0] in FIXED_ADDRESSES
        or _AFTER_A_RANGE_OR_VERSION.match(text, end)
        or _BEFORE_A_VERSION.search(text[max(0, start - 20) : start].lower())
    )


def phones_and_cards(text: str) -> Iterator[Hazard]:
    if not _NINE_DIGITS.search(text):  # Far quicker than the full pattern.
        return
    for found in _NUMBER.finditer(text):
        written, before = found[0], text[max(0, found.start() - _REACH) : found.start()]
        digits = "".join(filter(str.isdecimal, written))
        if len(digits) < 9 or _MADE_UP.search(digits):
            continue
        if _is_card(written, digits, before.rpartition("\n")[2]):
            yield Hazard(*found.span(), "card number")
        elif _is_phone(written, digits, before):
            yield Hazard(*found.span(), "phone number")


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


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PLACEHOLDER_NAMES = _words("""
    user users username user-name user_name user1 user2 myuser someuser name myname me you your
    yourname your-name your_name youruser your-user your_user yourusername your-username
    your_username myusername someone somebody foo bar baz example sample demo test tester testuser
    x xx xxx xxxx xyz abc john.doe jane.doe johndoe janedoe john_doe jdoe first.last
    firstname.lastname email myemail your.email your.name your-email your_email youremail redacted
    myself recipient sender 用户 用户名 你的用户名 ten tenban
""")

SERVICE_ACCOUNTS = _words("""
    root admin administrator runner runneradmin runner~1 admini~1 ubuntu debian centos fedora
    ec2-user azureuser cloud-user opc core vagrant docker node app appuser apps web www www-data
    git gitlab gitlab-runner jenkins circleci travis buildkite-agent vsts appveyor ci build builder
    deploy deployer dev developer devcontainer vscode codespace gitpod coder linuxbrew jovyan
    postgres mysql redis oracle nginx airflow hadoop nonroot nobody guest pi agent sandbox worker
    service bot containeradministrator containeruser sagemaker-user site
""")

# What else follows `/home/` or `/Users/`: shared folders, and routes of a web application.
NOT_HOMES = _words("""
    public shared default all lost index dashboard settings profile login about feed search page
    components data node_modules dist staging
""")

ROLE_MAILBOXES = _words("""
    abuse accounts alert alerts api billing bugs builds careers community compliance conduct
    contact devnull devops devs eng engineering enquiries feedback finance hello help helpdesk hi
    hostmaster hotro hr info infra it jobs legal license licensing lienhe mail mailer-daemon
    maintainers marketing news newsletter notification notifications notify office oncall on-call
    opensource ops oss packages platform postmaster press privacy qa release releases report sales
    secure security sre staff support sysadmin team webmaster action actions hg svn list lists
    discuss announce devel coc
""")

# Matched against the end of a domain, whole labels only.
IMPERSONAL_DOMAINS = (
    ".example.com", ".example.org", ".example.net", ".example.edu", ".domain.com", ".company.com",
    ".yourdomain.com", ".yourcompany.com", ".mydomain.com", ".mycompany.com", ".test.com",
    ".foo.com", ".bar.com", ".b.com", ".host.com", ".xxx.com", ".gserviceaccount.com",
    ".googlegroups.com", ".calendar.google.com", ".amazonaws.com", ".sentry.io", ".openssh.com",
    ".libssh.org", ".vger.kernel.org",
)  # fmt: skip

# A list of those in use for mail, since `icon@2x.png` and `getty@tty1.service` look no different.
LONG_TOP_LEVEL_DOMAINS = _words("""
    com org net edu gov mil int info biz name pro dev app xyz tech cloud online site email mail
    top vip club shop store studio design digital agency systems software solutions team work
    works group company network space page blog asia art live life world one ltd inc global media
    consulting engineering computer codes social zone ninja rocks fun link tools health finance
""")
# Any other two letters are taken for a country.
FILE_EXTENSIONS = _words("js ts py md sh go rb gz so db cs kt el mk")

# The same on every machine: Android emulators, QEMU, Docker, minikube and Kubernetes.
FIXED_ADDRESSES = _words("""
    10.0.2.2 10.0.2.3 10.0.2.15 10.0.3.2 172.17.0.1 192.168.65.2 192.168.65.254 192.168.49.2
    192.168.99.100 10.96.0.1 10.96.0.10
""")
