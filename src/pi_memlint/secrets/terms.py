"""Looking for listed words in a snippet, alike in prose, identifiers and Chinese."""

from __future__ import annotations

from pi_memlint.patterns import pattern

# A word of camelCase or of prose, a number, or one character of a script without spaces.
_WORD = pattern(r"[A-Z]+(?![^\W\dA-Z_])\d*|[A-ZÀ-ɏḀ-ỿ]?[a-zÀ-ɏḀ-ỿ]+\d*|[A-Z]+|\d+|[^\W_]")


def spaced(snippet: str) -> str:
    """The snippet's words in lower case, with one space around each."""
    return f" {' '.join(_WORD.findall(snippet)).lower()} "


class Terms:
    """A list of terms. They, and the snippets asked about, are in the form that `spaced` gives."""

    def __init__(self, terms: tuple[str, ...]) -> None:
        self._terms = terms

    def start(self, words: str) -> bool:
        return words.startswith(self._terms)

    def end(self, words: str) -> bool:
        return words.endswith(self._terms)

    def occur_in(self, words: str) -> bool:
        return any(map(words.__contains__, self._terms))
