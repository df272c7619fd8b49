"""One file of memory or context, parsed and scanned when a rule first asks."""

from bisect import bisect_left, bisect_right
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from pi_memlint import paths
from pi_memlint.analysis import Analyser, HazardName
from pi_memlint.decoding import Source, decode, read_as_utf8
from pi_memlint.errors import UnreadableError
from pi_memlint.git.tree import Blob
from pi_memlint.hazards import Hazard
from pi_memlint.markdown.document import Document, Entry, Reading
from pi_memlint.model import REDACTED, Span, Unchanging
from pi_memlint.patterns import pattern
from pi_memlint.redaction import Redactor
from pi_memlint.schemas import Violation
from pi_memlint.schemas.json_text import JsonError, Positions, parse
from pi_memlint.secrets.known import KnownValues
from pi_memlint.secrets.secret import Secret
from pi_memlint.stores import instructions
from pi_memlint.stores.layout import (
    AGEING,
    CURRENT,
    DATABASE,
    GIT_HOUSEKEEPING,
    Layout,
    Role,
    Store,
)
from pi_memlint.text import Lines, digest, line_end, merged
from pi_memlint.views.layers import MAX_BYTES

if TYPE_CHECKING:
    from pi_memlint.markdown.parser import Scan

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_SQLITE = b"SQLite format 3\0"
_LONGEST_QUOTE = 60
_DAY = pattern(r"20\d\d[-_.年]?[01]\d[-_.月]?[0-3]\d")


class FileInfo(NamedTuple):
    """All that is known of a file before it is read."""

    path: str
    place: str
    """Where the agent finds it. It differs from `path` only behind a link."""
    role: Role
    layout: Layout
    store: Store | None
    blob: Blob | None
    """What git has at this path. None for a private file."""
    is_past: bool = False
    """Whether it is an earlier commit's version, met while searching history."""


class MemoryFile(Unchanging):
    """One version of one file. It never changes, so it is reused for as long as it is current."""

    def __init__(
        self,
        info: FileInfo,
        content: bytes | UnreadableError,
        analyser: Analyser,
        redactor: Redactor,
    ) -> None:
        super().__init__()
        self.info = info
        self.path, self.place, self.role, self.layout, self.store, self.blob, self.is_past = info
        self.tracked = self.blob is not None
        self.is_json = self.role in ("profile", "context-index") or self.place.lower().endswith(
            _JSON_SUFFIXES
        )
        self.is_markdown = not self.is_json and (
            self.role in (*AGEING, "summary", "instructions") or paths.is_markdown(self.place)
        )
        self.error: UnreadableError | None = None
        self.data = b""
        self.source: Source | None = None
        """None for a binary or unreadable file, whose text is empty."""
        self._analyser = analyser
        self._redactor = redactor
        if isinstance(content, UnreadableError):
            self.error = content
        elif self.role != "unread":
            self.error = self._load(content)
        self.text = self.source.text if self.source else ""
        self.key = digest(self.text)

    def _load(self, data: bytes) -> UnreadableError | None:
        must_be_text = self.is_markdown or self.is_json
        source = self._decode(data, may_be_binary=not must_be_text)
        if source is None and not must_be_text:
            return None
        if len(data) > MAX_BYTES:
            if DATABASE.search(self.place):
                return None
            return UnreadableError(
                f"it is over the limit of {MAX_BYTES >> 20} MB",
                "Cut it into smaller files, or list it under `exclude` in the configuration.",
            )
        self.data, self.source = data, source
        if source is None:
            return UnreadableError("it holds binary data, not text", "Save it again as UTF-8 text.")
        return None

    def _decode(self, data: bytes, *, may_be_binary: bool) -> Source | None:
        """Its text. A file of mixed encodings is read as UTF-8 if a secret shows only so."""
        is_named_binary = self.place.rpartition(".")[2] in paths.BINARY_SUFFIXES
        if may_be_binary and b"\0" in data and (is_named_binary or data.startswith(_SQLITE)):
            return None
        source = decode(data)
        if (source and source.encoding == "utf-8") or len(data) > MAX_BYTES:
            return source
        as_utf8 = read_as_utf8(data)
        hidden = self._secrets_of(as_utf8) - (self._secrets_of(source) if source else set())
        return as_utf8 if any(map(str.isascii, hidden)) else source

    def _secrets_of(self, source: Source) -> set[str]:
        text = source.text
        found = self._analyser.secrets(text, digest(text), json_escapes=self.is_json)
        return {text[secret.start : secret.end] for secret in found if not secret.doubtful}

    def in_role(self, role: Role) -> "MemoryFile":
        """This file in the role that its text shows it to have."""
        if role not in self._derived:
            self._derived[role] = twin = copy(self)
            twin.role, twin._derived = role, {}
        found: MemoryFile = self._derived[role]
        return found

    @property
    def name(self) -> str:
        """The last part of its path, masked: rules take names apart, and make new ones."""
        return self._redactor.mask(self.place).rpartition("/")[2]

    @cached_property
    def is_for_git(self) -> bool:
        return paths.name_of(self.place) in GIT_HOUSEKEEPING

    @cached_property
    def is_at_top(self) -> bool:
        return self.store is not None and paths.parent(self.place) == self.store.folder

    @property
    def is_another_agents(self) -> bool:
        """Whether it is in another agent's store, which follows none of Pi's conventions."""
        return self.store is not None and self.store.writer.is_another_agents

    @cached_property
    def is_skill(self) -> bool:
        """Whether it is part of a skill, which is often a tutorial full of examples."""
        return self.role == "instructions" and instructions.is_skill(self.place)

    @property
    def daily_folder(self) -> str | None:
        """The `daily/` folder that it is a log in."""
        inner = self.store.inner_path(self.place) if self.store and self.role == "log" else ""
        above, found, _ = f"/{inner}".partition("/daily/")
        return f"{self.place[: -len(inner) - 1]}{above}/daily" if found else None

    @property
    def is_named_for_a_day(self) -> bool:
        name = paths.name_of(self.place)
        return "20" in name and _DAY.search(name) is not None

    @property
    def is_a_plan(self) -> bool:
        """Whether it tells of one piece of work, and so names what that work will change."""
        return self.document.is_a_plan or "/plans/" in self.place

    @property
    def has_length_limit(self) -> bool:
        return self.role in CURRENT or (
            self.role == "log" and not (self.is_another_agents or self.daily_folder)
        )

    @property
    def is_personal(self) -> bool:
        """Whether it is the handbook or summary, of which every teammate has their own."""
        return self.place in self.layout.personal_files

    @cached_property
    def never_shared(self) -> str | None:
        """What it is, if it is something that git must never track."""
        return self.layout.never_shared(self.place)

    @cached_property
    def is_switched_on(self) -> bool:
        return self.layout.is_switched_on(self.store)

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    @cached_property
    def scan(self) -> "Scan":
        """Its Markdown in full, for a command that edits it. Rules take `document`."""
        return self._analyser.scan(self.text, paths.name_of(self.place), self._reading)

    @property
    def _reading(self) -> Reading:
        if self.role == "instructions":
            return "instructions"
        return "maybe an index" if self.role in ("handbook", "index") else "notes"

    @cached_property
    def document(self) -> Document:
        if not self.is_markdown or not self.text:
            return Document()
        name = paths.name_of(self.place)
        return self._analyser.document(self.text, self.key, name, self._reading)

    @property
    def has_entries(self) -> bool:
        """Whether its role is one that holds entries."""
        return self.role in AGEING or self.role in ("log", "archive", "instructions")

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.document.entries if self.has_entries else ()

    @property
    def is_one_note(self) -> bool:
        """Whether the whole file is one entry, as a topic file is."""
        return len(self.entries) == 1 and _is_whole_file(self.entries[0])

    def entry_at(self, offset: int) -> Entry | None:
        index = bisect_right(self.entries, offset, key=lambda entry: entry.start) - 1
        return self.entries[index] if index >= 0 and offset <= self.entries[index].span[1] else None

    def entries_within(self, span: Span) -> tuple[Entry, ...]:
        """The entries that share any text with a span."""
        first = bisect_right(self.entries, span[0], key=lambda entry: entry.end)
        return self.entries[first : bisect_left(self.entries, span[1], key=lambda e: e.start)]

    def first_line(self, entry: Entry) -> Span:
        return entry.start, line_end(self.text, entry.start)

    def title(self, entry: Entry) -> str:
        """What messages call an entry."""
        untitled = _is_whole_file(entry) and not (self.document.title or self.document.name)
        return paths.stem_of(self.name) if untitled else self.quote(entry.title)

    @cached_property
    def secrets(self) -> list[Secret]:
        """The secrets in its text, accepted or not: none of them is ever shown."""
        if not self.text:
            return []
        return self._analyser.secrets(self.text, self.key, json_escapes=self.is_json)

    @cached_property
    def secrets_in_name(self) -> list[Secret]:
        return self._analyser.secrets_in_name(self.path)

    @cached_property
    def secret_spans(self) -> list[Span]:
        """Where its secrets were found, and wherever else in it their values stand."""
        repeats = KnownValues(self._values_in_text()).find(self.text)
        return merged([*(secret.span for secret in self.secrets), *repeats])

    @cached_property
    def secret_values(self) -> frozenset[str]:
        """The values in its text and its name, which are masked wherever they appear."""
        named = (self.path[secret.start : secret.end] for secret in self.secrets_in_name)
        return frozenset(self._values_in_text().union(named))

    def _values_in_text(self) -> set[str]:
        # A default such as `postgres` is also an ordinary word.
        telling = [s for s in self.secrets if not (s.doubtful and s.is_a_word)]
        return {value for s in telling for value in (self.raw(s.span), self.secret_value(s))}

    def secret_value(self, secret: Secret) -> str:
        written = self.raw(secret.span)
        if "\\" not in written:
            return written
        from pi_memlint.secrets.encodings import MARKDOWN_ESCAPE, unescape

        return unescape(written) if self.is_json else MARKDOWN_ESCAPE.sub(r"\1", written)

    def has_pragma(self, line: int) -> bool:
        """Whether one of detect-secrets' comments accepts the secrets on this line."""
        return self._analyser.has_pragma(self.lines, self.key, line)

    def hazards(self, hazard: HazardName) -> list[Hazard]:
        code_blocks = self.document.code_blocks
        return self._analyser.hazards(
            hazard, self.text, self.key, code_blocks, json_escapes=self.is_json
        )

    def violations(self) -> list[Violation]:
        """Where a profile or a context index breaks its schema."""
        return self._analyser.violations(
            self.text, self.key, "profile" if self.role == "profile" else "context-index"
        )

    def raw(self, span: Span) -> str:
        """A part of the text as it is. Messages take `quote` instead."""
        return self.text[span[0] : span[1]]

    def secrets_within(self, span: Span) -> list[Span]:
        """The secrets in a part of the text, those that only another file states included."""
        return self._redactor.secrets_within(self, span)

    def masked(self, span: Span | None = None, mark: str = REDACTED) -> str:
        return self._redactor.mask_part(self, span or (0, len(self.text)), mark)

    def masked_path(self, spelling: str) -> str:
        """Its path in some spelling, without any secret that its name holds."""
        return self._redactor.mask(spelling)

    def quote(self, span: Span, longest: int = _LONGEST_QUOTE) -> str:
        """A part of the text for a message: masked, on one line, and shortened."""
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


def _is_whole_file(entry: Entry) -> bool:
    return entry.start == 0 and entry.dialect in ("topic", "front-matter")
