"""The commit in which each line of tracked memory was written."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import date
from functools import cache, cached_property, partial
from itertools import groupby
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.git.log import Commit, added_lines
from pi_memlint.history.past import Past
from pi_memlint.history.sentences import (
    Mention,
    mention_at,
    mentions_in,
    sentence_around,
    texts_with,
    unwrapped,
)
from pi_memlint.markdown.document import Entry
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span
from pi_memlint.patterns import pattern
from pi_memlint.text import digest

LACKS_OLD_NOTES = "when lines were written"

_LAYOUT_BYTES = b"\0 \t\r\n\xef\xbb\xbf\xfe\xff"
_LINE_OF_TEXT = pattern(r"(?m)^[^\S\n]*+\S.*")
_Place = tuple[MemoryFile, int]


class Origin(NamedTuple):
    """The commit that first had a line."""

    commit: str
    parent: str | None
    day: date | None
    """None at the edge of a shallow clone, where the line may be any age."""


class _Addition(NamedTuple):
    """A commit that added a line. These sort with the oldest first."""

    day: date
    turn: int
    origin: Origin


class _Log(NamedTuple):
    lines: dict[bytes, dict[str, _Addition]]
    """For each line, its first addition to each file."""
    texts: list[tuple[_Addition, str]]
    """All that each commit added to each file, unwrapped."""
    by_file: dict[str, list[tuple[_Addition, list[bytes]]]]
    """The lines that each commit added to a file, newest first."""


class LineOrigins:
    """The first commit of each line under `roots`.

    Lines are known by their text, so one that moved between files keeps its date.
    """

    def __init__(self, past: Past | None, roots: Collection[str]) -> None:
        self._past = past
        self._roots = sorted(roots)
        self._roots_digest = digest(*self._roots)

    def of_line(self, file: MemoryFile, line: Span) -> Origin | None:
        """The first commit that had this line, or None if none has."""
        text = file.raw(line)
        return self._remembered(
            file, file.masked(line), lambda: self._additions_of(file, text).values()
        )

    def of_sentences(self, places: Collection[_Place]) -> dict[_Place, Origin | None]:
        """The first commit with the sentence around each offset, however it was wrapped."""
        sentences = {
            (file, offset): sentence
            for file, offset in places
            if _may_have_a_past(file) and (sentence := sentence_around(file, offset))
        }

        @cache
        def positions() -> dict[str, list[int]]:
            return texts_with({*sentences.values()}, [text for _, text in self._log.texts])

        def additions(sentence: str) -> Iterator[_Addition]:
            return (self._log.texts[position][0] for position in positions()[sentence])

        return {
            (file, offset): self._remembered(file, ("sentence", text), partial(additions, text))
            for (file, offset), text in sentences.items()
        }

    def of_mentions(self, places: Collection[_Place]) -> dict[_Place, Origin | None]:
        """The first commit in which each file had the mention at an offset."""
        mentions = {place: mention_at(*place) for place in places}
        names = {mention.name for mention in mentions.values()}

        @cache
        def first_in(path: str) -> dict[Mention, _Addition]:
            return {
                mention: addition
                for addition, lines in self._log.by_file.get(path, ())
                for line in lines
                for mention in mentions_in(paths.from_bytes(line), names)
            }

        def additions(path: str, mention: Mention) -> Iterator[_Addition]:
            return filter(None, [first_in(path).get(mention)])

        return {
            (file, offset): self._remembered(file, (file.path, m), partial(additions, file.path, m))
            for (file, offset), m in mentions.items()
        }

    def last_change(self, file: MemoryFile) -> str | None:
        """The last commit that changed a file, which git can tell without its old versions."""
        past = self._past
        if past is None:
            return None

        def from_log(_: object) -> dict[str, str]:
            commits = list(past.log("-1", within=[file.path], with_changes=False))
            return {file.path: commits[0].id} if commits else {}

        keys = {file.path: ("last change", file.path)}
        return past.remembered(keys, from_log, lambda path, _, c: c.touches([path]))[file.path]

    def _remembered(
        self, file: MemoryFile, subject: object, additions: Callable[[], Iterable[_Addition]]
    ) -> Origin | None:
        if not (self._past and _may_have_a_past(file) and file.source):
            return None

        def from_log(_: object) -> dict[str, tuple[str, str | None, int]]:
            first = _oldest(additions())
            return {"": (*first[:2], first.day.toordinal() if first.day else 0)} if first else {}

        def is_outdated_by(_: str, known: tuple[str, object, int] | None, commit: Commit) -> bool:
            may_be_first = known is None or commit.authored.toordinal() < known[-1]
            return may_be_first and commit.touches(self._roots)

        key = "origin", subject, file.source.encoding, self._roots_digest
        if known := self._past.remembered({"": key}, from_log, is_outdated_by)[""]:
            commit, parent, day = known
            return Origin(commit, parent, date.fromordinal(day) if day else None)
        return None

    def of_entry(self, file: MemoryFile, entry: Entry) -> Origin | None:
        """The first commit with an entry's longest line or title. Others may be boilerplate."""
        longest = max(file.raw(entry.span).split("\n"), key=len)
        additions = list(self._additions_of(file, longest).values())
        title = file.raw(file.lines.around(entry.title[0]))
        # A title such as "Notes" says nothing if it stands twice, or in another file.
        of_title = self._additions_of(file, title).get(file.path)
        if of_title and file.derived(_line_counts)[title] == 1:
            additions.append(of_title)
        return _oldest(additions)

    def last_written(
        self, file: MemoryFile, part: Span, if_uncommitted: date | None = None
    ) -> date | None:
        """The day on which the newest line of a part was committed, or None if that is unknown."""
        lines = (match.span() for match in _LINE_OF_TEXT.finditer(file.text, *part))
        origins = (self.of_line(file, line) for line in lines)
        days = [origin.day if origin else if_uncommitted for origin in origins]
        return max(filter(None, days)) if days and all(days) else None

    def _additions_of(self, file: MemoryFile, line: str) -> dict[str, _Addition]:
        if not (_may_have_a_past(file) and file.source):
            return {}
        return self._log.lines.get(_key(line.encode(file.source.encoding, "replace")), {})

    @cached_property
    def _log(self) -> _Log:
        past, lines = self._past, dict[bytes, dict[str, _Addition]]()
        texts, of_file = list[tuple[_Addition, str]](), defaultdict(list)
        if past and self._roots:
            with past.repository.unless_missing(LACKS_OLD_NOTES):
                added = added_lines(past.repository, [past.tip], self._roots)
                by_file = groupby(added, key=lambda line: (line.commit, line.path))
                for newer, ((commit, path), group) in enumerate(by_file):
                    parent = next(iter(commit.parents), None)
                    day = commit.authored if parent or not past.repository.shallow else None
                    addition = _Addition(day or date.min, -newer, Origin(commit.id, parent, day))
                    data = [line.text for line in group]
                    texts.append((addition, unwrapped(paths.from_bytes(b"".join(data)))))
                    # To git, a file whose lines end in CR alone is one line.
                    own = [line for t in data for line in ([t] if b"\0" in t else t.splitlines())]
                    of_file[path].append((addition, own))
                    for line in own:
                        lines.setdefault(_key(line), {})[path] = addition
                return _Log(lines, texts, of_file)
        return _Log({}, [], {})


def _may_have_a_past(file: MemoryFile) -> bool:
    """Whether git may know its text. Instructions are often moved before they are staged."""
    return file.tracked or file.role == "instructions"


def _line_counts(file: MemoryFile) -> Counter[str]:
    return Counter(file.text.split("\n"))


def _oldest(additions: Iterable[_Addition]) -> Origin | None:
    oldest = min(additions, default=None)
    return oldest.origin if oldest else None


def _key(line: bytes) -> bytes:
    """A line without what changes when a file is only saved differently."""
    return line.translate(None, _LAYOUT_BYTES).lstrip(b"-*+")
