"""`pi-memlint baseline`."""

from argparse import ArgumentParser, Namespace

from pi_memlint import paths
from pi_memlint.cli.options import add_common, open_session
from pi_memlint.cli.writing import commit_draft, staging_advice
from pi_memlint.engine.baseline import BASELINE, NEVER_ACCEPTED, Baseline, baseline_bytes
from pi_memlint.engine.run import Selection, evaluate
from pi_memlint.repair.draft import Draft
from pi_memlint.text import plural

EXAMPLES = """
  pi-memlint baseline             Accept what is found today, and drop what has been fixed
  pi-memlint check --no-baseline  See the accepted findings again
"""


def configure(parser: ArgumentParser) -> None:
    add_common(parser)


def execute(options: Namespace) -> int:
    with open_session(options) as session:
        draft = Draft(session, session.working_tree())
        baseline = Baseline(draft.base)
        outcomes = evaluate(draft.base, Selection(ignore=NEVER_ACCEPTED, use_baseline=False))
        private = {baseline.item(outcome) for outcome in outcomes if baseline.is_private(outcome)}
        public = {baseline.item(outcome) for outcome in outcomes} - private
        if public or draft.base.view.has(BASELINE):
            draft.put(BASELINE, baseline_bytes(public))
        draft.put(
            paths.from_native(baseline.private_path),
            baseline_bytes(private) if private else None,
            0o600,
        )
        said = [f"Accepted {plural(len(public), 'finding')} in {BASELINE}."] * bool(public)
        said += [
            f"Accepted {plural(len(private), 'finding')} in private files, on this machine only."
        ] * bool(private)
        if dropped := len((baseline.committed - public) | (baseline.private - private)):
            said.append(
                f"Dropped {plural(dropped, 'finding')} that no longer occur{'s' * (dropped == 1)}."
            )
        if secrets := sum(outcome.rule == "secret" for outcome in outcomes):
            said.append(
                f"That includes {plural(secrets, 'secret')}, which you should still rotate."
            )
        commit_draft(
            session,
            draft,
            "baseline",
            *(said or ["There is nothing to accept."]),
            *staging_advice(draft),
        )
    return 0
