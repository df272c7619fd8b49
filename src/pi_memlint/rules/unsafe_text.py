"""Text that should not be in memory, other than secrets."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from pi_memlint.analysis import HazardName
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Anonymise, Edit, Problem, Span, as_one, unsafe_fix
from pi_memlint.rules.scopes import Run, file_rule
from pi_memlint.text import overlapping

_MARK_LABELS = {
    "e-mail address": "EMAIL",
    "private IP address": "IP",
    "phone number": "PHONE",
    "card number": "CARD",
}
_ONLY_NEW_ONES_MATTER = ("home path", "private IP address")
"""Taking one of these out later is seldom worth a commit, since history keeps it."""
_INSTEAD = {
    "home path": "Write a relative path, or `~`",
    "e-mail address": "Name a role",
    "phone number": "Name a role",
    "private IP address": "Write a host name",
}


@file_rule()
def hidden_characters(file: MemoryFile, _run: Run) -> Iterator[Problem]:
    for span, kind in _hazards(file, "hidden"):
        yield Problem(
            file.path,
            f"{kind} hides text or changes how it reads",
            "Find out what it hides and who added it, then delete it.",
            span,
            fix=unsafe_fix(Edit(file.path, span, "")),
        )


@file_rule()
def prompt_injection(file: MemoryFile, _run: Run) -> Iterator[Problem]:
    for span, kind in _hazards(file, "injection"):
        yield Problem(
            file.path,
            f"possible prompt injection: {kind}",
            "Delete it, and find out where it came from. To record an attack, describe it "
            "without quoting it.",
            span,
        )


@file_rule()
def personal_data(file: MemoryFile, run: Run) -> Iterator[Problem]:
    if not file.tracked:
        return
    by_value: dict[str, list[Problem]] = {}
    seen = Counter[str]()
    for span, kind in _hazards(file, "personal"):
        if not overlapping(file.secret_spans, *span):
            seen[kind] += 1
            label = _MARK_LABELS.get(kind)
            is_harmless = file.role == "log" or (
                kind in _ONLY_NEW_ONES_MATTER
                and run.history.committed.has(file.raw(span), file, run.since)
            )
            problem = Problem(
                file.path,
                f"{kind} in a tracked file",
                _INSTEAD.get(kind, "Leave it out") + ", or move the note to `local/`.",
                span,
                # An address is as easy to guess from a digest as a weak password.
                identity=kind,
                severity="info" if is_harmless else None,
                fix=unsafe_fix(
                    Anonymise(file.path, span, label) if label else Edit(file.path, span, "~")
                ),
                occurrence=seen[kind],
            )
            by_value.setdefault(file.raw(span).casefold(), []).append(problem)
    yield from map(as_one, by_value.values())


@file_rule()
def raw_transcript(file: MemoryFile, _run: Run) -> Iterator[Problem]:
    for span, _ in _hazards(file, "transcript"):
        if file.role not in ("runtime", "log"):
            yield Problem(
                file.path,
                "a pasted conversation stands in place of a note",
                "Write down what was concluded, and point to the session for the rest.",
                span,
            )


@file_rule()
def merge_conflict(file: MemoryFile, _run: Run) -> Iterator[Problem]:
    for span, _ in _hazards(file, "conflict"):
        yield Problem(
            file.path,
            "a merge conflict is unresolved",
            "Keep the side that is true, or both, and delete the marker lines.",
            span,
        )


def _hazards(file: MemoryFile, hazard: HazardName) -> list[tuple[Span, str]]:
    is_prose = file.is_markdown or file.store is None or file.place.endswith(".txt")
    # Instructions are meant to be public and to give orders, and a skill may show anything.
    looked_for = () if file.is_skill else ("hidden", "conflict")
    is_exempt = file.role == "instructions" and hazard not in looked_for
    if is_exempt or not (file.text and is_prose):
        return []
    return [((start, end), kind) for start, end, kind in file.hazards(hazard)]
