"""Files that could not be read as they should."""

from collections.abc import Iterator

from pi_memlint.checks.scopes import rule
from pi_memlint.decoding import Source
from pi_memlint.errors import UnreadableError
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Problem, Reencode, safe_fix

_ENCODING_NAMES = {
    "gb18030": "GBK",
    "cp950": "Big5",
    "cp1258": "Windows-1258",
    "cp1252": "Windows-1252",
}


@rule
def unreadable_file(workspace: Workspace) -> Iterator[Problem]:
    for file in workspace.files.values():
        if file.error:
            problem = unreadable_problem(file.path, file.error)
            # Each new version is a new finding: nobody knows what was added.
            version = workspace.view.tracked.object_id(file.path) if file.tracked else ""
            yield problem._replace(identity=f"{problem.message} {version}")


def unreadable_problem(path: str, error: UnreadableError) -> Problem:
    message = f"not checked: {error.reason}"
    return Problem(
        path,
        message,
        error.advice,
        identity=message,
        severity="warning" if error.doubtful else None,
    )


@rule
def encoding(workspace: Workspace) -> Iterator[Problem]:
    for file in workspace.files.values():
        source, is_strict = file.source, file.role in ("profile", "context-index")
        if source is None or (source.is_utf8 and not (is_strict and source.mark)):
            continue
        damage = (
            source.text.find("\ufffd") if source.encoding == "utf-8" and not source.certain else -1
        )
        yield Problem(
            file.path,
            f"{_fault(source)}, so piagent cannot parse it" if is_strict else _fault(source),
            "Save it as UTF-8 without a byte order mark." if is_strict else "Save it as UTF-8.",
            (damage, damage + 1) if damage >= 0 else None,
            identity="",
            severity="error" if is_strict else None,
            fix=safe_fix(Reencode(file.path)) if source.certain else None,
        )


def _fault(source: Source) -> str:
    if source.encoding == "utf-8":
        return (
            "the file starts with a byte order mark"
            if source.certain
            else "the file has bytes that are not UTF-8"
        )
    name = _ENCODING_NAMES.get(source.encoding, source.encoding[:6].upper())
    return f"the file {'is' if source.certain else 'seems to be'} in {name}, not UTF-8"
