"""Judges the commit being made: it is blocked for what it causes, and for secrets."""

from collections.abc import Callable, Collection
from contextlib import suppress

from pi_memlint import paths
from pi_memlint.config.settings import CONFIG_FILES
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.errors import UnreadableError, UserError
from pi_memlint.git.repository import Repository, StagedChange
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import RANK
from pi_memlint.stores.writers import MARKERS

CheckParent = Callable[[str, Collection[str]], list[Outcome]]
"""Runs some rules on a parent of the commit."""

_ALWAYS_SHOWN = ("overwritten-memory",)
_RELEVANT_NAMES = (*MARKERS, ".gitignore", ".gitmodules", "AGENTS.md", *CONFIG_FILES)


def as_on_commit(
    workspace: Workspace,
    repository: Repository,
    outcomes: list[Outcome],
    fail_on: str,
    check_parent: CheckParent,
) -> list[Outcome]:
    """Lower and fold what is private, and what the commit's parents already have."""
    view = workspace.view
    tracked = [outcome for outcome in outcomes if not view.is_private(outcome.problem.path)]
    inherited = _inherited(workspace, repository, tracked, check_parent)
    judged = []
    for outcome in outcomes:
        if view.is_private(outcome.problem.path) or outcome.fingerprint in inherited:
            is_lowered = outcome.severity == "error" and outcome.rule != "secret"
            severity = "warning" if is_lowered else outcome.severity
            is_shown = (
                RANK[severity] >= min(RANK[fail_on], RANK["error"]) or outcome.rule in _ALWAYS_SHOWN
            )
            outcome = outcome._replace(severity=severity, folded=not is_shown)
        judged.append(outcome if outcome.folded else _with_staging_hint(workspace, outcome))
    return judged


def _with_staging_hint(workspace: Workspace, outcome: Outcome) -> Outcome:
    """Say so if the file on disk differs: whoever just mended it would see the finding again."""
    file, problem = outcome.file, outcome.problem
    with suppress(UnreadableError):
        if file and file.tracked and file.source and outcome.severity == "error":
            on_disk = workspace.view.disk.read(file.path)
            if on_disk.replace(b"\r", b"") != file.data.replace(b"\r", b""):
                hint = "This is the staged copy; if the file on disk is mended, `git add` it."
                return outcome._replace(problem=problem._replace(help=f"{hint} {problem.help}"))
    return outcome


def _inherited(
    workspace: Workspace, repository: Repository, outcomes: list[Outcome], check_parent: CheckParent
) -> set[str]:
    """The fingerprints of those outcomes that a parent has too. None with nothing staged."""
    if not (outcomes and repository.staged):
        return set()
    if not any(_may_matter(workspace, change) for change in repository.staged):
        return {outcome.fingerprint for outcome in outcomes}
    earlier: dict[str, int] = {}
    for parent in repository.parents_to_be():
        # A damaged record in a parent must not block the commit that mends it.
        with suppress(UserError):
            for found in check_parent(parent, {outcome.rule for outcome in outcomes}):
                rank = max(RANK[found.severity], earlier.get(found.fingerprint, -1))
                earlier[found.fingerprint] = rank
    return {o.fingerprint for o in outcomes if earlier.get(o.fingerprint, -1) >= RANK[o.severity]}


def _may_matter(workspace: Workspace, change: StagedChange) -> bool:
    """Whether a change can cause a finding. Adding or editing a file that no rule reads cannot."""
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
