"""Reads a shell command for what it may do to memory. It is a guess: nothing is run or expanded."""

import os
import re
import shlex
from collections.abc import Iterator
from glob import glob
from itertools import takewhile

_HERE_DOCUMENT = re.compile(r"(?<!<)<<-?[ \t]*(['\"]?)\\?([A-Za-z_][\w.-]*)\1")
_ERRORS_REDIRECTED = re.compile(r"(?<=\s)2>>?[ \t]*&?[^\s;&|)'\"]+|(?<=\s)1(?=>)")
_OPERATOR = re.compile(r"&?>>?[&|]?|<+|&&|\|\||.", re.DOTALL)
_KEYWORDS = (
    "if",
    "then",
    "else",
    "elif",
    "fi",
    "while",
    "do",
    "done",
    "{",
    "}",
    "!",
    "sudo",
    "time",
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
    script, documents = _without_documents(command)
    tokens = iter(_tokens(_ERRORS_REDIRECTED.sub("", script.replace("\\\n", " "))))
    found = [Pipeline(folder)]
    for token in tokens:
        current = found[-1]
        if not token or token.strip(_OPERATORS):
            if current.commands[-1] or token not in _KEYWORDS:
                current.commands[-1].append(token)
        elif token.startswith(("<", ">", "&>")):
            _redirect(current, token, next(tokens, ""), documents)
        elif token.strip() == "|":
            current.commands.append([])
        else:
            words = current.commands[0]
            is_move = words[:1] == ["cd"] and len(words) == 2
            found.append(Pipeline(resolve(current.folder, words[1]) if is_move else current.folder))
    printed: list[str] = []
    for pipeline in found:
        # A redirection by itself is that of the group or loop which has just ended.
        if pipeline.outputs and not any(pipeline.commands):
            pipeline.input, printed = [*pipeline.input, *printed], []
        elif not pipeline.outputs and not pipeline.edits_in_place:
            printed.append(pipeline.text)
    return [inner for pipeline in found for inner in _completed(pipeline)]


def _without_documents(command: str) -> tuple[str, list[str]]:
    """The command with a number in place of each here-document, and those documents."""
    lines, kept, documents = command.split("\n"), [], list[str]()
    last = {line.strip(): number for number, line in enumerate(lines)}
    rest = enumerate(lines)
    for number, line in rest:
        opening = _HERE_DOCUMENT.search(line)
        if opening and last.get(opening[2], 0) > number:
            body = _up_to(opening[2], (text for _, text in rest))
            line = f"{line[: opening.start()]} << {len(documents)} {line[opening.end() :]}"
            documents.append(body)
        kept.append(line)
    return "\n".join(kept), documents


def _up_to(end: str, lines: Iterator[str]) -> str:
    return "\n".join(takewhile(lambda line: line.strip() != end, lines))


def _tokens(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        words = list(lexer)
    except ValueError:
        words = re.findall(r"[();<>|&\n]+|[^\s();<>|&'\"]+", command)
    return [
        t for w in words for t in ([w] if not w or w.strip(_OPERATORS) else _OPERATOR.findall(w))
    ]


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


def needs_a_person(pipeline: Pipeline) -> bool:
    """Whether it runs a command of pi-memlint's that only a person may run."""
    for program, words in zip(pipeline.programs, pipeline.commands, strict=True):
        at = next((n for n, w in enumerate(words) if re.search(r"pi[-_]memlint(\.exe)?$", w)), None)
        is_run = program == "pi-memlint" or program not in (*_SHOWING, *_PRINTING)
        if at is None or not is_run or not {"-h", "--help"}.isdisjoint(words):
            continue
        name, *options = [*words[at + 1 :], ""]
        option = {"restore": "--dismiss", "init": "--remove"}.get(name)
        if name in ("share", "baseline") or option in options:
            return True
    return False
