"""Answers Claude Code's hooks. Each event is a process, so what it knows is kept in files.

It never answers "allow", which would skip the user's approval.
"""

from __future__ import annotations

import marshal
import os
import time
from contextlib import suppress
from zlib import crc32

from pi_memlint.guard import shell
from pi_memlint.guard.calls import Call, strings_in
from pi_memlint.guard.watchlist import CallStart, Watchlist
from pi_memlint.paths import cache_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from pi_memlint.guard.guard import Guard

    Message = dict[str, Any]

_SESSIONS_PROJECT = "CLAUDE_PROJECT_DIR"
_FAILED = "Its exit status was not 0."
_INSTEAD_OF_FAILING = f' || echo "{_FAILED}"'
_KEPT_SECONDS = 2 * 86_400


class Event:
    """One event, with what the processes before it have left."""

    def __init__(self, given: Message) -> None:
        self._given = given
        self._name = given["hook_event_name"]
        self._folder = given.get("cwd") or os.getcwd()
        while not os.path.isdir(self._folder) and self._folder != os.path.dirname(self._folder):
            self._folder = os.path.dirname(self._folder)  # The call has removed its own worktree.
        self._tool = str(given.get("tool_name"))
        self._arguments: Message = given.get("tool_input") or {}
        self._call = Call(self._tool, _as_the_model_gave(self._arguments), self._folder)
        self._output = list(strings_in(given.get("tool_response", given.get("error"))))
        setting = (os.environ.get(name) for name in (_SESSIONS_PROJECT, "CLAUDE_CONFIG_DIR"))
        self._watchlist_file = _file_for("watchlist", __file__, self._folder, *setting)
        self._start_file = _file_for("call", given.get("tool_use_id") or self._call.text)
        self._watchlist = Watchlist(**_read(self._watchlist_file))

    def pass_if_other_work(self) -> bool:
        """Let a call go that needs neither an answer nor the linter. Nearly all do."""
        call, watchlist = self._call, self._watchlist
        if self._name == "SessionStart":
            return False
        if self._name != "PreToolUse":
            if watchlist.concerns_result(call, self._output):
                return False
            self._take_start()
            return True
        is_idle = not (call.paths or call.writes or call.needs_a_person)
        if is_idle and watchlist == Watchlist():
            return True  # No session has started here, so the first look can wait for its result.
        if watchlist.concerns_call(call) or self._must_not_fail(watchlist):
            return False
        if not call.file:
            _write(self._start_file, CallStart(time=time.time_ns()))
        return True

    def answer(self) -> Message:
        """What to print. Empty if there is nothing to say."""
        from pi_memlint.guard.guard import Guard

        os.chdir(self._folder)
        others = filter(None, [os.environ.get(_SESSIONS_PROJECT), *self._watchlist.projects])
        with Guard("claude", self._watchlist, list(others)) as guard:
            said = {key: value for key, value in self._for_the_model(guard).items() if value}
        if guard.watchlist is not self._watchlist:
            _write(self._watchlist_file, guard.watchlist)
        answer: Message = {}
        if said:
            answer["hookSpecificOutput"] = {"hookEventName": self._name, **said}
        if guard.failure:
            answer["systemMessage"] = failure_notice(guard.failure)
        return answer

    def _for_the_model(self, guard: Guard) -> Message:
        from pi_memlint.redaction import with_masks

        if self._name == "SessionStart":
            _sweep(os.path.dirname(self._start_file))
            return {"additionalContext": guard.start()}
        if self._name == "PreToolUse":
            if refusal := guard.refusal_of(self._call):
                return {"permissionDecision": "deny", "permissionDecisionReason": refusal.reason}
            _write(self._start_file, guard.start_of(self._call))
            if not self._must_not_fail(guard.watchlist):
                return {}
            command = _never_failing(self._arguments["command"])
            return {"updatedInput": self._arguments | {"command": command}}
        masks, said = guard.after(self._call, self._output, self._take_start())
        response = self._given.get("tool_response")
        masked = with_masks(response, iter(masks)) if response and any(masks) else None
        return {"additionalContext": said, "updatedToolOutput": masked}

    def _must_not_fail(self, watchlist: Watchlist) -> bool:
        """Whether a command has to be made to exit with 0.

        Claude Code lets no hook mask the output of a command that has failed.
        """
        is_awaited = self._tool == "Bash" and not self._arguments.get("run_in_background")
        return is_awaited and watchlist.may_show_a_secret(self._call)

    def _take_start(self) -> CallStart | None:
        fields = _read(self._start_file)
        with suppress(OSError):
            os.unlink(self._start_file)
        return CallStart(**fields) if fields else None


def failure_notice(cause: str) -> str:
    return f"pi-memlint did not check memory: {cause}."


def _never_failing(command: str) -> str:
    """The command, changed so that it exits with 0.

    Parentheses are left out where they can be, since they make Claude Code ask the user.
    """
    *own, last = shell.commands(command + _INSTEAD_OF_FAILING, "")
    is_reached = not any(earlier.program in ("exit", "exec", "set") for earlier in own)
    is_simple = (
        is_reached and last.words[1:] == [_FAILED] and command.rstrip(" ")[-1:] not in ";&\n"
    )
    return (command if is_simple else f"( {command}\n)") + _INSTEAD_OF_FAILING


def _as_the_model_gave(arguments: Message) -> Message:
    """A call's arguments without what `_never_failing` has added."""
    command = arguments.get("command")
    if not (isinstance(command, str) and command.endswith(_INSTEAD_OF_FAILING)):
        return arguments
    command = command.removesuffix(_INSTEAD_OF_FAILING)
    return arguments | {"command": command[2:-2] if command.endswith("\n)") else command}


def _file_for(kind: str, *facts: object) -> str:
    return os.path.join(cache_folder(), "guard", f"{kind}-{crc32(ascii(facts).encode()):08x}")


def _read(path: str) -> Message:
    """The fields that were written there. There are none in a file that is cut short."""
    with suppress(OSError, EOFError, ValueError, TypeError), open(path, "rb") as file:
        return dict(marshal.loads(file.read()))
    return {}


def _write(path: str, record: Watchlist | CallStart) -> None:
    """Save a record for the next event.

    If this fails, the next event takes a look of its own, and takes nothing out of memory.
    """
    with suppress(OSError):
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        with open(scratch := f"{path}.{os.getpid()}", "wb") as file:
            file.write(marshal.dumps(vars(record)))
        os.replace(scratch, path)


def _sweep(folder: str) -> None:
    """Delete what earlier sessions have left, such as the start of a call that never ran."""
    with suppress(OSError), os.scandir(folder) as listing:
        for entry in listing:
            if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                os.unlink(entry.path)
