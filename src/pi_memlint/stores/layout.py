"""Where a project keeps its memory, and what each path there is for. No file is read here."""

from collections.abc import Iterator, Mapping
from copy import copy
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, Literal, NamedTuple

from pi_memlint import paths
from pi_memlint.markdown.topic_name import parse_topic_name
from pi_memlint.patterns import pattern
from pi_memlint.schemas.json_data import lookup
from pi_memlint.stores.writers import (
    CONFIGURED,
    HOME_INSTRUCTIONS,
    HOME_WRITERS,
    PI,
    PI_GLOBAL,
    PROFILE,
    WRITERS,
    MemoryWriter,
)

Role = Literal[
    "handbook",
    "summary",
    "index",
    "topic",
    "note",
    "guide",
    "log",
    "archive",
    "runtime",
    "data",
    "profile",
    "context-index",
    "context",
    "instructions",
    "unread",
]
"""What a file is for. An unread one is only known to be tracked, as Pi's own state is."""
AGEING: tuple[Role, ...] = ("handbook", "topic", "note")
"""The roles whose entries are followed as advice, so that their age matters."""
CURRENT: tuple[Role, ...] = (*AGEING, "summary", "index", "guide")
"""Markdown memory that is not a log, an archive or a runtime file."""
BELIEVED: tuple[Role, ...] = (*CURRENT, "instructions")
"""All that an agent takes to be true today."""

STORE = PI.root
RESERVED_NAMES = ("MEMORY.md", "memory_summary.md", "raw_memories.md", "SCRATCHPAD.md")
RUNTIME_PATHS = (
    "state.sqlite",
    "raw_memories.md",
    "rollout_summaries/",
    "extensions/ad_hoc/",
    ".git/",
)
PATH_SETTINGS = {
    ("memory", "handbookFile"): f"{STORE}/MEMORY.md",
    ("memory", "summaryFile"): f"{STORE}/memory_summary.md",
    ("memory", "localDir"): f"{STORE}/local",
    ("contextIndex", "path"): ".pi/context-index.json",
    ("techStack", "contextDir"): ".pi/tech-context",
    ("techStack", "manifest"): ".pi/tech-stack.json",
    ("orchestration", "fieldGuide", "path"): f"{STORE}/MEMORY.md",
}
GIT_HOUSEKEEPING = (".gitkeep", ".gitignore", ".gitattributes")
"""Names in a store that are there for git, and hold no memory."""
CREDENTIALS = "Pi's credentials"
# Pi keeps these in `.pi/`, in `.pi/agent/`, or in a profile's `.pi/NAME/agent/`.
_PI_STATE = pattern(
    r"(?:(?:[^/]+/)?agent/)?"
    r"(?:(?P<credentials>(?:mcp-|o)?auth\.json(?:\.migrated)?)|(?:sessions|piagent-state)(?:/.*)?)"
)
_LOG_FOLDERS = frozenset(
    ("daily", "diary", "history", "journal", "journals", "log", "logs", "sessions", "日志", "日记")
)
_LOG_NAMES = ("progress", "journal", "diary", "sessions", "dreams")
_STARTS_WITH_A_DATE = pattern(r"\d{4}(?:[-_.年]\d\d?(?!\d)|-w\d\d|[01]\d[0-3]\d(?!\d))")
_NO_LOGS = ("backlog", "catalog", "dialog", "blog", "analog", "prolog", "syslog", "structlog")
DATABASE = pattern(r"(?i)(\.(?:sqlite3?|db3?|duckdb))(?:[-.](?:wal|shm|journal))?$")


class Store(NamedTuple):
    """Where one store lies, and who writes it."""

    roots: tuple[str, ...]
    """Its folder or file, then any parts of it that lie elsewhere."""
    folder: str
    local: str
    writer: MemoryWriter

    def holds(self, path: str) -> bool:
        return any(paths.is_within(path, root) for root in self.roots)

    def inner_path(self, path: str) -> str:
        root = next(root for root in self.roots if paths.is_within(path, root))
        return path[len(root) :].lstrip("/") or paths.name_of(path)


class Layout:
    """The paths of one project: its stores, its context files, and what each is for."""

    def __init__(
        self,
        folder: str,
        profile: Any = None,
        *,
        is_piagent: bool = False,
        moved: Mapping[str, str] = {},
        writers: tuple[MemoryWriter, ...] = WRITERS,
    ) -> None:
        """`moved` gives the agents' folders that are elsewhere, or are the root themselves."""
        self.folder = folder
        self._moved = moved
        self.profile = profile
        self.is_piagent = is_piagent
        self.is_home = False
        self.handbook = self.setting("memory", "handbookFile")
        self.summary = self.setting("memory", "summaryFile")
        self.personal_files = self.handbook, self.summary
        """Everyone has their own at these paths, ignored until someone shares theirs."""
        self.local = self.setting("memory", "localDir")
        self.context_index = self.setting("contextIndex", "path")
        self.context: dict[str, Role] = {
            self.at(PROFILE): "profile",
            self.context_index: "context-index",
            self.at(".pi/project-context.md"): "context",
            self.setting("techStack", "contextDir"): "context",
        }
        self.instructions: list[str] = []
        """Its instruction files, and its folders of rules or skills."""
        main = self.at(STORE)
        elsewhere = [p for p in (*self.personal_files, self.local) if not paths.is_within(p, main)]
        self.main_store = Store((main, *elsewhere), main, self.local, PI)
        self.stores = [self.main_store] if PI in writers else []
        self.stores.append(self._store(self.at(PI_GLOBAL.root), PI_GLOBAL))
        self.sought = [writer for writer in writers if writer not in (PI, PI_GLOBAL)]
        """The writers that get a store only once `adopt` has seen a path of theirs."""

    def copy(self) -> "Layout":
        """A layout to which stores can be added without changing this one."""
        other = copy(self)
        other.stores = list(self.stores)
        return other

    def is_same_as(self, other: "Layout") -> bool:
        return all(
            getattr(self, fact) == getattr(other, fact)
            for fact in ("folder", "profile", "is_piagent", "stores", "context", "instructions")
        )

    @classmethod
    def of_home(cls, moved: Mapping[str, str]) -> "Layout":
        """The user's global memory, seen from the home folder."""
        layout = cls("", moved=moved, writers=HOME_WRITERS)
        layout.is_home, layout.context = True, {}
        layout.instructions = list(map(layout.at, HOME_INSTRUCTIONS))
        return layout

    def at(self, relative: str) -> str:
        """The path from the root of something that is named from the project's folder."""
        for usual, place in self._moved.items():
            if paths.is_within(relative, usual):
                return paths.join(place, relative[len(usual) + 1 :])
        return paths.join(self.folder, relative)

    def roots(self) -> list[str]:
        """The files and folders that hold its memory and its context."""
        stores = (root for store in self.stores for root in store.roots)
        return list(dict.fromkeys([*self.context, *stores]))

    @property
    def pi_folder(self) -> str:
        """Where Pi keeps its own state. It is the root where that folder is the repository."""
        return "" if "" in self._moved.values() else self.at(".pi")

    def setting(self, *keys: str) -> str:
        """The path that the profile gives, or the default where it gives no usable one."""
        written = lookup(self.profile, *keys)
        inside = paths.resolve("", written) if isinstance(written, str) else None
        usable = inside and inside.isprintable() and ".git" not in inside.split("/")
        return self.at(inside if inside and usable else PATH_SETTINGS[keys])

    def add_store(self, path: str, writer: MemoryWriter | None = None) -> None:
        """Add a store, unless one holds the path. Its path may show whose it is."""
        if not self.store_of(path):
            # A name as common as `memory` does not tell.
            own_folders = (w for w in WRITERS if w.root != "memory")
            matching = (w for w in own_folders if fnmatchcase(f"/{path}", f"*/{w.root}"))
            self.stores.append(self._store(path, writer or next(matching, CONFIGURED)))

    def adopt(self, path: str) -> None:
        """Add the stores that `path` lies in, or is the sign of."""
        for writer in self.sought:
            if self.is_sign_of(writer, path):
                self.add_store(self.at(writer.root), writer)
            elif not writer.signs:
                for root in self._roots_above(path, writer):
                    self.add_store(root, writer)

    def is_sign_of(self, writer: MemoryWriter, path: str) -> bool:
        """Whether a file shows that a writer's store is there."""
        return any(
            path == self.at(sign) if "/" not in sign else _loosely(path) == _loosely(self.at(sign))
            for sign in writer.signs
        )

    def search_for(self, writer: MemoryWriter) -> tuple[str, list[str]]:
        """The folder below which a writer's stores are, and the pattern for each step down."""
        fixed = paths.parent(writer.root.partition("*")[0])
        return self.at(fixed), writer.root[len(fixed) :].lstrip("/").split("/")

    def _roots_above(self, path: str, writer: MemoryWriter) -> Iterator[str]:
        above, patterns = self.search_for(writer)
        if path != above and paths.is_within(path, above):
            steps = path[len(above) :].lstrip("/").split("/")[: len(patterns)]
            if len(steps) == len(patterns) and all(map(step_matches, steps, patterns)):
                yield paths.join(above, "/".join(steps))

    def is_switched_on(self, store: Store | None) -> bool:
        """Whether a store is in use. The profile can turn piagent's own off."""
        return not (self._is_memory_off and store and store.folder == self.main_store.folder)

    @cached_property
    def _is_memory_off(self) -> bool:
        memory = lookup(self.profile, "memory")
        return lookup(memory, "mode") == "off" or lookup(memory, "enabled") is False

    def store_of(self, path: str) -> Store | None:
        return next((store for store in self.stores if store.holds(path)), None)

    def role_of(self, path: str, store: Store) -> Role:
        """A file's role by its path. Only its text can show that a `MEMORY.md` is an index."""
        if self.is_piagent and path in self.personal_files:
            return "summary" if path == self.summary else "handbook"
        *folders, name = store.inner_path(path).split("/")
        if _is_runtime(store.inner_path(path)):
            return "runtime"
        if not paths.is_markdown(name):
            return "data"
        if "archive" in folders:
            return "archive"
        if not _LOG_FOLDERS.isdisjoint(map(str.lower, folders)):
            return "log"
        named: dict[str, Role] = {
            "readme.md": "guide",
            "index.md": "index",
            "memory.md": "handbook",
        }
        if name == "memory_summary.md":
            return "summary"
        is_topic = paths.parent(path) == store.folder and parse_topic_name(name)
        return named.get(name.lower(), "topic" if is_topic else "log" if _is_log(name) else "note")

    def private_by_default(self) -> list[str]:
        """Piagent's eight private paths. Folders end in a slash."""
        runtime = [paths.join(self.main_store.folder, path) for path in RUNTIME_PATHS]
        return [*self.personal_files, f"{self.local}/", *runtime]

    def never_shared(self, path: str) -> str | None:
        """What the path is, if it is something that git must never track."""
        inside = path[len(self.pi_folder) :].lstrip("/")
        is_suspect = "auth.json" in inside or "sessions" in inside or "piagent-state" in inside
        if (
            is_suspect
            and paths.is_within(path, self.pi_folder)
            and (state := _PI_STATE.fullmatch(inside))
        ):
            return CREDENTIALS if state["credentials"] else "Pi's private state"
        store = self.store_of(path)
        if store is None or path in self.personal_files:
            return None
        if store.writer.in_git == "never":
            return "a store that is local by design"
        if paths.is_within(path, store.local):
            return "a local note"
        return "a runtime file" if _is_runtime(store.inner_path(path)) else None

    def _store(self, root: str, writer: MemoryWriter) -> Store:
        folder = root.rpartition(".")[0] if paths.is_markdown(root) else root
        folder = self.at(writer.folder) if writer.folder else folder
        local = self.local if folder == self.main_store.folder else paths.join(folder, "local")
        return Store((root, *map(self.at, writer.elsewhere)), folder, local, writer)


def step_matches(name: str, wanted: str) -> bool:
    """Whether a name is the wanted one, in which a leading `*` stands for anything."""
    return name.endswith(wanted[1:]) if wanted.startswith("*") else name == wanted


def _loosely(path: str) -> tuple[str, str]:
    """A path's folder, and its name without case or hyphens."""
    return paths.parent(path), paths.name_of(path).lower().replace("-", "").replace("_", "")


def _is_log(name: str) -> bool:
    stem = paths.stem_of(name).lower()
    is_dated = stem[:2] in ("19", "20") and _STARTS_WITH_A_DATE.match(stem)
    return (
        bool(is_dated)
        or stem in _LOG_NAMES
        or (
            stem.removesuffix("s").endswith(("log", "history", "日志"))
            and not stem.removesuffix("s").endswith(_NO_LOGS)
        )
    )


def _is_runtime(inner_path: str) -> bool:
    if any(paths.is_within(inner_path, path.rstrip("/")) for path in RUNTIME_PATHS):
        return True
    return not paths.is_markdown(inner_path) and DATABASE.search(inner_path) is not None
