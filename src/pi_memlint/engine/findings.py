"""Builds the findings that are reported: masked, and with the edits of their fixes."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Literal

from pi_memlint.edits.planning import Marks, can_change, in_order, source_at, survives_saving
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Change, Edit, Finding, Region, Related, TextEdit
from pi_memlint.rules.scopes import Run
from pi_memlint.text import Lines


def findings_of(
    outcomes: Iterable[Outcome],
    workspace: Workspace,
    run: Run,
    *,
    with_edits: bool = False,
    since: str | None = None,
) -> tuple[Finding, ...]:
    """The outcomes as reports give them, sorted by their places.

    Each names the changes to the code that caused it, of those `since` a commit.
    """
    findings, marks = [], Marks(workspace)
    for outcome in outcomes:
        edits: tuple[TextEdit, ...] = ()
        if with_edits and (fix := outcome.problem.fix):
            edits = _text_edits(marks.fill_in(workspace, fix.plan(True)), workspace, run)
        finding = _finding(outcome, edits, run)
        causes = _causes(outcome, finding, since, run) if since and not outcome.folded else ()
        findings.append(finding._replace(related=tuple(causes)))
    return tuple(sorted(findings, key=lambda f: (f.path, f.region, f.rule)))


def _finding(outcome: Outcome, edits: tuple[TextEdit, ...], run: Run) -> Finding:
    problem, file, mask = outcome.problem, outcome.file, run.redactor.mask
    region, excerpt = Region(), None
    if file and problem.span:
        region = file.lines.region(problem.span)
        excerpt = None if outcome.folded else run.redactor.excerpt(file, problem.span)
    fix: Literal["safe", "unsafe"] | None = None
    if problem.fix and (file is None or file.source is None or survives_saving(file)):
        fix = "safe" if problem.fix.safe else "unsafe"
    return Finding(
        outcome.rule,
        outcome.severity,
        mask(run.shown(problem.path)),
        *region,
        message=mask(problem.message),
        help=mask(problem.help),
        fingerprint=outcome.fingerprint,
        commit=outcome.commit,
        edits=edits,
        fix=fix,
        excerpt=excerpt,
        folded=outcome.folded,
    )


def _causes(outcome: Outcome, finding: Finding, since: str, run: Run) -> Iterable[Related]:
    problem, mask, found = outcome.problem, run.redactor.mask, {}
    if not (problem.evidence and (causes := run.history.causes)):
        return ()
    for member in problem.each():
        is_new = member.is_staged or run.view.moment != "staged"
        if is_new and member.evidence and (place := causes.changed_line(since, member.evidence)):
            message = f"this makes {finding.path}:{finding.line} untrue: {mask(member.message)}"
            found[place] = Related(mask(run.shown(place[0])), place[1], message)
    return found.values()


def _text_edits(changes: Sequence[Change], workspace: Workspace, run: Run) -> tuple[TextEdit, ...]:
    """A fix as edits for another program to make; none, unless they are all of it and no secret."""
    edits = [change for change in dict.fromkeys(changes) if isinstance(change, Edit)]
    if len(edits) < len(set(changes)) or not all(can_change(workspace, edit) for edit in edits):
        return ()
    found = []
    for path, of_file in groupby(sorted(edits, key=lambda e: e.path), key=lambda e: e.path):
        source, file = source_at(workspace, path), workspace.files.get(path)
        if source is None or run.redactor.mask(path) != path:
            return ()
        lines = file.lines if file else Lines(source.text)
        for _, span, text in in_order(source.text, of_file):
            if run.redactor.mask(text) != text:
                return ()
            text = text.replace("\n", source.newline)
            found.append(TextEdit(run.shown(path), *lines.region(span), text))
    return tuple(found)
