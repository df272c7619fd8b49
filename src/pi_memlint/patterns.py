"""Helpers for regular expressions: compiling on first use, and words with accents."""

from __future__ import annotations

import re
import unicodedata


class _LazyPattern:
    def __init__(self, source: str, flags: int) -> None:
        self._source = source
        self._flags = flags

    def __getattr__(self, name: str) -> object:
        value = getattr(re.compile(self._source, self._flags), name)
        setattr(self, name, value)
        return value


def pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """A regular expression that is compiled on first use, since most runs need few."""
    return _LazyPattern(source, flags)  # type: ignore[return-value]


def both_forms(words: str) -> list[str]:
    """Each of the `|`-separated words, with its accents composed and decomposed."""
    forms = (unicodedata.normalize(form, words) for form in ("NFC", "NFD"))
    return list(dict.fromkeys(word for form in forms for word in form.split("|")))


def any_form(words: str) -> str:
    """A pattern for the `|`-separated words, with their accents composed or decomposed."""
    return f"(?:{'|'.join(both_forms(words))})"
