"""Finds the projects of a view, and the files of their stores."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.config.files import CONFIG_FILES
from pi_memlint.config.settings import Settings
from pi_memlint.errors import UnreadableError
from pi_memlint.schemas.json_data import parse_json
from pi_memlint.stores.home_memory import broken_settings, moved_for_all_projects
from pi_memlint.stores.instructions import SIGNS, is_instruction_file
from pi_memlint.stores.layout import STORE, Layout, step_matches
from pi_memlint.stores.search import Places, Search, places_around
from pi_memlint.stores.writers import (
    HOME_MEMORY,
    MARKERS,
    PI_HOME,
    PI_INSTRUCTIONS,
    PROFILE,
    MemoryWriter,
)
from pi_memlint.views.view import View

MAX_FILES = 20_000


class Found(NamedTuple):
    """A file of a store, not read yet."""

    place: str
    path: str
    """`place` with its links resolved."""
    error: UnreadableError | None = None
    version: object = None


def layouts_for(
    view: View, places: Places, stores: Sequence[str], named: Sequence[str]
) -> list[Layout]:
    """The projects at `places`, and those that the paths which a user `named` are or lie in."""
    named = [path for path in named if not paths.is_outside(path)]
    inside = (paths.join(path, name) for path in named for name in (*MARKERS, *SIGNS))
    places = places.joined(places_around([*named, *filter(view.kind, inside)]))
    stores = [store for store in stores if not _is_one_instruction_file(view, store)]
    layouts = project_layouts(view, places, stores)
    unknown = [path for path in named if _is_unknown_store(view, layouts, path)]
    return project_layouts(view, places, [*stores, *unknown]) if unknown else layouts


def add_home_memory(layouts: list[Layout], view: View, folders: Iterable[str]) -> None:
    """Give the outermost project those of these stores that exist."""
    for folder in filter(view.kind, folders):
        if not any(layout.folder == "" for layout in layouts):
            layouts.insert(0, Layout(""))
        # One that lies in the repository is like any other agent's store there.
        in_git = HOME_MEMORY.in_git if paths.is_outside(folder) else "after a review"
        if not any(layout.store_of(folder) for layout in layouts):
            outermost = next(layout for layout in layouts if layout.folder == "")
            outermost.add_store(folder, HOME_MEMORY._replace(in_git=in_git))


def gaps(view: View, search: Search, settings: Settings) -> list[str]:
    """Notes on where memory may be that was not looked at, or not as the configuration asks."""
    advice = "is too large to search whole; list stores in it under `stores`."
    notes = [f"{tree} {advice}" for tree in search.cut_short]
    faults = ((store, _fault_of(view, store, settings)) for store in settings.stores)
    # The hook says these only on the commit that changes the configuration.
    staged = (
        view.repository.staged
        if view.repository and view.moment == "staged" and settings.stores
        else []
    )
    if view.moment == "working" and settings.home_memory:
        notes += broken_settings(view.root, view.repository)
    if view.moment == "working" or any(change.path in CONFIG_FILES for change in staged):
        notes += [f"the configured store {store} {fault}." for store, fault in faults if fault]
    return notes


def _fault_of(view: View, store: str, settings: Settings) -> str | None:
    """Why a configured store is not checked as memory."""
    if not view.has(store):
        return "does not exist"
    if settings.excludes(store):
        return "is also listed under `exclude`, and so is not checked"
    if _is_one_instruction_file(view, store):
        return "is an instruction file: it is checked as one anyway, and not as memory"
    if any(paths.is_within(store, path) for path in Layout("").context):
        return "is piagent's context: it is checked as that anyway, and not as memory"
    files = [found.place for found in files_under(view, store, settings.exclude)]
    if files and not any(map(paths.is_markdown, files)):
        return "holds no Markdown, so it is only scanned for secrets"
    return None


def _is_one_instruction_file(view: View, path: str) -> bool:
    return is_instruction_file(path) and view.kind(path) != "folder"


def home_layout(
    view: View, stores: Iterable[str], moved: Mapping[str, str], only: Sequence[str]
) -> Layout:
    layout = _with_found_stores(view, Layout.of_home(moved))
    for store in stores:
        layout.add_store(store)
    moved_to = moved_for_all_projects()
    if moved_to and not paths.is_native_within(view.root, moved_to):
        inside = paths.from_native(moved_to.removeprefix(os.path.join(view.root, "")))
        layout.add_store(inside, HOME_MEMORY)
    if only:
        layout.stores = [s for s in layout.stores if any(_are_nested(s.folder, f) for f in only)]
        layout.instructions = [
            p for p in layout.instructions if any(_are_nested(p, f) for f in only)
        ]
    return layout


def _are_nested(one: str, other: str) -> bool:
    return paths.is_within(one, other) or paths.is_within(other, one)


def project_layouts(view: View, places: Places, stores: Iterable[str]) -> list[Layout]:
    """One layout for each project folder. Each store and instruction joins the nearest above it."""
    layouts = {folder: _layout(view, folder) for folder in sorted(places.folders)}

    def around(path: str) -> Layout:
        folder = next((step for step in paths.ancestors(path) if step in layouts), "")
        return layouts.get(folder) or layouts.setdefault(folder, Layout(folder))

    # Some keep `~/.pi` or `~/.pi/agent` itself in git, so that no path in it says `.pi`.
    for top in (".pi", PI_HOME):
        if view.repository and paths.from_native(view.root).endswith(f"/{top}"):
            layouts[""] = _with_found_stores(view, Layout("", moved={top: ""}))
    for store in stores:
        around(store).add_store(store)
    # A dotfiles repository has Pi's own folder.
    pis_own = [
        layout.at(f"{PI_HOME}/{name}") for layout in layouts.values() for name in PI_INSTRUCTIONS
    ]
    for root in sorted({*places.instructions, *pis_own}):
        if _may_exist(view, root):
            around(root).instructions.append(root)
    return list(layouts.values())


def files_under(view: View, root: str, excluded: Sequence[str]) -> list[Found]:
    """The files at or under `root`, sorted, with those behind a link last."""
    wanted = _walk(view, root, [])
    if excluded:
        wanted = (file for file in wanted if not paths.matches_any(file.place, excluded))
    found = list(islice(wanted, MAX_FILES + 1))
    if len(found) <= MAX_FILES:
        return sorted(found, key=lambda file: (file.place != file.path, file.place))
    advice = "Archive old files outside the store, or list some under `exclude`."
    return [Found(root, root, UnreadableError(f"it has over {MAX_FILES:,} files", advice))]


def _layout(view: View, folder: str) -> Layout:
    profile_path, profile = paths.join(folder, PROFILE), None
    with suppress(UnreadableError):
        profile = parse_json(view.read_if_present(profile_path))
    signs = (profile_path, paths.join(folder, f"{STORE}/memory_summary.md"))
    layout = Layout(folder, profile, is_piagent=any(_exists(view, sign) for sign in signs))
    return _with_found_stores(view, layout)


def _with_found_stores(view: View, layout: Layout) -> Layout:
    for writer in layout.sought:
        if not writer.signs:
            for root in _matching(view, *layout.search_for(writer)):
                layout.add_store(root, writer)
            if any(_exists(view, layout.at(part)) for part in writer.elsewhere):
                layout.add_store(layout.at(writer.root), writer)
        elif any(_has_sign(view, layout, writer, sign) for sign in writer.signs):
            layout.add_store(layout.at(writer.root), writer)
    return layout


def _has_sign(view: View, layout: Layout, writer: MemoryWriter, sign: str) -> bool:
    if "/" not in sign:
        return _exists(view, layout.at(sign))
    beside = _matching(view, layout.at(paths.parent(sign)), ["*"])
    return any(layout.is_sign_of(writer, path) for path in beside)


def _matching(view: View, place: str, patterns: Sequence[str]) -> Iterator[str]:
    """What matches below a folder, by listing it: `MEMORY.md` is not `memory.md` on any system."""
    real = view.real_path(place)
    # A link that leaves the project stands for the store, so that it is reported.
    if not patterns or (real is None and view.kind(place) == "link"):
        yield place
    elif real is not None and (not real or view.kind(real) == "folder"):
        for name in view.names_in(real):
            if step_matches(name, patterns[0]):
                yield from _matching(view, paths.join(place, name), patterns[1:])


def _is_unknown_store(view: View, layouts: list[Layout], path: str) -> bool:
    """Whether a named folder is a store: it has Markdown, and no project or instructions in it."""
    places = [root for layout in layouts for root in layout.instructions]
    roots = [*places, *filter(None, map(view.real_path, places))]
    if any(_are_nested(root, path) for root in roots) and not view.has(
        paths.join(path, "MEMORY.md")
    ):
        return False
    for layout in layouts:
        has_project = paths.is_within(layout.folder, path) and any(
            view.has(layout.at(marker)) for marker in MARKERS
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


def _may_exist(view: View, path: str) -> bool:
    """Whether anything is there, even a link that leads nowhere."""
    folder = view.real_path(paths.parent(path))
    return folder is not None and view.kind(paths.join(folder, paths.name_of(path))) is not None


def _exists(view: View, path: str) -> bool:
    try:
        return view.kind(view.follow(path)) is not None
    except UnreadableError:
        return view.kind(paths.parent(path)) == "folder" and view.kind(path) == "link"


def _walk(view: View, place: str, entered: list[str], path: str = "") -> Iterator[Found]:
    path = path or place
    try:
        target = view.follow(path)
    except UnreadableError as error:
        steps = reversed([path, *paths.ancestors(path)])
        link = next(step for step in steps if view.kind(step) == "link")
        yield Found(place, link, error)
        return
    kind = view.kind(target)
    if kind != "folder":
        if kind or view.kind(path):
            yield Found(place, target if kind else path, None if kind else _dangling())
    elif not any(
        paths.is_within(target, seen) or paths.is_within(seen, target) for seen in entered
    ):
        entered.append(target)
        for inner, inner_kind, version in view.listing(target):
            inner_place = place + inner[len(target) :]
            if inner_kind == "link":
                yield from _walk(view, inner_place, entered, inner)
            else:
                yield Found(inner_place, inner, None, version)


def _dangling() -> UnreadableError:
    return UnreadableError("it is a link to nothing", "Mend or remove the link.", doubtful=True)
