"""What git must not see."""

from collections.abc import Iterator

from pi_memlint import paths
from pi_memlint.checks.scopes import rule
from pi_memlint.edits.ignore_files import (
    append_rules,
    ignore_file_for,
    ignore_text,
    probe_for,
    rule_for,
)
from pi_memlint.git.ignores import Ignores
from pi_memlint.git.tree import EMPTY_BLOBS, GITLINK_MODE
from pi_memlint.memory.workspace import StoreContent, Workspace
from pi_memlint.model import REDACTED, Problem, Severity, safe_fix
from pi_memlint.records.review import Record
from pi_memlint.stores.layout import CREDENTIALS, DATABASE, GIT_HOUSEKEEPING, RUNTIME_PATHS, Layout


@rule
def ignore_missing(workspace: Workspace) -> Iterator[Problem]:
    if (ignores := workspace.view.ignores) is None:
        return
    reported: list[str] = []
    for layout in workspace.layouts:
        private = list(_private_paths(workspace, layout)) if layout.is_piagent else []
        ignores.ask_ahead(list(map(probe_for, private)))
        for path in private:
            probe = probe_for(path)
            if ignores.ignores_for_everyone(probe):
                continue
            reported.append(path)
            if ignores.ignores(probe):
                fault = "is ignored only by a personal rule, which teammates do not have"
                yield _missing_rule(workspace, ignores, layout, path, fault, "warning")
            else:
                yield _missing_rule(
                    workspace, ignores, layout, path, "is private, but git does not ignore it"
                )
    for content in workspace.stores:
        for path in _exposed_runtime_paths(workspace, ignores, content):
            if path not in reported:
                fault = "is a runtime file, and git does not ignore it"
                yield _missing_rule(workspace, ignores, content.layout, path, fault, "warning")


@rule
def private_file_tracked(workspace: Workspace) -> Iterator[Problem]:
    tracked, record = workspace.view.tracked, Record(workspace)
    if ignores := workspace.view.ignores:
        ignores.ask_ahead([path for path, file in workspace.files.items() if file.store])
    for layout in workspace.layouts:
        for path in tracked.under(layout.roots()):
            mode, object_id = tracked.mode(path), tracked.object_id(path)
            file = workspace.files.get(path)
            if problem := tracking_problem(workspace, layout, path, mode, object_id):
                yield problem
            elif file is None or file.store is None or path in record or file.is_for_git:
                continue
            elif file.role == "log":
                yield _doubtful(workspace, path, "git tracks a daily log")
            elif workspace.view.is_ignored(path):
                yield _doubtful(workspace, path, "git tracks this file although a rule ignores it")


def tracking_problem(
    workspace: Workspace, layout: Layout, path: str, mode: str, object_id: str
) -> Problem | None:
    """The error in tracking `path`, which can be told from the path alone."""
    what = layout.never_shared(path)
    if mode == GITLINK_MODE and layout.store_of(path) and not _is_submodule(workspace, path):
        what = "the store's embedded repository"
    name = paths.name_of(path)
    is_for_git = name in GIT_HOUSEKEEPING and (name != ".gitkeep" or object_id in EMPTY_BLOBS)
    if what is None or is_for_git or workspace.settings.excludes(path):
        return None
    advice = f"Run `git rm --cached {workspace.argument(path)}`; the file stays on disk."
    if what == CREDENTIALS:
        advice = f"Rotate the credentials if this was ever pushed. {advice}"
    return Problem(path, f"git tracks {what}", advice)


def _doubtful(workspace: Workspace, path: str, message: str) -> Problem:
    argument = workspace.argument(path)
    advice = (
        f"Run `pi-memlint unshare {argument}`, or `pi-memlint share {argument}` if it is meant."
    )
    return Problem(path, message, advice, severity="warning")


def _is_submodule(workspace: Workspace, path: str) -> bool:
    declared = ignore_text(workspace.view, ".gitmodules").split("\n")
    return any(
        line.replace(" ", "").strip() == f"path={path.replace(' ', '')}" for line in declared
    )


def _private_paths(workspace: Workspace, layout: Layout) -> Iterator[str]:
    record = Record(workspace)
    for place in dict.fromkeys(layout.private_by_default()):
        path = workspace.real_path(place)
        may_be_shared = place in (layout.handbook, layout.summary)
        if path and not (may_be_shared and (path in workspace.view.tracked or path in record)):
            yield path


def _exposed_runtime_paths(
    workspace: Workspace, ignores: Ignores, content: StoreContent
) -> list[str]:
    """Each once: its folder where the whole folder is private."""
    store = content.store
    folders = [
        f"{store.local}/",
        *(paths.join(store.folder, p) for p in RUNTIME_PATHS if p.endswith("/")),
    ]
    exposed = [
        next((folder for folder in folders if file.path.startswith(folder)), file.path)
        for file in content.files
        if not file.tracked
        and content.layout.never_shared(file.place)
        and not file.is_for_git
        and not ignores.ignores(file.path)
    ]
    return list(dict.fromkeys(exposed))


def _missing_rule(
    workspace: Workspace,
    ignores: Ignores,
    layout: Layout,
    path: str,
    fault: str,
    severity: Severity | None = None,
) -> Problem:
    ignore_file, shown = ignore_file_for(layout, path), workspace.analyser.mask_name(path)
    line = rule_for(ignore_file, shown)
    if (database := DATABASE.search(path)) and path not in layout.private_by_default():
        # The ignore file is public, and the database's name may not be.
        line = f"{rule_for(ignore_file, paths.parent(path))}/*{database[1]}*"
    overruling = ignores.rule(probe_for(path))
    if overruling and not overruling.is_personal and len(overruling.source) > len(ignore_file):
        advice = f"Remove the line that un-ignores it from {overruling.source}."
        return Problem(ignore_file, f"{shown} {fault}", advice, identity=shown, severity=severity)
    return Problem(
        ignore_file,
        f"{shown} {fault}",
        f"Add the line `{line}` to {ignore_file}.",
        identity=shown,
        severity=severity,
        fix=None
        if REDACTED in shown
        else safe_fix(append_rules(workspace.view, ignore_file, line)),
    )
