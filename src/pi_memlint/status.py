"""The state of memory: what is shared, how old entries are, and whether hooks and guards run."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import Literal, NamedTuple

from pi_memlint.engine.core import Engine
from pi_memlint.engine.outcomes import with_crowds_as_one
from pi_memlint.hooks.agents import GuardStatus, guard_statuses
from pi_memlint.hooks.managers import HookStatus, hook_statuses
from pi_memlint.markdown.document import Entry
from pi_memlint.memory.budgets import budgets
from pi_memlint.memory.entries import Deadline, deadline, entry_date
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.notes import Note
from pi_memlint.memory.workspace import StoreContent
from pi_memlint.review.queue import build_queue, entries_to_read
from pi_memlint.rules.topics import MAX_TOPIC_FILES
from pi_memlint.stores.layout import AGEING
from pi_memlint.text import count_lines

_AGE_BY_RULE = {"undated-entry": "undated", "stale-entry": "stale", "expired-entry": "expired"}
_FRESH_DAYS = 30
_UPCOMING = 10


class FileStatus(NamedTuple):
    path: str
    role: str
    visibility: Literal["shared", "private", "untracked"]
    entries: int
    unreviewed: int | None
    """How many parts changed since it was reviewed for sharing. None if it never was."""


class EntryAges(NamedTuple):
    """How many entries are of each age."""

    fresh: int = 0
    older: int = 0
    stale: int = 0
    expired: int = 0
    undated: int = 0


class Upcoming(NamedTuple):
    """An entry that will expire or go stale."""

    last_day: date
    becomes: Literal["expired", "stale"]
    path: str
    line: int
    title: str


class Usage(NamedTuple):
    """How much of a limit a file or a store uses."""

    path: str
    unit: str
    used: int
    limit: int


class StoreStatus(NamedTuple):
    path: str
    files: tuple[FileStatus, ...]
    entries: EntryAges
    upcoming: tuple[Upcoming, ...]
    budgets: tuple[Usage, ...]
    """The fullest first."""


class FindingCounts(NamedTuple):
    errors: int
    warnings: int
    infos: int


class VerdictCounts(NamedTuple):
    """How far readers have got, in entries of memory and sections of instructions."""

    entries: int
    verified: int
    unsure: int
    in_doubt: int
    """How many `review` lists. None of them counts as verified or unsure."""


class Status(NamedTuple):
    """All that `status` shows."""

    today: date
    stores: tuple[StoreStatus, ...]
    hooks: tuple[HookStatus, ...]
    guards: tuple[GuardStatus, ...]
    findings: FindingCounts
    instructions: tuple[str, ...]
    """The paths of the instruction files, rules and skills."""
    notices: tuple[str, ...]
    """What could not be looked at."""
    verdicts: VerdictCounts


def status_of(engine: Engine) -> Status:
    """The status, masked. What it says of an entry is what `check` says."""
    return engine.redactor.mask_data(_Survey(engine).status())


class _Survey:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._covers = engine.location.covers
        self._workspace = engine.open()
        self._run = engine.run_on(self._workspace)
        self._outcomes = [o for o in engine.find(self._workspace) if self._covers(o.problem.path)]
        self._reported_as = {
            (o.file, member.span[0]): age
            for rule, age in _AGE_BY_RULE.items()
            for o in self._outcomes
            if o.rule == rule
            for member in o.problem.each()
            if member.span
        }

    def status(self) -> Status:
        found = Counter(outcome.severity for outcome in with_crowds_as_one(self._outcomes))
        stores, view = map(self._store, self._workspace.stores), self._run.view
        told = self._workspace.with_role("instructions")
        return Status(
            self._run.today,
            tuple(store for store in stores if store.files),
            tuple(hook_statuses(view.repository, view)) if view.repository else (),
            tuple(guard_statuses(view.root)),
            FindingCounts(found["error"], found["warning"], found["info"]),
            tuple(self._run.shown(file.path) for file in told if self._covers(file.path)),
            tuple(self._workspace.notices),
            self._verdicts(),
        )

    def _verdicts(self) -> VerdictCounts:
        entries = entries_to_read(self._engine, self._workspace)
        in_doubt = {item.note for item in build_queue(self._engine, self._workspace)}
        verdicts = (self._run.verdicts.on(note) for note in entries if note not in in_doubt)
        sure = Counter(verdict.is_sure for verdict in verdicts if verdict)
        return VerdictCounts(len(entries), sure[True], sure[False], len(in_doubt))

    def _store(self, content: StoreContent) -> StoreStatus:
        files = [file for file in content.files if self._covers(file.path)]
        entries = [(file, entry) for file in files if file.role in AGEING for entry in file.entries]
        usage = sorted(self._usage(content, files), key=lambda u: u.used / u.limit, reverse=True)
        return StoreStatus(
            self._run.shown(content.store.roots[0]),
            tuple(map(self._file, files)),
            EntryAges(**Counter(self._age(file, entry) for file, entry in entries)),
            tuple(self._upcoming(entries)),
            tuple(usage),
        )

    def _file(self, file: MemoryFile) -> FileStatus:
        view, record = self._run.view, self._run.record
        visibility: Literal["shared", "private", "untracked"] = "untracked"
        if view.repository is None or view.is_hidden_from_git(file.path):
            visibility = "private"
        elif file.tracked or file.path in record:
            visibility = "shared"
        unreviewed = len(record.unreviewed(file)) if file.path in record else None
        path = self._run.shown(file.path)
        return FileStatus(path, file.role, visibility, len(file.entries), unreviewed)

    def _age(self, file: MemoryFile, entry: Entry) -> str:
        """What `check` says of the entry. Of one that it passes, only whether it is recent."""
        days = (
            entry_date(entry, self._run.today),
            self._run.verdicts.verified_on(Note.of(file, entry)),
        )
        written = max(filter(None, days), default=None)
        is_fresh = written and (self._run.today - written).days <= _FRESH_DAYS
        return self._reported_as.get((file, entry.start), "fresh" if is_fresh else "older")

    def _upcoming(self, entries: list[tuple[MemoryFile, Entry]]) -> Iterator[Upcoming]:
        run = self._run
        due = [
            (end, file, entry)
            for file, entry in entries
            if (file, entry.start) not in self._reported_as
            and (end := self._deadline(file, entry))
            and run.today <= end.last_day < date.max
        ]
        due.sort(key=lambda item: (item[0].last_day, item[0].field is None, item[1].path))
        for end, file, entry in due[:_UPCOMING]:
            place = run.shown(file.path), file.lines.number(entry.start)
            yield Upcoming(
                end.last_day, "expired" if end.field else "stale", *place, file.title(entry)
            )

    def _deadline(self, file: MemoryFile, entry: Entry) -> Deadline | None:
        """When an entry expires or goes stale.

        A verdict puts off going stale, and no expiry.
        """
        run, note = self._run, Note.of(file, entry)
        end, verdict = deadline(file, entry, run.settings, run.today), run.verdicts.on(note)
        if verdict and verdict.is_sure and not (end and end.field):
            last_day = run.verdicts.last_day(verdict, note)
            return Deadline(max(last_day, end.last_day) if end else last_day, None)
        return end

    def _usage(self, content: StoreContent, files: list[MemoryFile]) -> Iterator[Usage]:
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
            yield Usage(self._run.shown(path), unit, used, limit)
