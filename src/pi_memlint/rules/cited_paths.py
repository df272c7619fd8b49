"""Reads a context index of any shape, and its paths as the model that wrote them meant them."""

import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

from pi_memlint import paths
from pi_memlint.memory.file import MemoryFile
from pi_memlint.patterns import pattern
from pi_memlint.schemas.json_data import lookup, members
from pi_memlint.schemas.json_text import JsonPath

_PLACE_IN_FILE = pattern(r"(?:#.*|:L?\d+(?:[-:,]L?\d+)*|::\S+| \(.*\))$")


class CitedPath(NamedTuple):
    place: JsonPath
    written: str
    readings: list[str]
    """The paths from the root that it may mean. Empty if it leaves the project."""
    node: Any


def is_filled(index: MemoryFile) -> bool:
    """Whether the index has nodes, unlike piagent's pending template."""
    return bool(members(index.json, "nodes"))


def citations(index: MemoryFile, root: str) -> Iterator[CitedPath]:
    """The paths that an index cites. `root`, the repository on disk, is for absolute ones."""
    holders: list[tuple[JsonPath, Any, Any]] = []
    for number, node in enumerate(members(index.json, "nodes")):
        holders.append((("nodes", number), node, node))
        cited = enumerate(members(node, "citations"))
        holders += [(("nodes", number, "citations", n), citation, node) for n, citation in cited]
    holders += [(("citations", n), c, None) for n, c in enumerate(members(index.json, "citations"))]
    project = paths.join(paths.from_native(root), index.layout.folder) + "/"
    for place, holder, node in holders:
        written = lookup(holder, "path")
        if (
            isinstance(written, str)
            and written.strip()
            and "[REDACTED" not in written
            and "://" not in written
        ):
            text = (
                written.encode(errors="replace").decode()[:1000].strip(" `").removeprefix(project)
            )
            has_place = not set(text).isdisjoint("#:(")
            forms = dict.fromkeys((text, _PLACE_IN_FILE.sub("", text) if has_place else text))
            inside = (paths.resolve("", form) for form in forms)
            readings = [index.layout.at(path) for path in inside if path is not None]
            yield CitedPath((*place, "path"), written, readings, node)


def compatible(path: str) -> str:
    """A path after NFKC, as piagent stores it and the file system does not."""
    return unicodedata.normalize("NFKC", path)
