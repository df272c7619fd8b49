"""Runs each rule on its scope, and runs it again only where something has changed."""

from collections.abc import Collection, Hashable, Iterable, Sequence, Set
from itertools import chain, filterfalse
from typing import Any, NamedTuple, Self

from pi_memlint import catalog
from pi_memlint.claims.judging import IsNew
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
    files: Collection[str] | None = None
    """If given, the rules on single files skip all others."""
    honours_comments: bool = True
    """Whether pragmas and `ignore` comments in those files count. An agent's own do not."""
    is_new: IsNew | None = None
    """Tells the lines whose claims also count if they held only some commits ago."""
    since: str | None = None
    """The commit against which a branch is judged."""

    @classmethod
    def only(cls, rules: Collection[str], **others: Any) -> Self:
        """These rules and no other. Unlike `select`, this leaves a rule off that is off."""
        return cls(ignore=[rule for rule in catalog.rule_ids() if rule not in rules], **others)

    def rules(self, settings: Settings) -> list[str]:
        """The rules to run. `select` can name one that is off, but cannot hide an unread file."""
        enabled = [rule for rule in catalog.rule_ids() if settings.rules.get(rule) != "off"]
        unread = [rule for rule in enabled if rule == "unreadable-file"]
        chosen = [*self.select, *unread] if self.select else enabled
        return [rule for rule in dict.fromkeys(chosen) if rule not in self.ignore]


class Runner:
    """Keeps each rule's outcomes on each file and store from one run to the next.

    They hold while the subject is the same object and all else that a rule can know is unchanged:
    the settings, the day, the verdicts, git's state, the known secrets, and the view's answers.
    """

    def __init__(self) -> None:
        self._last: Run | None = None
        self._conditions: object = None
        self._subjects: Set[Hashable] = set()
        self._by_rule: dict[Rule, dict[Hashable, list[Outcome]]] = {}

    def run(
        self,
        workspace: Workspace,
        run: Run,
        wanted: Collection[str],
        only: Collection[str] | None = None,
    ) -> list[Outcome]:
        """The outcomes of these rules that no comment silences, sorted by rule.

        With `only`, the rules on single files look at no other.
        """
        files = [*workspace.files.values(), *workspace.unread]
        chosen = files if only is None else [file for file in files if file.path in only]
        suppressions = Suppressions(f for f in chosen if f.path not in run.ignores_comments_in)
        ids = set(wanted)
        if UNUSED_SUPPRESSION in ids:
            # To know that a comment is unused, its rule has to run, selected or not.
            ids |= {r for r in suppressions.named_rules() if run.settings.rules.get(r) != "off"}
        self._forget_what_has_changed(run, {*files, *(tuple(c.files) for c in workspace.stores)})
        found: list[Outcome] = []
        for rule in RULES:
            if rule.id in ids:
                found += self._outcomes(rule, workspace, chosen, run)
        outcomes = [o for o in suppressions.unsilenced(found, run) if o.rule in wanted]
        if UNUSED_SUPPRESSION in ids:
            problems = suppressions.problems(run, ids)
            unused = outcomes_of(run, UNUSED_SUPPRESSION, problems, workspace.files)
            outcomes += suppressions.unsilenced(unused, run)
        return sorted(outcomes, key=lambda outcome: outcome.rule)

    def _forget_what_has_changed(self, run: Run, subjects: Set[Hashable]) -> None:
        conditions = (
            run.settings,
            run.today,
            run.since,
            run.verdicts.data,
            run.history,
            run.redactor.knowledge,
        )
        if self._last and self._conditions == conditions and run.view.agrees_with(self._last.view):
            for gone in self._subjects - subjects:
                for known in self._by_rule.values():
                    known.pop(gone, None)
        else:
            self._by_rule = {}
        self._last, self._conditions, self._subjects = run, conditions, subjects

    def _outcomes(
        self, rule: Rule, workspace: Workspace, files: Sequence[MemoryFile], run: Run
    ) -> Iterable[Outcome]:
        if rule.scope == "repository":
            return outcomes_of(run, rule.id, rule.check(workspace, run), workspace.files)
        known = self._by_rule.setdefault(rule, {})
        if rule.scope == "file":
            known.update(
                check_files(rule, list(filterfalse(known.__contains__, files)), run).items()
            )
            return chain.from_iterable(map(known.__getitem__, files))
        stores = {tuple(content.files): content for content in workspace.stores}
        for subject, content in stores.items():
            if subject not in known:
                problems = rule.check(content, run) if rule.takes(content) else ()
                known[subject] = outcomes_of(run, rule.id, problems, workspace.files)
        return chain.from_iterable(map(known.__getitem__, stores))


def check_files(
    rule: Rule, files: Sequence[MemoryFile], run: Run
) -> dict[MemoryFile, list[Outcome]]:
    """Run a rule on each of the files that it takes."""
    found: dict[MemoryFile, list[Outcome]] = {file: [] for file in files}
    taken = list(filter(rule.takes, files))
    if taken and rule.ask_ahead:
        rule.ask_ahead(taken, run)
    for file in taken:
        if problems := list(rule.check(file, run)):
            found[file] = outcomes_of(run, rule.id, problems, {file.path: file})
    return found
