"""Installs and removes the guard for this user, and tells whether it would run."""

import json
import os
import shlex
from typing import Any, NamedTuple

from pi_memlint import paths
from pi_memlint.catalog import PACKAGE_DIR
from pi_memlint.errors import UserError
from pi_memlint.invocation import as_on_disk, program
from pi_memlint.repair.draft import Draft
from pi_memlint.state import read_if_present
from pi_memlint.stores.home_memory import users_settings
from pi_memlint.stores.writers import CLAUDE_FOLDER, HOME_VARIABLES, PI_HOME, PIAGENT_HOME

AGENTS = {"pi": "Pi", "claude": "Claude Code"}
_INSTALLED = "const INSTALLED = "
_CLAUDE_ARGUMENTS = " guard claude"
_CLAUDE_EVENTS = ("SessionStart", "PreToolUse", "PostToolUse", "PostToolUseFailure")
_SECONDS = 10
_COMMAND_MARK = "Installed by `pi-memlint init`"
_MANAGED_FOLDERS = (
    "/etc/claude-code",
    "/Library/Application Support/ClaudeCode",
    "C:/Program Files/ClaudeCode",
)
"""Where an organisation keeps the settings that overrule its users'."""


class GuardStatus(NamedTuple):
    """Whether an agent's guard would run, or why not."""

    agent: str
    runs: bool
    problem: str | None


def install(draft: Draft, agent: str) -> str:
    """Draft an agent's guard, and say what was done."""
    if agent == "pi":
        files: dict[str, bytes | None] = {path: _extension(path) for path in _extension_files()}
    else:
        settings, command = _own_settings(), _command_file()
        files = {settings: _with_hooks(settings, _typed_program() + _CLAUDE_ARGUMENTS)}
        if _is_our_command(command) or not os.path.exists(command):
            files[command] = _packaged("memlint.md").replace("PROGRAM", _typed_program()).encode()
    where = " and ".join(files)
    if all(read_if_present(path) == data for path, data in files.items()):
        return f"The guard for {AGENTS[agent]} is installed already, in {where}."
    for path, data in files.items():
        draft.put(paths.from_native(path), data)
    return f"Installed the guard for {AGENTS[agent]} in {where}. It runs from the next session on."


def remove(draft: Draft, agent: str) -> str:
    files: dict[str, bytes | None] = {}
    if agent == "pi":
        files |= dict.fromkeys(filter(os.path.exists, _extension_files()))
    else:
        if _hooked_program() is not None:
            files[_own_settings()] = _with_hooks(_own_settings(), None)
        files |= dict.fromkeys(filter(_is_our_command, [_command_file()]))
    if not files:
        return f"The guard for {AGENTS[agent]} is not installed."
    for path, data in files.items():
        draft.put(paths.from_native(path), data)
    return f"Took the guard for {AGENTS[agent]} out of {' and '.join(files)}."


def guard_statuses(root: str) -> list[GuardStatus]:
    """Whether each guard would run in a session that is started in this folder."""
    problems = {agent: _problem(agent, root) for agent in AGENTS}
    return [GuardStatus(agent, not problem, problem) for agent, problem in problems.items()]


def _problem(agent: str, root: str) -> str | None:
    again = f"run `pi-memlint init --agent {agent}`"
    try:
        if agent == "pi":
            programs = {path: _extensions_program(path) for path in _extension_files()}
        else:
            programs = {_own_settings(): _hooked_program()}
        if all(installed is None for installed in programs.values()):
            return again
        for path, installed in programs.items():
            if installed is None:
                return f"{path} is missing; {again}"
            if not os.access(as_on_disk(installed), os.X_OK):
                return f"{installed or 'its program'} is gone; {again}"
        return _switched_off(root) if agent == "claude" else None
    except UserError as error:
        return str(error).rstrip(".")


def _switched_off(root: str) -> str | None:
    """The setting that keeps Claude Code from running the user's hooks. The strongest counts."""
    managed = [f"{folder}/managed-settings.json" for folder in _MANAGED_FOLDERS]
    local = [os.path.join(root, CLAUDE_FOLDER, f"settings{kind}.json") for kind in (".local", "")]
    for key, files in (
        ("allowManagedHooksOnly", managed),
        ("disableAllHooks", [*managed, *local, _own_settings()]),
    ):
        values = ((path, _read(path).get(key)) for path in files)
        path, is_set = next((found for found in values if found[1] is not None), ("", False))
        if is_set:
            return f"{path} sets {key}"
    return None


def _in_folder(usual: str, name: str) -> str:
    """A file in an agent's own folder, with links resolved: dotfiles often are links."""
    folder = os.path.expanduser(os.environ.get(HOME_VARIABLES[usual]) or f"~/{usual}")
    return os.path.realpath(os.path.join(folder, name))


def _extension_files() -> list[str]:
    """In Pi's folder, and in the one from which piagent runs Pi if there is one."""
    has_piagent = HOME_VARIABLES[PIAGENT_HOME] in os.environ or os.path.isdir(
        _in_folder(PIAGENT_HOME, "")
    )
    homes = (PI_HOME, PIAGENT_HOME) if has_piagent else (PI_HOME,)
    return list(dict.fromkeys(_in_folder(home, "extensions/pi-memlint.js") for home in homes))


def _own_settings() -> str:
    return os.path.realpath(users_settings())


def _command_file() -> str:
    return _in_folder(CLAUDE_FOLDER, "commands/memlint.md")


def _is_our_command(path: str) -> bool:
    return _COMMAND_MARK.encode() in (read_if_present(path) or b"")


def _hooked_program() -> str | None:
    """The program that Claude Code's hooks call."""
    groups = _read(_own_settings()).get("hooks", {}).get("PreToolUse", [])
    ours = (hook["command"] for group in groups for hook in _hooks(group) if _is_ours(hook))
    return next((shlex.split(command)[0] for command in ours), None)


def _extensions_program(path: str) -> str | None:
    """The program that an installed extension calls. Empty if that cannot be read."""
    script = (read_if_present(path) or b"").decode(errors="replace")
    try:
        return str(json.JSONDecoder().raw_decode(script.partition(_INSTALLED)[2])[0]["program"])
    except ValueError:
        return "" if script else None


def _packaged(name: str) -> str:
    return (read_if_present(os.path.join(PACKAGE_DIR, "guard", name)) or b"").decode()


def _extension(path: str) -> bytes:
    before, _, rest = _packaged("guard.js").partition(_INSTALLED)
    facts = json.dumps({"program": program(), "file": path})
    return f"{before}{_INSTALLED}{facts};{rest.partition(';')[2]}".encode()


def _typed_program() -> str:
    return shlex.quote(program().replace(os.sep, "/"))


def _with_hooks(path: str, command: str | None) -> bytes | None:
    """Claude Code's settings with our hooks calling `command`, or without them."""
    settings = _read(path)
    events = {event: _without_ours(groups) for event, groups in settings.get("hooks", {}).items()}
    events = {e: groups for e, groups in events.items() if groups or not settings["hooks"][e]}
    if command:
        hook = {"type": "command", "command": command, "timeout": _SECONDS}
        events |= {event: [*events.get(event, []), {"hooks": [hook]}] for event in _CLAUDE_EVENTS}
    if events == settings.get("hooks"):
        return read_if_present(path)
    settings["hooks"] = events
    kept = {key: value for key, value in settings.items() if key != "hooks" or value}
    return f"{json.dumps(kept, indent=2, ensure_ascii=False)}\n".encode(errors="backslashreplace")


def _without_ours(groups: list[Any]) -> list[Any]:
    kept = []
    for group in groups:
        others = [hook for hook in _hooks(group) if not _is_ours(hook)]
        if len(others) == len(_hooks(group)):
            kept.append(group)
        elif others:
            kept.append(group | {"hooks": others})
    return kept


def _hooks(group: Any) -> list[Any]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return hooks if isinstance(hooks, list) else []


def _is_ours(hook: Any) -> bool:
    command = str(hook.get("command")) if isinstance(hook, dict) else ""
    return "memlint" in command and command.endswith(_CLAUDE_ARGUMENTS)


def _read(path: str) -> dict[str, Any]:
    try:
        settings = json.loads((read_if_present(path) or b"").strip() or b"{}")
    except ValueError as error:
        line = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise UserError(f"{path} is not valid JSON{line}; mend it first.") from None
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not (isinstance(hooks, dict) and all(isinstance(groups, list) for groups in hooks.values())):
        raise UserError(f"{path} does not have the shape of Claude Code's settings; mend it first.")
    return dict(settings)
