"""One run of a command: where it runs, and the workspaces that it looks at."""

import os
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Self

from pi_memlint import paths
from pi_memlint.analysis import Analyser
from pi_memlint.cache import Cache
from pi_memlint.config.loading import load_settings
from pi_memlint.config.settings import Settings
from pi_memlint.errors import UserError
from pi_memlint.git.repository import Repository
from pi_memlint.location import Location
from pi_memlint.memory.workspace import Workspace
from pi_memlint.state import state_folder
from pi_memlint.stores.discovery import project_layouts
from pi_memlint.stores.layout import Layout
from pi_memlint.stores.search import MARKERS, Search, marked_folders
from pi_memlint.views.view import View, working_tree


class Session:
    def __init__(
        self, location: Location, today: date, *, config: str | None = None, use_cache: bool = True
    ) -> None:
        self.location = location
        self.today = today
        git_dir = location.repository.git_dir if location.repository else None
        self.state_folder = state_folder(location.root, git_dir)
        self.cache = Cache(self.state_folder if use_cache and git_dir else None)
        self.notes: list[str] = []
        self._config = config
        self._views: list[View] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for view in self._views:
            view.close()
        if self.location.repository:
            self.location.repository.close()
        self.cache.save()

    def repository(self, purpose: str) -> Repository:
        if self.location.repository is None:
            raise UserError(f"{purpose} needs a git repository, and this folder is in none.")
        return self.location.repository

    def working_tree(self) -> Workspace:
        location = self.location
        if location.repository and location.repository.bare:
            raise UserError(
                "a bare repository has no working tree; use `check --ref` or `--history`."
            )
        view = working_tree(location.root, location.repository)
        if location.is_home:
            roots = (".pi", ".pi/agent", ".pi/agent/memory", *location.extra_stores)
            view.trusted = [os.path.realpath(view.disk.native(root)) for root in roots]
        return self.open(view)

    def open(self, view: View) -> Workspace:
        """The projects of a view, under that view's own configuration."""
        settings = load_settings(view, self.cache, self._config)
        analyser = Analyser(self.cache, settings.secret_patterns, settings.date_order)
        return self._workspace(view, self._layouts(view, settings, analyser), settings, analyser)

    def reopen(self, earlier: Workspace, view: View, *, same_layouts: bool = True) -> Workspace:
        """The same projects and settings in another view."""
        layouts = earlier.all_layouts
        if not same_layouts:
            folders = (layout.folder for layout in layouts)
            layouts = project_layouts(view, folders, earlier.settings.stores)
        return self._workspace(view, layouts, earlier.settings, earlier.analyser)

    def _workspace(
        self, view: View, layouts: Sequence[Layout], settings: Settings, analyser: Analyser
    ) -> Workspace:
        self._views.append(view)
        return Workspace(view, layouts, settings, analyser, self.today, self.location.display)

    def _layouts(self, view: View, settings: Settings, analyser: Analyser) -> list[Layout]:
        if self.location.is_home:
            home = Layout.of_home()
            for store in self.location.extra_stores:
                home.add_store(store)
            return [home]
        scope = self.location.scope
        search = Search(view, settings.excludes)
        self._note(
            f"{analyser.mask_name(tree)} is too large to search whole; "
            "list stores in it under `stores`."
            for tree in search.cut_short
        )
        folders = search.folders | marked_folders(scope)
        folders |= {path for path in scope if any(view.kind(paths.join(path, m)) for m in MARKERS)}
        stores = list(settings.stores)
        if view.moment == "working":
            self._note(
                f"the configured store {analyser.mask_name(store)} does not exist."
                for store in stores
                if not view.has(store)
            )
        layouts = project_layouts(view, folders, stores)
        unknown = [path for path in scope if _is_unknown_store(view, layouts, path)]
        return project_layouts(view, folders, stores + unknown) if unknown else layouts

    def _note(self, notes: Iterable[str]) -> None:
        self.notes += [note for note in notes if note not in self.notes]


def _is_unknown_store(view: View, layouts: list[Layout], path: str) -> bool:
    """A folder argument that has no project in it is a store, if it has Markdown."""
    for layout in layouts:
        has_project = paths.is_within(layout.folder, path) and any(
            view.has(layout.at(m)) for m in MARKERS
        )
        if has_project or layout.store_of(path) or paths.is_within(path, layout.at(".pi")):
            return False
        if any(
            paths.is_within(store.folder, path) and view.has(store.folder)
            for store in layout.stores
        ):
            return False
    if not path:
        return view.has("MEMORY.md")
    return view.kind(path) == "folder" and any(map(paths.is_markdown, view.below(path)))
