"""Builds a report on what the user named, and prints it."""

import os
import sys

from pi_memlint import paths, report
from pi_memlint.cli import console
from pi_memlint.engine.masking import Masker
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.errors import UserError
from pi_memlint.linter import Session
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Report
from pi_memlint.report.terminal import Style


def build_report(
    session: Session, workspace: Workspace, outcomes: list[Outcome], *, is_hook: bool = False
) -> Report:
    covers = session.location.covers
    files = [file for file in workspace.files.values() if covers(file.path) or covers(file.place)]
    kept = [o for o in outcomes if covers(o.problem.path) or (o.file and covers(o.file.place))]
    masker, notes = Masker(workspace), list(session.notes)
    if (repository := workspace.view.repository) and repository.gaps:
        unknown = ", or ".join(sorted(repository.gaps))
        notes.append(f"this partial clone lacks the history that tells {unknown}.")
    if not is_hook:
        notes += _nothing_found(session, workspace, files)
    return Report(masker.findings(kept), len(files), list(map(masker.mask, notes)))


def print_report(
    result: Report, format_name: str = "text", output: str | None = None, *, is_hook: bool = False
) -> None:
    style = Style(is_hook=is_hook) if output else console.style_for(sys.stdout, is_hook=is_hook)
    rendered = report.render(format_name, result, style)
    if output:
        _write_report(output, rendered)
    else:
        console.show(rendered)
    console.tell(*(f"pi-memlint: {note}" for note in result.notes))


def _nothing_found(session: Session, workspace: Workspace, files: list[MemoryFile]) -> list[str]:
    location = session.location
    if location.is_home:
        return [] if files else ["no memory found in ~/.pi/agent or $PI_MEMORY_DIR."]
    if location.scope:
        checked = [paths.nfc(path) for file in files for path in (file.path, file.place)]
        return [
            f"no memory found at {workspace.shown(named)}."
            for named in location.scope
            if not any(paths.is_within(path, paths.nfc(named)) for path in checked)
        ]
    if workspace.stores:
        return []
    fact = "no memory found; only context files were checked" if files else "no memory found"
    return [
        f"{fact}. If it is not in .pi/memory or .claude, "
        "name its folder under `stores` in .pi-memlint.toml."
    ]


def _write_report(path: str, rendered: str) -> None:
    try:
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        with open(path, "wb") as file:
            file.write(rendered.encode(errors="backslashreplace"))
    except OSError as error:
        raise UserError(f"cannot write the report to {path}: {error.strerror}.") from None
