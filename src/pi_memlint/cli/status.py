"""The `status` command."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import Any

from pi_memlint.cli import console
from pi_memlint.cli.options import add_common, add_examples, add_scope, open_linter
from pi_memlint.guard.installing import guard_states
from pi_memlint.hooks.managers import hook_states
from pi_memlint.linter import Linter
from pi_memlint.markdown.document import Entry
from pi_memlint.memory.ages import deadline, entry_date
from pi_memlint.memory.budgets import budgets
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import StoreContent
from pi_memlint.rules.topics import MAX_TOPIC_FILES
from pi_memlint.stores.layout import AGEING
from pi_memlint.text import count_lines

Document = dict[str, Any]
_AGES = ("fresh", "older", "stale", "expired", "undated")
_AGE_BY_RULE = {"undated-entry": "undated", "stale-entry": "stale", "expired-entry": "expired"}
_FRESH_DAYS = 30
_UPCOMING = 10


def configure_status(parser: ArgumentParser) -> None:
    add_scope(parser)
    parser.add_argument(
        "--format", choices=("text", "json"), default="text", help="a screen, or data"
    )
    add_common(parser)
    add_examples(
        parser,
        """
        pi-memlint status
        pi-memlint status --format json
        """,
    )


def run_status(options: Namespace) -> int:
    with open_linter(options, options.paths) as linter:
        status = _Status(linter).document()
    if options.format == "json":
        console.show_json(status)
    elif status["stores"] or status["hooks"] or any(guard["runs"] for guard in status["guards"]):
        from pi_memlint.cli.status_screen import draw

        draw(status)
    if not status["stores"]:
        console.tell("pi-memlint: no memory found.")
    return 0


class _Status:
    """The JSON document, from which the screen is drawn too. Its verdicts are those of `check`."""

    def __init__(self, linter: Linter) -> None:
        self._covers = linter.location.covers
        self._workspace = linter.open()
        self._run = linter.run_on(self._workspace)
        self._outcomes = [o for o in linter.find(self._workspace) if self._covers(o.problem.path)]
        self._verdicts = {
            (o.file, member.span[0]): age
            for rule, age in _AGE_BY_RULE.items()
            for o in self._outcomes
            if o.rule == rule
            for member in (o.problem.members() if o.problem.members else [o.problem])
            if member.span
        }

    def document(self) -> Document:
        severities = Counter[str](outcome.severity for outcome in self._outcomes)
        stores, view = map(self._store, self._workspace.stores), self._run.view
        return {
            "version": 1,
            "today": str(self._run.today),
            "stores": [store for store in stores if store["files"]],
            "hooks": [state._asdict() for state in hook_states(view.repository, view)]
            if view.repository
            else [],
            "guards": [state._asdict() for state in guard_states()],
            "findings": {f"{level}s": severities[level] for level in ("error", "warning", "info")},
        }

    def _store(self, content: StoreContent) -> Document:
        files = [file for file in content.files if self._covers(file.path)]
        entries = [(file, entry) for file in files if file.role in AGEING for entry in file.entries]
        ages = Counter(self._age(*located) for located in entries)
        usage = self._usage(content, files)
        return {
            "path": self._run.shown(content.store.roots[0]),
            "files": list(map(self._file, files)),
            "entries": {age: ages[age] for age in _AGES},
            "upcoming": self._upcoming(entries),
            "budgets": sorted(usage, key=lambda row: row["used"] / row["limit"], reverse=True),
        }

    def _file(self, file: MemoryFile) -> Document:
        view, record = self._run.view, self._run.record
        visibility = "shared" if file.tracked or file.path in record else "untracked"
        if view.repository is None or view.is_hidden_from_git(file.path):
            visibility = "private"
        return {
            "path": self._run.shown(file.path),
            "role": file.role,
            "visibility": visibility,
            "entries": len(file.entries),
            "unreviewed": len(record.unreviewed(file)) if file.path in record else None,
        }

    def _age(self, file: MemoryFile, entry: Entry) -> str:
        """What `check` says of the entry. Of one that it passes, only whether it is recent."""
        written = entry_date(entry, self._run.today)
        is_fresh = written and (self._run.today - written).days <= _FRESH_DAYS
        return self._verdicts.get((file, entry.start), "fresh" if is_fresh else "older")

    def _upcoming(self, entries: list[tuple[MemoryFile, Entry]]) -> list[Document]:
        run = self._run
        due = [
            (end, file, entry)
            for file, entry in entries
            if (file, entry.start) not in self._verdicts
            and (end := deadline(file, entry, run.settings, run.today))
            and run.today <= end.last_day < date.max
        ]
        due.sort(key=lambda item: (item[0].last_day, item[0].field is None, item[1].path))
        return [
            {
                "last_day": str(end.last_day),
                "becomes": "expired" if end.field else "stale",
                "path": run.shown(file.path),
                "line": file.lines.number(entry.start),
                "title": file.title(entry),
            }
            for end, file, entry in due[:_UPCOMING]
        ]

    def _usage(self, content: StoreContent, files: list[MemoryFile]) -> Iterator[Document]:
        limit = self._run.settings.max_lines
        rows = [(f.path, "line", count_lines(f.text), limit) for f in files if f.has_length_limit]
        shown = (
            budget
            for budget in budgets(content, self._run.settings.max_chars)
            if self._covers(budget.file.path)
        )
        rows += [(budget.file.path, budget.unit, budget.used, budget.limit) for budget in shown]
        if topics := len(content.with_role("topic")):
            rows.append((content.store.folder, "topic file", topics, MAX_TOPIC_FILES))
        for path, unit, used, limit in dict.fromkeys(rows):
            yield {"path": self._run.shown(path), "unit": unit, "used": used, "limit": limit}
