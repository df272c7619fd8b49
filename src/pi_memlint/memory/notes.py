"""A note, which is what a reader judges as one, and the id by which commands know it."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.markdown.document import Entry, Field
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import REDACTED, Span
from pi_memlint.patterns import pattern
from pi_memlint.text import complement, digest, merged, overlapping

ID_LENGTH = 10
_LINE_OF_WORDS = pattern(r"(?m)^[^\w\n]*+\w.*")


class Note(NamedTuple):
    """An entry, or else a line that is in none."""

    file: MemoryFile
    span: Span
    entry: Entry | None

    @classmethod
    def at(cls, file: MemoryFile, offset: int) -> "Note":
        entry = file.entry_at(offset)
        return cls.of(file, entry) if entry else cls(file, file.lines.around(offset), None)

    @classmethod
    def of(cls, file: MemoryFile, entry: Entry) -> "Note":
        return cls(file, entry.span, entry)

    @property
    def title(self) -> str:
        return self.file.title(self.entry) if self.entry else self.file.quote(self.span)

    @property
    def lines(self) -> tuple[int, int]:
        last = self.span[0] + len(self.file.raw(self.span).rstrip())
        return self.file.lines.number(self.span[0]), self.file.lines.number(last)

    @property
    def words(self) -> str:
        """A digest of what it says: masked, and without its date fields, comments and white space.

        Stored verdicts know a note by this, so it must stay the same for the same text.
        """
        file, (start, end) = self.file, self.span
        fields = (*self.entry.fields, *file.document.dates) if self.entry else ()
        dates = (f.span for f in fields if _dates_its_note(f) and start <= f.start < end)
        skipped = merged([*dates, *overlapping(file.document.comments, start, end)])
        kept = complement(((max(a - start, 0), b - start) for a, b in skipped), end - start)
        text = "".join(file.masked((start + a, start + b), REDACTED) for a, b in kept)
        return digest(paths.nfc("".join("".join(_LINE_OF_WORDS.findall(text)).split())))


def ids_of(notes: Iterable[Note], shown_path: str) -> dict[Note, str]:
    """An id for each note of one file, which lasts while its path and its words do.

    Notes with the same words are told apart by counting them.
    """
    seen, ids = Counter[str](), {}
    for note in notes:
        seen[words := note.words] += 1
        ids[note] = digest(shown_path, words, str(seen[words]))[:ID_LENGTH]
    return ids


def _dates_its_note(field: Field) -> bool:
    """A lifetime in running text may be a cache's, and so is part of what the note says."""
    return field.kind == "written" or (field.own and field.kind in ("lifetime", "expiry"))
