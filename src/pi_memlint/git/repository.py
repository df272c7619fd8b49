"""A repository, through plumbing commands.

GitPython's object API ignores `GIT_INDEX_FILE` and fails on several index formats, and
importing it takes longer than the rest of the hook.
"""

import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import IO, NamedTuple, cast

from pi_memlint import paths
from pi_memlint.errors import UserError
from pi_memlint.git.tree import EMPTY_BLOBS, Tree
from pi_memlint.state import read_if_present

LOCATION_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
)
_FIXED_ENVIRONMENT = {
    "LC_ALL": "C",
    "LANGUAGE": "C",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_FLUSH": "1",
    # A partial clone would otherwise fetch missing objects over the network.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    # Switched off rather than dropped: GitPython would put the inherited ones back.
    **{f"GIT_{kind}_PATHSPECS": "0" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")},
}
PLAIN_LOG = (
    "--no-show-signature",
    "--no-color",
    "--no-notes",
    "--no-follow",
    "--no-relative",
    "--encoding=UTF-8",
)
"""Options that keep a user's configuration out of `git log`'s output."""


class StagedChange(NamedTuple):
    status: str
    """A, D, M, T or U."""
    path: str


class Coprocess:
    """A git command that answers one question after another, so that none costs a process."""

    def __init__(self, arguments: Sequence[str], folder: str, environment: dict[str, str]) -> None:
        self._process = subprocess.Popen(
            ["git", *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.answers = cast("IO[bytes]", self._process.stdout)

    def ask(self, question: bytes) -> None:
        """A command that has died shows as an empty answer."""
        try:
            while question:
                descriptor = cast("IO[bytes]", self._process.stdin).fileno()
                question = question[os.write(descriptor, question) :]
        except OSError:
            self._process.kill()

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()


class Repository:
    def __init__(
        self, root: str, git_dir: str, head: str | None, *, shallow: bool, bare: bool = False
    ) -> None:
        self.root = root
        self.git_dir = git_dir
        self.head = head
        self.shallow = shallow
        self.bare = bare
        self.environment = git_environment()
        if "GIT_DIR" in self.environment and not bare:
            self.environment["GIT_WORK_TREE"] = root
        self.gaps: set[str] = set()
        """The questions that a partial clone could not answer."""
        self._objects: Coprocess | None = None

    def run(self, *arguments: str, stdin: bytes = b"", accept: Sequence[int] = (0,)) -> bytes:
        done = run_git(arguments, self.root, self.environment, stdin)
        if done.returncode not in accept:
            raise UserError(f"`git {arguments[0]}` failed: {complaint(done.stderr)}")
        return done.stdout

    def output(self, *arguments: str) -> str:
        """The answer of a command that exits with 1 when it has none."""
        return paths.from_bytes(self.run(*arguments, accept=(0, 1))).strip()

    @contextmanager
    def unless_unfetched(self, question: str) -> Iterator[None]:
        """Give up a question to history, and note that, where a partial clone lacks the objects."""
        try:
            yield
        except UserError:
            promisors = r"^(remote\..*\.promisor|extensions\.partialclone)$"
            if not self.output("config", "--get-regexp", promisors):
                raise
            self.gaps.add(question)

    def commit_id(self, revision: str) -> str | None:
        arguments = ("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        return self.run(*arguments, accept=(0, 1, 128)).decode().strip() or None

    def require_commit(self, revision: str) -> str:
        if commit := self.commit_id(revision):
            return commit
        hint = " This clone is shallow; `git fetch --unshallow` gets the rest." * self.shallow
        raise UserError(f"git knows no commit `{revision}`.{hint}")

    def parents_to_be(self) -> list[str]:
        """The parents of the commit being made: HEAD, and whatever is being merged."""
        merged = read_if_present(os.path.join(self.git_dir, "MERGE_HEAD")) or b""
        return [self.head, *merged.decode("ascii", "ignore").split()] if self.head else []

    @cached_property
    def index(self) -> Tree:
        """What a commit would hold, so without the paths that `git add -N` only announced."""
        listing = self.run("ls-files", "-z", "-s", "-t")
        tree = Tree.parse(listing)
        if any(empty.encode() in listing for empty in EMPTY_BLOBS):
            announced = self.run("diff-files", "-z", "--name-only", "--diff-filter=A")
            return tree.without(split_paths(announced))
        return tree

    def tree(self, commit: str) -> Tree:
        return Tree.parse(self.run("ls-tree", "-z", "-r", "--full-tree", commit))

    @cached_property
    def staged(self) -> list[StagedChange]:
        if self.head is None:
            return [StagedChange("A", path) for path in self.index]
        options = ("--cached", "-z", "--name-status", "--no-renames", "--ita-invisible-in-index")
        fields = split_paths(
            self.run("diff-index", *options, "--ignore-submodules=none", self.head)
        )
        return list(map(StagedChange, fields[0::2], fields[1::2]))

    def untracked(self) -> list[str]:
        """Ignored ones too. A folder with nothing tracked is one item, ending in a slash."""
        return split_paths(self.run("ls-files", "-z", "--others", "--directory"))

    def read_object(self, name: str, limit: int) -> bytes | None:
        """At most `limit` bytes of an object, or None if this clone lacks it."""
        if self._objects is None:
            self._objects = Coprocess(["cat-file", "--batch"], self.root, self.environment)
        self._objects.ask(paths.to_bytes(name) + b"\n")
        header = self._objects.answers.readline()
        if header.endswith(b" missing\n"):
            return None
        size = header.rpartition(b" ")[2].strip()
        if not size.isdigit():
            self.close()
            return None
        data = self._objects.answers.read(min(int(size), limit))
        if int(size) > limit or self._objects.answers.read(1) != b"\n":
            self.close()
        return data if len(data) == min(int(size), limit) else None

    def close(self) -> None:
        if self._objects:
            self._objects.close()
            self._objects = None


def find_repository(folder: str) -> Repository | None:
    """The repository that holds `folder`, or None outside git."""
    facts = ("rev-parse", "--absolute-git-dir", "--is-shallow-repository")
    head = ("-q", "--verify", "HEAD")
    try:
        done = run_git((*facts, "--show-toplevel", *head), folder, git_environment())
    except UserError:
        if _is_under_git(folder):
            raise
        return None
    bare = b"must be run in a work tree" in done.stderr
    if bare:
        done = run_git((*facts, "--absolute-git-dir", *head), folder, git_environment())
    if b"not a git repository (or any" in done.stderr:
        return None
    if done.returncode not in (0, 1):
        raise UserError(f"git cannot open this repository: {complaint(done.stderr)}")
    git_dir, shallow, root, commit, *_ = [*os.fsdecode(done.stdout).split("\n"), ""]
    return Repository(
        os.path.normpath(root), git_dir, commit or None, shallow=shallow == "true", bare=bare
    )


def git_environment() -> dict[str, str]:
    """A hook gets git's locations relative to the folder that it starts in."""
    inherited = {
        name: os.path.abspath(value) if name in LOCATION_VARIABLES else value
        for name, value in os.environ.items()
    }
    return inherited | _FIXED_ENVIRONMENT


def run_git(
    arguments: Sequence[str], folder: str, environment: dict[str, str], stdin: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["git", *arguments], cwd=folder, env=environment, input=stdin, capture_output=True
        )
    except FileNotFoundError:
        raise UserError(
            "git is not on PATH, and without it private memory cannot be told from tracked."
        ) from None


def split_paths(output: bytes) -> list[str]:
    return paths.from_bytes(output).split("\0")[:-1]


def literal(path: str) -> str:
    """A pathspec for exactly this path."""
    return ":(literal)" + paths.to_native(path)


def complaint(stderr: bytes) -> str:
    return " ".join(paths.from_bytes(stderr).removeprefix("fatal: ").split()) or "no reason given"


def _is_under_git(folder: str) -> bool:
    above = os.path.dirname(folder)
    return os.path.lexists(os.path.join(folder, ".git")) or (
        above != folder and _is_under_git(above)
    )
