"""`pi-memlint baseline`."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator

from pi_memlint import paths
from pi_memlint.cli.options import add_common, add_global, open_linter
from pi_memlint.cli.writing import staging_advice, write_draft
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
from pi_memlint.text import plural

EXAMPLES = """
  pi-memlint baseline             Accept what is found today, and drop what has been fixed
  pi-memlint check --no-baseline  See the accepted findings again
"""


def configure(parser: ArgumentParser) -> None:
    add_global(parser)
    add_common(parser)


def execute(options: Namespace) -> int:
    with open_linter(options) as linter:
        draft = Draft(linter, linter.open())
        baseline = Baseline(draft.base.view, linter.state_folder)
        outcomes = linter.find(draft.base, Selection(ignore=NEVER_ACCEPTED, use_baseline=False))
        private, public = set[Item](), set[Item]()
        counts = Counter[bool]()
        for outcome in outcomes:
            path = outcome.problem.path
            is_private = draft.base.view.is_private(path)
            counts[is_private] += 1
            # A teammate's older release knows a group only by its members.
            for found in (outcome, *members_of(outcome, draft.run)):
                shown = linter.redactor.mask(found.problem.path)
                item = baseline_item(shown, found.rule, found.fingerprint)
                (private if is_private else public).add(item)
        if public or draft.base.view.has(BASELINE):
            draft.put(BASELINE, baseline_bytes(public))
        private_file = paths.from_native(baseline.private_path)
        draft.put(private_file, baseline_bytes(private) if private else None, 0o600)
        dropped = (baseline.committed - public) | (baseline.private - private)
        said = [*_counts(counts[False], counts[True], len(dropped)), *_cautions(outcomes)]
        write_draft(draft, options, *said, *staging_advice(draft))
    return 0


def _counts(public: int, private: int, dropped: int) -> list[str]:
    sentences = (
        (public, f"Accepted {{}} in {BASELINE}."),
        (private, "Accepted {} in private files, on this machine only."),
        (dropped, "Dropped {}, now fixed."),
    )
    said = [sentence.format(plural(count, "finding")) for count, sentence in sentences if count]
    return said or ["There is nothing to accept."]


def _cautions(outcomes: list[Outcome]) -> Iterator[str]:
    """Warnings about accepted findings that let text be published."""
    secrets = [outcome for outcome in outcomes if outcome.rule == "secret"]
    if secrets:
        yield f"That includes {plural(len(secrets), 'secret')}, which you should still rotate."
    if tracked := sum(bool(outcome.file and outcome.file.tracked) for outcome in secrets):
        yield (
            f"Warning: the hooks will now let {plural(tracked, 'secret')} be committed and pushed. "
            "If it is not public yet, run `pi-memlint undo`, then `pi-memlint fix --unsafe`."
        )
    if unread := {o.problem.path for o in outcomes if o.rule == "unreviewed-share"}:
        yield f"Warning: this waives the review of {plural(len(unread), 'tracked file')}."
