"""Answers Claude Code's hooks. Each event is a process.

It never answers "allow", which would skip the user's approval.
"""

import os
from typing import Any

from pi_memlint.guard.calls import call_in, strings_in
from pi_memlint.guard.guard import Guard
from pi_memlint.location import Location
from pi_memlint.redaction import with_masks
from pi_memlint.stores.home_memory import usual_folders
from pi_memlint.stores.writers import CLAUDE_FOLDER, slug_of

Event = dict[str, Any]


def answer(event: Event) -> Event:
    """What to print for an event. Empty if there is nothing to say."""
    os.chdir(event.get("cwd") or ".")
    with Guard(_own_folders, is_resident=False) as guard:
        said = {key: value for key, value in _specific(event, guard).items() if value}
    return (
        {"hookSpecificOutput": {"hookEventName": event["hook_event_name"], **said}} if said else {}
    )


def _specific(event: Event, guard: Guard) -> Event:
    if event["hook_event_name"] == "SessionStart":
        return {"additionalContext": guard.start()}
    if event["hook_event_name"] == "PreToolUse":
        refusal = guard.before(call_in(event))
        return (
            {"permissionDecision": "deny", "permissionDecisionReason": refusal.reason}
            if refusal
            else {}
        )
    response = event.get("tool_response")
    masks, said = guard.after(call_in(event), list(strings_in(response)))
    masked = with_masks(response, iter(masks)) if any(masks) else None
    return {"additionalContext": said, "updatedToolOutput": masked}


def _own_folders(home: Location, project: Location) -> list[str]:
    projects = f"{home.moved.get(CLAUDE_FOLDER, CLAUDE_FOLDER)}/projects"
    folders = map(os.path.dirname, usual_folders(project.root, project.repository))
    slugs = dict.fromkeys([*map(os.path.basename, folders), slug_of(os.getcwd())])
    return [f"{projects}/{slug}" for slug in slugs]
