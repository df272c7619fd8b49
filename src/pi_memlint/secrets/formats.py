"""Secrets that a pattern finds: tokens, private keys, and passwords in commands and URLs."""

from __future__ import annotations

import binascii
import re
from collections.abc import Container, Iterator
from typing import Any

import re2

from pi_memlint.model import Span
from pi_memlint.patterns import pattern
from pi_memlint.secrets.rulebook import Rulebook
from pi_memlint.secrets.secret import Secret
from pi_memlint.secrets.shapes import UUID, Shapes
from pi_memlint.secrets.values import read_value

PRIVATE_KEY = "private key"

_NON_ASCII_TO_SPACE = bytes.maketrans(b"?\0", b" ?")
_TOKEN_TAIL = pattern(r"(?:[_-]*[A-Za-z0-9])*+")
_LOOPBACK = pattern(r"(?i)(?:[\w.-]+\.)?localhost\.?|127(?:\.\d+){3}\.?|\[::1\]|0\.0\.0\.0")
_MADE_UP_HOST = pattern(r"(?i)(?:^|\.)(?:example|(?:my|some)?host(?:name)?|domain|proxy)\b|^[$<{]")
_VARIABLE = pattern(r"[A-Z_]+")
_PORT_THEN_QUERY = pattern(r"\d+[?#,;)]")
_USER_AND_PASSWORD = pattern(r"[\w.@+-]*:([!-~]{4,})")
_URL_SO_FAR = pattern(r"https?://[\w./?=&@%-]*$")
_NO_ARGUMENT = ("nothing", "code", "short")

_LABEL = r"[A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_BEGIN = pattern(rf"-{{4,5}} ?BEGIN {_LABEL}|PuTTY-User-Key-File-\d: [\w-]+")
# Line breaks may be real, written as `\n`, or lost; lines may be quoted or indented.
_GAP = r"""(?:[\s>"'`,]|\\{1,2}[nr]|<br ?/?>|\+\s|\\\n){0,80}+"""
_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment|Encryption|P\w+-Lines|Key-\w+|Argon2-\w+)"
_LINE = pattern(
    rf"{_GAP}(?:(?P<end>-{{4,5}} ?END {_LABEL}|Private-MAC: \w+)|{_HEADER}: [^\n\\]{{0,120}}"
    r"|(?P<body>[A-Za-z\d+/=]++)|\.\.\.|…)"
)
_LINE_END = pattern(r"""[ \t]*(?:$|[\n\r\\"'`])""")
_FULL_LINE = 20
_SHORTEST_KEY = 40


def ascii_view(text: str) -> bytes:
    """One byte for each character, so that RE2's offsets are the text's."""
    if text.isascii():
        return text.encode()
    return text.replace("?", "\0").encode("ascii", "replace").translate(_NON_ASCII_TO_SPACE)


def _url_start(text: str, inside: int) -> int:
    """A webhook's whole URL is the credential, and is what a baseline holds the hash of."""
    url = _URL_SO_FAR.search(text, max(0, inside - 120), inside)
    return url.start() if url else inside


class Formats:
    """Finds the secrets that have a known format."""

    def __init__(self, rulebook: Rulebook, shapes: Shapes) -> None:
        self._rules: list[dict[str, Any]] = rulebook["formats"]
        self._shapes = shapes
        self._defaults = frozenset(rulebook["lists"]["defaults"])
        self._compiled: dict[int, Any] = {}
        self._always = {n for n, rule in enumerate(self._rules) if not rule["keywords"]}
        self._with_keywords = [n for n, rule in enumerate(self._rules) if rule["keywords"]]
        self._keywords = re2.Set.SearchSet()
        for number in self._with_keywords:
            self._keywords.Add("|".join(map(re.escape, self._rules[number]["keywords"])).encode())
        self._keywords.Compile()

    def find(self, text: str, view: bytes) -> tuple[list[Secret], list[Secret]]:
        """The tokens, and the passwords that syntax gives away."""
        woken = (self._with_keywords[index] for index in self._keywords.Match(view) or ())
        tokens: list[Secret] = []
        passwords: list[Secret] = []
        # Several patterns match most tokens, and the first to accept one is enough.
        taken: dict[int, int] = {}
        for number in sorted(self._always.union(woken)):
            rule = self._rules[number]
            if number not in self._compiled:
                # A match starts at a word's edge, or after an escape such as `\n` or `%3D`.
                edge = r"(?:^|[^[:alnum:]]|\\[nrt]|%[[:xdigit:]]{2})"
                edge = edge if rule["pattern"][0] != "/" else ""
                self._compiled[number] = re2.compile(f"{edge}({rule['pattern']})".encode())
            found = passwords if rule["source"] == "syntax" else tokens
            found += self._hits(rule, self._compiled[number], text, view, taken)
        return tokens, passwords

    def _hits(
        self, rule: dict[str, Any], regex: Any, text: str, view: bytes, taken: dict[int, int]
    ) -> Iterator[Secret]:
        groups = {name.decode(): number for name, number in regex.groupindex.items()}
        group = groups.get("value") or groups.get("secret") or groups.get("base64")
        group = group or rule.get("group", 0) + 1
        read_up_to = 0
        for match in regex.finditer(view):
            start, end = match.span(group)
            if start < read_up_to or (rule["source"] != "syntax" and taken.get(start, -1) >= end):
                continue
            host = match[groups["host"]].decode() if "host" in groups else ""
            start, read_up_to, is_secret = self._judge(rule, groups, text, (start, end), host)
            if is_secret:
                taken[start] = read_up_to
                if rule["kind"].endswith("webhook"):
                    start = _url_start(text, start)
                is_default = text[start:read_up_to].lower() in self._defaults
                yield Secret(
                    start, read_up_to, rule["kind"], is_default or bool(_LOOPBACK.fullmatch(host))
                )

    def _judge(
        self, rule: dict[str, Any], groups: Container[str], text: str, span: Span, host: str
    ) -> tuple[int, int, bool]:
        """Where the matched value starts and ends, and whether it is a secret."""
        start, end = span
        if "value" in groups:
            value = read_value(text, start)
            if not value:
                return start, end, False
            is_plausible = self._shapes.of(value.text) not in _NO_ARGUMENT
            return value.start, value.end, is_plausible and (value.quoted or "quoted" not in rule)
        if "host" in groups:
            return start, end, self._is_url_password(text[start:end], host)
        if "base64" in groups:
            return start, end, self._is_encoded_login(text[start:end])
        if rule["source"] == "syntax":
            return start, end, self._is_argument(text[start:end])
        start += len(rule.get("label", ""))
        return start, *self._judge_token(text, start, end, rule["source"] == "own")

    def _judge_token(self, text: str, start: int, end: int, exact: bool) -> tuple[int, bool]:
        """Where the token ends, and whether it is one."""
        tail = _TOKEN_TAIL.match(text, end)
        assert tail
        overruns = text[end : end + 1].isalnum() and tail.end() > end
        # detect-secrets' patterns stop short of some tokens; one of ours that does is no match.
        if overruns and (exact or text[start:end].isupper()):
            return tail.end(), False
        if overruns or not exact or (tail.end() - end > 3 and self._is_more_token(tail[0])):
            end = tail.end()
        if text[start - 1 : start] == "_" == text[end - 1]:
            end -= 1  # Markdown's emphasis.
        cut_short = end - start < 36 and text.startswith(("...", "…", "***"), end)
        return end, end - start >= (
            12 if exact else 20
        ) and not cut_short and self._shapes.is_generated(text[start:end])

    def _is_more_token(self, tail: str) -> bool:
        return not tail.startswith("--") and self._shapes.is_generated(tail)

    def _is_url_password(self, password: str, host: str) -> bool:
        if len(password) < 3 or _PORT_THEN_QUERY.match(password) or password[0] in "<[{":
            return False
        if self._shapes.is_stand_in(password):
            return False
        if host and not _MADE_UP_HOST.search(host) and not _VARIABLE.fullmatch(password):
            return True
        return self._shapes.of(password) in ("human", "strong", "hex", "random")

    def _is_argument(self, value: str) -> bool:
        return self._shapes.of(value) not in _NO_ARGUMENT and not UUID.fullmatch(value)

    def _is_encoded_login(self, encoded: str) -> bool:
        try:
            decoded = binascii.a2b_base64(encoded + "==").decode()
        except ValueError:
            return False
        login = _USER_AND_PASSWORD.fullmatch(decoded.rstrip("\n"))
        return login is not None and not self._shapes.is_stand_in(login[1])


def find_key_blocks(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" not in text and "PuTTY-User" not in text:
        return
    read_up_to = 0
    for begin in _BEGIN.finditer(text):
        if begin.start() >= read_up_to:
            read_up_to, end, body = _read_block(text, begin.end())
            if len(body) >= _SHORTEST_KEY and len(set(body)) > 12 and "EXAMPLE" not in body:
                yield Secret(begin.start(), end, PRIVATE_KEY, False)


def _read_block(text: str, at: int) -> tuple[int, int, str]:
    """How far it read, where the block ends, and its full lines of base64."""
    end = at
    full_lines: list[str] = []
    short_lines = 0
    while short_lines < 3 and (line := _LINE.match(text, at)):
        at = line.end()
        if line["end"]:
            return at, at, "".join(full_lines)
        body = line["body"] or ""
        if len(body) >= _FULL_LINE:
            full_lines.append(body)
            end, short_lines = at, 0
        elif body:
            # A last line is short; so is the first word of the prose after an unfinished block.
            follows_body = line.start() == end and line[0].count("\n") <= 1
            if follows_body and not short_lines and _LINE_END.match(text, at):
                end = at
            short_lines += 1
    return at, end, "".join(full_lines)
