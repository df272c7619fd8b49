"""The hooks under pre-commit: its configuration, and its own installer."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from pi_memlint.git.repository import Repository, complaint
from pi_memlint.hooks.stages import STAGES, Stage, hooks_folder
from pi_memlint.hooks.yaml_text import YamlNode, YamlText, items, scalar, value
from pi_memlint.model import Edit
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.writer import DiskWriter

CONFIG = ".pre-commit-config.yaml"
Pin = tuple[str, str]
"""A repository's URL and revision."""

_IDS = {"pre-commit": "pi-memlint", "pre-push": "pi-memlint-push"}
_NEW_FILE = "default_install_hook_types: [pre-commit, pre-push]\n"
_ARGUMENTS = ("install", "--hook-type", "pre-commit", "--hook-type", "pre-push")
INSTALL = f"pre-commit {' '.join(_ARGUMENTS)}"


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


def hook_for(text: str, stage: Stage) -> tuple[bool, bool]:
    """Whether a configuration runs us at this stage, and whether it installs us too."""
    for repo, hook in _ours(YamlText(CONFIG, text)):
        stages = [name.value for name in items(value(hook, "stages"))] or [stage.name]
        is_staged = stage.name in stages or stage.name.removeprefix("pre-") in stages
        if scalar(hook, "id") == _IDS[stage.name] and is_staged:
            return True, scalar(repo, "repo") != "local"
    return False, False


def install_stages(repository: Repository, writer: DiskWriter) -> list[str]:
    """Have pre-commit install both stages. Returns what the user has to do if it could not."""
    if repository.output("config", "core.hooksPath"):
        return [
            "Not installed: pre-commit refuses to install while core.hooksPath is set. Call "
            "`pre-commit run` from your own hooks, or run `pi-memlint init --hook git`."
        ]
    runner = _runner()
    if runner is None:
        return [f"Not installed: pre-commit is not on PATH. Install it, then run `{INSTALL}`."]
    folder = hooks_folder(repository)
    hooks = [os.path.join(folder, s.name + suffix) for s in STAGES for suffix in (".legacy", "")]
    with writer.watching(hooks):
        done = subprocess.run(
            [*runner, *_ARGUMENTS], cwd=repository.root, capture_output=True, check=False
        )
    failure = f"Not installed: `{INSTALL}` failed: {complaint(done.stdout + done.stderr)}"
    return [failure] if done.returncode else []


def _config(draft: Draft) -> YamlText:
    return YamlText(CONFIG, draft.source(CONFIG).text)


def _ours(config: YamlText) -> Iterator[tuple[YamlNode, YamlNode]]:
    """Each of our hooks, after the repository that it stands in."""
    for repo in items(value(config.root, "repos")):
        for hook in items(value(repo, "hooks")):
            if scalar(hook, "id") in (*_IDS.values(), "pi-memlint-all"):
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
            "hooks", repo, _hook(stage, is_local=scalar(repo, "repo") == "local")
        )
    source = {"repo": pin[0], "rev": pin[1]} if pin else {"repo": "local"}
    return config.add_item(
        "repos", config.root, source | {"hooks": [_hook(stage, is_local=not pin)]}
    )


def _hook(stage: Stage, *, is_local: bool) -> dict[str, Any]:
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


def _runner() -> list[str] | None:
    if found := shutil.which("pre-commit") or shutil.which("prek"):
        return [found]
    return [sys.executable, "-m", "pre_commit"] if find_spec("pre_commit") else None
