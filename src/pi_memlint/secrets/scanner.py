"""Finds the credentials in a text."""

from __future__ import annotations

from collections.abc import Mapping

import re2

from pi_memlint.secrets.escapes import decode
from pi_memlint.secrets.rulebook import Rulebook

Hit = tuple[int, int, str, bool]


class Scanner:
    def __init__(self, rulebook: Rulebook, custom_patterns: Mapping[str, str] = {}) -> None:
        custom = [("custom secret", source) for source in custom_patterns.values()]
        self._formats = [(kind, re2.compile(s)) for kind, s in [*rulebook["formats"], *custom]]

    def scan(self, text: str, *, json_escapes: bool = False) -> list[Hit]:
        if json_escapes:
            plain = decode(text)
            return [(plain.origin(s), plain.origin(e), k, d) for s, e, k, d in self.scan(plain.text)]
        hits: list[Hit] = []
        found = [(m.span(), k, m[0]) for k, regex in self._formats for m in regex.finditer(text)]
        for (start, end), kind, value in sorted(found):
            if len(set(value)) > 8 and (not hits or hits[-1][1] <= start):
                hits.append((start, end, kind, False))
        return hits

    def scan_name(self, path: str) -> list[Hit]:
        return self.scan(path)
