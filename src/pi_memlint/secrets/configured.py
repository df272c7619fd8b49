"""Secrets in the formats that the configuration adds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from pi_memlint.model import REDACTED
from pi_memlint.secrets.secret import Secret


class ConfiguredPatterns:
    def __init__(self, sources: Iterable[str]) -> None:
        self._patterns = []
        for source in sources:
            import re2

            self._patterns.append(re2.compile(source))

    def find(self, text: str) -> Iterator[Secret]:
        for regex in self._patterns:
            for match in regex.finditer(text):
                start, end = match.span()
                around = text[max(0, start - len(REDACTED)) : end + len(REDACTED)]
                if start < end and not (match[0] in REDACTED and REDACTED in around):
                    yield Secret(start, end, "secret of a configured pattern", False)
