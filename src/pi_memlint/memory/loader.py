"""Reads a view's files into a workspace, and reuses those that have not changed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import filterfalse

from pi_memlint import paths
from pi_memlint.analysis import Analyser
from pi_memlint.config.settings import Settings
from pi_memlint.errors import UnreadableError
from pi_memlint.git.tree import Tree
from pi_memlint.memory.file import FileInfo, MemoryFile
from pi_memlint.memory.workspace import StoreContent, Workspace
from pi_memlint.redaction import Redactor
from pi_memlint.stores import instructions
from pi_memlint.stores.discovery import Found, files_under
from pi_memlint.stores.layout import Layout, Role, Store
from pi_memlint.views.filters import unfiltered
from pi_memlint.views.layers import FILTERED
from pi_memlint.views.view import View


class Loader:
    """Loads workspaces under one configuration, and keeps the last version of each file."""

    def __init__(self, settings: Settings, analyser: Analyser, redactor: Redactor) -> None:
        self.settings = settings
        self.analyser = analyser
        self._redactor = redactor
        self._layouts: dict[str, Layout] = {}
        self._filtered: set[str] = set()
        self._tracked: Tree | None = None
        self._files: dict[str, MemoryFile] = {}
        self._by_listing: dict[tuple[Layout, str], dict[Found, MemoryFile]] = {}

    def load(self, view: View, found_layouts: Sequence[Layout]) -> Workspace:
        layouts = list(map(self._as_known, found_layouts))
        if view.tracked is not self._tracked:
            self._tracked, self._by_listing = view.tracked, {}
        files: dict[str, MemoryFile] = {}
        stores = []
        for layout in layouts:
            for root, role in layout.context.items():
                self._add(view, files, layout, root, role)
            for store in layout.stores:
                own = [
                    f for root in store.roots for f in self._add(view, files, layout, root, store)
                ]
                if own:
                    stores.append(StoreContent(layout, store, view, own, self.analyser))
                    files |= {file.path: file for file in stores[-1].files}
        # These come last, since a file in a store is memory whatever its name.
        for layout in layouts:
            for root in sorted(layout.instructions, key=lambda root: view.kind(root) == "link"):
                self._add(view, files, layout, root, "instructions")
        unread = {file.path: file for file in self._unread(view, layouts, files)}
        self._redactor.learn_project(self.analyser, [*files.values(), *unread.values()])
        return Workspace(view, self.settings, layouts, stores, files, list(unread.values()))

    def _as_known(self, layout: Layout) -> Layout:
        """The earlier object for an unchanged layout, since its files are reused by identity."""
        known = self._layouts.get(layout.folder)
        if known is None or not known.is_same_as(layout):
            known = self._layouts[layout.folder] = layout
        return known

    def _add(
        self,
        view: View,
        files: dict[str, MemoryFile],
        layout: Layout,
        root: str,
        owner: Store | Role,
    ) -> list[MemoryFile]:
        """Load what is at `root` into `files`, and return what was not there yet."""
        listed = files_under(view, root, self.settings.exclude)
        if owner == "instructions":
            listed = [found for found in listed if _is_instruction(view, found, root)]
        known = self._by_listing.setdefault((layout, root), {})
        view.read_ahead(found.path for found in listed if found not in known)
        current = {
            found: known.get(found) or self._read(view, found, layout, root, owner)
            for found in listed
            if found.path not in files
        }
        self._by_listing[layout, root] = {
            found: file
            for found, file in current.items()
            if found.version and not file.error and found.path not in self._filtered
        }
        # A link may lead to a file that is listed by its own name too.
        return [file for file in current.values() if files.setdefault(file.path, file) is file]

    def _read(
        self, view: View, found: Found, layout: Layout, root: str, owner: Store | Role
    ) -> MemoryFile:
        store = owner if isinstance(owner, Store) else None
        role = layout.role_of(found.place, owner) if isinstance(owner, Store) else owner
        if role in ("profile", "context-index") and found.place != root:
            role = "context"
        blob = view.tracked.blob(found.path)
        info = FileInfo(found.path, found.place, role, layout, store, blob)
        try:
            content = found.error or view.read(found.path)
            if isinstance(content, bytes) and content.startswith(FILTERED):
                self._filtered.add(found.path)
                content = unfiltered(view, found.path, content, blob and blob.object_id)
        except UnreadableError as error:
            content = error.with_traceback(None)
        file = self._files.get(found.path)
        if not (file and file.info == info and file.data == content and file.source):
            file = self._files[found.path] = MemoryFile(
                info, content, self.analyser, self._redactor
            )
        return file

    def _unread(
        self, view: View, layouts: Sequence[Layout], files: dict[str, MemoryFile]
    ) -> Iterator[MemoryFile]:
        for layout in layouts:
            roots = [*layout.roots(), layout.pi_folder]
            for path in filterfalse(files.__contains__, view.tracked.under(roots)):
                if self.settings.excludes(path):
                    continue
                if layout.store_of(path) or layout.never_shared(path):
                    store, blob = layout.store_of(path), view.tracked.blob(path)
                    info = FileInfo(path, path, "unread", layout, store, blob)
                    yield MemoryFile(info, b"", self.analyser, self._redactor)


def _is_instruction(view: View, found: Found, root: str) -> bool:
    """Whether a file at a root of instructions is one, or is a folder that could not be read.

    A link to a folder that is not there, as before its package is installed, hides nothing.
    """
    if "." in paths.name_of(found.place):
        return found.place == root or instructions.is_prose(found.place)
    return found.error is not None and view.has(found.place)
