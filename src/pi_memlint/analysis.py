"""The costly readings of a file's text, each cached by its digest and imported only on a miss."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Literal

from pi_memlint.cache import Cache
from pi_memlint.markdown.document import Document, freeze, thaw
from pi_memlint.model import REDACTED, Span
from pi_memlint.secrets.secret import Secret
from pi_memlint.text import digest, replace_spans

if TYPE_CHECKING:
    from pi_memlint.secrets.rulebook import Rulebook
    from pi_memlint.secrets.scanner import Scanner

Hazard = Literal["hidden", "injection", "personal", "transcript", "conflict"]


@cache
def _rulebook() -> "Rulebook":
    from pi_memlint.secrets.rulebook import load_rulebook

    return load_rulebook()


class Analyser:
    def __init__(
        self, cache: Cache, secret_patterns: Mapping[str, str], date_order: str | None
    ) -> None:
        self.cache = cache
        self._patterns = secret_patterns
        self._patterns_key = digest(repr(secret_patterns))
        self._date_order = date_order
        self._masked_names: dict[str, str] = {}

    @cached_property
    def scanner(self) -> "Scanner":
        from pi_memlint.secrets.scanner import Scanner

        return Scanner(self.cache.get("rulebook", _rulebook), self._patterns)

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

    def mask_name(self, path: str) -> str:
        # Each finding asks, and one file may have thousands.
        if path not in self._masked_names:
            spans = (hit[:2] for hit in self.secrets_in_name(path))
            self._masked_names[path] = replace_spans(path, spans, REDACTED)
        return self._masked_names[path]

    def mask_text(self, text: str) -> str:
        """For text that is not a file of the workspace."""
        hits = self.scanner.scan(text.encode(errors="replace").decode())
        return replace_spans(text, (hit[:2] for hit in hits), REDACTED)

    def document(self, text: str, key: str, name: str, *, maybe_index: bool = False) -> Document:
        def parsed() -> tuple[object, ...]:
            from pi_memlint.markdown.parser import parse

            return freeze(parse(text, name, self._date_order, maybe_index=maybe_index))

        known_as = f"document {key} {digest(name)} {self._date_order} {maybe_index}"
        return thaw(self.cache.get(known_as, parsed))

    def hazards(
        self,
        hazard: Hazard,
        text: str,
        key: str,
        code_blocks: Sequence[Span],
        *,
        json_escapes: bool,
    ) -> list[tuple[int, int, str]]:
        def found() -> list[tuple[int, int, str]]:
            find = import_module(f"pi_memlint.hazards.{hazard}").find
            if not json_escapes or hazard == "conflict":
                return list(find(text, code_blocks))
            from pi_memlint.secrets.escapes import decode

            decoded = decode(text)
            origin = decoded.origin
            return [
                (origin(start), origin(end), kind) for start, end, kind in find(decoded.text, ())
            ]

        return self.cache.get(f"{hazard} {key} {json_escapes} {bool(code_blocks)}", found)

    def violations(
        self, text: str, key: str, document: Literal["profile", "context-index"]
    ) -> list[tuple[int, int, str, str, str]]:
        def found() -> list[tuple[int, int, str, str, str]]:
            from pi_memlint.schemas.validation import violations

            return violations(text, document)

        return self.cache.get(f"{document} {key}", found)
