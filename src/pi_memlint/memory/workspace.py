"""Everything that a rule may ask about: the projects of one view, on one day."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property, partial
from typing import TYPE_CHECKING, NoReturn

from pi_memlint import paths
from pi_memlint.analysis import Analyser
from pi_memlint.config.settings import Settings
from pi_memlint.errors import UnreadableError, UserError
from pi_memlint.markdown.document import Entry
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.links import Linker
from pi_memlint.redaction import Tracer
from pi_memlint.state import state_folder
from pi_memlint.stores.discovery import Found, files_under
from pi_memlint.stores.layout import AGEING, Layout, Role, Store, lookup
from pi_memlint.views.view import View

if TYPE_CHECKING:
    from pi_memlint.history.refs import Refs


class StoreContent:
    def __init__(self, layout: Layout, store: Store, view: View, files: list[MemoryFile]) -> None:
        self.layout = layout
        self.store = store
        self.files = files
        self.linker = Linker(view, {paths.nfc(file.place): file for file in files})
        for file in files:
            if file.role == "topic" and file.document.is_front_matter_note:
                file.role = "note"
            elif file.role == "handbook" and self.linker.is_index(file):
                file.role = "index"

    def with_role(self, *roles: Role) -> list[MemoryFile]:
        return [file for file in self.files if file.role in roles]


class Workspace:
    def __init__(
        self,
        view: View,
        layouts: Sequence[Layout],
        settings: Settings,
        analyser: Analyser,
        today: date,
        display: Callable[[str], str],
    ) -> None:
        self.view = view
        self.settings = settings
        self.analyser = analyser
        self.today = today
        self._display = display
        self.all_layouts = layouts
        self.layouts = [layout for layout in layouts if not settings.excludes(layout.at(".pi/_"))]
        self.files: dict[str, MemoryFile] = {}
        self.stores: list[StoreContent] = []
        for layout in layouts:
            for root, role in layout.context.items():
                self._add(layout, root, role, None)
            for store in layout.stores:
                files = [
                    file for root in store.roots for file in self._add(layout, root, None, store)
                ]
                if files:
                    self.stores.append(StoreContent(layout, store, view, files))

    @property
    def state_folder(self) -> str:
        repository = self.view.repository
        return state_folder(self.view.root, repository.git_dir if repository else None)

    @cached_property
    def active_stores(self) -> list[StoreContent]:
        """Those whose project has not switched memory off."""
        return [content for content in self.stores if content.store not in self._switched_off]

    @cached_property
    def _switched_off(self) -> set[Store]:
        return {c.store for c in self.stores if not _is_memory_on(c.layout, c.store)}

    def with_role(self, *roles: Role) -> list[MemoryFile]:
        """The readable files with one of these roles, in active stores and outside stores."""
        return [
            file
            for file in self.files.values()
            if file.role in roles and file.source and file.store not in self._switched_off
        ]

    def store_with(self, file: MemoryFile) -> StoreContent:
        return next(content for content in self.stores if content.store is file.store)

    def ageing_entries(self) -> Iterator[tuple[MemoryFile, Entry]]:
        return ((file, entry) for file in self.with_role(*AGEING) for entry in file.entries)

    @cached_property
    def refs(self) -> "Refs | None":
        from pi_memlint.history.refs import Refs

        return Refs(self.view.repository) if self.view.repository else None

    def shown(self, path: str) -> str:
        """A path as reports spell it, with any secret in it masked."""
        return self._display(self.analyser.mask_name(path))

    def argument(self, path: str, line: int | None = None) -> str:
        """A path as it is safely pasted into a shell, for the commands that messages suggest."""
        shown = self.shown(path) + (f":{line}" if line else "")
        is_plain = all(character.isalnum() or character in "_./:,@+=~-" for character in shown)
        quoted = shown if is_plain else "'" + shown.replace("'", "'\\''") + "'"
        return f"./{quoted}" if shown.startswith("-") else quoted

    def real_path(self, place: str) -> str | None:
        """`place` with its links resolved, or None if one leaves the project."""
        with suppress(UnreadableError):
            return paths.like(place, self.view.follow(place.rstrip("/")))
        return None

    def read_record(self, name: str) -> bytes | None:
        """A file at the root. A commit can count only on one that it includes."""
        if self.view.moment != "working" and name not in self.view.tracked:
            return None
        try:
            return self.view.read_if_present(name)
        except UnreadableError as error:
            raise UserError(f"cannot read {name}: {error.reason}.") from None

    @cached_property
    def _tracer(self) -> Tracer:
        return Tracer(value for file in self.files.values() for value in file.secret_values)

    def _load(self, layout: Layout, found: Found, role: Role, store: Store | None) -> MemoryFile:
        read = partial(_raise, found.error) if found.error else self.view.read
        tracked = found.path in self.view.tracked
        return MemoryFile(
            found.path,
            found.place,
            role,
            layout,
            store,
            self.analyser,
            read,
            tracked=tracked,
            tracer=lambda: self._tracer,
        )

    def _add(
        self, layout: Layout, root: str, role: Role | None, store: Store | None
    ) -> list[MemoryFile]:
        added = []
        listed = files_under(self.view, root, self.settings.excludes)
        self.view.read_ahead(found.path for found in listed)
        for found in listed:
            if found.path in self.files:
                continue
            own_role = layout.role_of(found.place, store) if store else role
            if own_role in ("profile", "context-index") and found.place != root:
                own_role = "context"
            self.files[found.path] = self._load(layout, found, own_role or "context", store)
            added.append(self.files[found.path])
        return added


def _is_memory_on(layout: Layout, store: Store) -> bool:
    memory = lookup(layout.profile, "memory")
    is_off = lookup(memory, "mode") == "off" or lookup(memory, "enabled") is False
    return not is_off or store.folder != layout.main_store.folder


def _raise(error: UnreadableError, _path: str) -> NoReturn:
    raise error
