"""What a tool call does to memory, in either agent's words."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from os.path import expanduser, join, normpath
from typing import Any

from pi_memlint.guard.places import has_a_stores_name, may_be_memory
from pi_memlint.guard.shell import needs_a_person, pipelines
from pi_memlint.stores.writers import MEMORY_TOOL

_ONLY_READS = (
    r"(?:^|_)(?:read|search|get|list|show|view|query|recall|status|stats|lessons|usage"
    r"|forget|remove|delete)(?:_|$)"
)
_NOT_SAVED = ("old_text", "oldText", "old_string", "old_str", "query", "needle", "action", "target")
_LABELS = ("key", "title", "name")


class Write:
    """A change to one file, or with no `path`, text that a tool will save somewhere."""

    def __init__(
        self, path: str | None, edits: Sequence[tuple[str | None, str]], *, everywhere: bool = False
    ) -> None:
        """An edit replaces its old text; with an empty one it appends, and with None it is all."""
        self.path = path
        self.edits = edits
        self.everywhere = everywhere
        self.is_guess = False
        """Whether its text is a script's, which may as well quote what it removes."""

    def applied_to(self, text: str) -> tuple[str, list[str]]:
        """The text after it, and the old texts of its edits that are not in it.

        An agent matches more loosely, or runs another edit first, so what those bring is appended.
        """
        unmatched = []
        for old, new in self.edits:
            old = old and old.replace("\r\n", "\n")
            if old is None:
                text = new
            elif old and old in text:
                text = text.replace(old, new, -1 if self.everywhere else 1)
            else:
                text += new if text.endswith("\n") or not text else f"\n{new}"
                unmatched += [old] if old else []
        return text, unmatched


class Call:
    """A tool call, reduced to the paths that may be memory."""

    def __init__(self, tool: str, given: Any, folder: str) -> None:
        self.writes: list[Write] = []
        self.reads: list[str] = []
        self.forbidden = False
        """Whether only a person may run it."""
        self.is_memory_tool = False
        self.is_file_tool = tool.lower() in ("read", "write", "edit", "multiedit")
        self.may_change_anything = False
        self._folder = folder
        given = given if isinstance(given, dict) else {}
        if tool.lower() == "bash":
            self._shell(str(given.get("command", "")))
        elif self.is_file_tool or tool.lower() == "grep":
            self._file(tool.lower(), given)
        elif re.search(MEMORY_TOOL, tool):
            self.is_memory_tool = self.may_change_anything = True
            words = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", tool.rpartition("__")[2]).lower()
            if not re.search(_ONLY_READS, words):
                self.writes.append(Write(None, [("", "".join(_saved_text(given)))]))

    @property
    def concerns_memory(self) -> bool:
        return bool(self.writes or self.reads or self.forbidden or self.may_change_anything)

    def notice_hits(self, output: str) -> None:
        """Take in the memory files that a search has found without naming them."""
        if not self.is_file_tool:
            named = set(re.findall(r"(?m)^([^\s:][^:\n]{0,400}\.md)[:-]", output))
            self.reads += map(self._resolve, sorted(filter(has_a_stores_name, named)))

    def _resolve(self, written: str) -> str:
        # Pi drops the `@` with which a user mentions a file.
        return normpath(join(self._folder, expanduser(written.removeprefix("@").replace("\0", ""))))

    def _file(self, tool: str, given: dict[str, Any]) -> None:
        path = self._resolve(str(given.get("path") or given.get("file_path") or "."))
        if not may_be_memory(path):
            return
        if tool == "write":
            self.writes.append(Write(path, [(None, str(given.get("content", "")))]))
        elif tool.endswith("edit"):
            edits = [
                (
                    str(e.get("oldText", e.get("old_string", ""))),
                    str(e.get("newText", e.get("new_string", ""))),
                )
                for e in _edits(given)
            ]
            self.writes.append(Write(path, edits, everywhere=bool(given.get("replace_all"))))
        else:
            self.reads.append(path)

    def _shell(self, command: str) -> None:
        for pipeline in pipelines(command, self._folder):
            self.forbidden = self.forbidden or needs_a_person(pipeline)
            for path in filter(may_be_memory, dict.fromkeys(pipeline.named_paths())):
                self.may_change_anything = True
                if path in pipeline.outputs:
                    edit = "" if pipeline.outputs[path] else None, f"{pipeline.text}\n"
                    self.writes.append(Write(path, [edit]))
                    continue
                if pipeline.edits_in_place and not pipeline.outputs:
                    self.writes.append(Write(path, [("", pipeline.text)]))
                    self.writes[-1].is_guess = True
                self.reads += [path] if pipeline.shows_text else []


def call_in(event: dict[str, Any]) -> Call:
    """The call that one of Claude Code's events is about."""
    folder = event.get("cwd") or os.getcwd()
    call = Call(str(event.get("tool_name")), event.get("tool_input"), folder)
    if "tool_response" in event:
        call.notice_hits("\n".join(strings_in(event["tool_response"])))
    return call


def needs_an_answer(event: dict[str, Any]) -> bool:
    """Whether an event of Claude Code's concerns memory. Nearly none does."""
    if event.get("hook_event_name") == "SessionStart":
        return True
    call = call_in(event)
    if event.get("hook_event_name") == "PreToolUse":
        return bool(call.writes or call.forbidden or call.may_change_anything)
    return call.concerns_memory


def strings_in(value: Any) -> Iterator[str]:
    """Every string in parsed JSON, but for keys."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings_in(inner)


def _edits(given: dict[str, Any]) -> list[dict[str, Any]]:
    edits = given.get("edits", [])
    if isinstance(edits, str):  # Some models send the list as JSON, and Pi takes that.
        try:
            edits = json.loads(edits)
        except ValueError:
            edits = [{"newText": edits}]
    listed = [given, *(edits if isinstance(edits, list) else [edits])]
    return [e for e in listed if isinstance(e, dict) and ("newText" in e or "new_string" in e)]


def _saved_text(given: dict[str, Any]) -> Iterator[str]:
    """A tool's arguments as one text. A label is also put before a lone value, as its cue."""
    labels = [given[key] for key in _LABELS if isinstance(given.get(key), str)]
    values = [
        text
        for key, value in given.items()
        if key not in (*_NOT_SAVED, *_LABELS)
        for text in strings_in(value)
    ]
    yield from (f"{text}\n\n" for text in (*labels, *values))
    yield from (f"{label}: {text}\n\n" for label in labels for text in values if " " not in text)
