"""Format 1 of the review record and the baselines: all that decides their bytes is here.

Each is a version line, then sorted digests, one a line. Teammates upgrade on different days, and an
older release refuses any other format, so nothing here may change what it gives for the same text.
That is why digests go by `Document.cuts` and never by entries, which the parser may improve.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.decoding import decode
from pi_memlint.errors import UserError
from pi_memlint.markdown.document import Entry
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import REDACTED, Span
from pi_memlint.patterns import pattern
from pi_memlint.text import containing, digest, replace_spans

FORMAT = 1
GUESSABLE_LENGTH = 20
"""A shorter secret could be guessed from a digest, so no digest covers it."""
_MOST_TRIED = 8
_SEPARATORS = ("", "§", "---")

_HEADER = pattern(r"# pi-memlint [a-z ]+, format (\d{1,6})\b.*")
_ITEM = pattern(r"(\S+(?: \S+)*?)\s++([0-9a-f]{32})")
_UNSAFE = pattern(
    r"[\x00-\x20\x7f-\xa0%\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\u1680\ud800-\udfff]|^#"
)

Item = tuple[str, str]
"""A label that people can read, and a digest."""


class Part(NamedTuple):
    """A piece of a file that is reviewed as one: an entry, or a line between entries."""

    span: Span
    digest: str


def parts_of(file: MemoryFile) -> list[Part]:
    """All of a file's text, in parts."""
    spans = part_spans(file.text, file.document.cuts if file.has_entries else ())
    return [Part(span, digest(comparable(file, span))) for span in spans]


def part_spans(text: str, cuts: Sequence[Span]) -> Iterator[Span]:
    position = 0
    for start, end in (*cuts, (len(text), len(text))):
        for line in text[position:start].split("\n"):
            if line.strip() not in _SEPARATORS:
                yield position, position + len(line)
            position += len(line) + 1
        if start < end:
            yield start, end
        position = end


def identity_of(file: MemoryFile, entry: Entry) -> Span:
    """The text by which a baseline knows a finding on this entry."""
    return containing(file.document.cuts, entry.start) or entry.span


def fingerprint(rule: str, masked_path: str, content: str, occurrence: int) -> str:
    """What a baseline knows a finding by. `occurrence` tells equal ones apart, from 1."""
    return digest(digest(rule, paths.nfc(masked_path), content), str(occurrence))


def comparable(file: MemoryFile, span: Span) -> str:
    """The text as a digest sees it: the same however it was saved, and without weak secrets."""
    return normalised(replace_spans(file.text, _weak_secrets(file, span), REDACTED, span))


def earlier_forms(file: MemoryFile, span: Span) -> Iterator[str]:
    """What `comparable` gave when fewer of the text's secrets were known. Never write these."""
    weak = _weak_secrets(file, span)
    for count in range(len(weak) if len(weak) <= _MOST_TRIED else 1):
        for known in combinations(weak, count):
            yield normalised(replace_spans(file.text, known, REDACTED, span))


def _weak_secrets(file: MemoryFile, span: Span) -> list[Span]:
    return [(a, b) for a, b in file.secrets_within(span) if b - a < GUESSABLE_LENGTH]


def normalised(text: str) -> str:
    return "\n".join(line.rstrip() for line in paths.nfc(text).strip("\n").split("\n"))


def path_label(path: str) -> str:
    """The path as one word, the same on every platform."""
    return _UNSAFE.sub(
        lambda match: "".join(f"%{byte:02X}" for byte in paths.to_bytes(match[0])), paths.nfc(path)
    )


def read_list(name: str, data: bytes | None) -> set[Item]:
    """The items of a record, in any order and under any number of version lines, as merged."""
    if not data:
        return set()
    source = decode(data)
    items, has_version = set(), False
    for number, line in enumerate((source.text if source else "\0").split("\n"), 1):
        line = line.strip()
        if header := _HEADER.fullmatch(line):
            has_version = True
            if int(header[1]) > FORMAT:
                raise UserError(f"{name} has format {header[1]}; upgrade pi-memlint to read it.")
        elif item := _ITEM.fullmatch(line):
            items.add((paths.nfc(item[1]), item[2]))
        elif line and not line.startswith("#"):
            is_conflict = line.startswith(("<<<<<<<", "=======", ">>>>>>>"))
            advice = (
                "a conflict marker. Delete the markers and keep the lines of both sides"
                if is_conflict
                else "not something that pi-memlint wrote. Restore the file from git, or delete it"
            )
            raise UserError(f"{name}, line {number}, is {advice}.")
    if items and not has_version:
        raise UserError(f"{name} has lost its first line, with the format version. Restore it.")
    return items


def write_list(title: str, items: Iterable[Item]) -> bytes:
    lines = [f"# pi-memlint {title}, format {FORMAT}", *sorted({" ".join(item) for item in items})]
    return "".join(f"{line}\n" for line in lines).encode()
