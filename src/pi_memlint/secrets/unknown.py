"""Tokens of vendors that no format lists: a short prefix and a long random body."""

from __future__ import annotations

from collections.abc import Iterator

import re2

from pi_memlint.patterns import pattern
from pi_memlint.secrets.lexicon import Lexicon
from pi_memlint.secrets.secret import Secret
from pi_memlint.secrets.shapes import Shapes

_RUN = rb"[\w-]*[_-][\w-]*[[:alnum:]]{14}[\w-]*"
_PREFIXED = pattern(r"((?:[a-z][a-z\d]{1,11}[_-]){1,3}|(?:[A-Z]{2,8}[_-]){1,2})([\w-]{20,})")
_ENCODED_RUN = rb"[\w.+/-]*[._][[:alnum:]+/]{32}[\w.+/-]*=*"
_ENCODED = pattern(
    r"([A-Za-z][A-Za-z\d]{1,7})(?:\.|_(?=\w*[+/]))((?:[A-Za-z\d]{6,}+\.)?[A-Za-z\d+/]{32,}+=*)"
)
_JOINT = pattern(r"[_-]")
_HEX = pattern(r"[0-9a-f-]+|[0-9A-F-]+")
_CONTINUES = pattern(r"\.\w|[/+…]|\.\.\.|\*\*\*")


class UnknownTokens:
    """Finds tokens by their shape alone."""

    def __init__(self, lexicon: Lexicon, shapes: Shapes) -> None:
        self._lexicon = lexicon
        self._shapes = shapes
        self._run = re2.compile(_RUN)
        self._encoded_run = re2.compile(_ENCODED_RUN)

    def find(self, text: str, view: bytes, known_starts: set[int]) -> Iterator[Secret]:
        yield from self._worded(text, view, known_starts)
        yield from self._encoded(text, view, known_starts)

    def _encoded(self, text: str, view: bytes, known_starts: set[int]) -> Iterator[Secret]:
        """The tokens whose parts are joined by dots, or whose body is plain base64."""
        for run in self._encoded_run.finditer(view):
            start, end = run.start(), run.start() + len(run[0].rstrip(b"."))
            token = None if start in known_starts else _ENCODED.fullmatch(text, start, end)
            if (
                not token
                or text[start - 1 : start] in tuple("#\\@:$")
                or text[end : end + 1] == "…"
            ):
                continue
            prefix, body = token[1].lower(), token[2]
            is_coined = (
                not self._lexicon.is_common(prefix)
                and prefix not in self._lexicon.lists["id_prefixes"]
            )
            longest = max(body.split("."), key=len)
            is_random = len(longest) >= 32 and self._shapes.of(longest) in ("random", "mixed")
            if (
                is_coined
                and is_random
                and self._lexicon.wordiness(longest) < 0.4
                and self._shapes.is_generated(body)
                and not self._lexicon.is_labelled_harmless(text, start)
            ):
                yield Secret(start, end, "token of an unknown service", False)

    def _worded(self, text: str, view: bytes, known_starts: set[int]) -> Iterator[Secret]:
        for run in self._run.finditer(view):
            start, end = run.span()
            token = None if start in known_starts else _PREFIXED.fullmatch(text, start, end)
            # Part of a path, a file name or a longer encoded string is no token.
            if not token or text[start - 1 : start] in ("/", "+", ".", "#", "\\"):
                continue
            if (
                not _CONTINUES.match(text, end)
                and self._is_token(token[1], token[2])
                and not self._lexicon.is_labelled_harmless(text, start)
            ):
                yield Secret(start, end, "token of an unknown service", False)

    def _is_token(self, head: str, body: str) -> bool:
        prefix, is_snake_case = _JOINT.split(head.lower())[:-1], "-" not in head
        lists = self._lexicon.lists
        shape = self._shapes.of(body)
        if "_" in body[:8] and body[: body.index("_")].isupper() and _HEX.fullmatch(body[-20:]):
            return False  # A constant's name.
        if shape not in ("hex", "fingerprint", "random") or not lists["id_prefixes"].isdisjoint(
            prefix
        ):
            return False
        if body.islower() and body.count("-") > 1 and shape != "hex":
            return False  # A resource's name with a generated suffix.
        if not lists["secret_prefixes"].isdisjoint(prefix):
            return shape == "random" or len(body) >= 32
        # Ids are shorter than tokens, and tend to be named by an ordinary word.
        named = len(prefix[0]) > 3 and self._lexicon.is_common(prefix[0])
        # A coined name and a tier, as in `acme_prod_`. A build or a bucket has an ordinary name.
        is_tiered = len(prefix) == 2 and prefix[1] in lists["tiers"] and is_snake_case
        if is_tiered and len(body) >= 24 and prefix[0] not in lists["components"] and not named:
            return "-" not in body or shape == "random"
        if _HEX.fullmatch(body):
            coined = len(prefix[0]) <= 6 and not any(map(self._lexicon.is_common, prefix))
            return coined and len(body) >= 32 and "-" not in body
        one_case = body.islower() or body.isupper()
        return len(body) >= (32 if named or one_case else 28) and not (named and one_case)
