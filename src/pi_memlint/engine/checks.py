"""Checks a view, or the commit being made, and reports on it."""

from pi_memlint.engine.core import EVERYTHING, Engine, Proposal, Target
from pi_memlint.engine.findings import findings_of
from pi_memlint.engine.outcomes import Outcome, with_crowds_as_one
from pi_memlint.engine.runner import Selection
from pi_memlint.engine.since import merge_base, new_since
from pi_memlint.engine.staged import StagedCommit
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Report
from pi_memlint.rules.evidence import CHANGED_EVIDENCE


def check(
    engine: Engine,
    target: Target,
    selection: Selection,
    proposed: Proposal,
    *,
    since: str | None,
    with_edits: bool,
) -> Report:
    """Judge a view. With files `proposed` in it, the report is on those alone."""
    base = None if since is None else merge_base(engine.git("--since"), since)
    workspace = engine.open(target, proposed=proposed)
    selection = selection._replace(files=proposed.keys()) if proposed else selection
    if target == "staged":
        commit = StagedCommit(engine, workspace, engine.git("--staged"))
        workspace.notices += engine.record_private_notes(commit.on_disk)
        outcomes, base = commit.outcomes(selection), workspace.view.commit
        workspace.notices += commit.notices()
    else:
        outcomes = engine.find(workspace, selection._replace(since=base))
        outcomes = new_since(engine, workspace, outcomes, base) if base else outcomes
    return report_on(engine, workspace, outcomes, selection, with_edits=with_edits, since=base)


def report_on(
    engine: Engine,
    workspace: Workspace,
    outcomes: list[Outcome],
    selection: Selection = EVERYTHING,
    *,
    with_edits: bool = False,
    since: str | None = None,
) -> Report:
    """The report on those of the outcomes that are about what the user named."""
    location, files = engine.location, list(workspace.files.values())
    if selection.files is not None:
        location = location._replace(scope=list(selection.files))
    if location.scope or location.left_out:
        covers = location.covers
        files = [file for file in files if covers(file.path) or covers(file.place)]
        outcomes = [
            o for o in outcomes if covers(o.problem.path) or (o.file and covers(o.file.place))
        ]
    run, notices = engine.run_on(workspace), list(workspace.notices)
    outcomes = with_crowds_as_one(outcomes)
    findings = findings_of(outcomes, workspace, run, with_edits=with_edits, since=since)
    notices += notices_on_the_clone(engine)
    if workspace.view.moment != "staged":  # The hook would repeat these on every commit.
        for cause in sorted(run.history.unknown):
            notices.append(f"{cause}, so not all that notes say of the code is checked.")
        places = (path for file in files for path in (file.path, file.place))
        has_instructions = bool(workspace.with_role("instructions"))
        has_stores = bool(workspace.stores) or any(o.rule == "lost-notes" for o in outcomes)
        notices += location.where_nothing_was_found(places, has_stores, has_instructions)
    return Report(
        findings,
        len(files),
        tuple(map(engine.redactor.mask, notices)),
        selection.fail_on or workspace.settings.fail_on,
        (*selection.select, *([CHANGED_EVIDENCE] if workspace.view.moment == "staged" else [])),
    )


def notices_on_the_clone(engine: Engine) -> list[str]:
    """What git could not answer for want of objects. No commit of the user's changes that."""
    gaps = sorted(engine.repository.gaps) if engine.repository else []
    notice = f"this damaged or partial clone lacks the history that tells {', or '.join(gaps)}."
    return [notice] if gaps else []
