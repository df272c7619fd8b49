"""`pi-memlint status`."""

from argparse import ArgumentParser, Namespace
from typing import Any

from pi_memlint.cli import console
from pi_memlint.cli.options import add_common, add_scope, open_session
from pi_memlint.engine.masking import Masker
from pi_memlint.engine.overview import AGES, overview
from pi_memlint.engine.runner import Selection, evaluate
from pi_memlint.linter import Session
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import StoreContent, Workspace
from pi_memlint.records.review import Record
from pi_memlint.report.json import dump

EXAMPLES = """
  pi-memlint status
  pi-memlint status --format json
"""
_UPCOMING = 10


def configure(parser: ArgumentParser) -> None:
    add_scope(parser)
    parser.add_argument(
        "--format", choices=("text", "json"), default="text", help="a screen, or data"
    )
    add_common(parser)


def execute(options: Namespace) -> int:
    with open_session(options, options.paths) as session:
        status = _Status(session, session.working_tree()).document()
    if options.format == "json":
        console.show(dump(status))
    elif status["stores"]:
        from pi_memlint.cli.status_screen import draw

        draw(status)
    if not status["stores"]:
        console.tell("pi-memlint: no memory found.")
    return 0


class _Status:
    """The JSON document, masked. The screen is drawn from it too."""

    def __init__(self, session: Session, workspace: Workspace) -> None:
        self._covers = session.location.covers
        self._workspace = workspace
        self._masker = Masker(workspace)
        self._record = Record(workspace)

    def document(self) -> dict[str, Any]:
        workspace = self._workspace
        severities = [
            o.severity for o in evaluate(workspace, Selection()) if self._covers(o.problem.path)
        ]
        return {
            "version": 1,
            "today": str(workspace.today),
            "stores": [
                self._store(c) for c in workspace.stores if any(map(self._is_shown, c.files))
            ],
            "findings": {
                f"{level}s": severities.count(level) for level in ("error", "warning", "info")
            },
        }

    def _is_shown(self, file: MemoryFile) -> bool:
        return self._covers(file.path)

    def _store(self, content: StoreContent) -> dict[str, Any]:
        seen, path = overview(self._workspace, content, self._is_shown), self._masker.path
        return {
            "path": path(content.store.roots[0]),
            "files": [self._file(file) for file in content.files if self._is_shown(file)],
            "entries": {age: seen.ages[age] for age in AGES},
            "upcoming": [
                item._asdict()
                | {
                    "last_day": str(item.last_day),
                    "path": path(item.path),
                    "title": self._masker.mask(item.title),
                }
                for item in seen.upcoming[:_UPCOMING]
            ],
            "budgets": [usage._asdict() | {"path": path(usage.path)} for usage in seen.usage],
        }

    def _file(self, file: MemoryFile) -> dict[str, Any]:
        view, is_reviewed = self._workspace.view, file.path in self._record
        visibility = "shared" if file.tracked or is_reviewed else "untracked"
        if view.repository is None or view.is_hidden_from_git(file.path):
            visibility = "private"
        return {
            "path": self._masker.path(file.path),
            "role": file.role,
            "visibility": visibility,
            "entries": len(file.entries),
            "unreviewed": len(self._record.unreviewed(file)) if is_reviewed else None,
        }
