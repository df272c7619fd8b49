"""Problems that stand at a place in the profile or the context index."""

from collections.abc import Iterator
from typing import Literal

from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Problem, Severity
from pi_memlint.schemas.json_text import JsonPath


def schema_problems(
    workspace: Workspace, role: Literal["profile", "context-index"], lenient: tuple[str, ...]
) -> Iterator[Problem]:
    for file in workspace.with_role(role):
        for start, end, kind, template, advice in workspace.analyser.violations(
            file.text, file.key, role
        ):
            message = template.replace("{found}", file.quote((start, end)))
            severity: Severity | None = "warning" if kind in lenient else None
            yield Problem(file.path, message, advice, (start, end), message, severity)


def at_value(
    file: MemoryFile, path: JsonPath, template: str, advice: str, severity: Severity | None = None
) -> Problem:
    """A problem with a JSON value, which stands in the message in place of `{}`."""
    start, end = file.positions.value(path)
    span = start, start + 1 if file.text[start] in "[{" else end
    message = template.replace("{}", file.quote(span, 120))
    return Problem(file.path, message, advice, span, message, severity)
