"""Loads the memory at one location, and runs rules on it."""

import os
from collections.abc import Callable, Collection, Mapping
from datetime import date
from typing import Literal, NamedTuple, Self

from pi_memlint import paths
from pi_memlint.analysis import Analyser
from pi_memlint.cache import Cache
from pi_memlint.claims.claim import datable_offsets, find_claims
from pi_memlint.config.files import load_settings
from pi_memlint.config.settings import Settings
from pi_memlint.engine.outcomes import (
    Outcome,
    earlier_fingerprints,
    outcomes_of,
    without_accepted,
    without_echoes_of_conflicts,
)
from pi_memlint.engine.runner import Runner, Selection
from pi_memlint.errors import UserError
from pi_memlint.git.repository import Repository
from pi_memlint.git.watch import Watch
from pi_memlint.history.first_seen import FirstSeen
from pi_memlint.history.history import History
from pi_memlint.location import Location
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.loader import Loader
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Span
from pi_memlint.paths import home_folder
from pi_memlint.records.baseline import Baseline
from pi_memlint.records.folders import CopyFolders
from pi_memlint.records.kept_copies import KeptCopies
from pi_memlint.redaction import Redactor
from pi_memlint.rules.scopes import Run
from pi_memlint.state import current_day, state_folder, sweep
from pi_memlint.stores import discovery
from pi_memlint.stores.home_memory import home_memory_of
from pi_memlint.stores.layout import BELIEVED
from pi_memlint.stores.search import Places, Search, places_around
from pi_memlint.views import view as views
from pi_memlint.views.view import View


class Revision(NamedTuple):
    """Names a commit's tree as the thing to check. None stands for the empty tree."""

    name: str | None


Target = Literal["working", "staged"] | Revision
Proposal = Mapping[str, bytes | None]
EVERYTHING = Selection()
_NO_FILES: Proposal = {}
_SEEN, _SEEN_AT_HOME = "first-seen", "first-seen-at-home"


class Engine:
    """What `Linter`, the guard and the commands that write are built on.

    Each call sees what has changed on disk and in git since the last, and answers as a fresh
    process would. It reads and judges again only what a change touches.
    """

    def __init__(
        self,
        location: Location,
        today: Callable[[], date] = current_day,
        *,
        config: str | None = None,
        use_cache: bool = True,
        stores_copies: bool = True,
    ) -> None:
        """Without `stores_copies`, copies of private notes last only as long as this object."""
        self.location = location
        self.repository = location.repository
        self.today = today
        self.redactor = Redactor()
        git_dir = self.repository.git_dir if self.repository else None
        self.state_folder = state_folder(location.root, git_dir)
        self.cache = Cache(
            self.state_folder if use_cache and (git_dir or location.is_home) else None
        )
        folders = CopyFolders(location.root, self.repository)
        self.kept = KeptCopies(folders, self.redactor, is_dry_run=not stores_copies)
        shared = state_folder(
            location.root, self.repository.common_dir if self.repository else None
        )
        self._first_seen = FirstSeen(os.path.join(self.state_folder, _SEEN))
        self._first_seen_at_home = FirstSeen(os.path.join(shared, _SEEN_AT_HOME))
        self._private_verdicts = os.path.join(shared, "verified")
        self._other_records: dict[str, FirstSeen] = {}
        self._config = config
        self._runner = Runner()
        self._watch: Watch | None = None
        self._loader: Loader | None = None
        self._history: History | None = None
        self._searches: dict[Target, Search] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self, *, saves: bool = True) -> None:
        """Stop git's children, and save the cache. It can still be used."""
        if self._history:
            self._history.close()
        if self.repository:
            self.repository.close()
        if saves:
            self.cache.save()

    def git(self, purpose: str) -> Repository:
        """The repository, which `purpose` cannot do without."""
        if self.repository is None:
            raise UserError(f"{purpose} needs a git repository, and this folder is in none.")
        return self.repository

    def open(
        self,
        target: Target = "working",
        *,
        proposed: Proposal = _NO_FILES,
        around: Collection[str] | None = None,
        records: bool = True,
    ) -> Workspace:
        """The projects of a view as it is now, under that view's own configuration.

        With `around`, the tree is not searched again: the projects are those found before, and
        those that these paths lie in. With `records`, it calls `record_private_notes`.
        """
        self._notice_changes()
        self._first_seen.refresh()
        self._first_seen_at_home.refresh()
        searches = around is None or target not in self._searches
        if searches and self.repository and not isinstance(target, Revision):
            self.repository.list_ahead()
        view = self._view(target)
        view = view.with_changes(proposed) if proposed else view
        settings = self.settings_of(view)
        if self.location.is_home:
            workspace = self.load(view, settings, Places())
        else:
            if searches:
                self._searches[target] = Search(view, settings.excludes)
            search = self._searches[target]
            search.places = search.places.joined(places_around([*(around or ()), *proposed]))
            workspace = self.load(view, settings, search.places)
            workspace.notices += discovery.gaps(view, search, settings)
        if records and target == "working" and not proposed:
            workspace.notices += self.record_private_notes(workspace)
        return workspace

    def record_private_notes(self, on_disk: Workspace, *, is_ours: bool = False) -> list[str]:
        """Note when private lines were first seen, and copy them. Returns what could not be kept.

        `is_ours` says that pi-memlint made the changes itself, so that none is an accident.
        """
        sweep(self.state_folder)
        history, analyser = self.run_on(on_disk).history, self.analyser_for(on_disk.settings)
        files, is_all = on_disk.with_role(*BELIEVED, "log"), not self.location.only
        for record in {self._first_seen, *map(self.first_seen_of, files)}:
            own = (file for file in files if self.first_seen_of(file) is record)
            offsets = {file: file.derived(datable_offsets) for file in own}
            record.record(offsets, lambda f: history.about(f).writing.seen_now(f), is_all=is_all)
        return self.kept.update(on_disk, history, analyser, is_ours=is_ours)

    def first_seen_of(self, file: MemoryFile) -> FirstSeen:
        """The record that a file's lines are in. All worktrees share that of home memory."""
        is_shared = paths.is_outside(file.path) and not self.location.is_home
        return self._first_seen_at_home if is_shared else self._first_seen

    def _records_on(self, file: MemoryFile, project: Repository | None) -> list[FirstSeen]:
        """Those that may know a file's lines. Its project and `--global` both see home memory."""
        records = [self.first_seen_of(file)]
        if project and (self.location.is_home or paths.is_outside(file.path)):
            at_home = os.path.join(state_folder("", project.common_dir), _SEEN_AT_HOME)
            other = (
                at_home
                if self.location.is_home
                else os.path.join(state_folder(home_folder(), None), _SEEN)
            )
            records.append(self._other_records.setdefault(other, FirstSeen(other)))
            records[-1].refresh()
        return records

    def settings_of(self, view: View) -> Settings:
        return load_settings(view, self.cache, self._config)

    def load(self, view: View, settings: Settings, places: Places) -> Workspace:
        """The projects at these places of a view, and those that the location names."""
        if self.location.is_home:
            home = self.location
            layouts = [discovery.home_layout(view, home.extra_stores, home.moved, home.only)]
        else:
            layouts = discovery.layouts_for(view, places, settings.stores, self.location.scope)
            discovery.add_home_memory(layouts, view, self._home_memory(view, settings))
        return self._loader_for(settings).load(view, layouts)

    def reopen(self, earlier: Workspace, view: View) -> Workspace:
        """The same projects and settings in another view, such as a draft's."""
        return self._loader_for(earlier.settings).load(view, earlier.all_layouts)

    def with_proposal(self, now: Workspace, proposed: Proposal) -> Workspace:
        """A workspace once these files are written, which may start a store or a project."""
        places = now.places.joined(places_around(proposed))
        return self.load(now.view.with_changes(proposed), now.settings, places)

    def run_on(self, workspace: Workspace) -> Run:
        """What rules and commands may know about a workspace besides its files."""
        view, today, roots = workspace.view, self.today(), workspace.tracked_roots
        if not (self._history and self._history.serves(view, roots, today)):
            if self._history:
                self._history.close()
            has_secret = self.redactor.has_secret
            self._history = History(view, roots, self.cache, today, self._records_on, has_secret)
        display = self.location.display
        return Run(
            view,
            workspace.settings,
            today,
            self._history,
            self.kept,
            self.redactor,
            display,
            self._private_verdicts,
        )

    def find(self, workspace: Workspace, selection: Selection = EVERYTHING) -> list[Outcome]:
        """What the selected rules find that is neither silenced nor accepted."""
        runner, run = self._runner, self.run_on(workspace)
        run.since = selection.since
        if selection.is_new:
            runner, run.is_new = Runner(), selection.is_new
        if not selection.honours_comments:
            runner, run.ignores_comments_in = Runner(), selection.files or workspace.files
        outcomes = runner.run(workspace, run, selection.rules(workspace.settings), selection.files)
        outcomes = self.unaccepted(workspace, outcomes) if selection.use_baseline else outcomes
        return without_echoes_of_conflicts(outcomes)

    def find_by(self, workspace: Workspace, rules: Collection[str]) -> list[Outcome]:
        """What exactly these rules find, whatever the configuration and the baselines say."""
        return self._runner.run(workspace, self.run_on(workspace), set(rules))

    def secrets_in(self, text: str) -> list[Span]:
        """The secrets in a text that is no file."""
        scanner = self.analyser_for(self._loader.settings if self._loader else Settings({})).scanner
        return [secret.span for secret in scanner.scan(text) if not secret.doubtful]

    def unaccepted(
        self,
        workspace: Workspace,
        outcomes: list[Outcome],
        former: Callable[[str], str] | None = None,
    ) -> list[Outcome]:
        """The outcomes that no baseline accepts, at their path or at their `former` one."""
        baseline, is_private = (
            Baseline(workspace.view, self.state_folder),
            workspace.view.is_private,
        )
        if not outcomes or not (baseline.committed or baseline.private):
            return outcomes
        run = self.run_on(workspace)

        causes_accepted: dict[int, bool] = {}

        def is_accepted(outcome: Outcome) -> bool:
            if (causes := outcome.problem.follows) and id(causes) not in causes_accepted:
                found = outcomes_of(run, outcome.rule, causes, workspace.files)
                causes_accepted[id(causes)] = all(map(is_accepted, found))
            return causes_accepted.get(id(causes)) or baseline.accepts(
                outcome.rule,
                earlier_fingerprints(outcome, run, former),
                is_private=outcome.commit is None and is_private(outcome.problem.path),
            )

        return list(
            filter(None, (without_accepted(outcome, run, is_accepted) for outcome in outcomes))
        )

    def analyser_for(self, settings: Settings) -> Analyser:
        return self._loader_for(settings).analyser

    def _home_memory(self, view: View, settings: Settings) -> list[str]:
        is_named = any(map(paths.is_outside, self.location.scope))
        is_wanted = view.sees_private_files and (settings.home_memory or is_named)
        return home_memory_of(self.location.root, self.repository) if is_wanted else []

    def _view(self, target: Target) -> View:
        if target == "staged":
            return views.staged(self.git("--staged"))
        if isinstance(target, Revision):
            repository, revision = self.git("--ref"), target.name
            commit = None if revision is None else repository.require_commit(revision)
            return views.committed(repository, commit)
        if self.repository and self.repository.bare:
            raise UserError(
                "a bare repository has no working tree; use `check --ref` or `--history`."
            )
        view = views.working_tree(self.location.root, self.repository)
        view.trusted = [os.path.realpath(view.disk.native(root)) for root in self.location.trusted]
        return view

    def _notice_changes(self) -> None:
        """From the second look on, drop git's answers if the repository has changed."""
        if self._loader and not self.location.is_home:
            self._watch = self._watch or Watch(self.location.root)
            self.repository = self._watch.current(self.repository)

    def _loader_for(self, settings: Settings) -> Loader:
        if self._loader is None or self._loader.settings.given != settings.given:
            analyser = Analyser(
                self.cache, settings.secret_patterns, settings.date_order, find_claims
            )
            self._loader = Loader(settings, analyser, self.redactor)
        return self._loader
