"""Makes a note's text fit to hand to a model: masked, quoted, and without what may steer one."""

import json

from pi_memlint.engine.outcomes import Outcome
from pi_memlint.hazards import hidden, injection
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span
from pi_memlint.report.terminal import printable
from pi_memlint.review.doubts import Note

WITHHELD = "(its text is withheld: it holds hidden characters or reads as an instruction)"


def is_unsafe(file: MemoryFile, span: Span) -> bool:
    """Whether `prompt-injection` or `hidden-characters` flags anything there, silenced or not."""
    flagged = (*file.hazards("injection"), *file.hazards("hidden"))
    return any(start <= span[1] and span[0] <= end for start, end, _ in flagged)


def title_of(note: Note) -> str:
    return WITHHELD if is_unsafe(note.file, note.span) else note.title


def message_of(note: Note | None, outcome: Outcome) -> str:
    """What a finding says of a note. Most rules' messages may quote any part of that note."""
    quotes_nothing = outcome.rule in ("prompt-injection", "hidden-characters", "secret")
    is_withheld = note and not quotes_nothing and is_unsafe(note.file, note.span)
    return WITHHELD if is_withheld else outcome.problem.message


def quoted(text: str) -> str:
    """Masked text as one string literal, which nothing in it can end."""
    return json.dumps(printable(text), ensure_ascii=False)


def relayed(text: str) -> str:
    """Text from outside memory's files, such as a path or a commit's subject."""
    is_flagged = any(any(True for _ in hazard.find(text, ())) for hazard in (hidden, injection))
    return WITHHELD if is_flagged else text
