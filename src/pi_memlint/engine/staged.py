"""Judges the commit being made: it is blocked for what it causes, and for secrets."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from functools import cached_property

from pi_memlint import paths
from pi_memlint.config.files import CONFIG_FILES
from pi_memlint.config.settings import Settings
from pi_memlint.engine.core import Engine
from pi_memlint.engine.outcomes import Outcome, new_beside, without_echoes_of_conflicts
from pi_memlint.engine.runner import Selection
from pi_memlint.errors import UnreadableError, UserError
from pi_memlint.git.repository import Repository
from pi_memlint.git.tree import FileChange
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import RANK
from pi_memlint.records.baseline import BASELINE
from pi_memlint.rules.secrets import SECRETS_BASELINE
from pi_memlint.stores.search import Places, places_around
from pi_memlint.stores.writers import MARKERS
from pi_memlint.text import plural
from pi_memlint.views.view import View, before_staging

_ALWAYS_SHOWN = ("overwritten-memory", "lost-notes")
_RELEVANT_NAMES = (*MARKERS, ".gitignore", ".gitmodules", *CONFIG_FILES)
_SILENCERS = (*CONFIG_FILES, BASELINE, SECRETS_BASELINE)


class StagedCommit:
    """The commit being made, beside its parents and the files on disk."""

    def __init__(self, engine: Engine, workspace: Workspace, repository: Repository) -> None:
        self._engine = engine
        self._workspace = workspace
        self._repository = repository
        self._run = engine.run_on(workspace)
        self._unstaged = _unstaged_changes(workspace)
        self.on_disk = workspace
        """The same memory with the changes that are not staged."""
        if self._unstaged:
            self.on_disk = engine.reopen(workspace, workspace.view.with_changes(self._unstaged))

    def outcomes(self, selection: Selection) -> list[Outcome]:
        """The findings, with those lowered and folded that are private or that a parent has."""
        workspace, rules = self._workspace, selection.rules(self._workspace.settings)
        found = self._engine.find_by(workspace, rules)
        found += self._unstaged_secrets(found) if "secret" in rules else []
        grown = [outcome for outcome in found if self._adds_private_text(outcome)]
        found = [outcome for outcome in found if not self._adds_private_text(outcome)]
        if selection.use_baseline:
            found = self._engine.unaccepted(workspace, found, self._former)
        found, is_private = without_echoes_of_conflicts(found), workspace.view.is_private
        caused = self._caused([o for o in found if not is_private(o.problem.path)])
        least_shown = min(RANK[selection.fail_on or workspace.settings.fail_on], RANK["error"])
        judged = [caused.get(id(outcome)) or _lowered(outcome, least_shown) for outcome in found]
        return list(map(self._with_staging_hint, grown + judged))

    def notices(self) -> list[str]:
        """Says so if the commit itself stops a secret from being reported."""
        changed = {change.path for change in self._repository.staged}
        marked = (f for f in self._workspace.files.values() if f.secrets and "pragma" in f.text)
        if changed.isdisjoint(_SILENCERS) and changed.isdisjoint(file.path for file in marked):
            return []
        before = self._parents[0] if self._parents else None
        exclude = before.settings.exclude if before else []
        wider = Settings(self._workspace.settings.given | {"exclude": exclude})
        everything = self._engine.load(self._workspace.view, wider, self._places)
        silenced = self._silenced(everything, self._workspace)
        silenced -= self._silenced(before, before) if before else set()
        if not silenced:
            return []
        places = ", ".join(sorted({self._run.shown(path) for path, _ in silenced})[:5])
        secrets = plural(len(silenced), "secret")
        return [f"this commit switches off, excludes or accepts {secrets} in {places}."]

    def _silenced(self, scanned: Workspace, judged: Workspace) -> set[tuple[str, str]]:
        """The secrets, by path and value, that the detector finds and no rule reports."""
        rules = {"secret"}.intersection(Selection().rules(judged.settings))
        reported = self._engine.unaccepted(judged, self._engine.find_by(judged, rules))
        files = scanned.files.values()
        found = {(file.path, file.raw(secret.span)) for file in files for secret in file.secrets}
        return found - set(map(_place_and_value, reported))

    def _unstaged_secrets(self, staged: list[Outcome]) -> list[Outcome]:
        """The secrets that are on disk and not staged.

        The agent sends a note to a model whether or not git has it.
        """
        if not self._unstaged:
            return []
        known = {_place_and_value(outcome) for outcome in staged if outcome.rule == "secret"}
        return [
            _with_hint(outcome, "This is in the file on disk, and not staged.")
            for outcome in self._engine.find_by(self.on_disk, ["secret"])
            if outcome.problem.path in self._unstaged and _place_and_value(outcome) not in known
        ]

    def _adds_private_text(self, outcome: Outcome) -> bool:
        """Whether the commit adds to a file that git should never have tracked."""
        path = outcome.problem.path
        is_error = outcome.rule == "private-file-tracked" and not outcome.problem.severity
        if not (is_error and outcome.file and path in self._changed):
            return False
        return not any(
            parent.view.tracked.blob(self._former(path)) == outcome.file.blob
            or adds_nothing(outcome.file, parent.files.get(self._former(path)))
            for parent in self._parents
        )

    def _with_staging_hint(self, outcome: Outcome) -> Outcome:
        """Say so if the file on disk differs, for whoever has just mended it there."""
        is_staged = outcome.file is self._workspace.files.get(outcome.problem.path)
        if is_staged and outcome.severity == "error" and self._unstaged.get(outcome.problem.path):
            return _with_hint(
                outcome, "This is the staged copy; if the file on disk is mended, `git add` it."
            )
        return outcome

    def _caused(self, outcomes: list[Outcome]) -> dict[int, Outcome | None]:
        """What of each outcome, by its `id`, no parent has. With nothing staged, that is all."""
        if not (outcomes and self._repository.staged):
            return {id(outcome): outcome for outcome in outcomes}
        refutes_a_note = any(outcome.problem.is_staged for outcome in outcomes)
        staged = self._repository.staged
        if not (refutes_a_note or any(_may_matter(self._workspace, change) for change in staged)):
            return {}
        earlier: list[Outcome] = []
        for parent in self._parents:
            # A damaged record in a parent must not block the commit that mends it.
            with suppress(UserError):
                earlier += self._engine.find_by(parent, self._rules_on_in(parent, outcomes))
        what_is_new = new_beside(earlier, self._run, self._former)
        return {id(outcome): what_is_new(outcome) for outcome in outcomes}

    def _rules_on_in(self, parent: Workspace, outcomes: list[Outcome]) -> Collection[str]:
        """The outcomes' rules, but for those that this commit switches on."""
        then, now = parent.settings.rules, self._workspace.settings.rules
        return {o.rule for o in outcomes if then.get(o.rule) != "off" or now.get(o.rule) == "off"}

    @cached_property
    def _changed(self) -> set[str]:
        return {change.path for change in self._repository.staged if change.status != "D"}

    @cached_property
    def _places(self) -> Places:
        removed = [change.path for change in self._repository.staged if change.status == "D"]
        return self._workspace.places.joined(places_around(removed))

    @cached_property
    def _parents(self) -> list[Workspace]:
        views = (before_staging(self._repository, p) for p in self._repository.parents_to_be())
        return [self._engine.load(view, self._settings_of(view), self._places) for view in views]

    def _settings_of(self, parent: View) -> Settings:
        """A parent's own settings: a commit that tightens a limit causes the errors it brings."""
        if any(change.path in CONFIG_FILES for change in self._repository.staged):
            with suppress(UserError):
                return self._engine.settings_of(parent)
        return self._workspace.settings

    def _former(self, path: str) -> str:
        """Where a file or folder was before this commit moved it, or else where it is."""
        moves = self._moves
        if path.endswith("/"):
            return f"{self._former(path[:-1])}/"
        step = (
            next((s for s in (path, *paths.ancestors(path), "") if s in moves), None)
            if moves
            else None
        )
        return path if step is None else paths.join(moves[step], path[len(step) :].lstrip("/"))

    @cached_property
    def _moves(self) -> dict[str, str]:
        """The old place of each moved file, and of each folder that went with a store."""
        files = (*self._workspace.files.values(), *self._workspace.unread)
        added = self._run.history.new_commit.additions(file.path for file in files if file.tracked)
        moves = (
            {new: old for new, old in self._run.history.new_commit.moves.items() if new in added}
            if added
            else {}
        )
        for new, old in list(moves.items()):
            while paths.name_of(new) == paths.name_of(old) and new:
                new, old = paths.parent(new), paths.parent(old)
                if not any(tree.has(new) for tree in self._run.history.new_commit.parents):
                    moves.setdefault(new, old)
        return moves


def adds_nothing(file: MemoryFile | None, earlier: MemoryFile | None) -> bool:
    """Whether every line of a file is in an earlier version of it."""
    if not (file and file.source and earlier and earlier.tracked):
        return False
    return set(file.text.split("\n")) <= {"", *earlier.text.split("\n")}


def _unstaged_changes(workspace: Workspace) -> dict[str, bytes | None]:
    """What is on disk, for each tracked file where that is not what git's index has."""
    disk, changes = workspace.view.disk, dict[str, bytes | None]()
    repository = workspace.view.repository
    for path, file in workspace.files.items():
        if not file.tracked or not (file.source or file.error):
            continue
        with suppress(UnreadableError):
            kind = disk.kind(path)
            if kind is None and repository and path not in repository.outside_checkout:
                changes[path] = None
            elif kind == "file":
                data = disk.read(path)
                if data != file.data and data.replace(b"\r", b"") != file.data.replace(b"\r", b""):
                    changes[path] = data
    return changes


def _lowered(outcome: Outcome, least_shown: int) -> Outcome:
    is_a_secret = outcome.severity == "error" and outcome.rule == "secret"
    # No commit can hold home memory.
    blocks = is_a_secret and not paths.is_outside(outcome.problem.path)
    severity = "warning" if outcome.severity == "error" and not blocks else outcome.severity
    is_news = is_a_secret or outcome.rule in _ALWAYS_SHOWN or outcome.problem.is_staged
    is_shown = is_news or RANK[severity] >= least_shown
    return outcome._replace(severity=severity, folded=not is_shown)


def _with_hint(outcome: Outcome, hint: str) -> Outcome:
    return outcome._replace(problem=outcome.problem._replace(help=f"{hint} {outcome.problem.help}"))


def _place_and_value(outcome: Outcome) -> tuple[str, str]:
    return outcome.problem.path, outcome.flagged_text


def _may_matter(workspace: Workspace, change: FileChange) -> bool:
    """Whether a change can cause a finding, other than by making a note untrue."""
    path = change.path
    if change.status not in "AM" or path in workspace.files or path.startswith(".pi-memlint"):
        return True
    if (
        any(part in _RELEVANT_NAMES for part in path.split("/"))
        or workspace.view.kind(path) != "file"
    ):
        return True
    return any(
        layout.store_of(path) or paths.is_within(path, layout.setting("techStack", "manifest"))
        for layout in workspace.all_layouts
    )
