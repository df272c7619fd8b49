"""Installs and removes the hooks, in the place that their manager will not overwrite."""

import os
from collections.abc import Iterator

from pi_memlint import paths
from pi_memlint.git.repository import Repository
from pi_memlint.hooks import lefthook, pre_commit, prek
from pi_memlint.hooks.managers import (
    RUN_INIT,
    Manager,
    generator_of,
    hook_statuses,
    husky_folder,
    is_prek_without_hooks,
    runner_of,
    runners_file,
)
from pi_memlint.hooks.scripts import (
    add_to_script,
    by_hand,
    give_way_to_legacy,
    read_script,
    remove_from_script,
)
from pi_memlint.hooks.stages import STAGES, hooks_folder, remember_path
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.writer import DiskWriter


def draft_hooks(
    draft: Draft, repository: Repository, manager: Manager, pin: pre_commit.Pin | None
) -> list[str]:
    """Draft both hooks, and say what was done or has to be done by hand."""
    view = draft.base.view
    if manager == "pre-commit":
        # Pre-commit would go on running a script that it replaces, and so run us twice.
        is_taking_over = not repository.output("config", "core.hooksPath")
        add = prek.add if runners_file(repository, view) == prek.CONFIG else pre_commit.add
        said = [add(draft, pin)]
        said += _remove_scripts(draft, hooks_folder(repository)) if is_taking_over else []
    elif manager == "lefthook":
        said = [lefthook.add(draft, lefthook.configuration(view) or "lefthook.yml")]
    elif manager == "husky":
        folder = husky_folder(repository, view) or ""
        said = [
            add_to_script(draft, os.path.join(folder, s.name), s, is_sourced=True) for s in STAGES
        ]
    else:
        said = list(_plain_hooks(draft, repository))
    draft.settle()
    return said


def activate(
    draft: Draft, repository: Repository, manager: Manager, writer: DiskWriter
) -> list[str]:
    """Once the draft is written, run the manager's installer. Says which hooks would now run."""
    remember_path(repository)
    if manager == "pre-commit":
        runner = runner_of(repository, draft.workspace.view)
        if problems := pre_commit.install_stages(repository, writer, runner):
            return problems
    scripts = (read_script(os.path.join(hooks_folder(repository), stage.name)) for stage in STAGES)
    if manager == "lefthook" and "lefthook" in map(generator_of, scripts):
        lefthook.regenerate(repository, writer)
    idle = [state for state in hook_statuses(repository, draft.workspace.view) if not state.runs]
    if not idle:
        return ["Every commit and push is now checked."]
    if not any(state.is_sure for state in idle):
        return [
            f"Not installed for sure: the {s.stage} check is in place, but {s.problem}."
            for s in idle
        ]
    idle = [state for state in idle if state.is_sure]
    names = " and ".join(state.stage for state in idle)
    advice = "" if str(idle[0].problem).endswith(RUN_INIT) else f"; {idle[0].problem}"
    return [f"Not installed: git does not run the {names} check yet{advice}."]


def draft_removal(draft: Draft, repository: Repository) -> list[str]:
    """Draft the removal of our hooks from every manager, and say what was done."""
    view = draft.base.view
    folders = [
        hooks_folder(repository),
        os.path.join(repository.git_dir, "hooks"),
        husky_folder(repository, view),
    ]
    said = [
        line
        for folder in dict.fromkeys(folders)
        if folder
        for line in _remove_scripts(draft, folder)
    ]
    if config := lefthook.configuration(view):
        said += lefthook.remove(draft, config)
    if view.has(pre_commit.CONFIG):
        said += pre_commit.remove(draft)
    if view.has(prek.CONFIG):
        said += prek.remove(draft)
    draft.settle()
    if runners_file(repository, view) in draft.changed():
        said += _remove_idle_prek(draft, repository)
    return said


def _remove_idle_prek(draft: Draft, repository: Repository) -> Iterator[str]:
    """Uninstall prek if ours were its only hooks, or it would block every commit."""
    view = draft.workspace.view
    for stage in STAGES:
        path = os.path.join(hooks_folder(repository), stage.name)
        if is_prek_without_hooks(view, read_script(path), runners_file(repository, view)):
            yield give_way_to_legacy(draft, path)
    draft.settle()


def _remove_scripts(draft: Draft, folder: str) -> Iterator[str]:
    for stage in STAGES:
        for suffix in ("", ".legacy", ".old"):
            yield from remove_from_script(draft, os.path.join(folder, stage.name + suffix), stage)


def _plain_hooks(draft: Draft, repository: Repository) -> Iterator[str]:
    setting = repository.output("config", "--show-scope", "core.hooksPath")
    scope, _, configured = setting.partition("\t")
    is_everyones = scope in ("global", "system") and paths.is_absolute(configured)
    for stage in STAGES:
        path = os.path.join(hooks_folder(repository), stage.name)
        script = "" if configured == os.devnull else read_script(path)
        if (is_everyones or configured == os.devnull) and not stage.is_called_in(script):
            yield by_hand(path, "is not this repository's own (core.hooksPath)", stage)
        else:
            # Pre-commit overwrites its own script on every install, but keeps and runs this one.
            suffix = ".legacy" if generator_of(script) == "pre-commit" else ""
            yield add_to_script(draft, path + suffix, stage)
