"""Finds out who manages a repository's hooks, and whether ours would really run."""

import os
from contextlib import suppress
from typing import Literal, NamedTuple

from pi_memlint import paths
from pi_memlint.errors import UnreadableError, UserError
from pi_memlint.git.repository import Repository
from pi_memlint.hooks import lefthook, pre_commit
from pi_memlint.hooks.scripts import read_script
from pi_memlint.hooks.stages import STAGES, Stage, hooks_folder, is_command_found
from pi_memlint.patterns import pattern
from pi_memlint.stores.discovery import parse_json
from pi_memlint.stores.layout import lookup
from pi_memlint.views.view import View

Manager = Literal["git", "husky", "lefthook", "pre-commit"]
_HUSKY_COMMAND = pattern(r"(?:cd (\S+) && )?(?:npx )?husky(?: install)?(?: ([\w./-]+))?")
_RUN_INIT = "run `pi-memlint init`"


class HookStatus(NamedTuple):
    stage: str
    runs: bool
    manager: Manager
    problem: str | None
    """Why it would not run, and what to do."""


def manager_of(repository: Repository, view: View) -> Manager:
    """Whose scripts git runs now; else who is configured, and will replace them when installed."""
    folder = hooks_folder(repository)
    active = {generator_of(read_script(os.path.join(folder, stage.name))) for stage in STAGES}
    if "lefthook" in active and lefthook.configuration(view):
        return "lefthook"
    if husky_folder(repository, view):
        return "husky"
    if lefthook.configuration(view) and "pre-commit" not in active:
        return "lefthook"
    has_own_hooks = bool(repository.output("config", "core.hooksPath"))
    return "pre-commit" if view.has(pre_commit.CONFIG) and not has_own_hooks else "git"


def generator_of(script: str) -> Manager:
    if "call_lefthook" in script:
        return "lefthook"
    return "pre-commit" if "hook-impl" in script else "git"


def husky_folder(repository: Repository, view: View) -> str | None:
    """The folder of husky's scripts, which a fresh clone has before git is told of it."""
    folder = hooks_folder(repository)
    if os.path.basename(folder) == "_" or ".husky" in folder.split(os.sep):
        return os.path.dirname(folder) if os.path.basename(folder) == "_" else folder
    scripts = lookup(parse_json(_read(view, "package.json").encode()), "scripts")
    written = (lookup(scripts, name) for name in ("prepare", "postinstall"))
    call = _HUSKY_COMMAND.search(" ; ".join(text for text in written if isinstance(text, str)))
    named = paths.resolve(call[1] or "", call[2]) if call and call[2] else None
    is_used = call or any(
        view.has(f".husky/{name}") for name in ("pre-commit", "pre-push", "commit-msg")
    )
    return view.disk.native(named or ".husky") if is_used else None


def hook_statuses(repository: Repository, view: View) -> list[HookStatus]:
    return [HookStatus(stage.name, *_state(repository, view, stage)) for stage in STAGES]


def _state(repository: Repository, view: View, stage: Stage) -> tuple[bool, Manager, str | None]:
    """Follows the script that git would start, to the line that calls us."""
    path = os.path.join(hooks_folder(repository), stage.name)
    script, manager = (
        read_script(path) if os.path.isfile(path) else "",
        manager_of(repository, view),
    )
    husky, config = husky_folder(repository, view), lefthook.configuration(view)
    in_pre_commit, is_pinned = False, False
    with suppress(UserError):
        in_pre_commit, is_pinned = pre_commit.hook_for(_read(view, pre_commit.CONFIG), stage)
    configured: dict[Manager, bool] = {
        "git": stage.is_called_in(script),
        "husky": bool(husky)
        and stage.is_called_in(read_script(os.path.join(husky or "", stage.name))),
        "lefthook": bool(config) and stage.is_called_in(_read(view, config or "")),
        "pre-commit": in_pre_commit,
    }
    is_huskys = husky is not None and paths.is_native_within(path, husky)
    through: Manager = "husky" if is_huskys else generator_of(script)
    legacy = f"{path}.legacy"
    is_legacy = through == "pre-commit" and os.access(legacy, os.X_OK)
    is_called = configured[through] or (is_legacy and stage.is_called_in(read_script(legacy)))
    if not (script and is_called):
        installers = {
            "husky": "npm install",
            "lefthook": "lefthook install",
            "pre-commit": pre_commit.INSTALL,
        }
        is_ready = configured[manager] and manager in installers
        return False, manager, f"run `{installers[manager]}`" if is_ready else _RUN_INIT
    if not os.access(path, os.X_OK):
        return False, through, f"{os.path.basename(path)} is not executable; {_RUN_INIT}"
    if not ((through == "pre-commit" and is_pinned) or is_command_found(repository)):
        return False, through, f"it would not find pi-memlint; {_RUN_INIT}"
    return True, through, None


def _read(view: View, path: str) -> str:
    with suppress(UnreadableError):
        return (view.read_if_present(path) or b"").decode(errors="replace")
    return ""
