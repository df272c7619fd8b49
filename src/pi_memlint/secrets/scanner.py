"""Runs the detector's layers over a text and combines what they find."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache

from pi_memlint.model import REDACTED
from pi_memlint.patterns import pattern
from pi_memlint.secrets.assignments import Assignments
from pi_memlint.secrets.cues import Cue, Cues
from pi_memlint.secrets.encodings import (
    MARKDOWN_ESCAPE,
    Rewritten,
    decode_json_escapes,
    decoded_runs,
)
from pi_memlint.secrets.formats import PRIVATE_KEY, Formats, ascii_view, find_key_blocks
from pi_memlint.secrets.judge import Judge
from pi_memlint.secrets.known import CONFIGURED, ConfiguredPatterns
from pi_memlint.secrets.lexicon import Lexicon
from pi_memlint.secrets.nearby import Nearby
from pi_memlint.secrets.rulebook import Rulebook
from pi_memlint.secrets.secret import Secret, merge_secrets, outside
from pi_memlint.secrets.shapes import Shapes
from pi_memlint.secrets.statements import Statements
from pi_memlint.secrets.tables import find_in_tables
from pi_memlint.secrets.unknown import UnknownTokens

_DECOMPOSED = pattern(r"[A-Za-zÀ-ɏ][\u0300-\u036f]{1,3}")
_EXTENSION = pattern(r"(?:\.[a-z]{2,5}){1,2}$")
_PLAIN_NAME = pattern(r"[a-z\d. ]*")
_NAME_JOINT = pattern(r"--|,")
_MOST_RESCANS = 3


class Scanner:
    """The secret detector. What it finds is sorted, and does not overlap."""

    def __init__(self, rulebook: Rulebook, custom_patterns: Mapping[str, str] = {}) -> None:
        lexicon = Lexicon(rulebook)
        self._shapes = Shapes(rulebook, lexicon)
        self._formats = Formats(rulebook, self._shapes)
        self._unknown = UnknownTokens(lexicon, self._shapes)
        self._cues = Cues(rulebook, lexicon)
        self._judge = Judge(lexicon, self._shapes, self._cues)
        self._statements = Statements(lexicon, self._shapes, self._cues, self._judge)
        self._nearby = Nearby(lexicon, self._shapes, self._cues, self._judge)
        self._assignments = Assignments(lexicon, self._shapes, self._cues)
        self._lexicon = lexicon
        # Thousands of names share their folders.
        self._scan_part = lru_cache(maxsize=64)(self._scan_once)
        self._custom = ConfiguredPatterns(custom_patterns.values())
        kinds = (rule["kind"] for rule in rulebook["formats"] if rule["source"] != "syntax")
        self._kinds_with_a_format = {*kinds, PRIVATE_KEY, CONFIGURED}

    def scan(self, text: str, *, json_escapes: bool = False) -> list[Secret]:
        if json_escapes and "\\" in text:
            decoded = decode_json_escapes(text)
            return _in_original(decoded, self.scan(decoded.text))
        hits = self._scan_once(text)
        # Redacting a long secret brings its neighbours closer to a cue. What a second run would
        # then find is reported by the first.
        for _ in range(_MOST_RESCANS if hits else 0):
            redacted = Rewritten(text, ((hit.start, hit.end, REDACTED) for hit in hits))
            more = outside(_in_original(redacted, self._scan_once(redacted.text)), hits)
            if not more:
                break
            hits = merge_secrets(hits + more)
        return [
            hit._replace(
                is_a_word=self._lexicon.is_a_word(text[hit.start : hit.end]),
                has_a_format=hit.kind.removesuffix(" in base64") in self._kinds_with_a_format,
            )
            for hit in hits
        ]

    def scan_name(self, path: str) -> list[Secret]:
        """The secrets in a path. Names list keywords, so a cue counts only for a certain value."""
        stem = _EXTENSION.sub("", path).replace("/", "\n")
        keywords = _NAME_JOINT.sub(lambda joint: " " * len(joint[0]), stem)
        view = ascii_view(keywords)
        certain = [
            *self._custom.find(path),
            *self._formats.find(stem, ascii_view(stem))[0],
            *self._unknown.find(keywords, view, set()),
        ]
        return merge_secrets([*certain, *self._cued_in_name(keywords)])

    def _cued_in_name(self, keywords: str) -> Iterator[Secret]:
        offset = 0
        # A folder called `secrets` says nothing about the names in it.
        for part in keywords.split("\n"):
            if self._may_be_labelled(part):
                for start, end, kind, doubtful, *_ in self._scan_part(part):
                    if self._shapes.of(part[start:end]) in ("strong", "random"):
                        yield Secret(offset + start, offset + end, kind, doubtful)
            offset += len(part) + 1

    def _may_be_labelled(self, part: str) -> bool:
        """Whether a name has a cue or syntax. Most have neither, and a store has thousands."""
        return not _PLAIN_NAME.fullmatch(part) or bool(self._cues.find(part))

    def _scan_once(self, text: str) -> list[Secret]:
        plain = text.replace("\xa0", " ")
        if unicodedata.is_normalized("NFC", plain):
            hits = self._run_layers(plain)
        else:
            marked = _DECOMPOSED.finditer(plain)
            composed = Rewritten(plain, ((*m.span(), _compose(m[0])) for m in marked))
            hits = _in_original(composed, self._run_layers(composed.text))
        if "\\" in text and MARKDOWN_ESCAPE.search(text):
            escapes = MARKDOWN_ESCAPE.finditer(plain)
            unescaped = Rewritten(plain, ((*m.span(), m[1]) for m in escapes))
            hits += _in_original(unescaped, self._run_layers(unescaped.text))
            hits += _in_original(unescaped, list(self._custom.find(unescaped.text)))
        return merge_secrets([*hits, *self._custom.find(text)])

    def _in_base64(self, view: bytes) -> Iterator[Secret]:
        for start, end, decoded in decoded_runs(view):
            inner = [*self._run_layers(decoded), *self._custom.find(decoded)]
            if found := min(inner, key=lambda secret: secret.doubtful, default=None):
                kind = found.kind.removesuffix(" in base64")
                yield Secret(start, end, f"{kind} in base64", found.doubtful)

    def _run_layers(self, text: str) -> list[Secret]:
        view = ascii_view(text)
        tokens, passwords = self._formats.find(text, view)
        inferred: list[Secret] = []
        cues = self._cues.find(text)
        if cues:
            inferred += self._statements.find(text, cues)
            inferred += find_in_tables(text, cues, self._cues, self._judge)
        inferred += self._unknown.find(text, view, {token.start for token in tokens})
        # Syntax knows exactly where a password ends, and a link knows better than closeness.
        inferred = outside(inferred, merge_secrets(passwords)) if passwords else inferred
        hits = merge_secrets([*find_key_blocks(text), *tokens, *passwords, *inferred])
        # The secret half of a cloud key often follows the half that has a format.
        family = self._cues.families["secret"]
        cues += (Cue(t.end, t.end, t.end, family) for t in tokens if _has_partner(t.kind))
        cues.sort(key=lambda cue: cue.start)
        known = {hit.end for hit in hits}
        nearby = outside(self._nearby.find(text, cues, known), hits)
        hits = merge_secrets([*hits, *nearby, *self._in_base64(view)])
        return merge_secrets(hits + outside(self._assignments.find(text, cues), hits))


def _has_partner(kind: str) -> bool:
    return kind.endswith(("access key", "secret id"))


def _compose(letter: str) -> str:
    return unicodedata.normalize("NFC", letter)


def _in_original(rewritten: Rewritten, hits: list[Secret]) -> list[Secret]:
    origin = rewritten.origin
    return [hit._replace(start=origin(hit.start), end=origin(hit.end)) for hit in hits]
