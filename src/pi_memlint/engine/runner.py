"""Runs each rule on its scope, and runs it again only where something has changed."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pi_memlint import catalog
from pi_memlint.config.settings import Settings
from pi_memlint.engine.outcomes import Outcome, outcomes_of
from pi_memlint.engine.suppressions import UNUSED_SUPPRESSION, Suppressions
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.rules import RULES
from pi_memlint.rules.scopes import Rule, Run


class Selection(NamedTuple):
    """Which findings a caller wants, and which of them fail a run."""

    select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    use_baseline: bool = True
    fail_on: str | None = None

    def rules(self, settings: Settings) -> list[str]:
        """The rules to run. `select` can name one that is off, but cannot hide an unread file."""
        enabled = [rule for rule in catalog.rule_ids() if settings.rules.get(rule) != "off"]
        unread = [rule for rule in enabled if rule == "unreadable-file"]
        chosen = [*self.select, *unread] if self.select else enabled
        return [rule for rule in dict.fromkeys(chosen) if rule not in self.ignore]


class Runner:
    """Keeps the outcomes of each file and store from one run to the next.

    They hold while the subject is the same object and all else that a rule can know is unchanged:
    the settings, the day, git's state, the known secrets, and every answer of the view.
    """

    def __init__(self) -> None:
        self._last: tuple[Run, object] | None = None
        self._by_file: dict[MemoryFile, list[Outcome]] = {}
        self._by_store: dict[tuple[MemoryFile, ...], list[Outcome]] = {}

    def run(self, workspace: Workspace, run: Run, wanted: Collection[str]) -> list[Outcome]:
        """The outcomes of these rules that no comment silences, sorted by rule."""
        suppressions = Suppressions(workspace.files.values())
        ids = set(wanted)
        if UNUSED_SUPPRESSION in ids:
            # To know that a comment is unused, its rule has to run, selected or not.
            ids |= {r for r in suppressions.named_rules() if run.settings.rules.get(r) != "off"}
        found = self._run_rules(workspace, run, [rule for rule in RULES if rule.id in ids])
        outcomes = [o for o in suppressions.unsilenced(found, run) if o.rule in wanted]
        if UNUSED_SUPPRESSION in ids:
            problems = suppressions.problems(run, ids)
            unused = outcomes_of(run, UNUSED_SUPPRESSION, problems, workspace.files)
            outcomes += suppressions.unsilenced(unused, run)
        return sorted(outcomes, key=lambda outcome: outcome.rule)

    def _run_rules(self, workspace: Workspace, run: Run, rules: list[Rule]) -> list[Outcome]:
        conditions = rules, run.settings, run.today, run.history, run.redactor.knowledge
        last, self._last = self._last, None
        if not (last and last[1] == conditions and run.view.agrees_with(last[0].view)):
            self._by_file, self._by_store = {}, {}
        files = [*workspace.files.values(), *workspace.unread]
        known = self._by_file | check_files(
            [f for f in files if f not in self._by_file], run, rules
        )
        self._by_file = {file: known[file] for file in files}
        stores = {tuple(content.files): content for content in workspace.stores}
        self._by_store = {
            key: self._by_store[key]
            if key in self._by_store
            else list(_check("store", content, workspace, run, rules))
            for key, content in stores.items()
        }
        self._last = run, conditions
        groups = *self._by_file.values(), *self._by_store.values()
        overall = _check("repository", workspace, workspace, run, rules)
        return [*overall, *(outcome for group in groups for outcome in group)]


def check_files(
    files: Sequence[MemoryFile], run: Run, rules: Sequence[Rule]
) -> dict[MemoryFile, list[Outcome]]:
    """Run those of the rules that take one file."""
    found: dict[MemoryFile, list[Outcome]] = {file: [] for file in files}
    for rule in rules:
        if rule.scope == "file" and (taken := list(filter(rule.takes, files))):
            if rule.ask_ahead:
                rule.ask_ahead(taken, run)
            for file in taken:
                if problems := list(rule.check(file, run)):
                    found[file] += outcomes_of(run, rule.id, problems, {file.path: file})
    return found


def _check(
    scope: str, subject: object, workspace: Workspace, run: Run, rules: Sequence[Rule]
) -> Iterator[Outcome]:
    for rule in rules:
        if rule.scope == scope and rule.takes(subject):
            yield from outcomes_of(run, rule.id, rule.check(subject, run), workspace.files)
