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
from pi_memlint.stores.writers import CLAUDE_FOLDER, HOME_VARIABLES, MEMORY_TOOL, PI_HOME

AGENTS = {"pi": "Pi", "claude": "Claude Code"}
_INSTALLED = "const INSTALLED = "
_CLAUDE_ARGUMENTS = " guard claude"
_CLAUDE_EVENTS = {
    "SessionStart": None,
    "PreToolUse": f"^(Write|Edit|MultiEdit|Bash)$|{MEMORY_TOOL}",
    "PostToolUse": f"^(Write|Edit|MultiEdit|Bash|Read|Grep)$|{MEMORY_TOOL}",
    "PostToolUseFailure": "^Bash$",
}
_SECONDS = 10


class GuardStatus(NamedTuple):
    agent: str
    runs: bool
    problem: str | None


def install(draft: Draft, agent: str) -> str:
    """Draft an agent's guard, and say what was done."""
    path = file_of(agent)
    before = read_if_present(path)
    after = _extension(path) if agent == "pi" else _settings(path, _claude_command())
    if after == before:
        return f"The guard for {AGENTS[agent]} is installed already, in {path}."
    draft.put(paths.from_native(path), after)
    return f"Installed the guard for {AGENTS[agent]} in {path}. It runs from the next session on."


def remove(draft: Draft, agent: str) -> str:
    path = file_of(agent)
    if _program_of(agent) is None:
        return f"The guard for {AGENTS[agent]} is not installed."
    draft.put(paths.from_native(path), None if agent == "pi" else _settings(path, None))
    return f"Took the guard for {AGENTS[agent]} out of {path}."


def guard_statuses() -> list[GuardStatus]:
    return [GuardStatus(agent, not (problem := _problem(agent)), problem) for agent in AGENTS]


def file_of(agent: str) -> str:
    """The file that an agent's guard goes into, with links resolved: dotfiles often are links."""
    usual = PI_HOME if agent == "pi" else CLAUDE_FOLDER
    folder = os.path.expanduser(os.environ.get(HOME_VARIABLES[usual]) or f"~/{usual}")
    name = "extensions/pi-memlint.js" if agent == "pi" else "settings.json"
    return os.path.realpath(os.path.join(folder, name))


def _problem(agent: str) -> str | None:
    again = f"run `pi-memlint init --agent {agent}`"
    try:
        installed = _program_of(agent)
        is_off = agent == "claude" and _read(file_of(agent)).get("disableAllHooks")
    except UserError as error:
        return str(error).rstrip(".")
    if installed is None:
        return again
    if not os.access(as_on_disk(installed), os.X_OK):
        return f"{installed or 'its program'} is gone; {again}"
    return f"{file_of(agent)} sets disableAllHooks" if is_off else None


def _program_of(agent: str) -> str | None:
    """The program that the installed guard calls."""
    if agent == "claude":
        groups = _read(file_of(agent)).get("hooks", {}).get("PreToolUse", [])
        ours = (hook["command"] for group in groups for hook in _hooks(group) if _is_ours(hook))
        return next((shlex.split(command)[0] for command in ours), None)
    script = (read_if_present(file_of(agent)) or b"").decode(errors="replace")
    try:
        return str(json.JSONDecoder().raw_decode(script.partition(_INSTALLED)[2])[0]["program"])
    except ValueError:
        return "" if script else None


def _extension(path: str) -> bytes:
    script = read_if_present(os.path.join(PACKAGE_DIR, "guard", "guard.js")) or b""
    before, _, rest = script.decode().partition(_INSTALLED)
    facts = json.dumps({"program": program(), "file": path})
    return f"{before}{_INSTALLED}{facts};{rest.partition(';')[2]}".encode()


def _claude_command() -> str:
    return shlex.quote(program().replace(os.sep, "/")) + _CLAUDE_ARGUMENTS


def _settings(path: str, command: str | None) -> bytes | None:
    """Claude Code's settings with our hooks calling `command`, or without them."""
    settings = _read(path)
    events = {event: _without_ours(groups) for event, groups in settings.get("hooks", {}).items()}
    events = {e: groups for e, groups in events.items() if groups or not settings["hooks"][e]}
    for event, matcher in _CLAUDE_EVENTS.items() if command else ():
        group: dict[str, Any] = {"matcher": matcher} if matcher else {}
        group["hooks"] = [{"type": "command", "command": command, "timeout": _SECONDS}]
        events.setdefault(event, []).append(group)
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
