"""Looks through commits for secrets and private files, each at the commit that brought it in.

The same file rules as in any check run on each version of a file. What a version has, and no
parent's had, came in with its commit.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.analysis import Analyser
from pi_memlint.cache import Cache
from pi_memlint.engine.core import Engine, Revision
from pi_memlint.engine.findings import findings_of
from pi_memlint.engine.former_layouts import FormerLayouts
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.engine.pushed import PUSH_RULE, unreviewed_in_tips
from pi_memlint.engine.runner import Selection, check_files
from pi_memlint.engine.staged import adds_nothing
from pi_memlint.errors import UnreadableError, UserError
from pi_memlint.git.log import Commit, commits
from pi_memlint.git.repository import Repository
from pi_memlint.git.revisions import newest_of
from pi_memlint.git.tree import GITLINK_MODE, LINK_MODE, Blob, FileChange
from pi_memlint.memory.file import FileInfo, MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Report
from pi_memlint.rules import RULES
from pi_memlint.rules.scopes import Run
from pi_memlint.stores.instructions import SIGNS, is_instruction_file
from pi_memlint.stores.layout import Layout, Role
from pi_memlint.stores.writers import MARKERS
from pi_memlint.views.filters import unfiltered
from pi_memlint.views.layers import read_blob

Progress = Callable[[Sequence[Commit]], Iterable[Commit]]


class Flagged(NamedTuple):
    """A rule, and the text that it found. That is empty for a finding on the whole file."""

    rule: str
    text: str


_ADVICE = {
    "secret": (
        "Rotate the credential first: deleting it in a later commit leaves it in history. Then, if "
        "the commit is not pushed yet, take it out with `git rebase -i`."
    ),
    "private-file-tracked": (
        "Rotate any credential in it first. If the commit is not pushed yet, take the file out of "
        "it with `git rebase -i`; deleting it in a later commit leaves it in history."
    ),
}
HISTORY_RULES = tuple(_ADVICE)
_NAMES = {*MARKERS, *SIGNS}
_LOG_OPTIONS = ("-c", "--no-renames", "--date-order", "--reverse")


def check_commits(
    engine: Engine,
    revisions: Sequence[str],
    selection: Selection,
    progress: Progress,
    *,
    is_push: bool,
) -> Report:
    """Look for what the commits that `git log` selects with `revisions` brought in."""
    possible = [*HISTORY_RULES, PUSH_RULE] if is_push else HISTORY_RULES
    if selection.select and set(selection.select).isdisjoint(possible):
        raise UserError(f"history is checked only for {' and '.join(possible)}; select one.")
    repository, covers = engine.git("checking history"), engine.location.covers
    today = Revision(newest_of(repository, revisions)) if repository.bare else None
    workspace = engine.open(today or "working")
    run, settings = engine.run_on(workspace), workspace.settings
    rules = selection.rules(settings)
    scan = CommitScan(workspace, run, repository, rules, engine.analyser_for(settings))
    outcomes = [o for o in scan.run(revisions, progress) if covers(o.problem.path)]
    outcomes = engine.unaccepted(workspace, outcomes) if selection.use_baseline else outcomes
    if is_push and PUSH_RULE in rules:
        outcomes += unreviewed_in_tips(engine, repository, revisions)
    findings = findings_of(outcomes, workspace, run)
    notices = () if is_push else tuple(map(engine.redactor.mask, workspace.notices))
    return Report(
        findings, sum(map(covers, scan.paths)), notices, selection.fail_on or settings.fail_on
    )


class CommitScan:
    """One pass over a range of commits."""

    def __init__(
        self,
        workspace: Workspace,
        run: Run,
        repository: Repository,
        rules: Collection[str],
        analyser: Analyser,
    ) -> None:
        """The workspace gives the settings, and the places of memory as they are today."""
        self._workspace = workspace
        self._run = run
        self._repository = repository
        wanted = {*HISTORY_RULES, "unreadable-file"}.intersection(rules)
        self._rules = [
            rule._replace(ask_ahead=None)
            for rule in RULES
            if rule.id in wanted and rule.scope == "file"
        ]
        self._former = FormerLayouts(workspace, repository)
        # Old blobs would only crowd today's files out of the stored cache.
        self._analyser = Analyser(Cache(), analyser.patterns, None)
        self._analyser.scanner = analyser.scanner
        self._found: dict[tuple[str, Blob | None], dict[Flagged, Outcome]] = {}
        self._reported: set[tuple[str, Flagged]] = set()
        self.paths: set[str] = set()
        """The memory files that were looked at."""

    def run(self, revisions: Sequence[str], progress: Progress) -> list[Outcome]:
        history = self._history(revisions) if revisions else []
        outcomes = [outcome for commit in progress(history) for outcome in self._brought_in(commit)]
        files = {outcome.file for outcome in outcomes if outcome.file}
        self._run.redactor.learn_project(self._analyser, files)
        return outcomes

    def _history(self, revisions: Sequence[str]) -> list[Commit]:
        """The commits that touch memory, read again if it was once kept somewhere else."""
        roots = self._former.unmarked_roots()
        history = list(self._touching(revisions, roots))
        self._former.learn([change for commit in history for change in commit.changes], revisions)
        if (wider := self._former.unmarked_roots()) != roots:
            history = list(self._touching(revisions, wider))
        return history

    def _touching(self, revisions: Sequence[str], roots: tuple[str, ...]) -> Iterator[Commit]:
        # Filtered here: under a `**` pathspec, git's own log takes several times as long.
        for commit in commits(self._repository, [*_LOG_OPTIONS, *revisions]):
            changes = [
                change
                for change in commit.changes
                if change.path.startswith(roots) or any(name in change.path for name in _NAMES)
            ]
            if changes := [c for c in changes if not self._run.settings.excludes(c.path)]:
                yield commit._replace(changes=changes)

    def _brought_in(self, commit: Commit) -> Iterator[Outcome]:
        moved = cache(partial(self._taken_out, commit))
        for change in commit.changes:
            for subject, outcome in self._found_in(change, change.after).items():
                # What a parent had, in this file or in one that it was moved from, is not new.
                is_known = (change.path, subject) in self._reported or self._had(
                    change, subject, outcome
                )
                if not (is_known or (subject.text and subject in moved())):
                    self._reported.add((change.path, subject))
                    advice = _ADVICE.get(outcome.rule, outcome.problem.help)
                    problem = outcome.problem._replace(help=advice, fix=None)
                    yield outcome._replace(problem=problem, commit=commit.id)

    def _had(self, change: FileChange, subject: Flagged, outcome: Outcome) -> bool:
        """Whether a parent had this finding. Text added to a private file makes a new one."""
        earlier = [self._found_in(change, blob).get(subject) for blob in change.in_parents]
        if outcome.rule == "private-file-tracked" and not outcome.problem.severity:
            return any(found and adds_nothing(outcome.file, found.file) for found in earlier)
        return outcome.rule != "unreadable-file" and any(earlier)

    def _earlier(self, change: FileChange) -> set[Flagged]:
        return {subject for blob in change.in_parents for subject in self._found_in(change, blob)}

    def _taken_out(self, commit: Commit) -> set[Flagged]:
        return {
            subject
            for change in commit.changes
            for subject in self._earlier(change) - self._found_in(change, change.after).keys()
        }

    def _found_in(self, change: FileChange, blob: Blob | None) -> dict[Flagged, Outcome]:
        key = change.path, blob
        if key not in self._found:
            file = self._load(change.path, blob) if blob else None
            outcomes = self._check(file) if file else []
            self._found[key] = {Flagged(o.rule, o.flagged_text): o for o in reversed(outcomes)}
        return self._found[key]

    def _check(self, file: MemoryFile) -> list[Outcome]:
        return [o for rule in self._rules for o in check_files(rule, [file], self._run)[file]]

    def _load(self, path: str, blob: Blob) -> MemoryFile | None:
        info = self._info(path, blob)
        if info is None:
            return None
        content: bytes | UnreadableError = b""
        if info.role != "unread":
            self.paths.add(path)
            try:
                stored = read_blob(self._repository, blob.object_id)
                content = unfiltered(self._run.view, path, stored, blob.object_id)
            except UnreadableError as error:
                content = error
        return MemoryFile(info, content, self._analyser, self._run.redactor)

    def _info(self, path: str, blob: Blob) -> FileInfo | None:
        """What the path was, by the first layout that knows it."""
        today = self._workspace.files.get(path)
        place = today.place if today else path
        known: list[FileInfo] = []
        for layout in self._former.around(place):
            store = layout.store_of(place)
            context = (r for root, r in layout.context.items() if paths.is_within(place, root))
            role: Role | None = layout.role_of(place, store) if store else next(context, None)
            is_private = layout.never_shared(place)
            if role or is_private:
                role = role if role and blob.mode not in (GITLINK_MODE, LINK_MODE) else "unread"
                info = FileInfo(path, place, role, layout, store, blob, is_past=True)
                known.insert(0 if is_private else len(known), info)
        is_a_file = blob.mode not in (GITLINK_MODE, LINK_MODE)
        is_instruction = (
            today.role == "instructions" if today else not known and is_instruction_file(place)
        )
        if is_a_file and is_instruction:
            return FileInfo(path, place, "instructions", Layout(""), None, blob, is_past=True)
        return known[0] if known else None
