"""Drafts the baselines that accept today's findings."""

from pi_memlint import paths
from pi_memlint.engine.outcomes import Outcome, members_of
from pi_memlint.engine.runner import Selection
from pi_memlint.records.baseline import (
    BASELINE,
    NEVER_ACCEPTED,
    Baseline,
    baseline_bytes,
    baseline_item,
)
from pi_memlint.records.format1 import Item
from pi_memlint.repair.draft import Draft


def accept_all(draft: Draft) -> tuple[list[Outcome], int]:
    """Returns the findings that are accepted now, and the number of earlier ones that are gone."""
    engine, view = draft.engine, draft.base.view
    baseline = Baseline(view, engine.state_folder)
    outcomes = engine.find(draft.base, Selection(ignore=NEVER_ACCEPTED, use_baseline=False))
    private, public = set[Item](), set[Item]()
    for outcome in outcomes:
        items = private if view.is_private(outcome.problem.path) else public
        # A teammate's older release knows a group only by its members.
        for found in (outcome, *members_of(outcome, draft.run)):
            shown = engine.redactor.mask(found.problem.path)
            items.add(baseline_item(shown, found.rule, found.fingerprint))
    if public or view.has(BASELINE):
        draft.put(BASELINE, baseline_bytes(public))
    private_file = paths.from_native(baseline.private_path)
    draft.put(private_file, baseline_bytes(private) if private else None, 0o600)
    return outcomes, len((baseline.committed - public) | (baseline.private - private))
