"""Where memory was kept in a range of commits, which need not be where it is kept today."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from pi_memlint import paths
from pi_memlint.config.files import CONFIG_FILE, CONFIG_FILES, our_table
from pi_memlint.errors import UnreadableError, UserError
from pi_memlint.git.repository import Repository
from pi_memlint.git.revisions import tips_of
from pi_memlint.git.tree import FileChange
from pi_memlint.memory.workspace import Workspace
from pi_memlint.schemas.json_data import lookup, parse_json
from pi_memlint.stores.layout import Layout
from pi_memlint.stores.search import marked_folders
from pi_memlint.stores.writers import PROFILE
from pi_memlint.views.layers import read_blob


class FormerLayouts:
    """Today's projects, and those that `learn` finds in the commits."""

    def __init__(self, workspace: Workspace, repository: Repository) -> None:
        self._by_folder = {layout.folder: [layout.copy()] for layout in workspace.all_layouts}
        self._repository = repository
        self._linked = {file.path for file in workspace.files.values() if file.path != file.place}

    @property
    def layouts(self) -> list[Layout]:
        return [layout for known in self._by_folder.values() for layout in known]

    def around(self, path: str) -> list[Layout]:
        """The layouts of the projects that `path` lies in, outermost first."""
        folders = ("", *reversed(list(paths.ancestors(path))))
        return [layout for folder in folders for layout in self._by_folder.get(folder, ())]

    def unmarked_roots(self) -> tuple[str, ...]:
        """What matters outside the writers' own folders, as far as is known yet."""
        roots = {root for layout in self.layouts for root in (*layout.roots(), layout.pi_folder)}
        elsewhere = {root for root in roots if not marked_folders([root])}
        return tuple(sorted({*elsewhere, *self._linked, *CONFIG_FILES}))

    def learn(self, changes: Sequence[FileChange], revisions: Sequence[str]) -> None:
        changed = {change.path for change in changes}
        for folder in sorted(marked_folders(changed) - self._by_folder.keys()):
            self._by_folder[folder] = [Layout(folder)]
        profiles = {layout.at(PROFILE): layout.folder for layout in self.layouts}
        for path, data in self._versions({*profiles, *CONFIG_FILES}, changes, revisions):
            if path in profiles:
                self._add(Layout(profiles[path], parse_json(data), is_piagent=True))
            elif path == CONFIG_FILE or b"memlint" in data:
                self._add_stores(path, data)
        for path in sorted(changed):
            for layout in self.around(path):
                layout.adopt(path)

    def _versions(
        self, wanted: set[str], changes: Sequence[FileChange], revisions: Sequence[str]
    ) -> Iterator[tuple[str, bytes]]:
        """Every version that these commits make, replace or leave as it was."""
        names = [
            (change.path, blob.object_id)
            for change in changes
            if change.path in wanted
            for blob in filter(None, (change.after, *change.in_parents))
        ]
        tips = tips_of(self._repository, revisions)
        names += [(p, f"{tip}:{p}") for tip in tips for p in sorted(wanted) if "\n" not in p]
        for path, name in dict.fromkeys(names):
            with suppress(UnreadableError):
                yield path, read_blob(self._repository, name)

    def _add(self, layout: Layout) -> None:
        others = self._by_folder.setdefault(layout.folder, [])
        if not any(
            set(layout.roots()) <= set(known.roots()) and layout.local == known.local
            for known in others
        ):
            others.append(layout)

    def _add_stores(self, name: str, data: bytes) -> None:
        with suppress(UserError):
            stores = lookup(our_table(name, data), "stores")
            layout = Layout("")
            if not isinstance(stores, list):
                return
            for store in stores:
                if isinstance(store, str) and (path := paths.resolve("", store)):
                    layout.add_store(path)
            self._add(layout)
