"""Claims that a file to which the agent is sent exists: imports, links and Serena's memories."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Self

from pi_memlint import paths
from pi_memlint.claims.claim import GONE, ClaimSpans, Refutation
from pi_memlint.claims.files import PathClaim
from pi_memlint.git.tree import Tree
from pi_memlint.history.code import Code
from pi_memlint.memory.file import MemoryFile
from pi_memlint.patterns import pattern
from pi_memlint.stores.writers import SERENA

if TYPE_CHECKING:
    from pi_memlint.markdown.parser import Scan

_IMPORT = pattern(r"(?<![^\s(*（])@([\w./-][\w./@-]*\w)")
_LINKED_FILE = pattern(r"(?P<cursor>mdc:)?(?P<path>[^\n:#?~$<{]++)(?:[#?].*|:\d+)?")
_SERENAS = pattern(r"(?<![\w-])mem:([\w./-]*\w)")


class _Reference(PathClaim):
    """A file that the agent is sent to exists, at exactly the path given."""

    def __init__(self, file: MemoryFile, spans: ClaimSpans) -> None:
        super().__init__(file, spans)
        target = paths.nfc(paths.unescaped(self.name)).lstrip("/")
        meant = ((folder, paths.resolve(folder, self.file_for(target))) for folder in self._folders)
        self._starts = {path: folder for folder, path in meant if path}
        """Each path that it may mean, with the folder from which it does."""

    def file_for(self, target: str) -> str:
        return target

    def target_for(self, path: str) -> str:
        return ("/" if self.name.startswith("/") else "") + path.replace(" ", "%20")

    @property
    def _folders(self) -> list[str]:
        folders = paths.parent(self.file.place), self.file.layout.folder, ""
        return [folder for folder in dict.fromkeys(folders) if not paths.is_outside(folder)]

    def files_in(self, tree: Tree) -> list[str]:
        return [path for path in self._starts if path in tree]

    def readings(self) -> Iterable[Self]:
        return [self] if self._starts else []

    def may_fail(self, now: Code) -> bool:
        return not any(map(now.tree.has, self._starts))

    def refutation(self, then: Code, now: Code) -> Refutation | None:
        path = next(filter(then.tree.has, self._starts), None)
        return Refutation(path, GONE) if path else None

    def _new_name(self, refutation: Refutation) -> str:
        return self.target_for(
            paths.relative_to(refutation.correction, self._starts[refutation.path])
        )


class Import(_Reference):
    """A file that is imported with `@path`."""

    @classmethod
    def find(cls, scan: "Scan") -> Iterable[ClaimSpans]:
        found = _IMPORT.finditer(scan.text) if "@" in scan.text else ()
        # A bare word is somebody's handle.
        files = (at for at in found if "." in at[1] or "/" in at[1] or at[1].isupper())
        return (ClaimSpans(at.span(1)) for at in files if not scan.outline.in_code(at.start()))


class LinkClaim(_Reference):
    """A link's target: Cursor's `mdc:` anywhere, and any in an instruction file.

    In memory, an ordinary link is `broken-link`'s matter.
    """

    @classmethod
    def find(cls, scan: "Scan") -> Iterator[ClaimSpans]:
        for span in scan.outline.link_targets:
            target = _LINKED_FILE.fullmatch(scan.text, *span)
            if target and (target["cursor"] or scan.reading == "instructions"):
                yield ClaimSpans(target.span("path"))


class SerenaMemory(_Reference):
    """A memory that Serena is told to read, as `mem:name`."""

    @classmethod
    def find(cls, scan: "Scan") -> Iterable[ClaimSpans]:
        found = _SERENAS.finditer(scan.text) if "mem:" in scan.text else ()
        return (ClaimSpans(name.span(1)) for name in found)

    def file_for(self, target: str) -> str:
        return f"{target.removesuffix('.md')}.md"

    def target_for(self, path: str) -> str:
        return path.removesuffix(".md")

    @property
    def _folders(self) -> list[str]:
        return [self.file.layout.at(SERENA.root)]
