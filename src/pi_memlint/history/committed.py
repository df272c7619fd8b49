"""What memory held in commits, which tells whether a text is already out."""

import re
from collections.abc import Collection, Sequence

from pi_memlint import paths
from pi_memlint.decoding import decode
from pi_memlint.git import log
from pi_memlint.memory.file import MemoryFile
from pi_memlint.views.layers import MAX_BYTES
from pi_memlint.views.view import View


class Committed:
    """Reads the committed versions of memory. Outside git there are none."""

    def __init__(self, view: View, roots: Collection[str]) -> None:
        self._view = view
        self._repository = view.repository
        self._roots = sorted(roots)
        self._texts: dict[tuple[str, str], str] = {}

    def texts_at_head(self, wanted: Sequence[str]) -> dict[str, str]:
        """The text of each file in the last commit. It is empty for one that has none there."""
        return self._texts_in(self._repository.head if self._repository else None, wanted)

    def text_in(self, commit: str, root: str) -> str:
        """All the text that a commit has in a Markdown file, or below a folder."""
        assert self._repository
        if (commit, root) not in self._texts:
            is_a_file = paths.is_markdown(root)
            wanted = [root] if is_a_file else self._repository.tree(commit).under([root])
            self._texts[commit, root] = "\n".join(self._texts_in(commit, wanted).values())
        return self._texts[commit, root]

    def has(self, value: str, file: MemoryFile, since: str | None) -> bool:
        """Whether memory had a file's value in the commit `since`, or else in the last one."""
        view = self._view
        commits = [since] if since else view.parents if view.moment == "staged" else [view.commit]
        whole = re.compile(rf"(?a)(?<![\w.]){re.escape(value)}(?![\w-]|\.\w)")
        # Its own file mostly has it, which spares reading the others.
        return any(
            whole.search(self.text_in(commit, root))
            for root in (file.path, *self._roots)
            for commit in filter(None, commits or ())
        )

    def text_on_branches(self, folder: str, *, beyond_head: bool, with_reflog: bool) -> str:
        """Every line that a commit of any branch added below a folder, each once.

        With `beyond_head`, the commits that HEAD has are left out.
        """
        repository, lines = self._repository, set[bytes]()
        if repository and not paths.is_outside(folder):
            revisions = ["--full-history", "--branches", "--remotes", "--tags"]
            revisions += ["--reflog"] if with_reflog else []
            if repository.head:
                revisions.append(f"^{repository.head}" if beyond_head else repository.head)
            with repository.unless_missing("whether a lost note was ever committed"):
                lines = {added.text for added in log.added_lines(repository, revisions, [folder])}
        return paths.from_bytes(b"\n".join(lines)).replace("\ufeff", "")

    def was_ever_committed(self, path: str, object_id: str | None = None) -> bool:
        """Whether a commit on any ref or in the reflog has the path, or that version of it."""
        options = ["--all", "--reflog", "--full-history", "--max-count=1"]
        options += [f"--find-object={object_id}"] if object_id else []
        if self._repository and not paths.is_outside(path):
            with self._repository.unless_missing("whether a lost file was ever committed"):
                return bool([*log.commits(self._repository, options, [path], with_changes=False)])
        return False

    def head_has(self, wanted: Collection[str]) -> bool:
        """Whether the last commit has any of these files, also under a name from before staging."""
        repository = self._repository
        if not (repository and repository.head):
            return False
        if any(path in repository.tree(repository.head) for path in wanted):
            return True
        with repository.unless_missing("which files were moved"):
            renames = log.renames_since(repository, repository.head)
            return any(new in wanted for new in renames.values())
        return True

    def is_first_staging(self, path: str) -> bool:
        """Whether git's index adds a version of the file that no commit has."""
        staged = self._repository.staged if self._repository else []
        added = next((c.after for c in staged if (c.status, c.path) == ("A", path)), None)
        return added is not None and not self.was_ever_committed(path, added.object_id)

    def _texts_in(self, commit: str | None, wanted: Sequence[str]) -> dict[str, str]:
        repository, texts = self._repository, dict.fromkeys(wanted, "")
        if repository and commit:
            names = {f"{commit}:{path}": path for path in wanted if "\n" not in path}
            repository.read_ahead(names, MAX_BYTES)
            for name, path in names.items():
                source = decode(repository.read_object(name, MAX_BYTES) or b"")
                texts[path] = source.text if source else ""
        return texts
