"""A context index: its graph, the paths that it cites, and its age."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from itertools import chain, islice
from typing import Any

from pi_memlint import paths
from pi_memlint.errors import UnreadableError
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Edit, Problem, unsafe_fix
from pi_memlint.patterns import pattern
from pi_memlint.rules.cited_paths import CitedPath, citations, compatible, is_filled
from pi_memlint.rules.problems import at_value
from pi_memlint.rules.scopes import Run, file_rule, repository_rule
from pi_memlint.schemas.json_data import amount, lookup, members, parse_json
from pi_memlint.text import plural
from pi_memlint.views.view import View

REBUILD = "Run `/onboard run` in Pi to rebuild the index."

_WILDCARD = pattern(r"[*?{]")
_ALTERNATIVES = pattern(r"\{[^{}]*\}|\*\*/|\*+")
_MAX_UNTRACKED = 20_000


@repository_rule()
def context_index_citation(workspace: Workspace, run: Run) -> Iterator[Problem]:
    """Cited paths that are missing.

    It takes the repository, since a wildcard depends on whole folders.
    """
    for index in workspace.with_role("context-index"):
        cited = list(citations(index, run.view.root))
        for citation in cited:
            if not citation.readings:
                message = "the cited path {} leaves the project"
                yield at_value(index, citation.place, message, REBUILD)
        missing = [c for c in cited if c.readings and not _exists(run.view, index, c)]
        removed = run.history.removals({citation.readings[-1] for citation in missing})
        for citation in missing:
            removal = removed.get(citation.readings[-1])
            new_path = removal.new_path if removal else None
            yield _missing(run, index, citation, new_path)
        yield from _uncited(index)


def _exists(view: View, index: MemoryFile, citation: CitedPath) -> bool:
    has = view.has_for_everyone if index.tracked else view.has
    path = citation.readings[-1]
    if any(map(has, citation.readings)) or path in index.layout.personal_files:
        return True
    if wildcard := _WILDCARD.search(path):
        folder = paths.parent(path[: wildcard.start()])
        on_disk = islice(view.below(folder), _MAX_UNTRACKED) if view.moment == "working" else ()
        glob = _ALTERNATIVES.sub("*", path.replace("[", "[[]"))
        files = chain(view.tracked.below(folder), on_disk)
        if any(fnmatchcase(file, glob) or fnmatchcase(file, f"{glob}/*") for file in files):
            return True
    if not path.isascii() and any(paths.is_within(compatible(file), path) for file in view.tracked):
        return True
    return view.is_ignored(path) or view.is_ignored(f"{path}/")


def _missing(run: Run, index: MemoryFile, citation: CitedPath, new_path: str | None) -> Problem:
    folder = index.layout.folder
    if new_path is None or not paths.is_within(new_path, folder):
        is_unstaged = run.view.has(citation.readings[-1])
        fault = "is not in this commit" if is_unstaged else "does not exist"
        advice = "Stage it too, or ignore it." if is_unstaged else REBUILD
        return at_value(index, citation.place, f"the cited path {{}} {fault}", advice)
    old, new = (paths.relative_to(path, folder) for path in (citation.readings[-1], new_path))
    new = run.redactor.mask(new)
    problem = at_value(index, citation.place, "the cited path {} was renamed", "Cite the new name.")
    renamed = citation.written.replace(old, new, 1) if old in citation.written else new
    edit = Edit(
        index.path, index.positions.value(citation.place), json.dumps(renamed, ensure_ascii=False)
    )
    return problem._replace(message=f"{problem.message} to `{new}`", fix=unsafe_fix(edit))


def _uncited(index: MemoryFile) -> Iterator[Problem]:
    policies = lookup(index.layout.profile, "contextIndex"), lookup(index.json, "policy")
    if not is_filled(index) or any(
        lookup(policy, "requireCitations") is False for policy in policies
    ):
        return
    if not members(index.json, "citations"):
        yield at_value(
            index, ("citations",), "the index has no citations, which its policy requires", REBUILD
        )
    for number, node in enumerate(members(index.json, "nodes")):
        if isinstance(node, dict) and not members(node, "citations"):
            message = "the node {} has no citations, which the policy requires"
            yield at_value(index, ("nodes", number, "id"), message, REBUILD)


_DEFAULT_LIMITS = (("nodes", "maxNodes", 120), ("edges", "maxEdges", 240))


@file_rule("context-index")
def context_index_graph(index: MemoryFile, _run: Run) -> Iterator[Problem]:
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


@file_rule("context-index")
def context_index_stale(index: MemoryFile, run: Run) -> Iterator[Problem]:
    if not is_filled(index):
        return
    written = _written(index.json)
    if written is None:
        yield at_value(index, ("updatedAt",), "the index has nodes but no date", REBUILD)
        return
    stack = _tech_stack_time(run, index)
    if run.settings.default_lifetime().last_day(written.date()) < run.today:
        age = plural((run.today - written.date()).days, "day")
        problem = at_value(index, ("updatedAt",), f"the index was written {age} ago", REBUILD)
        yield problem._replace(identity=str(written))
    elif stack and stack > written:
        message = f"the index is older than the tech stack, which changed on {stack.date()}"
        yield at_value(index, ("updatedAt",), message, REBUILD)
    yield from _changed_since_cited(run, index, written)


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


def _tech_stack_time(run: Run, index: MemoryFile) -> datetime | None:
    with suppress(UnreadableError):
        manifest = index.layout.setting("techStack", "manifest")
        return _written(parse_json(run.view.read_if_present(manifest)))
    return None


def _changed_since_cited(run: Run, index: MemoryFile, written: datetime) -> Iterator[Problem]:
    view = run.view
    cited: dict[str, tuple[CitedPath, int]] = {}
    for citation in citations(index, view.root):
        path = next((path for path in citation.readings if path in view.tracked), index.path)
        if path != index.path and citation.node is not None:
            cited.setdefault(
                path, (citation, int((_written(citation.node) or written).timestamp()))
            )
    if not (cited and run.history.activity):
        return
    changed = run.history.activity.last_changes(cited, min(time for _, time in cited.values()))
    for path, (citation, time) in cited.items():
        if (changed[path] or 0) > time:
            message = "a commit has changed {} since its node was written"
            yield at_value(
                index, citation.place, message, f"Check the node's summary. {REBUILD}", "info"
            )
