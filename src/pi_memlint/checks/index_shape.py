"""The shape and the age of a context index."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from pi_memlint.checks.citations import REBUILD
from pi_memlint.checks.index_reading import Citation, citations, is_filled, members
from pi_memlint.checks.json_problems import at_value, schema_problems
from pi_memlint.checks.scopes import rule
from pi_memlint.errors import UnreadableError
from pi_memlint.history.last_changes import last_changes
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Problem
from pi_memlint.stores.discovery import parse_json
from pi_memlint.stores.layout import amount, lookup
from pi_memlint.text import plural

_DEFAULT_LIMITS = (("nodes", "maxNodes", 120), ("edges", "maxEdges", 240))


@rule
def context_index_schema(workspace: Workspace) -> Iterator[Problem]:
    return schema_problems(workspace, "context-index", lenient=("repeated-key", "too-long"))


@rule
def context_index_graph(workspace: Workspace) -> Iterator[Problem]:
    for index in workspace.with_role("context-index"):
        known: set[str] = set()
        for number, node in enumerate(members(index.json, "nodes")):
            if isinstance(node_id := lookup(node, "id"), str):
                if node_id in known:
                    yield at_value(
                        index, ("nodes", number, "id"), "the node id {} is repeated", REBUILD
                    )
                known.add(node_id)
        for number, edge in enumerate(members(index.json, "edges")):
            for end in ("from", "to"):
                if isinstance(node_id := lookup(edge, end), str) and node_id not in known:
                    message = "an edge names {}, which is no node, so piagent drops the edge"
                    yield at_value(index, ("edges", number, end), message, REBUILD)
        yield from _past_limits(index)


@rule
def context_index_stale(workspace: Workspace) -> Iterator[Problem]:
    for index in filter(is_filled, workspace.with_role("context-index")):
        written = _written(index.json)
        if written is None:
            yield at_value(index, ("updatedAt",), "the index has nodes but no date", REBUILD)
            continue
        stack = _tech_stack_time(workspace, index)
        if workspace.settings.default_lifetime().last_day(written.date()) < workspace.today:
            age = plural((workspace.today - written.date()).days, "day")
            problem = at_value(index, ("updatedAt",), f"the index was written {age} ago", REBUILD)
            yield problem._replace(identity=str(written))
        elif stack and stack > written:
            message = f"the index is older than the tech stack, which changed on {stack.date()}"
            yield at_value(index, ("updatedAt",), message, REBUILD)
        yield from _changed_since_cited(workspace, index, written)


def _past_limits(index: MemoryFile) -> Iterator[Problem]:
    for key, setting, default in _DEFAULT_LIMITS:
        limit = amount(index.layout.profile, "contextIndex", setting, default=default)
        limit = min(limit, amount(index.json, "policy", setting, default=limit))
        if (count := len(members(index.json, key))) > limit:
            message = f"the index has {count} {key}, and its policy allows {limit}"
            advice = f"Raise `contextIndex.{setting}` in the profile, then rebuild the index."
            yield at_value(index, (key, limit), message, advice)._replace(identity=key)


def _written(document: Any) -> datetime | None:
    times = []
    for key in ("updatedAt", "generatedAt"):
        with suppress(TypeError, ValueError):
            time = datetime.fromisoformat(lookup(document, key))
            times += (
                [time if time.tzinfo else time.replace(tzinfo=UTC)] if time.year >= 1970 else []
            )
    return max(times, default=None)


def _tech_stack_time(workspace: Workspace, index: MemoryFile) -> datetime | None:
    with suppress(UnreadableError):
        manifest = index.layout.setting("techStack", "manifest")
        return _written(parse_json(workspace.view.read_if_present(manifest)))
    return None


def _changed_since_cited(
    workspace: Workspace, index: MemoryFile, written: datetime
) -> Iterator[Problem]:
    view = workspace.view
    cited: dict[str, tuple[Citation, int]] = {}
    for citation in citations(index, view.root):
        path = next((path for path in citation.readings if path in view.tracked), index.path)
        if path != index.path and citation.node is not None:
            cited.setdefault(
                path, (citation, int((_written(citation.node) or written).timestamp()))
            )
    if not (cited and view.repository and view.commit):
        return
    changed: dict[str, int] = {}
    with view.repository.unless_unfetched("when cited files last changed"):
        since = min(time for _, time in cited.values())
        times = last_changes(
            view.repository, view.commit, list(cited), since, workspace.analyser.cache
        )
        changed = dict(zip(cited, times, strict=True))
    for path, (citation, time) in cited.items():
        if changed.get(path, 0) > time:
            message = "a commit has changed {} since its node was written"
            yield at_value(
                index, citation.place, message, f"Check the node's summary. {REBUILD}", "info"
            )
