"""The programs that write memory, one row each: where they keep it, and by which conventions."""

from typing import Literal, NamedTuple

Unit = Literal["line", "character", "byte"]
Effect = Literal["cuts-end", "cuts-middle", "advice", "field-guide"]


class Limit(NamedTuple):
    """How much of a file its agent loads, and what becomes of the rest."""

    amount: int
    unit: Unit
    effect: Effect


class Writer(NamedTuple):
    root: str
    """Its folder or file, from the project's folder. A `*` in the last part makes one store of each
    match."""
    elsewhere: tuple[str, ...] = ()
    """Files of the store that lie outside its root."""
    folder: str = ""
    """Where `local/` and new files go, if the root is a single file."""
    has_topic_names: bool = False
    """Whether the topic writer reads this folder, so that names in it matter."""
    loads: tuple[Limit, ...] = ()
    """How much of `MEMORY.md` is loaded, where the file's own shape does not tell."""


FIRST_PAGE = (Limit(200, "line", "cuts-end"), Limit(25_000, "byte", "cuts-end"))
PI = Writer(".pi/memory", has_topic_names=True)
"""Piagent's profile can move this store's handbook, summary and local folder."""
PI_GLOBAL = Writer(".pi/agent/memory", elsewhere=(".pi/agent/MEMORY.md",), has_topic_names=True)
CONFIGURED = Writer("")
"""Stands for whoever writes a store that only the configuration names."""

WRITERS = (
    PI,
    Writer(".pi/memory.md", folder=PI.root),
    PI_GLOBAL,
    Writer(".claude/memory", loads=FIRST_PAGE),
    Writer(".claude/agent-memory/*", loads=FIRST_PAGE),
)
HOME_WRITERS = (PI_GLOBAL,)

MARKERS = tuple(dict.fromkeys(writer.root.partition("/")[0] for writer in WRITERS))
"""The names that make a project of the folder that they are in."""
