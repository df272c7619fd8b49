"""Judges the commit being made: it is blocked for what it causes, and for secrets."""

from contextlib import suppress

from pi_memlint import paths
from pi_memlint.config.settings import CONFIG_FILES
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.engine.runner import run_rules
from pi_memlint.errors import UnreadableError, UserError
from pi_memlint.git.repository import Repository, StagedChange
from pi_memlint.linter import Session
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import RANK
from pi_memlint.views.view import before_staging

_ALWAYS_SHOWN = ("overwritten-memory",)
_RELEVANT_NAMES = (".pi", ".claude", ".gitignore", ".gitmodules", "AGENTS.md", *CONFIG_FILES)


def as_on_commit(
    session: Session,
    workspace: Workspace,
    repository: Repository,
    outcomes: list[Outcome],
    fail_on: str,
) -> list[Outcome]:
    """Lower and fold what is private, and what the commit's parents already have."""
    view = workspace.view
    tracked = [outcome for outcome in outcomes if not view.is_private(outcome.problem.path)]
    inherited = _inherited(session, workspace, repository, tracked) if repository.staged else set()
    judged = []
    for outcome in outcomes:
        if view.is_private(outcome.problem.path) or outcome.fingerprint in inherited:
            severity = (
                "warning"
                if outcome.severity == "error" and outcome.rule != "secret"
                else outcome.severity
            )
            is_shown = (
                RANK[severity] >= min(RANK[fail_on], RANK["error"]) or outcome.rule in _ALWAYS_SHOWN
            )
            outcome = outcome._replace(severity=severity, folded=not is_shown)
        judged.append(outcome if outcome.folded else _with_staging_hint(workspace, outcome))
    return judged


def _with_staging_hint(workspace: Workspace, outcome: Outcome) -> Outcome:
    """Someone who has just mended the file would otherwise see the same finding again."""
    file, problem = outcome.file, outcome.problem
    with suppress(UnreadableError):
        if file and file.tracked and file.source and outcome.severity == "error":
            on_disk = workspace.view.disk.read(file.path)
            if on_disk.replace(b"\r", b"") != file.data.replace(b"\r", b""):
                hint = "This is the staged copy; if the file on disk is mended, `git add` it."
                return outcome._replace(problem=problem._replace(help=f"{hint} {problem.help}"))
    return outcome


def _inherited(
    session: Session, workspace: Workspace, repository: Repository, outcomes: list[Outcome]
) -> set[str]:
    if not outcomes or not any(_may_matter(workspace, change) for change in repository.staged):
        return {outcome.fingerprint for outcome in outcomes}
    earlier: dict[str, int] = {}
    for parent in repository.parents_to_be():
        # A damaged record in a parent must not block the commit that mends it.
        with suppress(UserError):
            past = _parent(session, workspace, repository, parent)
            rules = {o.rule for o in outcomes if not _is_switched_on(past, workspace, o.rule)}
            for found in run_rules(past, rules):
                rank = max(RANK[found.severity], earlier.get(found.fingerprint, -1))
                earlier[found.fingerprint] = rank
    return {o.fingerprint for o in outcomes if earlier.get(o.fingerprint, -1) >= RANK[o.severity]}


def _parent(
    session: Session, workspace: Workspace, repository: Repository, parent: str
) -> Workspace:
    """Under its own configuration: a commit that tightens a limit causes the errors it brings."""
    view = before_staging(repository, parent)
    if any(change.path in CONFIG_FILES for change in repository.staged):
        with suppress(UserError):
            return session.open(view)
    return session.reopen(workspace, view, same_layouts=False)


def _is_switched_on(past: Workspace, present: Workspace, rule: str) -> bool:
    return past.settings.rules.get(rule) == "off" and present.settings.rules.get(rule) != "off"


def _may_matter(workspace: Workspace, change: StagedChange) -> bool:
    """Adding or editing a file that no rule reads cannot cause a finding."""
    path = change.path
    if change.status not in "AM" or path in workspace.files or path.startswith(".pi-memlint"):
        return True
    if (
        any(part in _RELEVANT_NAMES for part in path.split("/"))
        or workspace.view.kind(path) != "file"
    ):
        return True
    return any(
        layout.store_of(path) or paths.is_within(path, layout.setting("techStack", "manifest"))
        for layout in workspace.all_layouts
    )
