"""The checks that end in a report: of a view, of the commit being made, and of past commits."""

from collections.abc import Sequence

from pi_memlint.engine.commit_scan import HISTORY_RULES, CommitScan, Progress
from pi_memlint.engine.core import EVERYTHING, Engine, Proposal, Revision, Target
from pi_memlint.engine.findings import findings_of
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.engine.pushed import PUSH_RULE, unreviewed_in_tips
from pi_memlint.engine.runner import Selection
from pi_memlint.engine.staged import StagedCommit
from pi_memlint.errors import UserError
from pi_memlint.git.revisions import newest_of
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Report


def check(
    engine: Engine, target: Target, selection: Selection, proposed: Proposal, *, with_edits: bool
) -> Report:
    """Judge a view. With files `proposed` in it, the report is on those alone."""
    workspace = engine.open(target, proposed=proposed)
    selection = selection._replace(files=proposed.keys()) if proposed else selection
    if target == "staged":
        commit = StagedCommit(engine, workspace, engine.git("--staged"))
        workspace.notes += engine.keep(commit.on_disk)
        outcomes = commit.outcomes(selection)
        workspace.notes += commit.notes()
    else:
        outcomes = engine.find(workspace, selection)
    return report_on(engine, workspace, outcomes, selection, with_edits=with_edits)


def check_commits(
    engine: Engine,
    revisions: Sequence[str],
    selection: Selection,
    progress: Progress,
    *,
    is_push: bool,
) -> Report:
    """Look for what the commits that `git log` selects with `revisions` brought in."""
    possible = [*HISTORY_RULES, PUSH_RULE] if is_push else HISTORY_RULES
    if selection.select and set(selection.select).isdisjoint(possible):
        raise UserError(f"history is checked only for {' and '.join(possible)}; select one.")
    repository, covers = engine.git("checking history"), engine.location.covers
    today = Revision(newest_of(repository, revisions)) if repository.bare else None
    workspace = engine.open(today or "working")
    run, settings = engine.run_on(workspace), workspace.settings
    rules = selection.rules(settings)
    scan = CommitScan(workspace, run, repository, rules, engine.analyser_for(settings))
    outcomes = [o for o in scan.run(revisions, progress) if covers(o.problem.path)]
    outcomes = engine.unaccepted(workspace, outcomes) if selection.use_baseline else outcomes
    if is_push and PUSH_RULE in rules:
        outcomes += unreviewed_in_tips(engine, repository, revisions)
    findings = findings_of(outcomes, workspace, run)
    return Report(findings, sum(map(covers, scan.paths)), (), selection.fail_on or settings.fail_on)


def report_on(
    engine: Engine,
    workspace: Workspace,
    outcomes: list[Outcome],
    selection: Selection = EVERYTHING,
    *,
    with_edits: bool = False,
) -> Report:
    """The report on those of the outcomes that are about what the user named."""
    location, files = engine.location, list(workspace.files.values())
    if selection.files is not None:
        location = location._replace(scope=list(selection.files))
    if location.scope:
        covers = location.covers
        files = [file for file in files if covers(file.path) or covers(file.place)]
        outcomes = [
            o for o in outcomes if covers(o.problem.path) or (o.file and covers(o.file.place))
        ]
    run, notes = engine.run_on(workspace), list(workspace.notes)
    findings = findings_of(outcomes, workspace, run, with_edits=with_edits)
    if engine.repository and engine.repository.gaps:
        unknown = ", or ".join(sorted(engine.repository.gaps))
        notes.append(f"this damaged or partial clone lacks the history that tells {unknown}.")
    if workspace.view.moment != "staged":  # The hook would repeat these on every commit.
        for cause in sorted(run.history.unknown):
            notes.append(f"{cause}, so not all that notes say of the code is checked.")
        places = (path for file in files for path in (file.path, file.place))
        notes += location.where_nothing_was_found(places, bool(workspace.stores))
    return Report(
        findings,
        len(files),
        tuple(map(engine.redactor.mask, notes)),
        selection.fail_on or workspace.settings.fail_on,
        tuple(selection.select),
    )
