"""Asks git which rule ignores a path, for ignore files that need not be the ones on disk."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from pi_memlint import paths
from pi_memlint.errors import UserError
from pi_memlint.git.processes import CHECK_IGNORE, LOCATION_VARIABLES, Coprocess

Where = Literal["disk", "exported", "shared"]
"""Where git is asked: in the working tree, in a scratch tree, or there without personal rules."""
Chain = tuple[tuple[str, bytes | None], ...]
"""Each folder above a path, with the content of its ignore file."""
IgnoreQuestion = tuple[Chain, str]


class IgnoreRule(NamedTuple):
    """The last line that matches a path."""

    source: str
    pattern: str

    @property
    def ignores(self) -> bool:
        return not self.pattern.startswith("!")

    @property
    def is_personal(self) -> bool:
        """Whether it is in `.git/info/exclude` or `core.excludesFile`, which no teammate has."""
        return os.path.isabs(self.source) or paths.name_of(self.source) != ".gitignore"


_OUTSIDE = IgnoreRule(".gitignore", "*")
"""Stands for the rule that keeps git from a file outside the repository, where none is needed."""


class Ignores:
    """The ignore rules of one view. A folder's path ends in a slash."""

    def __init__(
        self,
        oracle: "IgnoreOracle",
        read: Callable[[str], bytes | None],
        matches_disk: Callable[[str], bool],
    ) -> None:
        """`read` gives a folder's ignore file, and `matches_disk` says whether git would see that
        same file on disk."""
        self._oracle = oracle
        self._read = read
        self._matches_disk = matches_disk
        self._chains: dict[str, tuple[Chain, bool]] = {}

    def rule(self, path: str) -> IgnoreRule | None:
        """The ignore rule that decides this path."""
        return _OUTSIDE if paths.is_outside(path) else self._oracle.answer(*self._question(path))

    def rules(self, wanted: Iterable[str]) -> list[IgnoreRule | None]:
        """Ask about many paths in one exchange, where each would cost a wait."""
        listed = list(wanted)
        questions = [self._question(path) for path in listed if not paths.is_outside(path)]
        for where in ("disk", "exported"):
            self._oracle.learn(where, [asked for at, asked in questions if at == where])
        return list(map(self.rule, listed))

    def ignores(self, path: str) -> bool:
        rule = self.rule(path)
        return rule is not None and rule.ignores

    def ignores_for_everyone(self, path: str) -> bool:
        rule = self.rule(path)
        if rule and rule.is_personal:
            # A personal rule for a parent folder hides whether a shared rule matches too.
            rule = self._oracle.answer("shared", self._question(path)[1])
        return rule is not None and rule.ignores

    def matched_by(self, texts: Mapping[str, str], wanted: Iterable[str]) -> set[str]:
        """The files that git would ignore if its only rules were these `texts`, by folder."""
        rules = {folder: paths.to_bytes(text) for folder, text in texts.items() if text}
        questions: list[IgnoreQuestion] = [
            (tuple((folder, rules.get(folder)) for folder in ("", *paths.ancestors(path))), path)
            for path in (wanted if rules else ())
        ]
        self._oracle.learn("shared", questions)
        answers = (
            (path, self._oracle.answer("shared", (chain, path))) for chain, path in questions
        )
        return {path for path, rule in answers if rule and rule.ignores}

    def _question(self, path: str) -> tuple[Where, IgnoreQuestion]:
        """A folder is asked about in the scratch tree, since it may be absent on disk."""
        chain, is_on_disk = self._chain(paths.parent(path))
        return "disk" if is_on_disk and not path.endswith("/") else "exported", (chain, path)

    def _chain(self, folder: str) -> tuple[Chain, bool]:
        if folder not in self._chains:
            above, is_on_disk = self._chain(paths.parent(folder)) if folder else ((), True)
            chain = (*above, (folder, self._read(folder)))
            self._chains[folder] = chain, is_on_disk and self._matches_disk(folder)
        return self._chains[folder]


class IgnoreOracle:
    """Runs `git check-ignore` for all the views of a repository, with one child for each
    setting."""

    def __init__(self, root: str, git_dir: str, environment: dict[str, str]) -> None:
        self._root = root
        self._git_dir = git_dir
        self._environment = environment
        self._answers: dict[tuple[Where, IgnoreQuestion], IgnoreRule | None] = {}
        self._processes: dict[Where, Coprocess] = {}
        self._seen: dict[Where, dict[str, bytes | None]] = {}
        self._scratch: str | None = None

    def answer(self, where: Where, question: IgnoreQuestion) -> IgnoreRule | None:
        if (where, question) not in self._answers:
            self.learn(where, [question])
        return self._answers[where, question]

    def learn(self, where: Where, questions: Sequence[IgnoreQuestion]) -> None:
        """Get the answers to questions that all come from one view."""
        unknown = [question for question in questions if (where, question) not in self._answers]
        if not unknown:
            return
        self._prepare(where, unknown)
        if where not in self._processes:
            self._processes[where] = self._start(where)
        rules = _query(self._processes[where], [path for _, path in unknown])
        for question, rule in zip(unknown, rules, strict=True):
            self._answers[where, question] = rule

    def close(self) -> None:
        while self._processes:
            self._processes.popitem()[1].close()
        self._seen.clear()
        if self._scratch:
            import shutil

            shutil.rmtree(self._scratch, ignore_errors=True)
            self._scratch = None

    def _prepare(self, where: Where, questions: Sequence[IgnoreQuestion]) -> None:
        """Export what git has not seen, and stop a child that has read another version."""
        seen = self._seen.setdefault(where, {})
        for folder, content in {link for chain, _ in questions for link in chain}:
            if seen.get(folder, content) != content and where in self._processes:
                self._processes.pop(where).close()
            if where != "disk" and seen.get(folder) != content:
                self._export(where, folder, content or b"")
            seen[folder] = content
        for _, path in questions:
            if path.endswith("/"):
                # A model may cite a name that no file system can hold.
                with suppress(OSError):
                    os.makedirs(self._in_scratch(where, path), exist_ok=True)

    def _export(self, where: Where, folder: str, content: bytes) -> None:
        os.makedirs(target := self._in_scratch(where, folder), exist_ok=True)
        with open(os.path.join(target, ".gitignore"), "wb") as file:
            file.write(content)

    def _in_scratch(self, top: str, path: str = "") -> str:
        if self._scratch is None:
            import tempfile

            self._scratch = tempfile.mkdtemp(prefix="pi-memlint-")
            for folder in ("exported", "shared", "git/objects", "git/refs"):
                os.makedirs(os.path.join(self._scratch, folder))
            with open(os.path.join(self._scratch, "git", "HEAD"), "wb") as head:
                head.write(b"ref: refs/heads/main\n")
        return os.path.join(self._scratch, top, paths.to_native(path))

    def _start(self, where: Where) -> Coprocess:
        if where == "disk":
            return Coprocess(CHECK_IGNORE, self._root, self._environment)
        tree = self._in_scratch(where)
        options = [f"--git-dir={self._git_dir}", f"--work-tree={tree}"]
        if where == "shared":
            blank = self._in_scratch("git")
            options = [f"--git-dir={blank}", f"--work-tree={tree}", "-c", "core.excludesFile="]
        environment = {
            name: value
            for name, value in self._environment.items()
            if name not in LOCATION_VARIABLES
        }
        return Coprocess([*options, *CHECK_IGNORE], tree, environment)


def _query(process: Coprocess, asked: Sequence[str]) -> Iterator[IgnoreRule | None]:
    # "./" keeps a name that starts with a colon from being read as pathspec magic.
    questions = (b"./" + paths.to_bytes(path.rstrip("/")) + b"\0" for path in asked)
    fields = [b""]
    for path, _ in zip(asked, process.ask_each(questions), strict=True):
        while len(fields) <= 4:
            if not (chunk := os.read(process.answers.fileno(), 65536)):
                raise UserError(f"`git check-ignore` gave no answer for {path}.")
            fields[-1:] = (fields[-1] + chunk).split(b"\0")
        source, _line, pattern, _path = map(paths.from_bytes, fields[:4])
        del fields[:4]
        yield IgnoreRule(source, pattern) if pattern else None
