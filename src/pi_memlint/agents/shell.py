"""Reads a shell command for what it may do to memory. It is a guess: nothing is run or expanded."""

import os
import re
import shlex
from collections.abc import Iterator
from glob import glob

_HERE_DOCUMENT = re.compile(
    r"(?<!<)<<-?[ \t]*(['\"]?)\\?(\w+)\1([^\n]*)\n(.*?)^[ \t]*\2[ \t]*$", re.DOTALL | re.MULTILINE
)
_OPERATORS = "();<>|&\n"
_LISTING = ("ls", "tree", "stat", "wc", "du", "test", "[", "mkdir", "touch", "rm", "cd", "find")
_SHOWING = (
    *("cat", "head", "tail", "less", "bat", "nl", "tac", "grep", "egrep", "fgrep", "rg", "ag"),
    *("sort", "uniq", "cut", "diff", "jq", "awk", "sed", "git", "xargs", "pi-memlint"),
)
_PRINTING = ("echo", "printf")
_PATH_IN_A_SCRIPT = re.compile(r"[^\s'\"()=,;]*/[^\s'\"(),;]*|MEMORY\.md")
_MOST_WORDS = 200


class Pipeline:
    """Commands joined by `|`, with where their output goes."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.commands: list[list[str]] = [[]]
        self.input: list[str] = []
        """Its here-documents."""
        self.outputs: dict[str, bool] = {}
        """The files that it writes to, each with whether it appends."""

    @property
    def programs(self) -> list[str]:
        words = (next((w for w in command if "=" not in w), "") for command in self.commands)
        return [os.path.basename(word) for word in words]

    @property
    def shows_text(self) -> bool:
        return not set(self.programs) <= {*_LISTING, *_PRINTING}

    @property
    def edits_in_place(self) -> bool:
        """Whether it may change the files that it names, other than by redirection."""
        for program, words in zip(self.programs, self.commands, strict=True):
            in_place = program == "sed" and any(re.match(r"-\w*i|--in-place", w) for w in words)
            if in_place or program not in (*_LISTING, *_SHOWING, *_PRINTING, "tee", ""):
                return True
        return False

    @property
    def text(self) -> str:
        """What it may write: what it prints, or where it edits in place, all of its words."""
        lines = [
            " ".join(word for word in words[1:] if not re.fullmatch(r"-[neE]+|(%s|\\n)+", word))
            for program, words in zip(self.programs, self.commands, strict=True)
            if program in _PRINTING
        ]
        if self.edits_in_place and not self.outputs:
            lines = [word for words in self.commands for word in words[1:]]
        return "\n".join([*(line.replace("\\n", "\n") for line in lines), *self.input])

    def named_paths(self) -> Iterator[str]:
        """Every absolute path that its words may stand for."""
        yield from self.outputs
        for program, words in zip(self.programs, self.commands, strict=True):
            is_script = program not in (*_LISTING, *_SHOWING, *_PRINTING, "tee")
            scripts = [*words[1:], *self.input] if is_script else []
            inner = (path for script in scripts for path in _PATH_IN_A_SCRIPT.findall(script))
            for word in [*([] if program in _PRINTING else words[1:]), *inner][:_MOST_WORDS]:
                if len(word) < 1000 and not word.startswith("-") and "\n" not in word:
                    path = resolve(self.folder, word)
                    is_pattern = "*" in word and word.count("*") < 3
                    yield from (glob(path)[:_MOST_WORDS] if is_pattern else None) or [path]


def resolve(folder: str, written: str) -> str:
    for home in ("$HOME", "${HOME}"):
        written = written.replace(home, "~", 1) if written.startswith(home) else written
    return os.path.normpath(os.path.join(folder, os.path.expanduser(written.replace("\0", ""))))


def pipelines(command: str, folder: str) -> list[Pipeline]:
    """The pipelines of a command, and those of any `sh -c` in it."""
    documents: list[str] = []

    def take_document(match: re.Match[str]) -> str:
        documents.append(match[4])
        return f" << {len(documents) - 1} {match[3]}"

    tokens = iter(_tokens(_HERE_DOCUMENT.sub(take_document, command.replace("\\\n", " "))))
    found = [Pipeline(folder)]
    for token in tokens:
        current = found[-1]
        if not token or token.strip(_OPERATORS):
            current.commands[-1].append(token)
        elif token.startswith(("<", ">", "&>")):
            _redirect(current, token, next(tokens, ""), documents)
        elif token.strip() == "|":
            current.commands.append([])
        else:
            words = current.commands[0]
            is_move = words[:1] == ["cd"] and len(words) == 2
            found.append(Pipeline(resolve(current.folder, words[1]) if is_move else current.folder))
    return [inner for pipeline in found for inner in _completed(pipeline)]


def _tokens(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        return list(lexer)
    except ValueError:
        return re.findall(r"[();<>|&\n]+|[^\s();<>|&'\"]+", command)


def _redirect(pipeline: Pipeline, operator: str, word: str, documents: list[str]) -> None:
    if operator == "<<" and word.isdecimal() and int(word) < len(documents):
        pipeline.input.append(documents[int(word)])
    elif operator == "<<<":
        pipeline.input.append(word)
    elif operator == "<":
        pipeline.commands[-1].append(word)
    elif not (operator.endswith("&") or word == "/dev/null"):
        pipeline.outputs[resolve(pipeline.folder, word)] = ">>" in operator


def _completed(pipeline: Pipeline) -> Iterator[Pipeline]:
    for program, words in zip(pipeline.programs, pipeline.commands, strict=True):
        if program == "tee":
            files = (resolve(pipeline.folder, w) for w in words[1:] if not w.startswith("-"))
            pipeline.outputs |= dict.fromkeys(files, "-a" in words or "--append" in words)
        elif program in ("sh", "bash", "zsh") and len(words) > 2 and words[1].endswith("c"):
            yield from pipelines(words[2], pipeline.folder)
            return
    yield pipeline


def needs_a_person(pipeline: Pipeline) -> str | None:
    """The command of pi-memlint's in it that only a person may run."""
    for program, words in zip(pipeline.programs, pipeline.commands, strict=True):
        at = next((n for n, w in enumerate(words) if re.search(r"pi[-_]memlint(\.exe)?$", w)), None)
        is_run = program == "pi-memlint" or program not in (*_SHOWING, *_PRINTING)
        if at is None or not is_run or not {"-h", "--help"}.isdisjoint(words):
            continue
        name, *options = [*words[at + 1 :], ""]
        option = {"restore": "--dismiss", "init": "--remove"}.get(name)
        if name in ("share", "baseline") or option in options:
            return f"{name} {option}" if option else name
    return None
