"""Piagent's JSON documents: their syntax, their schemas, and where a fault stands."""

from typing import NamedTuple

from pi_memlint.model import Span


class Violation(NamedTuple):
    """One fault of a document. `{found}` in its message stands for the text of its span."""

    span: Span
    kind: str
    message: str
    advice: str
