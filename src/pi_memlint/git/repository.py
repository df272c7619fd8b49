"""A repository, through plumbing commands.

GitPython's object API ignores `GIT_INDEX_FILE` and fails on several index formats, and
importing it takes longer than the rest of the hook.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from pi_memlint import paths
from pi_memlint.errors import UserError
from pi_memlint.git import processes
from pi_memlint.git.ignores import IgnoreOracle
from pi_memlint.git.processes import Coprocess, Process, git_environment, run_git
from pi_memlint.git.tree import EMPTY_BLOBS, FileChange, Tree, read_change
from pi_memlint.patterns import pattern
from pi_memlint.state import read_if_present
from pi_memlint.text import digest

OLDEST_GIT = (2, 29)
_LONGEST_COMMIT = 1 << 20
_COMMITTER = pattern(r"(?m)^committer .* (\d+) \S+$")


class Repository:
    """A repository at one moment: it remembers its index and its trees."""

    def __init__(
        self,
        root: str,
        git_dir: str,
        common_dir: str,
        head: str | None,
        *,
        shallow: bool,
        bare: bool,
    ) -> None:
        self.root = root
        self.git_dir = git_dir
        self.common_dir = common_dir
        """The git directory that all worktrees share."""
        self.head = head
        self.shallow = shallow
        self.bare = bare
        self.environment = git_environment()
        if "GIT_DIR" in self.environment and not bare:
            self.environment["GIT_WORK_TREE"] = root
        self.gaps: set[str] = set()
        """The questions that git could not answer, for want of objects."""
        self.ignore_oracle = IgnoreOracle(root, git_dir, self.environment)
        self._objects: Coprocess | None = None
        self._started: dict[tuple[str, ...], Process] = {}
        self._trees: dict[str, Tree] = {}
        self._read_ahead: dict[str, bytes | None] = {}

    @property
    def is_linked_worktree(self) -> bool:
        return not os.path.samefile(self.git_dir, self.common_dir)

    @cached_property
    def promised_packs(self) -> str:
        """In a partial clone, a value that changes when it fetches anything. Otherwise empty."""
        objects = os.path.join(self.common_dir, "objects")
        borrowed = os.fsdecode(read_if_present(os.path.join(objects, "info", "alternates")) or b"")
        folders = (os.path.join(objects, other, "pack") for other in ("", *borrowed.splitlines()))
        packs = sorted(name for f in folders if os.path.isdir(f) for name in os.listdir(f))
        return digest(*packs) if any(name.endswith(".promisor") for name in packs) else ""

    def run(self, *arguments: str, stdin: bytes = b"", accept: Sequence[int] = (0,)) -> bytes:
        is_started = arguments in self._started
        process = self._started.pop(arguments) if is_started else self._start(arguments)
        done = processes.finish(process, stdin)
        if done.returncode not in accept:
            raise UserError(f"`git {arguments[0]}` failed: {complaint(done.stderr)}")
        return done.stdout

    def list_ahead(self) -> None:
        """Have git list the untracked and the staged files while the caller reads the index."""
        self._stop_listing()
        wanted: list[tuple[str, ...]] = [processes.LIST_UNTRACKED]
        if self.head and "staged" not in vars(self):
            wanted.append(processes.LIST_STAGED)
        self._started = {arguments: self._start(arguments) for arguments in wanted}

    def _start(self, arguments: Sequence[str]) -> Process:
        return processes.start(arguments, self.root, self.environment)

    def _stop_listing(self) -> None:
        while self._started:
            processes.stop(self._started.popitem()[1])

    def output(self, *arguments: str) -> str:
        """The answer of a command that exits with 1 when it has none."""
        return paths.from_bytes(self.run(*arguments, accept=(0, 1))).strip()

    @contextmanager
    def unless_missing(self, question: str) -> Iterator[None]:
        """Give up a question to history, and note that, where git lacks the objects."""
        try:
            yield
        except UserError:
            self.gaps.add(question)

    def commit_id(self, revision: str) -> str | None:
        if revision.startswith("-"):
            return None
        arguments = ("rev-parse", "-q", "--verify", f"{revision}^{{commit}}")
        return self.run(*arguments, accept=(0, 1, 128)).decode().strip() or None

    def require_commit(self, revision: str) -> str:
        if commit := self.commit_id(revision):
            return commit
        hint = " This clone is shallow; `git fetch --unshallow` gets the rest."
        raise UserError(f"git knows no commit `{revision}`.{hint if self.shallow else ''}")

    def time_of(self, commit: str) -> int:
        """When a commit was made, in seconds; 0 if it does not say."""
        made = _COMMITTER.search(paths.from_bytes(self.read_object(commit, _LONGEST_COMMIT) or b""))
        return int(made[1]) if made else 0

    def parents_to_be(self) -> list[str]:
        """The parents of the commit being made: HEAD, and whatever is being merged."""
        merged = read_if_present(os.path.join(self.git_dir, "MERGE_HEAD")) or b""
        return [self.head, *merged.decode("ascii", "ignore").split()] if self.head else []

    @cached_property
    def index(self) -> Tree:
        """The files that a commit would hold, so none that `git add -N` only announced."""
        listing = self.run(*processes.LIST_INDEX)
        tree = Tree.parse(listing)
        if not any(empty.encode() in listing for empty in EMPTY_BLOBS):
            return tree
        # An announced path is listed as empty, and differs from HEAD only if git is told so.
        base = self.head or self.run("hash-object", "-t", "tree", "--stdin").decode().strip()
        added = (*processes.DIFF_INDEX, "--name-only", "--diff-filter=A")
        apparent = split_paths(self.run(*added, "--ita-visible-in-index", base, "--"))
        real = self.run(*added, "--ita-invisible-in-index", base, "--") if apparent else b""
        return tree.without(set(apparent).difference(split_paths(real)))

    @cached_property
    def outside_checkout(self) -> Tree:
        """The part of the index that a sparse checkout leaves off the disk."""
        return self.index.only(self.index.tagged("S"))

    @cached_property
    def without_conflicts(self) -> Tree:
        """The index without the files that are in conflict."""
        return self.index.without(self.index.tagged("M"))

    def tree(self, commit: str) -> Tree:
        if commit not in self._trees:
            self._trees[commit] = Tree.parse(self.run("ls-tree", "-z", "-r", "--full-tree", commit))
        return self._trees[commit]

    @cached_property
    def staged(self) -> list[FileChange]:
        """How git's index differs from the last commit."""
        if self.head is None:
            return [FileChange("A", path, self.index.blob(path)) for path in self.index]
        fields = iter(split_paths(self.run(*processes.LIST_STAGED)))
        return [read_change(field, fields) for field in fields]

    def untracked(self) -> list[str]:
        """The untracked and ignored paths. A folder with nothing tracked is one, with a slash."""
        return split_paths(self.run(*processes.LIST_UNTRACKED))

    def read_object(self, name: str, limit: int) -> bytes | None:
        """At most `limit` bytes of an object, or None if this clone lacks it."""
        self.read_ahead([name], limit)
        return self._read_ahead.pop(name)

    def read_ahead(self, names: Iterable[str], limit: int) -> None:
        """Fetch objects in one exchange, where each would cost a wait."""
        wanted = [name for name in dict.fromkeys(names) if name not in self._read_ahead]
        if not wanted:
            return
        if self._objects is None:
            self._objects = Coprocess(processes.READ_OBJECTS, self.root, self.environment)
        objects, questions = self._objects, (paths.to_bytes(name) + b"\n" for name in wanted)
        for name, _ in zip(wanted, objects.ask_each(questions), strict=True):
            self._read_ahead[name] = self._next_object(objects, limit)
            if self._objects is None:
                return

    def _next_object(self, objects: Coprocess, limit: int) -> bytes | None:
        """Read one answer. Stopping git is the quickest way past an object over the limit."""
        header = objects.answers.readline()
        if header.endswith(b" missing\n"):
            return None
        size = header.rpartition(b" ")[2].strip()
        if not size.isdigit():
            self._stop_reading()
            return None
        data = objects.answers.read(min(int(size), limit))
        if int(size) > limit or objects.answers.read(1) != b"\n":
            self._stop_reading()
        return data if len(data) == min(int(size), limit) else None

    def close(self) -> None:
        """Stop every git child. One is started again if another question comes."""
        self.ignore_oracle.close()
        self._stop_listing()
        self._stop_reading()
        self._read_ahead.clear()

    def _stop_reading(self) -> None:
        if self._objects:
            self._objects.close()
            self._objects = None


def find_repository(folder: str) -> Repository | None:
    """The repository that holds `folder`, or None outside git."""
    environment = git_environment()
    try:
        version = processes.start(processes.VERSION, folder, environment)
    except UserError:
        if _is_under_git(folder):
            raise
        return None
    done = run_git(processes.DESCRIBE, folder, environment)
    _require_recent_git(processes.finish(version).stdout)
    bare = b"must be run in a work tree" in done.stderr
    if bare:
        done = run_git(processes.DESCRIBE_BARE, folder, environment)
    if b"not a git repository (or any" in done.stderr:
        return None
    if done.returncode not in (0, 1):
        raise UserError(f"git cannot open this repository: {complaint(done.stderr)}")
    git_dir, common_dir, shallow, root, commit, *_ = [*os.fsdecode(done.stdout).split("\n"), ""]
    common_dir = os.path.realpath(os.path.join(folder, common_dir))
    return Repository(
        os.path.normpath(root),
        git_dir,
        common_dir,
        commit or None,
        shallow=shallow == "true",
        bare=bare,
    )


def split_paths(output: bytes) -> list[str]:
    return paths.from_bytes(output).split("\0")[:-1]


def literal(path: str) -> str:
    """A pathspec for exactly this path."""
    return ":(literal)" + paths.to_native(path)


def complaint(stderr: bytes) -> str:
    return " ".join(paths.from_bytes(stderr).removeprefix("fatal: ").split()) or "no reason given"


def _require_recent_git(version: bytes) -> None:
    written = paths.from_bytes(version).strip().removeprefix("git version ")
    numbers = tuple(int(part) for part in written.split(".")[:2] if part.isdecimal())
    if len(numbers) == 2 and numbers < OLDEST_GIT:
        raise UserError(
            f"git {'.'.join(map(str, OLDEST_GIT))} or newer is needed, and this is {written}."
        )


def _is_under_git(folder: str) -> bool:
    above = os.path.dirname(folder)
    return os.path.lexists(os.path.join(folder, ".git")) or (
        above != folder and _is_under_git(above)
    )
