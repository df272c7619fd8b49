"""Calls the guard as Claude Code's hooks do."""

import json
from itertools import count

_CALLS = count()


def hook(project, name, tool=None, given=None, **more):
    event = {"hook_event_name": name, "cwd": str(project.root), "session_id": "s", **more}
    event |= {"tool_name": tool, "tool_input": given} if tool else {}
    result = project.spawn("pi-memlint", "guard", "claude", stdin=json.dumps(event).encode())
    assert (result.status, result.stderr) == (0, "") and '"allow"' not in result.stdout
    answer = json.loads(result.stdout or "{}")
    return answer.pop("hookSpecificOutput", {}) | answer


def refusal(project, tool, **given):
    return hook(project, "PreToolUse", tool, given).get("permissionDecisionReason")


def run_bash(project, command, meanwhile=lambda: None):
    """Run a command between its two hooks, and return all that the model is told of it."""
    given, call = {"command": command}, {"tool_use_id": f"call{next(_CALLS)}"}
    before = hook(project, "PreToolUse", "Bash", given, **call)
    if "permissionDecisionReason" in before:
        return before["permissionDecisionReason"]
    given = before.get("updatedInput", given)
    done = project.spawn("bash", "-c", given["command"])
    meanwhile()
    if done.status:
        after = hook(project, "PostToolUseFailure", "Bash", given, error=done.output, **call)
    else:
        response = {"stdout": done.output}
        after = hook(project, "PostToolUse", "Bash", given, tool_response=response, **call)
    shown = after.get("updatedToolOutput", {"stdout": done.output})["stdout"]
    return shown + after.get("additionalContext", "")
