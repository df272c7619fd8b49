"""Cuts a shell script into its commands, in one pass. Nothing is run or expanded.

It only has to see what is plain. Whatever else a script does to memory is seen afterwards.
"""

import os
import re
from collections.abc import Iterator

from pi_memlint.patterns import pattern

_QUOTED = r"""'(?P<single>[^']*+)'?|"(?P<double>(?:[^"\\]++|\\.)*+)"?|\\(?P<escaped>.)"""
_TOKEN = pattern(
    r"(?s)\#[^\n]*+|\\\n|(?P<redirection>[\d&]?>>?[&|]?|<(?:<[<-]?|&)?)|(?P<end>&&|\|\||[\n;&|()])"
    rf"|(?P<word>(?:[^\s'\"\\;&|()<>]++|{_QUOTED})++)"
)
_QUOTE = pattern(f"(?s){_QUOTED}")
_ESCAPE_IN_QUOTES = pattern(r'\\(?:\n|([$`"\\]))')
_LINE = pattern(r"(.*)\n?")
_BEFORE_THE_PROGRAM = (
    *("if", "then", "else", "elif", "while", "do", "{", "}", "!"),
    *("sudo", "time", "env", "exec"),
)
_TALKING = ("echo", "printf", "cat", "grep", "rg", "git", "gh", "glab", "curl", "man", "cd", "")


class Command:
    """One program with its words and its redirections."""

    def __init__(self, folder: str, piped_from: "Command | None" = None) -> None:
        self.folder = folder
        self.piped_from = piped_from
        self.words: list[str] = []
        self.given = ""
        """The text of its here-document."""
        self.redirected: dict[str, bool] = {}
        """The files that its output goes to, as they are written, each with whether it appends."""

    @property
    def program(self) -> str:
        return os.path.basename(self.words[0]).removesuffix(".exe") if self.words else ""

    @property
    def only_talks(self) -> bool:
        """Whether its words are sure to be shown or sent, and neither run nor saved."""
        return self.program in _TALKING and not self.redirected

    @property
    def printed(self) -> str | None:
        """What it prints, if that is plain from its words."""
        arguments = self.words[1:]
        if self.program == "echo":
            has_options = bool(arguments and re.fullmatch("-[neE]+", arguments[0]))
            text = " ".join(arguments[1:] if has_options else arguments)
            return f"{_with_line_ends(text) if has_options else text}\n"
        if self.program == "printf":
            form, *rest = [word for word in arguments if word != "--"] or [""]
            values = iter(rest)
            filled = re.sub("%[sb]", lambda _: next(values, ""), _with_line_ends(form))
            return filled + "".join(f"{value}\n" for value in values)
        if self.program == "tee" or (self.program == "cat" and not arguments):
            source = self.piped_from
            return self.given or (source.printed if source and not source.piped_from else None)
        return None

    @property
    def outputs(self) -> dict[str, bool]:
        """The files that it plainly writes to, each with whether it appends."""
        written = dict(self.redirected)
        if self.program == "tee":
            files = (word for word in self.words[1:] if not word.startswith("-"))
            written |= dict.fromkeys(files, "-a" in self.words or "--append" in self.words)
        resolved = {resolve(self.folder, word): appends for word, appends in written.items()}
        return {path: appends for path, appends in resolved.items() if not {*"$`*"} & {*path}}


def commands(script: str, folder: str) -> Iterator[Command]:
    """The commands of a script, and in place of `sh -c` those of the script that it is given."""
    for command in _cut(script, folder):
        words = command.words
        if command.program in ("sh", "bash", "zsh") and words[2:] and words[1].endswith("c"):
            yield from _cut(words[2], command.folder)
        else:
            yield command


def resolve(folder: str, written: str) -> str:
    """The absolute path that a word stands for."""
    first, slash, rest = written.replace("\0", "").partition("/")
    written = ("~" if first in ("$HOME", "${HOME}") else first) + slash + rest
    return os.path.normpath(os.path.join(folder, os.path.expanduser(written)))


def _cut(script: str, folder: str) -> list[Command]:
    found, position, redirection = [Command(folder)], 0, ""
    outside_parentheses, first_folder = list[str](), folder
    awaiting_documents: list[tuple[Command, str]] = []
    while token := _TOKEN.search(script, position):
        command, position = found[-1], token.end()
        if token["word"]:
            word = _QUOTE.sub(_unquoted, token["word"])
            if redirection in ("<<", "<<-"):
                awaiting_documents.append((command, word))
            else:
                _add_word(command, word, redirection)
        elif token["end"]:
            if command.program == "cd" and len(command.words) == 2:
                is_back = command.words[1] == "-"
                folder = first_folder if is_back else resolve(folder, command.words[1])[:1000]
            if token["end"] == "(":
                outside_parentheses.append(folder)
            elif token["end"] == ")" and outside_parentheses:
                folder = outside_parentheses.pop()
            found.append(Command(folder, command if token["end"] == "|" else None))
            while awaiting_documents and token["end"] == "\n":
                owner, last_line = awaiting_documents.pop(0)
                owner.given, position = _document(script, position, last_line)
        redirection = token["redirection"] or ""
    return found


def _add_word(command: Command, word: str, redirection: str) -> None:
    is_a_prefix = word in _BEFORE_THE_PROGRAM or "=" in word
    if redirection == "<<<":
        command.given = f"{word}\n"
    elif redirection.lstrip("1&") in (">", ">>", ">|"):
        if word != "/dev/null":
            command.redirected[word] = ">>" in redirection
    elif redirection in ("", "<") and (command.words or not is_a_prefix):
        command.words.append(word)


def _document(script: str, start: int, last_line: str) -> tuple[str, int]:
    """A here-document's text, and where the script goes on."""
    for line in _LINE.finditer(script, start):
        if line[1].strip() == last_line:
            return script[start : line.start()], line.end()
    return script[start:], len(script)


def _unquoted(quoted: re.Match[str]) -> str:
    if quoted["double"]:
        return _ESCAPE_IN_QUOTES.sub(r"\1", quoted["double"])
    return quoted["single"] or (quoted["escaped"] or "").replace("\n", "")


def _with_line_ends(text: str) -> str:
    return text.replace("\\n", "\n")
