"""What git must not see."""

from __future__ import annotations

from collections.abc import Iterator

from pi_memlint import paths
from pi_memlint.edits.ignore_files import (
    append_rules,
    ignore_file_for,
    probe_for,
    read_text,
    rule_for,
)
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import StoreContent, Workspace
from pi_memlint.model import REDACTED, Problem, Severity, as_one, safe_fix
from pi_memlint.rules.scopes import Run, file_rule, repository_rule, store_rule
from pi_memlint.stores.layout import CREDENTIALS, DATABASE, RUNTIME_PATHS, Layout

_DAILY_LOG = "git tracks a daily log"


@repository_rule()
def ignore_missing(workspace: Workspace, run: Run) -> Iterator[Problem]:
    for layout in workspace.layouts:
        for path, is_personal in _unignored_private_paths(run, layout).items():
            if is_personal:
                fault = "is ignored only by a personal rule, which teammates do not have"
                yield _missing_rule(run, layout, path, fault, "warning")
            else:
                yield _missing_rule(run, layout, path, "is private, but git does not ignore it")


@store_rule(id="ignore-missing", always=True)
def runtime_file_exposed(content: StoreContent, run: Run) -> Iterator[Problem]:
    for path in _exposed_runtime_paths(run, content):
        if path not in _unignored_private_paths(run, content.layout):
            what = "private" if path.endswith("/") else "a runtime file"
            fault = f"is {what}, and git does not ignore it"
            yield _missing_rule(run, content.layout, path, fault, "warning")


@file_rule()
def private_file_tracked(file: MemoryFile, run: Run) -> Iterator[Problem]:
    path = file.path
    if file.blob is None or (file.is_for_git and (file.name != ".gitkeep" or file.blob.is_empty)):
        return
    what = file.layout.never_shared(path)
    if file.blob.is_gitlink and file.store and not _is_submodule(run, path):
        what = "the store's embedded repository"
    if what:
        advice = f"Run `git rm --cached {run.argument(path)}`; the file stays on disk."
        if what == CREDENTIALS:
            advice = f"Rotate the credentials if this was ever pushed. {advice}"
        yield Problem(path, f"git tracks {what}", advice)
    elif file.is_past and _is_pis_daily_log(file) and not run.record.covers(file):
        yield _doubtful(run, path, _DAILY_LOG)


@store_rule(id="private-file-tracked", always=True)
def tracked_against_a_rule(content: StoreContent, run: Run) -> Iterator[Problem]:
    """Memory that may be tracked by mistake, once for each ignore rule or folder of daily logs."""
    files = [f for f in content.files if f.tracked and not (f.is_for_git or f.never_shared)]
    if not (files and run.view.ignores):
        return
    by_cause: dict[object, list[Problem]] = {}
    for file, rule in zip(files, run.view.ignores.rules(f.path for f in files), strict=True):
        if _is_pis_daily_log(file):
            cause, message = file.daily_folder, _DAILY_LOG
        elif rule and rule.ignores:
            message = f"git tracks this file although {run.shown(rule.source)} ignores it"
            cause = repr(rule)
        else:
            continue
        if not run.record.covers(file):
            by_cause.setdefault(cause, []).append(_doubtful(run, file.path, message))
    yield from map(as_one, by_cause.values())


def _is_pis_daily_log(file: MemoryFile) -> bool:
    return bool(file.daily_folder) and not file.is_another_agents


def _doubtful(run: Run, path: str, message: str) -> Problem:
    argument = run.argument(path)
    advice = (
        f"Run `pi-memlint unshare {argument}`, or `pi-memlint share {argument}` if it is meant."
    )
    return Problem(path, message, advice, severity="warning", agent_help="Tell the user.")


def _is_submodule(run: Run, path: str) -> bool:
    declared = read_text(run.view, ".gitmodules").split("\n")
    return any(
        line.replace(" ", "").strip() == f"path={path.replace(' ', '')}" for line in declared
    )


def _unignored_private_paths(run: Run, layout: Layout) -> dict[str, bool]:
    """Piagent's private paths that no shared rule ignores, and whether a personal one does."""
    view, private = run.view, []
    if view.ignores is None or not layout.is_piagent:
        return {}
    for place in dict.fromkeys(layout.private_by_default()):
        path = view.real_path(place)
        may_be_shared = place in layout.personal_files
        if path and not (may_be_shared and (path in view.tracked or path in run.record)):
            private.append(path)
    view.ignores.rules(map(probe_for, private))
    return {
        path: view.is_ignored(probe_for(path))
        for path in private
        if not view.ignores.ignores_for_everyone(probe_for(path))
    }


def _exposed_runtime_paths(run: Run, content: StoreContent) -> list[str]:
    """The runtime files that git would add, or their folder where all of that is private."""
    store = content.store
    folders = [
        f"{store.local}/",
        *(paths.join(store.folder, p) for p in RUNTIME_PATHS if p.endswith("/")),
    ]
    folders = [f"{store.folder}/"] if store.writer.in_git == "never" else folders
    exposed = [
        next((folder for folder in folders if file.path.startswith(folder)), file.path)
        for file in content.files
        if not file.tracked
        and file.never_shared
        and not file.is_for_git
        and run.view.ignores
        and not run.view.is_ignored(file.path)
    ]
    return list(dict.fromkeys(exposed))


def _missing_rule(
    run: Run,
    layout: Layout,
    path: str,
    fault: str,
    severity: Severity | None = None,
) -> Problem:
    ignore_file, shown = ignore_file_for(layout, path), run.redactor.mask(path)
    line = rule_for(ignore_file, shown)
    if (database := DATABASE.search(path)) and path not in layout.private_by_default():
        # The ignore file is public, and the database's name may not be.
        line = f"{rule_for(ignore_file, paths.parent(path))}/*{database[1]}*"
    overruling = run.view.ignores and run.view.ignores.rule(probe_for(path))
    if overruling and not overruling.is_personal and len(overruling.source) > len(ignore_file):
        advice = f"Remove the line that un-ignores it from {overruling.source}."
        return Problem(ignore_file, f"{shown} {fault}", advice, identity=shown, severity=severity)
    return Problem(
        ignore_file,
        f"{shown} {fault}",
        f"Add the line `{line}` to {ignore_file}.",
        identity=shown,
        severity=severity,
        fix=None if REDACTED in shown else safe_fix(append_rules(run.view, ignore_file, line)),
    )
