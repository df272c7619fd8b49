"""Works out the root of a run from the working directory and the paths that a user gave."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.errors import UserError
from pi_memlint.git.repository import Repository, find_repository
from pi_memlint.paths import home_folder
from pi_memlint.stores.home_memory import home_memory_of
from pi_memlint.stores.layout import STORE, Layout
from pi_memlint.stores.writers import HOME_VARIABLES, HOME_WRITERS, MARKERS, PI_GLOBAL


class Location(NamedTuple):
    """Where a run takes place: a repository, a folder outside git, or the user's home."""

    root: str
    repository: Repository | None
    scope: Sequence[str] = ()
    """The paths that the user named, from the root. Empty for everything."""
    is_home: bool = False
    extra_stores: Sequence[str] = ()
    moved: Mapping[str, str] = {}
    """Where the environment puts an agent's folder, by its usual place in the home folder."""
    only: Sequence[str] = ()
    """In the home, the folders whose stores are loaded. Empty for all."""
    left_out: Sequence[str] = ()
    """Folders outside the root that are loaded, but that something else reports on."""
    followed: Sequence[str] = ()
    """In a project, the links that are followed even where they lead out of it."""
    base: str = ""
    """The folder from which paths outside git are shown."""

    @property
    def has_markers(self) -> bool:
        """Whether the root is a project's folder, which the home folder never is."""
        is_home = self.root == home_folder()
        return not is_home and any(os.path.lexists(os.path.join(self.root, m)) for m in MARKERS)

    def at(self, usual: str) -> str:
        """Where something of an agent's is in the home, given its usual place."""
        return Layout.of_home(self.moved).at(usual)

    def is_agents_own(self, path: str) -> bool:
        """Whether an absolute path is in one of the home's folders of global memory."""
        folders = (os.path.join(self.root, folder) for folder in self.agent_folders)
        return any(
            paths.is_native_within(os.path.realpath(path), os.path.realpath(f)) for f in folders
        )

    @property
    def agent_folders(self) -> list[str]:
        """The folders of the home that hold global memory."""
        layout = Layout.of_home(self.moved)
        above = (layout.search_for(writer)[0] for writer in HOME_WRITERS)
        return list(dict.fromkeys([*above, *self.extra_stores]))

    @property
    def instructions(self) -> list[str]:
        """The files and folders of the home that hold instructions for all projects."""
        return Layout.of_home(self.moved).instructions

    @property
    def trusted(self) -> list[str]:
        """The folders that may be links out of the root, as a dotfiles tool makes them."""
        if not self.is_home:
            return list(self.followed)
        folders = [
            self.at(PI_GLOBAL.root),
            *self.agent_folders,
            *self.instructions,
        ]
        above = (step for f in folders if not paths.is_absolute(f) for step in paths.ancestors(f))
        return [*folders, *above]

    def where_nothing_was_found(
        self, checked: Iterable[str], has_stores: bool, has_instructions: bool
    ) -> list[str]:
        """Notes on the places that were asked about and hold none of the `checked` paths."""
        if has_stores and not (self.scope or self.is_home):
            return []
        found = list(map(paths.nfc, checked))
        if self.is_home:
            places = " or ".join(map(self.display, self.agent_folders))
            return [] if found else [f"no memory found in {places}."]
        if self.scope:
            return [
                f"no memory found at {self.display(named)}."
                for named in self.scope
                if not any(paths.is_within(path, paths.nfc(named)) for path in found)
            ]
        if has_instructions:
            return ["checked the instruction files; this project keeps no memory store."]
        fact = "no memory found; only context files were checked" if found else "no memory found"
        return [
            f"{fact}. If it is kept elsewhere, name its folder under `stores` in .pi-memlint.toml."
        ]

    def covers(self, path: str) -> bool:
        composed = paths.nfc(path)
        if any(paths.is_within(path, folder) for folder in self.left_out):
            return False
        return not self.scope or any(paths.is_within(composed, paths.nfc(p)) for p in self.scope)

    def display(self, path: str) -> str:
        """A path as reports spell it: from the repository's root, from `~`, or from here."""
        if self.is_home:
            return path if paths.is_absolute(path) else f"~/{path}"
        if paths.is_outside(path):
            from_home = _relative(paths.to_native(path), home_folder())
            return path if paths.is_outside(from_home) else f"~/{from_home}"
        if self.repository:
            return path or "."
        return _relative(os.path.join(self.root, paths.to_native(path)), self.base, outside=True)

    def path_of(self, shown: str) -> str | None:
        """The path that `display` spells so, or that is absolute. None if it is outside."""
        start = self.root if self.repository or self.is_home else self.base
        written = os.path.abspath(os.path.join(start, os.path.expanduser(paths.to_native(shown))))
        for path in (os.path.realpath(written), written):
            if paths.is_native_within(path, self.root):
                return _relative(path, self.root)
        return paths.from_native(written) if self.is_home else self.in_home_memory(written)

    def in_home_memory(self, path: str) -> str | None:
        """An absolute path as this project spells it, if it is in the project's home memory."""
        spelled = _relative(os.path.realpath(path), self.root)
        folders = home_memory_of(self.root, self.repository)
        return spelled if any(paths.is_within(spelled, folder) for folder in folders) else None


def locate(
    arguments: Sequence[str] = (), *, is_global: bool = False, must_exist: bool = True
) -> Location:
    """The location that the paths on a command line mean."""
    if is_global and not arguments:
        return _home()
    here = locate_folder(_working_directory())
    home = _home()
    named = [_existing(argument, home if is_global else here, must_exist) for argument in arguments]
    own = [] if is_global else list(filter(None, map(here.in_home_memory, named)))
    if named and len(own) == len(named):
        return here._replace(scope=own)
    is_personal = named and all(_is_global_memory(home, path) for path in named)
    if is_global or (is_personal and not find_repository(_folder_of(named[0]))):
        return home._replace(scope=[_relative(path, home.root) for path in named])
    if named and not (here.repository and _belongs_to(here, named[0])):
        there = _project_around(_folder_of(named[0]))._replace(base=here.base)
        is_inside = (
            not there.repository
            and not here.repository
            and paths.is_native_within(named[0], here.root)
        )
        here = here if is_inside else there
    for argument, path in zip(arguments, named, strict=True):
        if not paths.is_native_within(path, here.root):
            raise UserError(
                f"{argument} is not in the same project as {arguments[0]}; run once for each."
            )
    return here._replace(scope=[_relative(path, here.root) for path in named])


def locate_folder(folder: str) -> Location:
    """The location that a command means when it is run in this folder."""
    if not os.path.isdir(folder):
        raise UserError(f"there is no folder {folder}.")
    real = os.path.realpath(folder)
    return _project_around(real)._replace(base=real)


def _working_directory() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise UserError("the working directory no longer exists.") from None


def _project_around(folder: str) -> Location:
    repository = find_repository(folder)
    if repository and paths.from_native(repository.root).endswith(f"/{STORE}"):
        # A store may keep a repository of its own; it is still part of the project around it.
        return _project_around(os.path.dirname(repository.root))
    if repository:
        return Location(repository.root, repository)
    home, candidate = home_folder(), folder
    while candidate not in (home, os.path.dirname(candidate)):
        if any(
            os.path.lexists(os.path.join(candidate, sign))
            for sign in (*MARKERS, ".pi-memlint.toml")
        ):
            return Location(candidate, None)
        candidate = os.path.dirname(candidate)
    return Location(folder, None)


def _home() -> Location:
    root = home_folder()

    def named_by(variable: str) -> str | None:
        written = os.path.expanduser(os.environ.get(variable, ""))
        return _relative(os.path.realpath(written), root) if written else None

    moved = {usual: at for usual, name in HOME_VARIABLES.items() if (at := named_by(name))}
    extra = named_by("PI_MEMORY_DIR")
    stores = [] if extra is None else [extra]
    return Location(root, None, is_home=True, extra_stores=stores, moved=moved)


def _is_global_memory(home: Location, path: str) -> bool:
    return any(
        paths.is_native_within(path, os.path.realpath(os.path.join(home.root, folder)))
        or paths.is_native_within(path, os.path.join(home.root, folder))
        for folder in (".pi", *home.agent_folders, *home.instructions)
    )


def _existing(argument: str, here: Location, must_exist: bool) -> str:
    """The absolute path of an argument. It may be written from the root, as messages do."""
    written = os.path.expanduser(argument)
    forms = map(paths.to_native, paths.spellings(paths.from_native(written)))
    candidates = [os.path.join(base, form) for form in forms for base in (os.getcwd(), here.root)]
    found = next(filter(os.path.lexists, candidates), None)
    if found is None and must_exist:
        raise UserError(f"there is no file or folder {argument}.")
    path = os.path.abspath(found or candidates[0])
    real = os.path.realpath(path)
    # A link out of the project is named as the link, which is what gets reported.
    return (
        path
        if paths.is_native_within(path, here.root) and not paths.is_native_within(real, here.root)
        else real
    )


def _belongs_to(location: Location, path: str) -> bool:
    """Whether it is below the root, and in no other repository on the way."""
    if not paths.is_native_within(path, location.root):
        return False
    inside = _relative(path, location.root)
    steps = (
        step for step in (inside, *paths.ancestors(inside)) if step and not step.endswith(STORE)
    )
    return not any(
        os.path.lexists(os.path.join(location.root, paths.to_native(step), ".git"))
        for step in steps
    )


def _folder_of(path: str) -> str:
    return path if os.path.isdir(path) else _folder_of(os.path.dirname(path))


def _relative(path: str, folder: str, *, outside: bool = False) -> str:
    """`path` from `folder`. One that is not below it stays absolute, unless `outside`."""
    same_drive = os.path.splitdrive(path)[0].lower() == os.path.splitdrive(folder)[0].lower()
    if not (paths.is_native_within(path, folder) or (outside and same_drive)):
        return paths.from_native(path)
    relative = paths.from_native(os.path.relpath(path, folder))
    return "" if relative == "." and not outside else relative
