"""Text that should not be in memory, other than secrets."""

from collections.abc import Iterator

from pi_memlint.analysis import Hazard
from pi_memlint.checks.scopes import rule
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Edit, Problem, Span, unsafe_fix
from pi_memlint.text import overlapping

_PERSONAL_MARKS = {
    "home path": "~",
    "e-mail address": "[REDACTED_EMAIL]",
    "private IP address": "[REDACTED_IP]",
}


@rule
def hidden_characters(workspace: Workspace) -> Iterator[Problem]:
    for file, span, kind in _hazards(workspace, "hidden"):
        yield Problem(
            file.path,
            f"{kind} hides text or changes how it reads",
            "Find out what it hides and who added it, then delete it.",
            span,
            fix=unsafe_fix(Edit(file.path, span, "")),
        )


@rule
def prompt_injection(workspace: Workspace) -> Iterator[Problem]:
    for file, span, kind in _hazards(workspace, "injection"):
        yield Problem(
            file.path,
            f"possible prompt injection: {kind}",
            "Delete it, and find out where it came from. To record an attack, describe it "
            "without quoting it.",
            span,
        )


@rule
def personal_data(workspace: Workspace) -> Iterator[Problem]:
    for file, span, kind in _hazards(workspace, "personal", tracked_only=True):
        if not overlapping(file.secret_spans, *span):
            yield Problem(
                file.path,
                f"{kind} in a tracked file",
                "Use a relative path, a role or a host name, or move the note to `local/`.",
                span,
                # An address is as easy to guess from a digest as a weak password.
                identity=kind,
                fix=unsafe_fix(Edit(file.path, span, _PERSONAL_MARKS[kind])),
            )


@rule
def raw_transcript(workspace: Workspace) -> Iterator[Problem]:
    for file, span, _ in _hazards(workspace, "transcript"):
        if file.role != "runtime":
            yield Problem(
                file.path,
                "a pasted conversation stands in place of a note",
                "Write down what was concluded, and point to the session for the rest.",
                span,
            )


@rule
def merge_conflict(workspace: Workspace) -> Iterator[Problem]:
    for file, span, _ in _hazards(workspace, "conflict"):
        yield Problem(
            file.path,
            "a merge conflict is unresolved",
            "Keep the side that is true, or both, and delete the marker lines.",
            span,
        )


def _hazards(
    workspace: Workspace, hazard: Hazard, *, tracked_only: bool = False
) -> Iterator[tuple[MemoryFile, Span, str]]:
    for file in workspace.files.values():
        is_prose = file.is_markdown or file.store is None or file.place.endswith(".txt")
        if file.text and is_prose and (file.tracked or not tracked_only):
            for start, end, kind in file.hazards(hazard):
                yield file, (start, end), kind
