"""What parsing a file gives. It holds spans and numbers only, so that it can be cached."""

from typing import Any, Literal, NamedTuple

from pi_memlint.model import Span

FieldKind = Literal["written", "expiry", "lifetime", "branch", "version", "category"]
Style = Literal["list", "line", "comment", "front-matter"]
"""How a new field is written in an entry."""
PointerKind = Literal["link", "item", "name", "wiki"]
MARKED_DIALECTS = ("piagent", "stamped", "section-signs")
"""Their writers append entries, each of which opens with a marker."""
ClaimKind = Literal["path", "symbol", "script", "target", "constant", "version", "line"]
Claim = tuple[ClaimKind, Span, Span]
"""What a note says of the repository: a name, and the value or line number that it gives it."""
LooseEndKind = Literal["status", "heading", "pull", "until"]
LooseEnd = tuple[LooseEndKind, Span, int]
"""What waits for something, with a number: where its list ends, a pull request's, or a day's."""


class Field(NamedTuple):
    kind: FieldKind
    span: Span
    value: Span
    numbers: tuple[int, int] = (0, 0)
    """A date's first and last day as ordinals, or a lifetime's months and days."""
    fault: str = ""
    own: bool = False
    """About the entry itself, unlike a field in its running text."""


class Entry(NamedTuple):
    span: Span
    title: Span
    dialect: str
    style: Style
    anchor: int
    """The end of the line after which a new field goes."""
    marked: tuple[tuple[int, int], ...]
    """First and last day of each date in its stamp, heading or file name, or opening a line."""
    mentioned: tuple[int, ...]
    """The whole dates in its prose."""
    inherited: tuple[tuple[int, int], ...]
    """First and last day of each date of its file."""
    fields: tuple[Field, ...]


class Document(NamedTuple):
    body_start: int = 0
    """Where the text after the front matter begins."""
    title: Span | None = None
    keywords: Span | None = None
    """The value of a topic file's keywords line."""
    name: Span | None = None
    """The value of the front matter's `name`."""
    is_front_matter_note: bool = False
    is_about_the_past: bool = False
    """Whether its status calls it finished, or its headings are nearly all bare dates."""
    has_entries_heading: bool = False
    content_lines: int = 0
    code_blocks: tuple[Span, ...] = ()
    comments: tuple[Span, ...] = ()
    headings: tuple[Span, ...] = ()
    """The text of each heading."""
    pointers: tuple[tuple[PointerKind, Span], ...] = ()
    """Link targets and, in a possible index, the other ways of naming a memory file."""
    claims: tuple[Claim, ...] = ()
    """In the order of the text. Examples, and what is said of the past, are none."""
    loose_ends: tuple[LooseEnd, ...] = ()
    cuts: tuple[Span, ...] = ()
    """The entries as the stored records know them; see `records/format1.py`."""
    dates: tuple[Field, ...] = ()
    """The dates of the file as a whole: in its front matter, at its title or as its footer."""
    entries: tuple[Entry, ...] = ()


def freeze(document: Document) -> tuple[Any, ...]:
    """The document as plain tuples, for the cache."""
    entries = tuple((*entry[:-1], tuple(map(tuple, entry.fields))) for entry in document.entries)
    return (*document[:-2], tuple(map(tuple, document.dates)), entries)


def thaw(frozen: tuple[Any, ...]) -> Document:
    entries = (
        Entry._make((*entry[:-1], tuple(map(Field._make, entry[-1])))) for entry in frozen[-1]
    )
    return Document._make((*frozen[:-2], tuple(map(Field._make, frozen[-2])), tuple(entries)))
