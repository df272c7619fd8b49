"""The hooks under pre-commit: its configuration, and its own installer."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from pi_memlint.git.repository import Repository, complaint
from pi_memlint.hooks.stages import STAGES, HookCall, Stage, hooks_folder
from pi_memlint.hooks.yaml_text import YamlNode, YamlText, items, scalar, value
from pi_memlint.model import Edit
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.writer import DiskWriter
from pi_memlint.schemas.json_data import lookup

CONFIG = ".pre-commit-config.yaml"
Pin = tuple[str, str]
"""A repository's URL and revision."""

_IDS = {"pre-commit": "pi-memlint", "pre-push": "pi-memlint-push"}
OUR_IDS = (*_IDS.values(), "pi-memlint-all")
# With `always_run`, those that choose files have no effect.
_HARMLESS_KEYS = {
    *("id", "name", "alias", "description", "entry", "language", "language_version", "stages"),
    *("always_run", "pass_filenames", "require_serial", "verbose", "fail_fast", "priority"),
    *("files", "exclude", "types", "types_or", "exclude_types", "additional_dependencies"),
}
_NEW_FILE = "default_install_hook_types: [pre-commit, pre-push]\n"
_ARGUMENTS = ("install", "--hook-type", "pre-commit", "--hook-type", "pre-push")


def install_command(program: str) -> str:
    return " ".join([program, *_ARGUMENTS])


def add(draft: Draft, pin: Pin | None) -> str:
    """Draft both hooks into the configuration, and say what was done."""
    if _config(draft).root is None:
        end = len(draft.source(CONFIG).text)
        draft.apply([Edit(CONFIG, (end, end), _NEW_FILE)])
    for stage in STAGES:
        if edit := _addition(_config(draft), stage, pin):
            draft.apply([edit])
    return (
        f"Added the hooks to {CONFIG}."
        if CONFIG in draft.changed()
        else f"{CONFIG} already has both hooks."
    )


def remove(draft: Draft) -> list[str]:
    while found := next(_ours(config := _config(draft)), None):
        repo, hook = found
        hooks, repos = value(repo, "hooks"), value(config.root, "repos")
        holder, item = (hooks, hook) if len(items(hooks)) > 1 else (repos, repo)
        draft.apply([config.remove(holder, item, item)])
    return [f"Took pi-memlint out of {CONFIG}."] if CONFIG in draft.changed() else []


def hooks_in(settings: Any) -> Iterator[tuple[Any, Any]]:
    """Each hook of a parsed configuration, after the repository that it stands in."""
    for repo in _tables(lookup(settings, "repos")):
        yield from ((repo, hook) for hook in _tables(repo.get("hooks")))


def call_in(name: str, settings: Any, stage: Stage) -> HookCall | None:
    """How the parsed configuration of this name runs us at a stage, if it does."""
    for repo, hook in hooks_in(settings):
        is_local = repo.get("repo") == "local"
        inherited = settings.get("default_stages") if is_local else None
        stages = hook.get("stages") or inherited or [stage.name]
        listed = stages if isinstance(stages, list) else [stages]
        is_staged = any(known in listed for known in _spellings(stage))
        if hook.get("id") == _IDS[stage.name] and is_staged:
            return HookCall(_doubt(name, hook, stage, is_local=is_local), installs_us=not is_local)
    return None


def _spellings(stage: Stage) -> list[str]:
    return [stage.name, stage.name.removeprefix("pre-")]


def _doubt(name: str, hook: Any, stage: Stage, *, is_local: bool) -> str | None:
    for variable in ("SKIP", "PREK_SKIP"):
        if _IDS[stage.name] in os.environ.get(variable, "").replace(" ", "").split(","):
            return f"{variable} names it"
    if (is_local or "entry" in hook) and not stage.is_called_in(str(hook.get("entry"))):
        return f"its `entry` in {name} is not ours"
    if not hook.get("always_run", not is_local):
        return f"its hook in {name} lacks `always_run`, so some commits skip it"
    unknown = sorted(map(str, hook.keys() - _HARMLESS_KEYS))
    return f"its hook in {name} has `{unknown[0]}`" if unknown else None


def _tables(found: object) -> list[Any]:
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def install_stages(repository: Repository, writer: DiskWriter, program: str) -> list[str]:
    """Have pre-commit or prek install both stages. Returns what to do if it could not."""
    if repository.output("config", "core.hooksPath"):
        return [
            "Not installed: pre-commit refuses to install while core.hooksPath is set. HookCall "
            "`pre-commit run` from your own hooks, or run `pi-memlint init --hook git`."
        ]
    runner, install = _runner(program), install_command(program)
    if runner is None:
        return [f"Not installed: {program} is not on PATH. Install it, then run `{install}`."]
    folder = hooks_folder(repository)
    hooks = [os.path.join(folder, s.name + suffix) for s in STAGES for suffix in (".legacy", "")]
    with writer.watching(hooks):
        done = subprocess.run(
            [*runner, *_ARGUMENTS], cwd=repository.root, capture_output=True, check=False
        )
    failure = f"Not installed: `{install}` failed: {complaint(done.stdout + done.stderr)}"
    return [failure] if done.returncode else []


def _config(draft: Draft) -> YamlText:
    return YamlText(CONFIG, draft.source(CONFIG).text)


def _ours(config: YamlText) -> Iterator[tuple[YamlNode, YamlNode]]:
    """Each of our hooks, after the repository that it stands in."""
    for repo in items(value(config.root, "repos")):
        for hook in items(value(repo, "hooks")):
            if scalar(hook, "id") in OUR_IDS:
                yield repo, hook


def _addition(config: YamlText, stage: Stage, pin: Pin | None) -> Edit | None:
    ours = list(_ours(config))
    for _, hook in ours:
        if scalar(hook, "id") == _IDS[stage.name]:
            needs_path = scalar(hook, "entry") == f"pi-memlint check {stage.option}"
            return config.replace(value(hook, "entry"), _entry(stage)) if needs_path else None
    if ours:
        repo = ours[0][0]
        return config.add_item(
            "hooks", repo, hook_definition(stage, is_local=scalar(repo, "repo") == "local")
        )
    source = {"repo": pin[0], "rev": pin[1]} if pin else {"repo": "local"}
    return config.add_item(
        "repos", config.root, source | {"hooks": [hook_definition(stage, is_local=not pin)]}
    )


def hook_definition(stage: Stage, *, is_local: bool) -> dict[str, Any]:
    if not is_local:
        return {"id": _IDS[stage.name]}
    return {
        "id": _IDS[stage.name],
        "name": "pi-memlint (push)" if stage.name == "pre-push" else "pi-memlint",
        "entry": _entry(stage),
        "language": "system",
        "stages": [stage.name],
        "always_run": True,
        "pass_filenames": False,
        "require_serial": True,
        "verbose": True,
    }


def _entry(stage: Stage) -> str:
    return f"sh -c '{stage.command} \"$@\"' --"


def _runner(program: str) -> list[str] | None:
    """The command for a program. Prek can stand in for pre-commit, but not the other way round."""
    if found := shutil.which(program) or shutil.which("prek"):
        return [found]
    is_installed = program == "pre-commit" and find_spec("pre_commit")
    return [sys.executable, "-m", "pre_commit"] if is_installed else None
