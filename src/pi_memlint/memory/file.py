"""One file of memory or context, read and parsed when a rule first asks."""

from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from typing import Any

from pi_memlint import paths
from pi_memlint.analysis import Analyser, Hazard
from pi_memlint.decoding import Source, decode, is_binary
from pi_memlint.errors import UnreadableError
from pi_memlint.markdown.document import Document, Entry
from pi_memlint.model import REDACTED, Span
from pi_memlint.redaction import Tracer
from pi_memlint.schemas.json_text import JsonError, Positions, parse
from pi_memlint.secrets.secret import Secret
from pi_memlint.stores.layout import AGEING, DATABASE, GIT_HOUSEKEEPING, Layout, Role, Store
from pi_memlint.text import Lines, digest, line_end, merged, overlapping, replace_spans
from pi_memlint.views.layers import MAX_BYTES

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_LONGEST_QUOTE = 60


class MemoryFile:
    def __init__(
        self,
        path: str,
        place: str,
        role: Role,
        layout: Layout,
        store: Store | None,
        analyser: Analyser,
        read: Callable[[str], bytes],
        *,
        tracked: bool,
        tracer: Callable[[], Tracer] | None = None,
    ) -> None:
        """`tracer` knows the secrets of the other files, which this one may repeat."""
        self.path = path
        self.place = place
        """Where the agent finds it. It differs from `path` only behind a link."""
        self.role = role
        self.layout = layout
        self.store = store
        self.tracked = tracked
        self.is_json = role in ("profile", "context-index") or place.lower().endswith(
            _JSON_SUFFIXES
        )
        self.is_markdown = not self.is_json and (
            role in AGEING or role == "summary" or paths.is_markdown(place)
        )
        self.error: UnreadableError | None = None
        self.data = b""
        self.source: Source | None = None
        """None for a binary or unreadable file, whose text is empty."""
        self._analyser = analyser
        self._tracer = tracer
        try:
            self._load(read(path))
        except UnreadableError as error:
            # Its traceback would keep all the bytes of an over-long file alive.
            self.error = error.with_traceback(None)
        self.text = self.source.text if self.source else ""
        self.key = digest(self.text)

    def _load(self, data: bytes) -> None:
        must_be_text = self.is_markdown or self.is_json
        if not must_be_text and (is_binary(data) or data.startswith(b"SQLite format 3\0")):
            return
        if len(data) > MAX_BYTES:
            if DATABASE.search(self.place):
                return
            raise UnreadableError(
                f"it is over the limit of {MAX_BYTES >> 20} MB",
                "Cut it into smaller files, or list it under `exclude` in the configuration.",
            )
        self.data, self.source = data, decode(data)
        if self.source is None:
            raise UnreadableError("it holds binary data, not text", "Save it again as UTF-8 text.")

    @cached_property
    def name(self) -> str:
        """The last part of its path, with any secret masked."""
        return paths.name_of(self._analyser.mask_name(self.place))

    @property
    def untraceable_name(self) -> str:
        """`name`, with the secrets that other files state masked too. For making new names."""
        repeats = self._tracer().find(self.name) if self._tracer else []
        return replace_spans(self.name, repeats, REDACTED)

    @property
    def is_for_git(self) -> bool:
        return paths.name_of(self.place) in GIT_HOUSEKEEPING

    @property
    def is_at_top(self) -> bool:
        return self.store is not None and paths.parent(self.place) == self.store.folder

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    @cached_property
    def document(self) -> Document:
        if not self.is_markdown or not self.text:
            return Document()
        maybe_index = self.role in ("handbook", "index")
        return self._analyser.document(self.text, self.key, self.name, maybe_index=maybe_index)

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.document.entries if self.role in (*AGEING, "log", "archive") else ()

    def entry_at(self, offset: int) -> Entry | None:
        index = bisect_right(self.entries, offset, key=lambda entry: entry.span[0]) - 1
        return self.entries[index] if index >= 0 and offset <= self.entries[index].span[1] else None

    def first_line(self, entry: Entry) -> Span:
        return entry.span[0], line_end(self.text, entry.span[0])

    def title(self, entry: Entry) -> str:
        is_whole_file = entry.span[0] == 0 and entry.dialect in ("topic", "front-matter")
        untitled = is_whole_file and not (self.document.title or self.document.name)
        return paths.stem_of(self.name) if untitled else self.quote(entry.title)

    @cached_property
    def secrets(self) -> list[Secret]:
        """Every one, accepted or not: none of them is ever shown."""
        if not self.text:
            return []
        return self._analyser.secrets(self.text, self.key, json_escapes=self.is_json)

    @cached_property
    def secret_spans(self) -> list[Span]:
        """Where they were found, and wherever else their values stand."""
        repeats = Tracer(self.secret_values).find(self.text)
        return merged([*(secret[:2] for secret in self.secrets), *repeats])

    @cached_property
    def secret_values(self) -> set[str]:
        # A loopback default such as `postgres` is also an ordinary word.
        telling = [s for s in self.secrets if not (s.doubtful and self.raw(s[:2]).isalpha())]
        return {value for s in telling for value in (self.raw(s[:2]), self.secret_value(s))}

    def secret_value(self, secret: Secret) -> str:
        if not self.is_json:
            return self.raw(secret[:2])
        from pi_memlint.secrets.escapes import unescape

        return unescape(self.raw(secret[:2]))

    def hazards(self, hazard: Hazard) -> list[tuple[int, int, str]]:
        code_blocks = self.document.code_blocks
        return self._analyser.hazards(
            hazard, self.text, self.key, code_blocks, json_escapes=self.is_json
        )

    def raw(self, span: Span) -> str:
        """Unmasked, so not for messages."""
        return self.text[span[0] : span[1]]

    @cached_property
    def _masked_spans(self) -> list[Span]:
        repeats = self._tracer().find(self.text) if self._tracer else []
        return merged([*self.secret_spans, *repeats])

    def masked(self, span: Span | None = None) -> str:
        span = span or (0, len(self.text))
        return replace_spans(self.text, overlapping(self._masked_spans, *span), REDACTED, span)

    def quote(self, span: Span, longest: int = _LONGEST_QUOTE) -> str:
        """Text for a message: masked first, because a secret cut short is no longer found."""
        text = " ".join(self.masked((span[0], min(span[1], span[0] + 8 * longest))).split())
        if len(text) <= longest:
            return text
        last_space = text.rfind(" ", longest // 2, longest)
        return text[: longest if last_space < 0 else last_space] + "…"

    @cached_property
    def json(self) -> Any:
        """The parsed value, or None if the file is not JSON."""
        try:
            return parse(self.text)
        except JsonError:
            return None

    @cached_property
    def positions(self) -> Positions:
        return Positions(self.text)
