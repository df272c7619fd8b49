"""Looks through commits for secrets and private files, each at the commit that brought it in."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial

from pi_memlint import paths
from pi_memlint.analysis import Analyser
from pi_memlint.cache import Cache
from pi_memlint.checks.ignore_rules import tracking_problem
from pi_memlint.checks.reading import unreadable_problem
from pi_memlint.checks.secrets import SecretFinder
from pi_memlint.engine.former_layouts import FormerLayouts
from pi_memlint.engine.outcomes import Outcome, outcomes_of
from pi_memlint.git.repository import Repository
from pi_memlint.git.tree import GITLINK_MODE, LINK_MODE
from pi_memlint.history.log import Commit, FileChange, commits
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Problem
from pi_memlint.records.review import Record
from pi_memlint.stores.search import MARKERS
from pi_memlint.views.layers import read_blob

Progress = Callable[[Sequence[Commit]], Iterable[Commit]]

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
_LOG_OPTIONS = ("-c", "--no-renames", "--date-order", "--reverse")


class HistoryScan:
    def __init__(
        self, workspace: Workspace, repository: Repository, rules: Collection[str]
    ) -> None:
        """The workspace gives the settings, and the places of memory as they are today."""
        self._workspace = workspace
        self._repository = repository
        self._rules = rules
        self._former = FormerLayouts(workspace, repository)
        self._finder = SecretFinder(workspace)
        # Old blobs would only crowd today's files out of the stored cache.
        self._analyser = Analyser(Cache(), workspace.settings.secret_patterns, None)
        self._analyser.scanner = workspace.analyser.scanner
        self._clean_blobs: set[str] = set()
        self._secrets: dict[tuple[str, str], dict[str, Outcome]] = {}
        self._reported: set[tuple[str, str, str]] = set()
        self.paths: set[str] = set()
        """The memory files that were looked at."""

    def run(self, revisions: Sequence[str], progress: Progress) -> list[Outcome]:
        history = self._history(revisions) if revisions else []
        return [outcome for commit in progress(history) for outcome in self._brought_in(commit)]

    def _history(self, revisions: Sequence[str]) -> list[Commit]:
        """Read again if memory turns out to have been kept somewhere else."""
        roots = self._former.unmarked_roots()
        history = list(self._touching(revisions, roots))
        self._former.learn([change for commit in history for change in commit.changes], revisions)
        if (wider := self._former.unmarked_roots()) != roots:
            history = list(self._touching(revisions, wider))
        return history

    def _touching(self, revisions: Sequence[str], roots: tuple[str, ...]) -> Iterator[Commit]:
        """Filtered here: under a `**` pathspec, git's own log takes several times as long."""
        for commit in commits(self._repository, [*_LOG_OPTIONS, *revisions]):
            changes = [
                change
                for change in commit.changes
                if change.path.startswith(roots) or any(name in change.path for name in MARKERS)
            ]
            if changes:
                yield commit._replace(changes=changes)

    def _brought_in(self, commit: Commit) -> Iterator[Outcome]:
        moved = cache(partial(self._taken_out, commit))
        for change in commit.changes:
            if not change.mode.strip("0") or self._workspace.settings.excludes(change.path):
                continue
            found = {("tracked", o.problem.path): o for o in self._private_file(change)}
            if secrets := self._secrets_in(change, change.object_id):
                # What a parent had, in this file or in one that it was moved from, is not new.
                new = secrets.keys() - self._earlier_secrets(change)
                found |= {
                    ("text", v): o for v, o in secrets.items() if v in new and v not in moved()
                }
            for (kind, value), outcome in found.items():
                # One unreadable version of a file is enough to hear of.
                seen = change.path, kind, "" if outcome.rule == "unreadable-file" else value
                if outcome.rule in self._rules and seen not in self._reported:
                    self._reported.add(seen)
                    advice = _ADVICE.get(outcome.rule, outcome.problem.help)
                    yield outcome._replace(
                        problem=outcome.problem._replace(help=advice, fix=None), commit=commit.id
                    )

    def _earlier_secrets(self, change: FileChange) -> set[str]:
        return {value for blob in change.earlier for value in self._secrets_in(change, blob)}

    def _taken_out(self, commit: Commit) -> set[str]:
        return {
            value
            for change in commit.changes
            if not self._workspace.settings.excludes(change.path)
            for value in self._earlier_secrets(change)
            if value not in self._secrets_in(change, change.object_id)
        }

    def _private_file(self, change: FileChange) -> list[Outcome]:
        if any(blob.strip("0") for blob in change.earlier):
            return []
        problems = (
            tracking_problem(self._workspace, layout, change.path, change.mode, change.object_id)
            for layout in self._former.layouts
            if paths.is_within(change.path, layout.folder)
        )
        problem = next(filter(None, problems), None) or self._daily_log(change.path)
        return outcomes_of(self._workspace, "private-file-tracked", [problem] if problem else [])

    def _daily_log(self, path: str) -> Problem | None:
        stores = ((layout, layout.store_of(path)) for layout in self._former.layouts)
        is_log = any(store and layout.role_of(path, store) == "log" for layout, store in stores)
        if not is_log or path in self._record:
            return None
        return Problem(path, "git tracks a daily log", "", severity="warning")

    @cached_property
    def _record(self) -> Record:
        return Record(self._workspace)

    def _secrets_in(self, change: FileChange, blob: str) -> dict[str, Outcome]:
        """By value. A blob that cannot be read counts as one, so that it is reported."""
        path = change.path
        if not blob.strip("0") or change.mode in (GITLINK_MODE, LINK_MODE):
            return {}
        if not (load := self._loader(path)):
            return {}
        self.paths.add(path)
        if blob in self._clean_blobs and not self._workspace.analyser.secrets_in_name(path):
            return {}
        if (path, blob) not in self._secrets:
            file = load(lambda _: read_blob(self._repository, blob))
            self._secrets[path, blob] = self._scan(file, blob)
        return self._secrets[path, blob]

    def _scan(self, file: MemoryFile, blob: str) -> dict[str, Outcome]:
        if file.error:
            problem = unreadable_problem(file.path, file.error)
            return {blob: outcomes_of(self._workspace, "unreadable-file", [problem], file)[0]}
        if not file.secrets and (file.is_json or "\\" not in file.text):
            self._clean_blobs.add(blob)
        problems = [*self._finder.in_name(file), *self._finder.in_text(file)]
        outcomes = outcomes_of(self._workspace, "secret", problems, file)
        return {
            file.raw(o.problem.span) if o.problem.span else file.path: o for o in reversed(outcomes)
        }

    def _loader(self, path: str) -> "partial[MemoryFile] | None":
        """None for a path that is neither memory nor context."""
        today = self._workspace.files.get(path)
        place = today.place if today else path
        for layout in self._former.layouts:
            store = layout.store_of(place)
            context = (
                role for root, role in layout.context.items() if paths.is_within(place, root)
            )
            if role := layout.role_of(place, store) if store else next(context, None):
                return partial(
                    MemoryFile, path, place, role, layout, store, self._analyser, tracked=True
                )
        return None
