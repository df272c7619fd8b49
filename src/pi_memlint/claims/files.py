"""Claims that a file or a folder exists."""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from typing import TYPE_CHECKING, Self

from pi_memlint import paths
from pi_memlint.claims.claim import GONE, Claim, ClaimSpans, Refutation, Wording
from pi_memlint.claims.path_spans import paths_in, tree_lines
from pi_memlint.git.tree import Tree
from pi_memlint.history.code import Code, CodeFile
from pi_memlint.history.history import History
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span
from pi_memlint.text import containing, line_end

if TYPE_CHECKING:
    from pi_memlint.markdown.parser import Scan

_DEEPEST_TREE = 20

MOST_FILES_MEANT = 3
"""A name that more files have points at none of them."""


class _AboutAFile(Claim):
    def __init__(self, file: MemoryFile, spans: ClaimSpans) -> None:
        super().__init__(file, spans)
        self.path = paths.resolve("", paths.nfc(self.name)) or ""

    @property
    def words_in_code(self) -> tuple[str, ...]:
        return ()

    def evidence(self, code: Code) -> list[str]:
        return self.files_in(code.tree)

    def files_in(self, tree: Tree) -> list[str]:
        """The files that it may mean."""
        return tree.files_ending_in(self.path)


class PathClaim(_AboutAFile):
    """A file or folder exists. No file is read for it, so it has `refutation`, not `held_in`."""

    rule = "dead-reference"
    reads_code = False

    @classmethod
    def find(cls, scan: "Scan") -> Iterable[ClaimSpans]:
        return map(ClaimSpans, scan.derived(paths_in))

    @property
    def statement(self) -> tuple[str, ...]:
        return *super().statement, *self._folders

    @property
    def _folders(self) -> list[str]:
        """Where its path may start. A nested instruction file speaks of its own folder."""
        own = [paths.parent(self.file.place)] if self.file.role == "instructions" else []
        return list(dict.fromkeys([*own, self.file.layout.folder, ""]))

    def readings(self) -> Iterable[Self]:
        # Where an index lists a file of memory, that is `broken-link`'s matter.
        is_a_row = self.file.store and self.spans.name in self.file.derived(_rows)
        is_a_branch = self.path.startswith(("origin/", "upstream/"))
        return [self] if self.path and not (is_a_row or is_a_branch) else []

    def may_fail(self, now: Code) -> bool:
        if now.tree.has(self.path):
            return False
        own = self._folders[0] if self.file.role == "instructions" else ""
        # Packages share names, so a sibling's file does not stand in for a nested file's own.
        if own and not now.tree.has(paths.join(own, self.path)):
            return not any(f"/{self.path}/" in f"{p[len(own) :]}/" for p in now.tree.below(own))
        return not (own or now.tree.has_part(self.path))

    def still_holds_in(self, file: CodeFile) -> bool:
        return False  # `may_fail` has settled that.

    def refutation(self, then: Code, now: Code) -> Refutation | None:
        if now.tree.has_part(self.path):
            own = paths.join(self._folders[0], self.path)
            return Refutation(own, GONE) if then.tree.has(own) else None
        whole = (paths.join(folder, self.path) for folder in self._folders)
        path = next(filter(then.tree.has, whole), None) or then.tree.ending_in(self.path)
        # A name that several files had, such as `index.ts`, may be that of a kind of file.
        is_a_kind = len(then.tree.named(self.path)) > 1
        return Refutation(path, GONE, is_weak=is_a_kind) if path else None

    @classmethod
    def trace(cls, refuted: Mapping[Self, Refutation], history: History) -> dict[Self, Refutation]:
        removals = history.removals({refutation.path for refutation in refuted.values()})
        return {
            claim: found._replace(
                correction=removal.new_path,
                commit=removal.commit,
                day=removal.day,
                # The others of its kind may have come only after the note.
                is_weak=found.is_weak or (removal.has_namesakes and "/" not in claim.path),
            )
            for claim, found in refuted.items()
            if (removal := removals.get(found.path)) and not history.is_on_disk_only(found.path)
        }

    def is_redundant(self, refutation: Refutation, refuted: Mapping[int, Claim]) -> bool:
        """Whether its new name follows on the line, which then tells of the rename."""
        end = self.spans.name[1]
        rest = paths.nfc(self.file.raw((end, line_end(self.file.text, end, end + 300))))
        new = refutation.correction
        telling = new if paths.name_of(new) == paths.name_of(self.path) else paths.name_of(new)
        return bool(new) and telling in rest

    def describe(self, refutation: Refutation) -> Wording:
        span, moved_to = self.spans.name, refutation.correction
        named = f"`{self.file.quote(span, 120)}`"
        if not moved_to:
            when = f" on {refutation.day}" if refutation.day else refutation.when
            return Wording(f"{named} was deleted{when}", span, is_slight=self._is_a_pattern)
        new_name = self._new_name(refutation)
        # A command may have changed its folder, and would need quotes for a space.
        is_in_place = moved_to.startswith(self._omitted(refutation)) and " " not in new_name
        is_safe = is_in_place or not containing(self.file.document.code_blocks, self.start)
        replace = (span, new_name) if is_safe else None
        message = f"{named} was renamed to `{new_name}`"
        advice = "Write the new name, and check that the rest still holds."
        return Wording(message, span, advice, replace, self._is_a_pattern)

    @property
    def _is_a_pattern(self) -> bool:
        """Whether it says where files would go, as `jobs/<name>.py` does, and names none."""
        return self.file.text.startswith(("<", "{", "*."), self.spans.name[1])

    def _omitted(self, refutation: Refutation) -> str:
        """The folders at the start of the old path that the note leaves out."""
        return paths.nfc(refutation.path).removesuffix(paths.nfc(self.name).strip("/"))

    def _new_name(self, refutation: Refutation) -> str:
        """It leaves out the folders that the old name did, if the file is still in them."""
        folders, moved_to = (
            (self._omitted(refutation).rstrip("/"), *self._folders),
            refutation.correction,
        )
        base = next(folder for folder in folders if paths.is_within(moved_to, folder))
        return paths.like(self.name, paths.relative_to(moved_to, base))


class TreeEntry(PathClaim):
    """A line of a tree diagram names a file or folder, inside the folder of the line above it."""

    @classmethod
    def find(cls, scan: "Scan") -> Iterable[ClaimSpans]:
        lines = scan.derived(tree_lines)
        return (ClaimSpans(name, folder or (0, 0)) for name, folder in lines)

    @property
    def statement(self) -> tuple[str, ...]:
        return *super().statement, self.path

    def readings(self) -> Iterator[Self]:
        """Its whole path; that without the top line, which may name the project; and its name."""
        steps = [self.file.raw(span) for span in (*reversed(self._above), self.spans.name)]
        for written in dict.fromkeys(map("".join, (steps, steps[1:], steps[-1:]))):
            reading = copy(self)
            reading.path = paths.resolve("", paths.nfc(written)) or ""
            yield from PathClaim.readings(reading)

    def is_redundant(self, refutation: Refutation, refuted: Mapping[int, Claim]) -> bool:
        is_inside_a_dead_one = any(start in refuted for start, _ in self._above)
        return is_inside_a_dead_one or super().is_redundant(refutation, refuted)

    def describe(self, refutation: Refutation) -> Wording:
        old, new = refutation.path, refutation.correction
        if self._above and new and not new.startswith(self._omitted(refutation)):
            return Wording(f"`{old}` was moved to `{new}`", self.spans.name)
        return super().describe(refutation)

    @property
    def _above(self) -> list[Span]:
        """The names of the folders that it is drawn in, the nearest first."""
        folders, above = self.file.derived(_folders_in_trees), list[Span]()
        folder = self.spans.value
        while folder != (0, 0) and len(above) < _DEEPEST_TREE:
            above.append(folder)
            folder = folders.get(folder, (0, 0))
        return above


def _folders_in_trees(file: MemoryFile) -> dict[Span, Span]:
    return {name: folder for kind, name, folder in file.document.claims if kind == "TreeEntry"}


def _rows(file: MemoryFile) -> set[Span]:
    return {span for kind, span in file.document.pointers if kind in ("item", "link")}
