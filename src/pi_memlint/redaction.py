"""The one way out: all text that is printed or stored passes the redactor.

It masks every value that the run has found, whatever matches the configuration's patterns, and any
word that has a token's format. Text is masked before it is cut, escaped or folded, since a secret
in pieces is no longer found; masking it again changes nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from pi_memlint.analysis import Analyser
from pi_memlint.cache import Cache
from pi_memlint.model import REDACTED, Excerpt, Span
from pi_memlint.patterns import pattern
from pi_memlint.secrets.known import ConfiguredPatterns, KnownValues, searchable
from pi_memlint.text import (
    containing,
    digest,
    line_end,
    line_start,
    merged,
    overlapping,
    replace_spans,
)

if TYPE_CHECKING:
    from pi_memlint.memory.file import MemoryFile

T = TypeVar("T")

_BEFORE, _MARKED, _AFTER = 48, 100, 48
_SHORTEST_TOKEN = 12
_LONGEST_CONFIGURED = 256
_LONGEST_REMEMBERED = 1000
_QUOTES_AS_SPACES = str.maketrans('`"\n\t', "    ")
# Spares the detector, which is slow to load, the words of our own messages.
_UNLIKE_A_WORD = pattern(r"[A-Za-z]\d|\d[A-Za-z]|\d{8}|[A-Za-z]{16}|[a-z][A-Z]|@")


class Knowledge:
    """What is known to be secret at one moment. Results that quote text hold while it does."""

    def __init__(self, values: frozenset[str], patterns: frozenset[str]) -> None:
        self.key = values, patterns
        self.values = KnownValues(values)
        self.patterns = ConfiguredPatterns(patterns)
        self.masked: dict[str, str] = {}


class Redactor:
    """Masks secrets in all text that is printed or stored."""

    def __init__(self) -> None:
        self._knowledge = Knowledge(frozenset(), frozenset())
        self._analyser = Analyser(Cache(), {}, None)
        self.forget()

    def forget(self) -> None:
        """Begin a new run, so that a long-lived process masks what a fresh one would."""
        self.knows_a_project = False
        self._values: set[str] = set()
        self._patterns: set[str] = set()
        self._unread: list[Callable[[], Iterable[str]]] = []
        self._is_stale = True

    def learn_project(self, analyser: Analyser, files: Iterable[MemoryFile]) -> None:
        """Take in a configuration's patterns, and the secrets in these files."""
        self.knows_a_project = True
        self._analyser = analyser
        self._patterns.update(analyser.patterns.values())
        self._unread.append(lambda: frozenset().union(*[file.secret_values for file in files]))

    def learn_text(self, text: str) -> None:
        """Take in the secrets of a text that is no file of memory, such as an argument."""
        self._unread.append(lambda: self._analyser.secret_values_in(searchable(text)))

    @property
    def knowledge(self) -> Knowledge:
        if self._unread or self._is_stale:
            self._is_stale = False
            while self._unread:
                self._values.update(self._unread.pop()())
            key = frozenset(self._values), frozenset(self._patterns)
            if key != self._knowledge.key:
                self._knowledge = Knowledge(*key)
        return self._knowledge

    def mask(self, text: str) -> str:
        """The text with a mark in place of each secret."""
        remembered = self.knowledge.masked
        if text in remembered:
            return remembered[text]
        masked = self._without_tokens(replace_spans(text, self._known_in(text), REDACTED))
        if len(text) <= _LONGEST_REMEMBERED:
            remembered[text] = masked
        return masked

    def mask_foreign(self, text: str) -> str:
        """Scan and mask text from outside memory, such as a commit's subject."""
        text = searchable(text)
        found = self._analyser.secrets(text, digest(text), json_escapes=False)
        return self.mask(replace_spans(text, (secret.span for secret in found), REDACTED))

    def has_secret(self, text: str) -> bool:
        """Whether text from outside memory, such as a value in the code, holds a secret."""
        return bool(text) and self.mask_foreign(text) != text

    def mask_data(self, data: T) -> T:
        """JSON data, or named tuples, with all their strings masked. Keys are ours."""
        masked: T = _map_strings(data, self.mask)
        return masked

    def mask_failure(self, cause: str) -> str:
        """A failure's message, which may quote arguments, names and settings."""
        self.learn_text(cause)
        return self.mask(cause)

    def mask_part(self, file: MemoryFile, span: Span, mark: str = REDACTED) -> str:
        """A part of a file, masked even where its edges cut a secret in two."""
        if span[0] >= span[1]:
            return ""
        return replace_spans(file.text, self.secrets_within(file, span), mark, span)

    def secrets_within(self, file: MemoryFile, span: Span) -> list[Span]:
        """The secrets that reach into a part of a file: its own, and repeats of known ones."""
        if not any(self.knowledge.key):
            return list(overlapping(file.secret_spans, *span))
        reach = max(_LONGEST_CONFIGURED, self.knowledge.values.longest)
        shift = max(0, span[0] - reach)
        known = self._known_in(file.text[shift : span[1] + reach])
        shifted = [(start + shift, end + shift) for start, end in known]
        return merged([*overlapping(file.secret_spans, *span), *overlapping(shifted, *span)])

    def excerpt(self, file: MemoryFile, span: Span) -> Excerpt:
        """The masked line on which `span` starts, shortened around it."""
        text, mark_start = file.text, span[0]
        near = text[max(0, mark_start - _BEFORE - 1) : mark_start]
        first = mark_start - len(near) + line_start(near, len(near))
        last = mark_start + line_end(text[mark_start : mark_start + _MARKED + _AFTER + 1], 0)
        mark_end = min(span[1], last, mark_start + _MARKED)
        start = max(first, mark_start - _BEFORE)
        stop = mark_end if mark_end < span[1] else min(last, mark_end + _AFTER)
        # A secret that the mark touches goes under it whole, so that it is masked once.
        if touched := self.secrets_within(file, (mark_start, max(mark_end, mark_start + 1))):
            mark_start = max(start, min(mark_start, touched[0][0]))
            mark_end = min(stop, max(mark_end, touched[-1][1]))
        return Excerpt(
            ("…" if start > first else "") + self.mask_part(file, (start, mark_start)),
            self.mask_part(file, (mark_start, mark_end)),
            self.mask_part(file, (mark_end, stop)) + ("…" if stop < last else ""),
        )

    def _known_in(self, text: str) -> list[Span]:
        knowledge = self.knowledge
        configured = knowledge.patterns.find(searchable(text))
        spans = merged([*knowledge.values.find(text), *(secret.span for secret in configured)])
        if spans and REDACTED in text:
            marks = KnownValues([REDACTED]).find(text)
            return [s for s in spans if (containing(marks, s[0]) or (0, 0))[1] < s[1]]
        return spans

    def _without_tokens(self, text: str) -> str:
        """Masks the words that no source accounts for, such as a tag or a name in git's history."""
        spans, offset = [], 0
        for word in text.translate(_QUOTES_AS_SPACES).split(" "):
            if len(word) >= _SHORTEST_TOKEN and _UNLIKE_A_WORD.search(word):
                name, _, line = word.rpartition(":")
                found = self._analyser.secrets_in_name(name if line.isdecimal() else word)
                spans += [(offset + secret.start, offset + secret.end) for secret in found]
            offset += len(word) + 1
        return replace_spans(text, spans, REDACTED) if spans else text


def with_masks(document: Any, masks: Iterator[list[Span]]) -> Any:
    """JSON data with the next spans masked in each of its strings."""
    return _map_strings(document, lambda text: replace_spans(text, next(masks), REDACTED))


def _map_strings(document: Any, change: Callable[[str], str]) -> Any:
    if isinstance(document, dict):
        return {key: _map_strings(value, change) for key, value in document.items()}
    if isinstance(document, list | tuple):
        values = (_map_strings(value, change) for value in document)
        return getattr(document, "_make", type(document))(values)
    return change(document) if isinstance(document, str) else document
