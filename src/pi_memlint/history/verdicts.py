"""What is asked about a note's claim, and what is answered."""

from typing import NamedTuple

from pi_memlint.history.sightings import Sighting
from pi_memlint.markdown.document import ClaimKind
from pi_memlint.memory.file import MemoryFile
from pi_memlint.patterns import pattern

BY_WORD = ("symbol", "constant")
"""The kinds of claim that are about a word, in whichever file it stands."""

COMPOUND = pattern(r"[^\W_]_[^\W_]|[a-z][A-Z]")
"""In a name of several words, which stands nowhere by chance."""
STAGED = ""
"""Stands for the commit that is being made."""


class Statement(NamedTuple):
    """A claim in the words of its note."""

    kind: ClaimKind
    name: str
    value: str = ""
    word: str = ""
    """For a cited line, a name that is said to stand there."""
    context: tuple[str, ...] = ()
    """For a cited line, the other such names; for a path, the folder that it is read from."""


class Verdict(NamedTuple):
    """What became of a statement that held when it was written, and holds no longer."""

    path: str
    """The file that bore it out."""
    instead: str
    """Today's value or path, or a name and its line. Empty for what is gone."""
    commit: str | None = None
    """The commit that changed it, if that is known."""
    day: str = ""

    @property
    def is_staged(self) -> bool:
        return self.commit == STAGED


class Written(NamedTuple):
    """What tells when a line was written. Days are ordinals."""

    file: MemoryFile
    text: str
    key: str
    day: int
    verified: int
    """0 if its entry never was."""
    sighting: Sighting


class Question(NamedTuple):
    statement: Statement
    written: Written
