"""What can be told of a tool call from its arguments, in either agent's words."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import pairwise

from pi_memlint.guard import shell
from pi_memlint.patterns import pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FILE_TOOLS = ("read", "write", "edit", "multiedit")
_SHOWING_A_FILE = ("cat", "head", "tail", "nl")
_MEMORY_TOOL = pattern(
    r"(?:^|_)(?:memor(?:y|ies|i[sz]e)|remember|scratchpad|skill_manage|piagent_\w+_record"
    r"|(?:save|store)_note|(?:save|store|add)_(?:lesson|fact|learning))(?:_|$)"
)
_TALKING_TOOLS = (
    *("agent", "subagent", "task", "task_create", "task_update", "send_message"),
    *("todo_write", "ask_user_question", "exit_plan_mode"),
)
_SAVING_NOTHING = (
    *("read", "search", "grep", "get", "list", "show", "view", "query", "recall", "status"),
    *("stats", "lessons", "usage", "forget", "remove", "delete", "snapshot", "fetch"),
)
_NOT_SAVED = ("old_text", "oldText", "old_string", "old_str", "query", "needle", "action", "target")
_LABELS = ("key", "title", "name")
_WORD = pattern(r"[^\s'\"`()\[\]{},;=<>|&]+")
_SEARCHING = ("grep", "egrep", "rg", "ag", "find", "xargs")
_LAUNCHERS = (
    *("python", "py", "uv", "pipx", "poetry", "pdm", "hatch", "pixi", "conda", "mise"),
    *("command", "timeout", "nice", "nohup", "xargs"),
)
"""How the names of the programs start that run another."""
_LONGEST_PATH = 1000
_MOST_PATHS = 200
_NO_LETTERS = pattern(r"[^\w\n]+")
_FEWEST_TELLING_LETTERS = 8


class Write:
    """A change to one file, or with no `path`, text that a tool will save somewhere."""

    def __init__(
        self, path: str | None, edits: Sequence[tuple[str | None, str]], *, everywhere: bool = False
    ) -> None:
        """An edit replaces its old text; with an empty one it appends, and with None it is all."""
        self.path = path
        self.edits = edits
        self.everywhere = everywhere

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
    """A tool call. Only a few tools' effects are plain; of any other, there is just its text."""

    def __init__(self, tool: str, arguments: Any, folder: str) -> None:
        self._arguments = arguments if isinstance(arguments, dict) else {}
        self._folder = folder
        self._name = _in_snake_case(tool)
        self._file_tool = tool.lower() if tool.lower() in _FILE_TOOLS else None
        is_usual = self._file_tool or self._name == "bash"
        self.is_memory_tool = not is_usual and bool(_MEMORY_TOOL.search(self._name))
        self.text = "\n".join(strings_in(arguments))
        """All that it spells out."""
        script = None if self.is_memory_tool else self._arguments.get("command")
        self.commands = list(shell.commands(script, folder)) if isinstance(script, str) else []

    @cached_property
    def file(self) -> str | None:
        """The one file that it concerns, if it plainly reads, writes or edits one."""
        if self._file_tool:
            written = self._arguments.get("path") or self._arguments.get("file_path")
            return self._resolve(str(written)) if written else None
        only = self.commands[0] if len(self.commands) == 1 else None
        if only is None or only.program not in _SHOWING_A_FILE or only.redirected:
            return None
        named = [word for word in only.words[1:] if not (word.startswith("-") or word.isdigit())]
        path = shell.resolve(only.folder, named[0]) if len(named) == 1 else ""
        return path if os.path.isfile(path) else None

    @cached_property
    def writes(self) -> list[Write]:
        """The changes that it will plainly make, in memory or elsewhere."""
        given = self._arguments
        if self.file and self._file_tool == "write":
            return [Write(self.file, [(None, str(given.get("content", "")))])]
        if self.file and self._file_tool in ("edit", "multiedit"):
            return [Write(self.file, _edits(given), everywhere=bool(given.get("replace_all")))]
        if self.is_memory_tool and self.may_save:
            return [Write(None, [("", "".join(_saved_text(given)))])]
        edits: dict[str, list[tuple[str | None, str]]] = {}
        for command in self.commands:
            for path, appends in command.outputs.items():
                if (text := command.printed) is not None:
                    edits.setdefault(path, []).append(("" if appends else None, text))
        return [Write(path, changes) for path, changes in edits.items()]

    @property
    def may_save(self) -> bool:
        """Whether its text may end up in a file whose path is not plain."""
        if self.commands:
            return not all(c.only_talks or (c.printed and c.outputs) for c in self.commands)
        words = self._name.rpartition("__")[2].split("_")
        saves_nothing = self._name in _TALKING_TOOLS or any(w in _SAVING_NOTHING for w in words)
        return not (self.file or saves_nothing)

    @cached_property
    def letters(self) -> str:
        return letters_of(self.text)

    def spells(self, value: str) -> bool:
        """Whether its text has a value, however that is quoted or escaped."""
        letters = letters_of(value)
        is_telling = len(letters) >= _FEWEST_TELLING_LETTERS
        return letters in self.letters if is_telling else value in self.text

    def runs(self, program: str) -> bool:
        return any(command.program == program for command in self.commands)

    @cached_property
    def paths(self) -> list[str]:
        """The absolute paths that its words may stand for."""
        if self.file:
            return [self.file]
        words = {(self._folder, word): None for word in _WORD.findall(self.text)}
        if self.commands:
            # A word may be a path with spaces, or a script with paths in it.
            words = {
                (command.folder, word): None
                for command in self.commands
                for whole in (*command.words[1:], *command.redirected, command.given)
                for word in (whole, *_WORD.findall(whole))
            } | words
        likely = [
            (folder, word)
            for folder, word in words
            if len(word) < _LONGEST_PATH and not {*"/\\*."}.isdisjoint(word)
        ]
        named = (shell.resolve(folder, word) for folder, word in likely[:_MOST_PATHS])
        return list(dict.fromkeys(named))

    def may_open(self, path: str) -> bool:
        """Whether it has this file's name, or a folder or pattern that stands for it."""
        name = os.path.basename(path)
        # Other tools, such as Serena's, know a note by its name without `.md`.
        stem = rf"\b{re.escape(os.path.splitext(name)[0])}\b"
        if name in self.text or (not self.commands and re.search(stem, self.text)):
            return True
        wanted = os.path.join(path, "")
        is_a_search = any(map(self.runs, _SEARCHING))
        named = (place for place in self.paths if is_a_search or place != self._folder)
        return any(fnmatchcase(wanted, os.path.join(place, "*")) for place in named)

    @property
    def needs_a_person(self) -> bool:
        """Whether it runs a command of pi-memlint's that only a person may run."""
        return any(map(_needs_a_person, self.commands))

    def _resolve(self, written: str) -> str:
        # Pi drops the `@` with which a user mentions a file.
        path = os.path.expanduser(written.removeprefix("@").replace("\0", ""))
        return os.path.normpath(os.path.join(self._folder, path))


def letters_of(text: str) -> str:
    """A text's letters, digits and line ends, which stay the same however it is quoted."""
    return _NO_LETTERS.sub("", text.replace("\\n", "\n"))


def strings_in(value: Any) -> Iterator[str]:
    """Every string in parsed JSON, but for keys."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings_in(inner)


def _in_snake_case(name: str) -> str:
    spaced = (
        f"_{c}" if c.isupper() and before.islower() else c for before, c in pairwise(f" {name}")
    )
    return "".join(spaced).replace("-", "_").lower()


def _needs_a_person(command: shell.Command) -> bool:
    words, ours = command.words, ("pi-memlint", "pi_memlint", "pi-memlint.exe")
    at = next((number for number, word in enumerate(words) if word.endswith(ours)), None)
    if at is None or "-h" in words or "--help" in words:
        return False
    if at > 0 and not command.program.startswith(_LAUNCHERS):
        return False
    name, *options = [*words[at + 1 :], ""]
    option = {"restore": "--dismiss", "init": "--remove"}.get(name)
    return name in ("share", "baseline") or option in options


def _edits(given: dict[str, Any]) -> list[tuple[str | None, str]]:
    """The old and the new text of each edit."""
    edits = given.get("edits", [])
    if isinstance(edits, str):  # Some models send the list as JSON, and Pi takes that.
        try:
            edits = json.loads(edits)
        except ValueError:
            edits = [{"newText": edits}]
    return [
        (
            str(edit.get("oldText", edit.get("old_string", ""))),
            str(edit.get("newText", edit.get("new_string"))),
        )
        for edit in (given, *(edits if isinstance(edits, list) else [edits]))
        if isinstance(edit, dict) and ("newText" in edit or "new_string" in edit)
    ]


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
