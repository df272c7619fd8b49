"""Asks git which rule ignores a path, for ignore files that need not be the ones on disk."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.errors import UserError
from pi_memlint.git.processes import CHECK_IGNORE, LOCATION_VARIABLES, Coprocess
from pi_memlint.git.repository import Repository


class IgnoreRule(NamedTuple):
    """The last line that matches a path."""

    source: str
    pattern: str

    @property
    def ignores(self) -> bool:
        return not self.pattern.startswith("!")

    @property
    def is_personal(self) -> bool:
        """From `.git/info/exclude` or `core.excludesFile`, which no teammate has."""
        return os.path.isabs(self.source) or paths.name_of(self.source) != ".gitignore"


class Ignores:
    def __init__(
        self,
        repository: Repository,
        read: Callable[[str], bytes | None],
        matches_disk: Callable[[str], bool],
    ) -> None:
        """`read` gives an ignore file's content. `matches_disk` says whether git, looking at
        a folder on disk, would see that same ignore file."""
        self._repository = repository
        self._read = read
        self._matches_disk = matches_disk
        self._folders_on_disk: dict[str, bool] = {}
        self._exported: set[str] = set()
        self._scratch: str | None = None
        self._processes: dict[str, Coprocess] = {}
        self._answers: dict[tuple[str, str], IgnoreRule | None] = {}

    def rule(self, path: str) -> IgnoreRule | None:
        """A folder's path ends in a slash."""
        return self._ask(self._setting_for(path), path)

    def ask_ahead(self, wanted: Sequence[str]) -> None:
        """Learn many answers in one exchange, where each would cost a wait."""
        for setting in ("disk", "exported"):
            self._learn(setting, [path for path in wanted if self._setting_for(path) == setting])

    def ignores(self, path: str) -> bool:
        rule = self.rule(path)
        return rule is not None and rule.ignores

    def ignores_for_everyone(self, path: str) -> bool:
        rule = self.rule(path)
        if rule and rule.is_personal:
            # A personal rule for a parent folder hides whether a shared rule matches too.
            rule = self._ask("shared", path)
        return rule is not None and rule.ignores

    def close(self) -> None:
        for process in self._processes.values():
            process.close()
        self._processes.clear()
        if self._scratch:
            import shutil

            shutil.rmtree(self._scratch, ignore_errors=True)
            self._scratch = None
            self._exported.clear()

    def _is_on_disk(self, folder: str) -> bool:
        if folder not in self._folders_on_disk:
            self._folders_on_disk[folder] = self._matches_disk(folder)
        return self._folders_on_disk[folder]

    def _setting_for(self, path: str) -> str:
        """A folder may be absent, so a scratch tree stands in."""
        on_disk = not path.endswith("/") and all(map(self._is_on_disk, _folders_above(path)))
        return "disk" if on_disk else "exported"

    def _ask(self, setting: str, path: str) -> IgnoreRule | None:
        self._learn(setting, [path])
        return self._answers[setting, path]

    def _learn(self, setting: str, wanted: Sequence[str]) -> None:
        unknown = [path for path in wanted if (setting, path) not in self._answers]
        if not unknown:
            return
        for path in unknown if setting != "disk" else ():
            self._export(path)
        if setting not in self._processes:
            self._processes[setting] = self._start(setting)
        for path, rule in zip(unknown, _query(self._processes[setting], unknown), strict=True):
            self._answers[setting, path] = rule

    def _export(self, path: str) -> None:
        """Copy the ignore files above `path` to a scratch work tree, before git looks there."""
        for folder in _folders_above(path):
            if folder not in self._exported:
                self._exported.add(folder)
                content = self._read(paths.join(folder, ".gitignore"))
                if content is not None:
                    target = os.path.join(self._scratch_folder(), "tree", paths.to_native(folder))
                    os.makedirs(target, exist_ok=True)
                    with open(os.path.join(target, ".gitignore"), "wb") as file:
                        file.write(content)
        if path.endswith("/"):
            folder = os.path.join(self._scratch_folder(), "tree", paths.to_native(path))
            # A model may cite a name that no file system can hold.
            with suppress(OSError):
                os.makedirs(folder, exist_ok=True)

    def _scratch_folder(self) -> str:
        if self._scratch is None:
            import tempfile

            self._scratch = tempfile.mkdtemp(prefix="pi-memlint-")
            for folder in ("tree", "git/objects", "git/refs"):
                os.makedirs(os.path.join(self._scratch, folder))
            with open(os.path.join(self._scratch, "git", "HEAD"), "wb") as head:
                head.write(b"ref: refs/heads/main\n")
        return self._scratch

    def _start(self, setting: str) -> Coprocess:
        repository = self._repository
        if setting == "disk":
            return Coprocess(CHECK_IGNORE, repository.root, repository.environment)
        tree = os.path.join(self._scratch_folder(), "tree")
        options = [f"--git-dir={repository.git_dir}", f"--work-tree={tree}"]
        if setting == "shared":
            blank = os.path.join(self._scratch_folder(), "git")
            options = [f"--git-dir={blank}", f"--work-tree={tree}", "-c", "core.excludesFile="]
        environment = {
            name: value
            for name, value in repository.environment.items()
            if name not in LOCATION_VARIABLES
        }
        return Coprocess([*options, *CHECK_IGNORE], tree, environment)


def _folders_above(path: str) -> list[str]:
    return ["", *paths.ancestors(path)]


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
