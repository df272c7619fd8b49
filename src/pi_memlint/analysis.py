"""The costly readings of a file's text, each cached by its digest and imported only on a miss."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Literal

from pi_memlint.cache import Cache
from pi_memlint.hazards import Hazard
from pi_memlint.markdown.document import Document, FoundClaim, Reading, freeze, thaw
from pi_memlint.model import Span
from pi_memlint.schemas import Violation
from pi_memlint.secrets.accepted import has_pragma
from pi_memlint.secrets.secret import Secret
from pi_memlint.similar import SubjectIndex
from pi_memlint.text import Lines, digest

if TYPE_CHECKING:
    from pi_memlint.markdown.parser import Scan
    from pi_memlint.schemas.validation import SchemaName
    from pi_memlint.secrets.rulebook import Rulebook
    from pi_memlint.secrets.scanner import Scanner

HazardName = Literal["hidden", "injection", "personal", "transcript", "conflict", "damage"]


@cache
def _rulebook() -> Rulebook:
    from pi_memlint.secrets.rulebook import load_rulebook

    return load_rulebook()


class Analyser:
    """Parses and scans texts under one configuration. Each `key` is the digest of its text."""

    def __init__(
        self,
        cache: Cache,
        secret_patterns: Mapping[str, str],
        date_order: str | None,
        find_claims: Callable[[Scan], list[FoundClaim]] = lambda _: [],
    ) -> None:
        self._find_claims = find_claims
        self.cache = cache
        self.patterns = secret_patterns
        self._patterns_key = digest(repr(secret_patterns))
        self.date_order = date_order
        self.subjects = defaultdict[str, SubjectIndex](SubjectIndex)
        """For each store, by its root, which of its texts treat one subject."""

    @cached_property
    def scanner(self) -> Scanner:
        from pi_memlint.secrets.scanner import Scanner

        return Scanner(self.cache.get_apart("rulebook", _rulebook), self.patterns)

    def secrets(self, text: str, key: str, *, json_escapes: bool) -> list[Secret]:
        hits = self.cache.get(
            f"secrets {key} {json_escapes} {self._patterns_key}",
            lambda: list(map(tuple, self.scanner.scan(text, json_escapes=json_escapes))),
        )
        return list(map(Secret._make, hits))

    def secrets_in_name(self, path: str) -> list[Secret]:
        hits = self.cache.get(
            f"name {digest(path)} {self._patterns_key}",
            lambda: list(
                map(tuple, self.scanner.scan_name(path.encode(errors="replace").decode()))
            ),
        )
        return list(map(Secret._make, hits))

    def secret_values_in(self, text: str) -> list[str]:
        """The values in a text that may be prose or a path."""
        found = [*self.secrets(text, digest(text), json_escapes=False), *self.secrets_in_name(text)]
        return [text[secret.start : secret.end] for secret in found]

    def has_pragma(self, lines: Lines, key: str, number: int) -> bool:
        # Formatters put a blank line below a comment.
        above = (lines.text(earlier) for earlier in range(number - 1, 0, -1))
        pair = lines.text(number), next(filter(str.strip, above), "")
        if not any("pragma" in line for line in pair):
            return False
        return self.cache.get(f"pragma {key} {number}", lambda: has_pragma(*pair))

    def scan(self, text: str, name: str, reading: Reading) -> Scan:
        from pi_memlint.markdown.parser import Scan

        return Scan(text, name, self.date_order, reading)

    def document(self, text: str, key: str, name: str, reading: Reading) -> Document:
        def scanned() -> dict[str, object]:
            scan = self.scan(text, name, reading)
            return freeze(scan.document()._replace(claims=tuple(self._find_claims(scan))))

        known_as = f"document {key} {digest(name)} {self.date_order} {reading}"
        return thaw(self.cache.get(known_as, scanned))

    def hazards(
        self,
        hazard: HazardName,
        text: str,
        key: str,
        code_blocks: Sequence[Span],
        *,
        json_escapes: bool,
    ) -> list[Hazard]:
        def found() -> list[tuple[object, ...]]:
            find = import_module(f"pi_memlint.hazards.{hazard}").find
            if not json_escapes or hazard == "conflict":
                return list(map(tuple, find(text, code_blocks)))
            from pi_memlint.secrets.encodings import decode_json_escapes

            decoded = decode_json_escapes(text)
            origin = decoded.origin
            return [
                (origin(start), origin(end), kind) for start, end, kind in find(decoded.text, ())
            ]

        known_as = f"{hazard} {key} {json_escapes} {bool(code_blocks)}"
        return list(map(Hazard._make, self.cache.get(known_as, found)))

    def violations(self, text: str, key: str, schema: SchemaName) -> list[Violation]:
        def found() -> list[tuple[object, ...]]:
            from pi_memlint.schemas.validation import violations

            return list(map(tuple, violations(text, schema)))

        return list(map(Violation._make, self.cache.get(f"{schema} {key}", found)))
