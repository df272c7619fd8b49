"""Answers Claude Code's hooks. Each event is a process, so this imports only what its call needs.

It never answers "allow", which would skip the user's approval.
"""

import os
from typing import TYPE_CHECKING, Any

from pi_memlint.guard.calls import Call, strings_in

if TYPE_CHECKING:
    from pi_memlint.guard.guard import Guard
    from pi_memlint.location import Location

Message = dict[str, Any]


def call_in(event: Message) -> Call:
    call = Call(
        str(event.get("tool_name")), event.get("tool_input"), event.get("cwd") or os.getcwd()
    )
    if "tool_response" in event:
        call.notice_hits("\n".join(strings_in(event["tool_response"])))
    return call


def needs_an_answer(event: Message) -> bool:
    name = event.get("hook_event_name")
    if name != "PreToolUse":
        return name == "SessionStart" or call_in(event).concerns_memory
    call = call_in(event)
    if call.forbidden or call.may_change_anything:
        return True
    if not call.writes:
        return False
    from pi_memlint.guard.screening import is_plainly_safe

    return not all(map(is_plainly_safe, call.writes))


def answer(event: Message) -> Message:
    """What to print for an event. Empty if there is nothing to say."""
    from pi_memlint.guard.guard import Guard

    os.chdir(event.get("cwd") or ".")
    with Guard(_own_folders, is_resident=False) as guard:
        said = {key: value for key, value in _specific(event, guard).items() if value}
    return (
        {"hookSpecificOutput": {"hookEventName": event["hook_event_name"], **said}} if said else {}
    )


def _specific(event: Message, guard: "Guard") -> Message:
    if event["hook_event_name"] == "SessionStart":
        return {"additionalContext": guard.start()}
    if event["hook_event_name"] == "PreToolUse":
        refusal = guard.before(call_in(event))
        return (
            {"permissionDecision": "deny", "permissionDecisionReason": refusal.reason}
            if refusal
            else {}
        )
    from pi_memlint.redaction import with_masks

    response = event.get("tool_response")
    masks, said = guard.after(call_in(event), list(strings_in(response)))
    masked = with_masks(response, iter(masks)) if any(masks) else None
    return {"additionalContext": said, "updatedToolOutput": masked}


def _own_folders(home: "Location", project: "Location") -> list[str]:
    from pi_memlint.stores.writers import CLAUDE_FOLDER, slug_of

    projects = f"{home.moved.get(CLAUDE_FOLDER, CLAUDE_FOLDER)}/projects"
    return [
        f"{projects}/{slug_of(folder)}" for folder in dict.fromkeys([project.root, os.getcwd()])
    ]
