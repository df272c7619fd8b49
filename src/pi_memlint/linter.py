"""The one way in: every command, hook, draft and proposed write is judged by a `Linter`."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

from pi_memlint.analysis import Analyser
from pi_memlint.cache import Cache
from pi_memlint.claims.claim import datable_offsets
from pi_memlint.config.files import load_settings
from pi_memlint.config.settings import Settings
from pi_memlint.engine.outcomes import (
    Outcome,
    earlier_fingerprints,
    finding_of,
    outcomes_of,
    remainder,
)
from pi_memlint.engine.runner import Runner, Selection
from pi_memlint.engine.staged import StagedCommit
from pi_memlint.errors import UserError
from pi_memlint.git.repository import Repository
from pi_memlint.history.first_seen import FirstSeen
from pi_memlint.history.history import History
from pi_memlint.location import Location
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.loader import Loader
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Finding, Report, Span
from pi_memlint.records.baseline import Baseline
from pi_memlint.records.kept_copies import KeptCopies
from pi_memlint.redaction import Redactor
from pi_memlint.rules.scopes import Run
from pi_memlint.state import current_day, state_folder, sweep
from pi_memlint.stores import discovery
from pi_memlint.stores.layout import CURRENT
from pi_memlint.stores.search import Search, marked_folders
from pi_memlint.views import view as views
from pi_memlint.views.layers import Disk
from pi_memlint.views.view import View

if TYPE_CHECKING:
    from pi_memlint.engine.commit_scan import Progress
    from pi_memlint.git.watch import Watch


class Commit(NamedTuple):
    """Names a commit's tree as the thing to check."""

    revision: str | None


Target = Literal["working", "staged"] | Commit
Proposal = Mapping[str, bytes | None]
EVERYTHING = Selection()
_NO_FILES: Proposal = {}


class Linter:
    """Checks the memory at one location, for as long as its caller lives.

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
    ) -> None:
        self.location = location
        self.repository = location.repository
        self.today = today
        self.redactor = Redactor()
        git_dir = self.repository.git_dir if self.repository else None
        self.state_folder = state_folder(location.root, git_dir)
        self.cache = Cache(
            self.state_folder if use_cache and (git_dir or location.is_home) else None
        )
        self.kept = KeptCopies(self.state_folder, self.redactor)
        self.first_seen = FirstSeen(self.state_folder)
        self.keeps_copies = True
        self._config = config
        self._disk = Disk(location.root)
        self._runner = Runner()
        self._watch: Watch | None = None
        self._loader: Loader | None = None
        self._history: History | None = None
        self._searches: dict[Target, Search] = {}
        self._findings: tuple[object, dict[int, tuple[Outcome, Finding]]] = None, {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self, *, saves: bool = True) -> None:
        """Stop git's children, and save the cache. It can still be used."""
        self._stop_git()
        if saves:
            self.cache.save()

    def make_read_only(self) -> None:
        """Write neither the cache nor copies of notes."""
        self.cache.make_read_only()
        self.keeps_copies = False

    def check(
        self,
        target: Target = "working",
        selection: Selection = EVERYTHING,
        *,
        changed: Collection[str] = (),
        proposed: Proposal = _NO_FILES,
    ) -> Report:
        """Judge a view, as it is or with the `proposed` files written. It leaves no process behind.

        A caller that knows which paths have `changed` on disk names them. That spares listing the
        stores again, and searching for new projects.
        """
        self.redactor.forget()
        try:
            workspace = self.open(target, changed=changed, proposed=proposed)
            if target != "staged":
                return self.report(workspace, self.find(workspace, selection), selection)
            commit = StagedCommit(self, workspace, self.git("--staged"))
            workspace.notes += self.keep(commit.on_disk)
            outcomes = commit.outcomes(selection)
            workspace.notes += commit.notes()
            return self.report(workspace, outcomes, selection, is_hook=True)
        finally:
            self._stop_git()

    def check_commits(
        self,
        revisions: Sequence[str],
        selection: Selection,
        progress: "Progress" = iter,
        *,
        is_push: bool = False,
    ) -> Report:
        """Look for what the commits that `git log` selects with `revisions` brought in."""
        from pi_memlint.engine.commit_scan import HISTORY_RULES, CommitScan
        from pi_memlint.engine.pushed import RULE, unreviewed_in_tips
        from pi_memlint.git.revisions import newest_of

        possible = [*HISTORY_RULES, RULE] if is_push else HISTORY_RULES
        if selection.select and set(selection.select).isdisjoint(possible):
            only = " and ".join(possible)
            raise UserError(f"history is checked only for {only}; select one.")
        repository, covers = self.git("checking history"), self.location.covers
        workspace = self.open(
            Commit(newest_of(repository, revisions)) if repository.bare else "working"
        )
        rules, analyser = (
            selection.rules(workspace.settings),
            self._loader_for(workspace.settings).analyser,
        )
        scan = CommitScan(workspace, self.run_on(workspace), repository, rules, analyser)
        outcomes = [o for o in scan.run(revisions, progress) if covers(o.problem.path)]
        outcomes = self.unaccepted(workspace, outcomes) if selection.use_baseline else outcomes
        if is_push and RULE in rules:
            outcomes += unreviewed_in_tips(self, repository, revisions)
        findings, files = self.findings(workspace, outcomes), sum(map(covers, scan.paths))
        return Report(findings, files, (), self._fail_on(workspace, selection))

    def git(self, purpose: str) -> Repository:
        """The repository, which `purpose` cannot do without."""
        if self.repository is None:
            raise UserError(f"{purpose} needs a git repository, and this folder is in none.")
        return self.repository

    def open(
        self,
        target: Target = "working",
        *,
        changed: Collection[str] = (),
        proposed: Proposal = _NO_FILES,
        is_ours: bool = False,
    ) -> Workspace:
        """The projects of a view as it is now, under that view's own configuration.

        It keeps copies of the private notes. `is_ours` says that we made the changes ourselves.
        """
        self._notice_changes()
        self.first_seen.refresh()
        self._disk = self._disk.trusting(changed) if changed else Disk(self.location.root)
        view = self._view(target)
        view = view.with_changes(proposed) if proposed else view
        settings, named = self.settings_of(view), [*changed, *proposed]
        if self.location.is_home:
            workspace = self.load(view, settings, ())
        else:
            if not (named and target in self._searches):
                self._searches[target] = Search(view, settings.excludes)
            search = self._searches[target]
            search.folders |= marked_folders(named)
            workspace = self.load(view, settings, search.folders)
            workspace.notes += discovery.gaps(view, search, settings.stores)
        if target == "working" and not proposed:
            workspace.notes += self.keep(workspace, is_ours=is_ours)
        return workspace

    def keep(self, on_disk: Workspace, *, is_ours: bool = False) -> list[str]:
        """Update what is kept of private notes, and return notes on what could not be kept."""
        if not self.keeps_copies:
            return []
        sweep(self.state_folder)
        history, analyser = (
            self.run_on(on_disk).history,
            self._loader_for(on_disk.settings).analyser,
        )
        files, is_all = on_disk.with_role(*CURRENT, "log"), not self.location.only
        offsets = {file: file.derived(datable_offsets) for file in files}
        self.first_seen.record(offsets, history.first_sighting, is_all=is_all)
        return self.kept.keep(on_disk, history, analyser, is_ours=is_ours)

    def settings_of(self, view: View) -> Settings:
        return load_settings(view, self.cache, self._config)

    def load(self, view: View, settings: Settings, folders: Collection[str]) -> Workspace:
        """The projects in these folders of a view, and those that the location names."""
        if self.location.is_home:
            home = self.location
            layouts = [discovery.home_layout(view, home.extra_stores, home.moved, home.only)]
        else:
            layouts = discovery.layouts_for(
                view, set(folders), settings.stores, self.location.scope
            )
        return self._loader_for(settings).load(view, layouts)

    def reopen(self, earlier: Workspace, view: View) -> Workspace:
        """The same projects and settings in another view, such as a draft's."""
        return self._loader_for(earlier.settings).load(view, earlier.all_layouts)

    def run_on(self, workspace: Workspace) -> Run:
        """What rules and commands may know about a workspace besides its files."""
        view, today, roots = workspace.view, self.today(), workspace.tracked_roots
        if not (self._history and self._history.serves(view, roots, today)):
            self._close_history()
            has_secret = self.redactor.has_secret
            self._history = History(view, roots, self.cache, today, self.first_seen, has_secret)
        display = self.location.display
        return Run(
            view, workspace.settings, today, self._history, self.kept, self.redactor, display
        )

    def find(self, workspace: Workspace, selection: Selection = EVERYTHING) -> list[Outcome]:
        """What the selected rules find that is neither silenced nor accepted."""
        outcomes = self.find_by(workspace, selection.rules(workspace.settings))
        return self.unaccepted(workspace, outcomes) if selection.use_baseline else outcomes

    def find_by(self, workspace: Workspace, rules: Collection[str]) -> list[Outcome]:
        """What exactly these rules find, whatever the configuration and the baselines say."""
        return self._runner.run(workspace, self.run_on(workspace), set(rules))

    def find_in(
        self, workspace: Workspace, file: MemoryFile, rules: Collection[str]
    ) -> list[Outcome]:
        """What these rules find in one file, quickly. Of the others, only their secrets count."""
        files = {path: f for path, f in workspace.files.items() if f is file or f.secret_values}
        found = Runner().run(workspace.narrowed(files), self.run_on(workspace), set(rules))
        return self.unaccepted(workspace, [outcome for outcome in found if outcome.file is file])

    def secrets_in(self, text: str) -> list[Span]:
        """The secrets in a text that is no file."""
        scanner = self._loader_for(
            self._loader.settings if self._loader else Settings({})
        ).analyser.scanner
        return [secret[:2] for secret in scanner.scan(text) if not secret.doubtful]

    def unaccepted(
        self, workspace: Workspace, outcomes: list[Outcome], former: Callable[[str], str] = str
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

        return list(filter(None, (remainder(outcome, run, is_accepted) for outcome in outcomes)))

    def findings(self, workspace: Workspace, outcomes: Iterable[Outcome]) -> list[Finding]:
        """The outcomes masked and sorted, as reports give them."""
        run, knowledge = self.run_on(workspace), self.redactor.knowledge
        known = self._findings[1] if self._findings[0] is knowledge else {}
        made = {id(o): known.get(id(o)) or (o, finding_of(o, run)) for o in outcomes}
        self._findings = knowledge, made
        return sorted((f for _, f in made.values()), key=lambda f: (f.path, f.region, f.rule))

    def report(
        self,
        workspace: Workspace,
        outcomes: list[Outcome],
        selection: Selection = EVERYTHING,
        *,
        is_hook: bool = False,
    ) -> Report:
        """The report on what the user named."""
        covers, notes = self.location.covers, list(workspace.notes)
        files = list(workspace.files.values())
        if self.location.scope:
            files = [file for file in files if covers(file.path) or covers(file.place)]
            outcomes = [
                o for o in outcomes if covers(o.problem.path) or (o.file and covers(o.file.place))
            ]
        if self.repository and self.repository.gaps:
            unknown = ", or ".join(sorted(self.repository.gaps))
            notes.append(f"this damaged or partial clone lacks the history that tells {unknown}.")
        if not is_hook:
            causes = sorted(self.run_on(workspace).history.unknown)
            notes += [
                f"{cause}, so not all that notes say of the code is checked." for cause in causes
            ]
            places = (path for file in files for path in (file.path, file.place))
            notes += self.location.where_nothing_was_found(places, bool(workspace.stores))
        masked = list(map(self.redactor.mask, notes))
        findings = self.findings(workspace, outcomes)
        fail_on = self._fail_on(workspace, selection)
        return Report(findings, len(files), masked, fail_on, selection.select)

    def _view(self, target: Target) -> View:
        if target == "staged":
            return views.staged(self.git("--staged"))
        if isinstance(target, Commit):
            repository, revision = self.git("--ref"), target.revision
            commit = None if revision is None else repository.require_commit(revision)
            return views.committed(repository, commit)
        if self.repository and self.repository.bare:
            raise UserError(
                "a bare repository has no working tree; use `check --ref` or `--history`."
            )
        view = views.working_tree(self.location.root, self.repository, self._disk)
        view.trusted = [os.path.realpath(view.disk.native(root)) for root in self.location.trusted]
        return view

    def _notice_changes(self) -> None:
        """From the second look on, drop git's answers if the repository has changed."""
        if self._loader and not self.location.is_home:
            from pi_memlint.git.watch import Watch

            self._watch = self._watch or Watch(self.location.root)
            self.repository = self._watch.current(self.repository)

    def _loader_for(self, settings: Settings) -> Loader:
        if self._loader is None or self._loader.settings.given != settings.given:
            analyser = Analyser(self.cache, settings.secret_patterns, settings.date_order)
            self._loader = Loader(settings, analyser, self.redactor)
        return self._loader

    def _close_history(self) -> None:
        if self._history:
            self._history.close()

    def _stop_git(self) -> None:
        self._close_history()
        if self.repository:
            self.repository.close()

    @staticmethod
    def _fail_on(workspace: Workspace, selection: Selection) -> str:
        return selection.fail_on or workspace.settings.fail_on
