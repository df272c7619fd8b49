"""What parsing a file gives. It holds spans and numbers only, so that it can be cached."""

from typing import Any, Literal, NamedTuple, get_args

from pi_memlint.dates import Lifetime
from pi_memlint.model import Span

FieldKind = Literal["written", "expiry", "lifetime", "branch", "version", "category"]
FieldStyle = Literal["list", "line", "comment", "front-matter"]
"""How a new field is written in an entry."""
PointerKind = Literal["link", "item", "name", "wiki"]
Reading = Literal["notes", "maybe an index", "instructions"]
"""What a text is read as, which its path decides."""
FILE_DATE_KEY = "as of"
"""The key with which `fix` dates a whole file."""
MARKED_DIALECTS = ("piagent", "stamped", "section-signs")
"""Their writers append entries, each of which opens with a marker."""


FoundClaim = tuple[str, Span, Span]
"""The name of a claim's class, and the spans of its name and its value."""


class Field(NamedTuple):
    """A `Key: value` pair in a note that gives a date, a lifetime, a binding or a category."""

    kind: FieldKind
    span: Span
    value: Span
    numbers: tuple[int, int] = (0, 0)
    """A date's first and last day as ordinals, or a lifetime's months and days."""
    fault: str = ""
    own: bool = False
    """About the entry itself, unlike a field in its running text."""

    @property
    def first_day(self) -> int:
        return self.numbers[0]

    @property
    def last_day(self) -> int:
        return self.numbers[1]

    @property
    def lifetime(self) -> Lifetime:
        return Lifetime(*self.numbers)

    @property
    def start(self) -> int:
        return self.span[0]

    @property
    def end(self) -> int:
        return self.span[1]


class Entry(NamedTuple):
    """One note of a file, with its title, fields and dates."""

    span: Span
    title: Span
    dialect: str
    style: FieldStyle
    anchor: int
    """The end of the line after which a new field goes."""
    marked: tuple[tuple[int, int], ...]
    """First and last day of each date in its stamp, heading or file name, or opening a line."""
    mentioned: tuple[int, ...]
    """The whole dates in its prose."""
    inherited: tuple[tuple[int, int], ...]
    """First and last day of each date of its file."""
    fields: tuple[Field, ...]

    @property
    def start(self) -> int:
        return self.span[0]

    @property
    def end(self) -> int:
        return self.span[1]


class TodoList(NamedTuple):
    """A section such as "Known issues" that has an open item. `span` is its heading."""

    span: Span
    end: int
    is_a_backlog: bool
    """Whether its heading says that it is meant to stay."""


class OpenStatus(NamedTuple):
    """A line that calls its entry open, or a list item that is tagged as a to-do."""

    span: Span
    is_tagged_item: bool


class OpenPull(NamedTuple):
    """A pull request that is called open."""

    span: Span
    number: int


class Until(NamedTuple):
    """An order that holds until a day, which is given as an ordinal."""

    span: Span
    day: int


LooseEnd = TodoList | OpenStatus | OpenPull | Until
"""Something in a note that waits."""
_LOOSE_ENDS = {kind.__name__: kind for kind in get_args(LooseEnd)}


class Document(NamedTuple):
    """What the cache keeps of a parsed file."""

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
    is_a_plan: bool = False
    """Whether its name is that of a plan, a phase or an investigation."""
    has_entries_heading: bool = False
    content_lines: int = 0
    code_blocks: tuple[Span, ...] = ()
    comments: tuple[Span, ...] = ()
    headings: tuple[Span, ...] = ()
    """The text of each heading."""
    pointers: tuple[tuple[PointerKind, Span], ...] = ()
    """Link targets and, in a possible index, the other ways of naming a memory file."""
    claims: tuple[FoundClaim, ...] = ()
    """As `claims/` found them. `claims_in` makes objects of them."""
    cuts: tuple[Span, ...] = ()
    """The entries as the stored records know them; see `records/format1.py`."""
    loose_ends: tuple[LooseEnd, ...] = ()
    dates: tuple[Field, ...] = ()
    """The dates of the file as a whole: in its front matter, at its title or as its footer."""
    entries: tuple[Entry, ...] = ()


def freeze(document: Document) -> dict[str, Any]:
    """The document as plain data, for the cache."""
    return document._asdict() | {
        "loose_ends": [(type(end).__name__, tuple(end)) for end in document.loose_ends],
        "dates": list(map(tuple, document.dates)),
        "entries": [
            (tuple(entry._replace(fields=())), list(map(tuple, entry.fields)))
            for entry in document.entries
        ],
    }


def thaw(frozen: dict[str, Any]) -> Document:
    """The document that `freeze` was given."""
    return Document(**frozen)._replace(
        loose_ends=tuple(_LOOSE_ENDS[kind]._make(values) for kind, values in frozen["loose_ends"]),
        dates=tuple(map(Field._make, frozen["dates"])),
        entries=tuple(
            Entry._make(facts)._replace(fields=tuple(map(Field._make, fields)))
            for facts, fields in frozen["entries"]
        ),
    )
