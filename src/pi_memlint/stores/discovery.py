"""Finds the projects of a view, and the files of their stores."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from pi_memlint import paths
from pi_memlint.decoding import decode
from pi_memlint.errors import UnreadableError
from pi_memlint.schemas.json_text import JsonError, parse
from pi_memlint.stores.layout import PROFILE, STORE, SUBAGENT_STORES, Layout
from pi_memlint.views.view import View

MAX_FILES = 20_000


class Found(NamedTuple):
    place: str
    path: str
    """`place` with its links resolved."""
    error: UnreadableError | None = None


def project_layouts(view: View, folders: Iterable[str], stores: Iterable[str]) -> list[Layout]:
    """One layout for each project folder. Each of `stores` joins the nearest one above it."""
    layouts = {folder: _layout(view, folder) for folder in sorted(folders)}
    # Some keep `~/.pi` or `~/.pi/agent` itself in git, so that no path in it says `.pi`.
    for top in (".pi", ".pi/agent"):
        if view.repository and paths.from_native(view.root).endswith(f"/{top}"):
            layouts[""] = Layout("", rooted_at=top)
    for store in stores:
        folder = next((step for step in paths.ancestors(store) if step in layouts), "")
        layouts.setdefault(folder, Layout(folder)).add_store(store)
    return list(layouts.values())


def parse_json(data: bytes | None) -> Any:
    """None if there is nothing usable; the schema rules say why."""
    source = decode(data) if data else None
    with suppress(JsonError):
        return source and parse(source.text)
    return None


def files_under(
    view: View, root: str, is_excluded: Callable[[str], bool] = lambda _: False
) -> list[Found]:
    wanted = (file for file in _walk(view, root, []) if not is_excluded(file.place))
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
    layout.add_subagent_stores(file.place for file in _walk(view, layout.at(SUBAGENT_STORES), []))
    return layout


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
        for inner in view.below(target):
            inner_place = place + inner[len(target) :]
            if view.kind(inner) == "link":
                yield from _walk(view, inner_place, entered, inner)
            else:
                yield Found(inner_place, inner)


def _dangling() -> UnreadableError:
    return UnreadableError("it is a link to nothing", "Mend or remove the link.", doubtful=True)
