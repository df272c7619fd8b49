"""The hooks under lefthook, which regenerates its scripts from its configuration."""

import json
import os
import shutil
import subprocess
from collections.abc import Collection, Iterator
from typing import Any

from pi_memlint.git.repository import Repository
from pi_memlint.hooks.stages import STAGES, Stage, hooks_folder
from pi_memlint.hooks.yaml_text import YamlText, pairs, value
from pi_memlint.model import Edit
from pi_memlint.patterns import pattern
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.writer import DiskWriter
from pi_memlint.schemas.json_data import lookup
from pi_memlint.views.view import View

_NAMES = [
    f"{stem}.{suffix}"
    for suffix in ("yml", "yaml", "toml", "json", "jsonc")
    for stem in ("lefthook", ".lefthook", ".config/lefthook")
]
_JOB = "pi-memlint"
_HARMLESS_IN_A_HOOK = (
    *("commands", "jobs", "scripts", "parallel", "piped", "follow"),
    *("fail_on_changes", "fail_on_changes_diff"),
)
_HARMLESS_IN_A_JOB = ("name", "run", "files", "use_stdin", "priority", "fail_text", "group")
_TOML_JOB = pattern(rf"\n?\[pre-\w+\.commands\.{_JOB}\]\n(?:(?:files|run|use_stdin) = .*\n)*")


def configuration(view: View) -> str | None:
    return next(filter(view.has, _NAMES), None)


def personal_configuration(view: View) -> str | None:
    """The file that a user lays over the team's."""
    return next(filter(view.has, (n.replace("lefthook.", "lefthook-local.") for n in _NAMES)), None)


def doubt_in(name: str, settings: Any, stage: Stage) -> str | None:
    """What a parsed configuration has that may keep our job from running at a stage."""
    if not isinstance(settings, dict):
        return f"{name} cannot be read" if settings else None
    hook = settings.get(stage.name)
    unknown = [key for key in ("extends", "remotes", "remote", "rc") if settings.get(key)]
    for table, harmless in [(hook, _HARMLESS_IN_A_HOOK), *_holders_of_our_job(hook, stage)]:
        if isinstance(table, dict):
            unknown += [key for key, found in table.items() if found and key not in harmless]
    if unknown:
        return f"{name} has `{unknown[0]}`, which may skip it"
    replacement = lookup(hook, "commands", _JOB, "run")
    is_replaced = replacement is not None and not stage.is_called_in(str(replacement))
    return f"{name} gives its job another `run`" if is_replaced else None


def _holders_of_our_job(table: Any, stage: Stage) -> Iterator[tuple[Any, Collection[str]]]:
    """Our job and the groups around it, each with the keys that do not matter in it."""
    commands, jobs = lookup(table, "commands"), lookup(table, "jobs")
    named = commands.items() if isinstance(commands, dict) else ()
    listed = ((lookup(job, "name"), job) for job in jobs) if isinstance(jobs, list) else ()
    for name, job in (*named, *listed):
        if name == _JOB or stage.is_called_in(str(job)):
            yield job, _HARMLESS_IN_A_JOB
            yield (group := lookup(job, "group")), _HARMLESS_IN_A_HOOK
            yield from _holders_of_our_job(group, stage)


def add(draft: Draft, path: str) -> str:
    """Draft both hooks into the configuration, and say what was done or has to be."""
    missing = [stage for stage in STAGES if not stage.is_called_in(draft.source(path).text)]
    if missing and ".json" in path:
        jobs = {stage.name: {"commands": {_JOB: _job(stage, path)}} for stage in missing}
        return f"Not installed: {path} is not edited, to keep its layout. Add: {json.dumps(jobs)}"
    for stage in missing:
        text = draft.source(path).text
        draft.apply([(_toml_addition if path.endswith(".toml") else _addition)(path, text, stage)])
    return f"Added the hooks to {path}." if missing else f"{path} already has both hooks."


def remove(draft: Draft, path: str) -> list[str]:
    for stage in STAGES:
        text = draft.source(path).text
        if path.endswith(".toml"):
            draft.apply([Edit(path, job.span(), "") for job in _TOML_JOB.finditer(text)])
        elif ".json" not in path and (edit := _removal(YamlText(path, text), stage)):
            draft.apply([edit])
    if any(stage.is_called_in(draft.source(path).text) for stage in STAGES):
        return [f"{path} still calls pi-memlint; take that out by hand."]
    return [f"Took pi-memlint out of {path}."] if path in draft.changed() else []


def regenerate(repository: Repository, writer: DiskWriter) -> None:
    """Have lefthook write the scripts for any new stage, if it is at hand."""
    if program := shutil.which("lefthook"):
        names = (stage.name + suffix for stage in STAGES for suffix in ("", ".old"))
        with writer.watching([os.path.join(hooks_folder(repository), name) for name in names]):
            subprocess.run(
                [program, "install"], cwd=repository.root, capture_output=True, check=False
            )


def _job(stage: Stage, path: str) -> dict[str, Any]:
    # Lefthook skips a job for a push whose changes cancel out, unless the job has files of its own.
    arguments = ' "{1}" "{2}"' if stage.name == "pre-push" else ""
    job: dict[str, Any] = {
        "files": f"echo {path}",
        "run": f"{stage.command}{arguments} # {{files}}",
    }
    return job | {"use_stdin": True} if arguments else job


def _addition(path: str, text: str, stage: Stage) -> Edit:
    config, keys = YamlText(path, text), [stage.name, "commands", _JOB]
    holder, content = config.root, _job(stage, path)
    while len(keys) > 1 and pairs(value(holder, keys[0])):
        holder = value(holder, keys.pop(0))
    for key in reversed(keys[1:]):
        content = {key: content}
    return config.set_key(holder, keys[0], content)


def _removal(config: YamlText, stage: Stage) -> Edit | None:
    """The edit that takes out our job, with the keys above it that hold nothing else."""
    hook = value(config.root, stage.name)
    steps = [(config.root, stage.name), (hook, "commands"), (value(hook, "commands"), _JOB)]
    if _JOB not in pairs(steps[-1][0]):
        return None
    while len(steps) > 1 and len(pairs(steps[-1][0])) == 1:
        steps.pop()
    holder, key = steps[-1]
    return config.remove(holder, *pairs(holder)[key])


def _toml_addition(path: str, text: str, stage: Stage) -> Edit:
    lines = "".join(f"{key} = {json.dumps(found)}\n" for key, found in _job(stage, path).items())
    return Edit(path, (len(text), len(text)), f"\n[{stage.name}.commands.{_JOB}]\n{lines}")
