"""Runs the chosen rules over a workspace."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from pi_memlint import catalog
from pi_memlint.checks import CHECKS
from pi_memlint.config.settings import Settings
from pi_memlint.engine.baseline import Baseline
from pi_memlint.engine.outcomes import Outcome, outcomes_of
from pi_memlint.engine.suppressions import UNUSED_SUPPRESSION, Suppressions
from pi_memlint.memory.workspace import Workspace


class Selection(NamedTuple):
    select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    use_baseline: bool = True

    def rules(self, settings: Settings) -> list[str]:
        """`--select` can name a rule that is switched off, but cannot hide an unread file."""
        enabled = [rule for rule in catalog.rule_ids() if settings.rules.get(rule) != "off"]
        unread = [rule for rule in enabled if rule == "unreadable-file"]
        chosen = [*self.select, *unread] if self.select else enabled
        return [rule for rule in dict.fromkeys(chosen) if rule not in self.ignore]


def evaluate(workspace: Workspace, selection: Selection) -> list[Outcome]:
    """What is neither suppressed nor accepted."""
    outcomes = run_rules(workspace, selection.rules(workspace.settings))
    return without_accepted(workspace, outcomes) if selection.use_baseline else outcomes


def run_rules(workspace: Workspace, rules: Collection[str]) -> list[Outcome]:
    suppressions = Suppressions(workspace)
    reported = set(rules)
    if UNUSED_SUPPRESSION in reported:
        # To know that a comment is unused, its rule has to run, selected or not.
        rules = reported | {
            r for r in suppressions.named_rules() if workspace.settings.rules.get(r) != "off"
        }
    outcomes = [
        outcome
        for rule in sorted(rules)
        if rule in CHECKS
        for outcome in outcomes_of(workspace, rule, CHECKS[rule](workspace))
        if not suppressions.silences(outcome) and rule in reported
    ]
    if UNUSED_SUPPRESSION in reported:
        unused = outcomes_of(workspace, UNUSED_SUPPRESSION, suppressions.problems(rules))
        outcomes += [outcome for outcome in unused if not suppressions.silences(outcome)]
    return outcomes


def without_accepted(workspace: Workspace, outcomes: list[Outcome]) -> list[Outcome]:
    baseline = Baseline(workspace)
    return [outcome for outcome in outcomes if not baseline.accepts(outcome)]
