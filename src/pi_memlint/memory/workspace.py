"""All the memory of one view, by store and by file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from pi_memlint.analysis import Analyser
from pi_memlint.config.settings import Settings
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.links import Linker
from pi_memlint.similar import SubjectIndex
from pi_memlint.stores.instructions import former_places
from pi_memlint.stores.layout import Layout, Role, Store
from pi_memlint.stores.search import Places
from pi_memlint.text import digest
from pi_memlint.views.view import View

T = TypeVar("T")


class Roots(NamedTuple):
    """The paths at or below which git tracks what agents are told."""

    memory: frozenset[str] = frozenset()
    instructions: frozenset[str] = frozenset()
    """Also where they may have been before."""


class StoreContent:
    """The files of one store, each in the role that its text shows, and the links between them."""

    def __init__(
        self, layout: Layout, store: Store, view: View, files: list[MemoryFile], analyser: Analyser
    ) -> None:
        self.layout = layout
        self.store = store
        self.is_switched_on = layout.is_switched_on(store)
        self._analyser = analyser
        by_path_alone = Linker(view, files)
        self.files = [_in_true_role(file, by_path_alone) for file in files]
        self.linker = Linker(view, self.files)

    def with_role(self, *roles: Role) -> list[MemoryFile]:
        return [file for file in self.files if file.role in roles]

    def cached(self, inputs: Iterable[str], compute: Callable[[], T]) -> T:
        """The result of a costly comparison, kept between runs for as long as its `inputs` are.

        They start with the comparison's name. The result holds numbers, never memory's text.
        """
        return self._analyser.cache.get(digest("\0".join(inputs)), compute)

    def state_of(self, files: Iterable[MemoryFile]) -> list[str]:
        """All that the entries of these files depend on, as inputs for `cached`."""
        return [str(self._analyser.date_order), *(f"{f.key} {f.role} {f.place}" for f in files)]

    @property
    def subjects(self) -> SubjectIndex:
        """The index that follows this store from one check to the next."""
        return self._analyser.subjects[self.store.roots[0]]


class Workspace:
    """The projects of one view under its configuration, with their files loaded."""

    def __init__(
        self,
        view: View,
        settings: Settings,
        layouts: Sequence[Layout],
        stores: list[StoreContent],
        files: dict[str, MemoryFile],
        unread: list[MemoryFile],
    ) -> None:
        self.view = view
        self.settings = settings
        self.all_layouts = layouts
        self.stores = stores
        self.files = files
        """Memory and context files, by path."""
        self.unread = unread
        """What else git tracks among them."""
        self.notices: list[str] = []
        """What a reader should know of how it was loaded, such as what was left unsearched."""

    @cached_property
    def layouts(self) -> list[Layout]:
        """The projects that the configuration does not exclude."""
        excludes = self.settings.excludes
        return [layout for layout in self.all_layouts if not excludes(layout.at(".pi/_"))]

    @property
    def places(self) -> Places:
        """Where it was loaded from."""
        roots = (root for layout in self.all_layouts for root in layout.instructions)
        return Places(frozenset(layout.folder for layout in self.all_layouts), frozenset(roots))

    @cached_property
    def tracked_roots(self) -> Roots:
        """The folders and files in which git tracks what agents are told, with links resolved."""
        linked = [file for file in self.files.values() if file.path != file.place]
        memory = {root for content in self.stores for root in content.store.roots}
        memory.update(file.path for file in linked if file.role != "instructions")
        told = {*self.places.instructions, *(f.path for f in linked if f.role == "instructions")}
        told.update([place for root in told for place in former_places(root)])
        return Roots(frozenset(filter(self.view.tracked.has, memory)), frozenset(told))

    def with_role(self, *roles: Role) -> list[MemoryFile]:
        """The readable files with one of these roles, where memory is not switched off."""
        return [
            file
            for file in self.files.values()
            if file.role in roles and file.source and file.is_switched_on
        ]

    def is_memory(self, path: str) -> bool:
        """Whether a path is in a store, or is another file that an agent is told."""
        return path in self.files or any(layout.store_of(path) for layout in self.all_layouts)

    def store_with(self, file: MemoryFile) -> StoreContent:
        return self._by_store[file.store]

    @cached_property
    def _by_store(self) -> dict[Store | None, StoreContent]:
        return {content.store: content for content in self.stores}


def _in_true_role(file: MemoryFile, linker: Linker) -> MemoryFile:
    if file.role == "topic" and file.document.is_front_matter_note:
        return file.in_role("note")
    if file.role == "note" and file.document.is_about_the_past:
        return file.in_role("log")
    return file.in_role("index") if file.role == "handbook" and linker.is_index(file) else file
