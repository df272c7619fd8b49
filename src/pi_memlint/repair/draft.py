"""A change that is not written yet. Rules can run on it, and git can be asked about it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from pi_memlint import paths
from pi_memlint.decoding import Source, decode
from pi_memlint.edits.planning import has_conflict, in_order
from pi_memlint.engine.core import Engine
from pi_memlint.errors import UnreadableError, UserError
from pi_memlint.hazards import conflict
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Change, Edit, Reencode, Rename, Span
from pi_memlint.records.format1 import parts_of
from pi_memlint.records.review import RECORD, Record
from pi_memlint.repair.replacing import FileWrite, mode_of
from pi_memlint.rules.scopes import Run
from pi_memlint.text import overlapping
from pi_memlint.views.layers import MAX_BYTES

_HIDES, _CREATES, _CHANGES, _DELETES, _REVEALS = range(5)
"""What a write does, in the order in which they are made."""
Piece = str | Span
"""New text, or a part of the file that the new one is made from."""


class Draft:
    """Files as a command would leave them, laid over the `base` workspace."""

    def __init__(self, engine: Engine, workspace: Workspace, tracked: Iterable[str] = ()) -> None:
        """The `tracked` paths are treated as if git had them already."""
        self.base = workspace
        self.files: dict[str, bytes | None] = {}
        self.moved_from: dict[str, str] = {}
        self.engine = engine
        self._view = workspace.view.with_changes({}, tracked)
        self._run: Run | None = None
        self._originals: dict[str, bytes | None] = {}
        self._modes: dict[str, int | None] = {}
        self._unreviewed: dict[str, list[Span]] = {}
        self._composed: tuple[MemoryFile | None, list[Span]] = None, []
        """The file that pieces were last taken from, and its unreviewed parts."""
        self.workspace = self._reopened() if tracked else workspace
        """The project as it will be, as of the last `settle`."""

    @property
    def run(self) -> Run:
        if self._run is None or self._run.view is not self.workspace.view:
            self._run = self.engine.run_on(self.workspace)
        return self._run

    def fork(self) -> "Draft":
        """A copy to try something on."""
        other = Draft(self.engine, self.base)
        other.files, other.moved_from = dict(self.files), dict(self.moved_from)
        other._originals, other._modes = dict(self._originals), dict(self._modes)
        other._view, other.workspace = self._view, self.workspace
        return other

    def apply(self, changes: Iterable[Change], *, keeps_review: bool = True) -> None:
        """Make changes that do not overlap. Without `keeps_review`, they count as new text."""
        unique = list(dict.fromkeys(changes))
        edits: dict[str, list[Edit]] = defaultdict(list)
        for change in unique:
            if isinstance(change, Edit):
                edits[change.path].append(change)
        targets = {change.path: change.to for change in unique if isinstance(change, Rename)}
        recoded = {change.path for change in unique if isinstance(change, Reencode)}
        for path in dict.fromkeys([*edits, *targets, *recoded]):
            pieces = _pieces(self.source(path).text, edits[path])
            target = targets.get(path, path)
            self.compose(path, pieces, target, as_utf8=path in recoded, keeps_review=keeps_review)
            if target != path:
                self.moved_from[target] = self.moved_from.pop(path, path)
                self.put(path, None)

        self.settle()

    def compose(
        self,
        path: str,
        pieces: Sequence[Piece],
        target: str,
        *,
        as_utf8: bool = False,
        keeps_review: bool = True,
    ) -> None:
        """Make `target` from pieces of `path`, in its encoding and with its line ends and mode."""
        source = self.source(path)
        if not all(piece.isascii() for piece in pieces if isinstance(piece, str)):
            self.require_known_encoding(path)
        raw = "".join(
            p.replace("\n", source.newline) if isinstance(p, str) else source.original(p)
            for p in pieces
        )
        try:
            self.put(target, raw.encode() if as_utf8 else source.encode(raw))
        except UnicodeEncodeError:
            raise UserError(
                f"{path} is not in UTF-8 and cannot hold the new text. Save it as UTF-8 first."
            ) from None
        if target != path:
            self._modes[target] = self.mode_of(path)
        file = self.workspace.files.get(path)
        if keeps_review and file and self.run.record.covers(file):
            if self._composed[0] is not file:
                self._composed = file, [part.span for part in self.run.record.unreviewed(file)]
            self._unreviewed[target] = _carried(self._composed[1], pieces)

    def put(self, path: str, data: bytes | None, mode: int | None = None) -> None:
        path = self._real(path)
        if path not in self._originals:
            file = self.base.files.get(path)
            self._originals[path] = (
                file.data if file and file.source else self._read(self.base, path)
            )
        if mode is not None:
            self._modes[path] = mode
        self.files[path] = data

    def settle(self) -> None:
        """Bring `workspace` up to date, and the review record with it."""
        self.workspace = self._reopened()
        record = Record(self.workspace.view)
        removed = [path for path, data in self.files.items() if data is None and path in record]
        for path in removed:
            record.drop(path)
        for path, unreviewed in self._unreviewed.items():
            if file := self.workspace.files.get(path):
                record.approve(
                    file, (p for p in parts_of(file) if not overlapping(unreviewed, *p.span))
                )
        if removed or self._unreviewed:
            self._unreviewed = {}
            self.save_record(record)

    def save_record(self, record: Record) -> None:
        self.put(RECORD, record.to_bytes())
        self.workspace = self._reopened()

    def replaces_a_secret(self) -> bool:
        """Whether any text that the draft replaces holds a secret."""
        for path in self.changed():
            text = (self._originals[path] or b"").decode(errors="replace")
            file = self.base.files.get(path)
            if file.masked() != file.text if file else self.engine.redactor.mask(text) != text:
                return True
        return False

    def source(self, path: str) -> Source:
        file = self.workspace.files.get(path)
        data = file.data if file and file.source else self._read(self.workspace, self._real(path))
        source = file.source if file and file.source else decode(data or b"")
        if source is None or not source.restores(data or b""):
            raise UserError(f"{path} would lose bytes if it were changed. Save it as UTF-8 first.")
        if file.derived(has_conflict) if file and file.source else conflict.find(source.text, ()):
            raise UserError(f"{path} has conflict markers; resolve the merge first.")
        return source

    def require_known_encoding(self, path: str) -> None:
        """Refuse to mix a file's text with other text if its encoding is only a guess."""
        if self.source(path).is_a_guess:
            raise UserError(f"the encoding of {path} is not certain. Save it as UTF-8 first.")

    def mode_of(self, path: str) -> int | None:
        return self._modes.get(path) or mode_of(self.native(path))

    def original(self, path: str) -> bytes | None:
        return self._originals.get(path)

    def changed(self) -> list[str]:
        return [path for path, data in self.files.items() if data != self._originals[path]]

    def changed_in_project(self) -> list[str]:
        """The changed paths, sorted, without pi-memlint's own state."""
        state = paths.from_native(self.engine.state_folder)
        return sorted(path for path in self.changed() if not paths.is_within(path, state))

    def writes(self) -> list[FileWrite]:
        """The writes, in an order in which a crash loses no text and reveals none."""
        return [
            FileWrite(
                self.native(path), self._originals[path], self.files[path], self._modes.get(path)
            )
            for path in sorted(self.changed(), key=self._urgency)
        ]

    def native(self, path: str) -> str:
        return self.base.view.disk.native(path)

    def _urgency(self, path: str) -> int:
        before, after = self._originals[path], self.files[path]
        if paths.name_of(path) == ".gitignore":
            reveals = (after or b"").count(b"!") > (before or b"").count(b"!")
            return _REVEALS if reveals else _HIDES
        if before is None:
            return _CREATES
        return _DELETES if after is None else _CHANGES

    def _reopened(self) -> Workspace:
        return self.engine.reopen(self.base, self._view.with_changes(self.files))

    def _real(self, path: str) -> str:
        """The path with its links resolved. An absolute one is ours or a hook, and stays."""
        real = path if paths.is_absolute(path) else self.workspace.view.real_path(path)
        if real is None:
            raise UserError(f"{path} is a link that leaves the project, so it was left alone.")
        return real

    @staticmethod
    def _read(workspace: Workspace, path: str) -> bytes | None:
        try:
            data = workspace.view.read(path) if workspace.view.kind(path) else None
        except UnreadableError as error:
            raise UserError(f"cannot read {path}: {error.reason}.") from None
        if data and len(data) > MAX_BYTES:
            raise UserError(f"{path} is too large to change safely.")
        return data


def _pieces(text: str, edits: list[Edit]) -> list[Piece]:
    pieces: list[Piece] = []
    position = 0
    for _, (start, end), new in in_order(text, edits):
        pieces += [(position, max(position, start)), new]
        position = max(position, end)
    return [*pieces, (position, len(text))]


def _carried(spans: list[Span], pieces: Sequence[Piece]) -> list[Span]:
    """Where the text in `spans` ends up in a file made of `pieces`."""
    carried, position = [], 0
    for piece in pieces:
        if isinstance(piece, str):
            position += len(piece)
            continue
        start, end = piece
        shift = position - start
        carried += [
            (max(s, start) + shift, min(e, end) + shift) for s, e in overlapping(spans, start, end)
        ]
        position += end - start
    return carried
