"""The projects that a session has met, and the agent's own folders in the home."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Literal

from pi_memlint import paths
from pi_memlint.config.files import CONFIG_FILES
from pi_memlint.engine.core import Engine
from pi_memlint.errors import UserError, cause_of
from pi_memlint.guard.watching import Watched
from pi_memlint.location import Location, locate, locate_folder
from pi_memlint.memory.workspace import Workspace
from pi_memlint.records.baseline import BASELINE
from pi_memlint.rules.secrets import SECRETS_BASELINE
from pi_memlint.stores import instructions
from pi_memlint.stores.home_memory import home_memory_of, settings_files, usual_folders
from pi_memlint.stores.writers import (
    CLAUDE_OWN,
    HOME_WRITERS,
    PI_HOME,
    PIAGENT_HOME,
    SERENA_GLOBAL,
    WRITERS,
    slug_of,
)

Agent = Literal["pi", "claude"]
Looks = dict[Watched, Workspace]
_MOST_VISITED = 8


class Projects:
    """The session's project comes first, then the home, then those that calls have led to."""

    def __init__(self, agent: Agent, visited: Sequence[str]) -> None:
        self._is_resident = agent == "pi"
        self._watched: dict[str, Watched] = {}
        self._located: dict[str, Location] = {}
        home, self._here = locate(is_global=True), locate()
        own = _own_folders(agent, home, self._here)
        self.home = Watched(Engine(home._replace(only=own)), is_resident=self._is_resident)
        self.failures: dict[Watched, str] = {}
        """Why a project could not be looked at, or judged, since the last look began."""
        for folder in visited:
            with suppress(UserError, OSError):
                if _is_a_project(location := locate_folder(folder)):
                    self._watch(location)

    @property
    def usual(self) -> list[Watched]:
        """The session's project if it is one, and the home."""
        return [self._watch(self._here), self.home] if _is_a_project(self._here) else [self.home]

    @property
    def visited(self) -> list[str]:
        roots = (root for root, w in self._watched.items() if _is_a_project(w.engine.location))
        return [root for root in roots if root != self._here.root][-_MOST_VISITED:]

    def look(self, named: dict[Watched, list[str]], *, searches: bool = False) -> Looks:
        """Memory as it is now. A tree is searched anew only around the paths `named` in it."""
        self._drop_what_is_gone()
        self.failures, looks = {}, {}
        for watched in dict.fromkeys([*self.usual, *self._watched.values()]):
            with self.apart(watched):
                looks[watched] = watched.look(None if searches else named.get(watched, []))
        return looks

    @contextmanager
    def apart(self, watched: Watched) -> Iterator[None]:
        """Note a failure in one project, and go on with the others."""
        try:
            yield
        except Exception as error:
            root = watched.engine.location.root
            cause = cause_of(error) if root == self._here.root else f"in {root}, {cause_of(error)}"
            self.failures[watched] = watched.engine.redactor.mask_failure(cause).rstrip(".")

    def require(self, watched: Watched) -> None:
        if watched in self.failures:
            raise UserError(self.failures[watched])

    def around(self, path: str, *, is_written: bool) -> Watched | None:
        """The project of a path. Outside any, only a write makes one of a folder."""
        home = self.home.engine.location
        if path not in self._located:
            try:
                is_own = home.is_agents_own(path)
                self._located[path] = home if is_own else locate([path], must_exist=False)
            except (UserError, OSError):
                if is_written:
                    raise
                return None  # As where git refuses a repository. It must not cost the others.
        location = self._located[path]
        if not location.is_home:
            return self._watch(location) if is_written or _is_a_project(location) else None
        inside = self.home.relative(path)
        if not any(paths.is_within(inside, own) for own in home.only):
            self.home.engine.location = home._replace(only=[*home.only, inside])
        return self.home

    def rest(self, *, saves: bool) -> None:
        """Stop git's children, and save the caches."""
        self._drop_what_is_gone()
        for watched in (self.home, *self._watched.values()):
            watched.engine.close(saves=saves)

    def trees(self, looks: Looks) -> Iterator[str]:
        """The folders and files of memory and instructions, with their links followed or not."""
        yield from _claudes_memory(self._here)
        for watched, workspace in looks.items():
            roots = [r for of in workspace.all_layouts for r in (*of.roots(), *of.instructions)]
            roots += (file.path for file in workspace.files.values() if file.path != file.place)
            yield from map(watched.absolute, roots)
            yield from map(os.path.realpath, map(watched.absolute, roots))

    @property
    def names(self) -> list[str]:
        """What stands in the paths of the usual stores and instruction files, in any project."""
        stores = [writer.root.partition("*")[0] for writer in (*WRITERS, *HOME_WRITERS)]
        moved = [*map(self.home.absolute, self.home.engine.location.agent_folders)]
        names = (*stores, *moved, "MEMORY.md", *instructions.ROOTS)
        return list({f"/{paths.from_native(name).strip('/').lower()}/": None for name in names})

    def landmarks(self, looks: Looks) -> Iterator[str]:
        """The paths at which a change may bring more memory: settings, and the usual places."""
        yield from settings_files(self._here.root, self._here.repository)
        yield from map(self.home.absolute, self.home.engine.location.only)
        folders = {self._here.root, *self._watched}
        for watched, workspace in looks.items():
            if watched is not self.home:
                folders.update(watched.absolute(of.folder) for of in workspace.all_layouts)
        stores = (part for w in WRITERS for part in (w.root, *w.signs, *w.elsewhere))
        places = {os.path.dirname(place) if "*" in place else place for place in stores}
        for name in sorted(
            {*places, *instructions.SIGNS, *CONFIG_FILES, BASELINE, SECRETS_BASELINE}
        ):
            yield from (os.path.join(folder, name) for folder in sorted(folders))

    def _watch(self, location: Location) -> Watched:
        if location.root not in self._watched:
            # The home's engine reports on what lies in an agent's folder, or it is told twice.
            folders = map(self.home.absolute, self.home.engine.location.agent_folders)
            left_out = [paths.from_native(os.path.realpath(folder)) for folder in folders]
            links = _own_links(location)
            engine = Engine(location._replace(scope=(), left_out=left_out, followed=links))
            self._watched[location.root] = Watched(engine, is_resident=self._is_resident)
        return self._watched[location.root]

    def _drop_what_is_gone(self) -> None:
        for root, watched in list(self._watched.items()):
            repository = watched.engine.repository
            if not os.path.isdir(root) or (repository and not os.path.isdir(repository.git_dir)):
                self._watched.pop(root).engine.close(saves=False)
                self._located = {}


def _is_a_project(location: Location) -> bool:
    """Whether a folder is worth searching. An agent may be started in any, such as the home."""
    if not os.path.isdir(location.root):
        return False
    named = (os.path.join(location.root, name) for name in instructions.FILES)
    moved = set(_claudes_memory(location)).difference(
        map(os.path.realpath, usual_folders(location.root, None))
    )
    is_marked = location.repository is not None or location.has_markers
    return is_marked or any(map(os.path.exists, (*named, *moved)))


def _own_links(project: Location) -> list[str]:
    """The user's links to memory elsewhere. One that git tracks could be anyone's."""
    places = {*(writer.root for writer in WRITERS), *instructions.ROOTS}
    steps = {step for place in places for step in (place, *paths.ancestors(place)) if step}
    links = [step for step in steps if os.path.islink(os.path.join(project.root, step))]
    return [link for link in links if not (project.repository and link in project.repository.index)]


def _claudes_memory(project: Location) -> list[str]:
    folders = home_memory_of(project.root, project.repository)
    return [os.path.normpath(os.path.join(project.root, paths.to_native(f))) for f in folders]


def _own_folders(agent: Agent, home: Location, project: Location) -> list[str]:
    """What an agent reads in the home, as paths from there."""
    if agent == "pi":
        return [*map(home.at, (PI_HOME, PIAGENT_HOME, SERENA_GLOBAL.root)), *home.extra_stores]
    folders = map(os.path.dirname, usual_folders(project.root, project.repository))
    slugs = dict.fromkeys([*map(os.path.basename, folders), slug_of(os.getcwd())])
    own = (place.replace("*", slug) for place in CLAUDE_OWN for slug in slugs)
    return list(dict.fromkeys(map(home.at, (*own, SERENA_GLOBAL.root))))
