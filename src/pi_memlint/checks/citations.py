"""The paths that a context index cites."""

import json
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import chain, islice

from pi_memlint import paths
from pi_memlint.checks.index_reading import Citation, citations, compatible, is_filled, members
from pi_memlint.checks.json_problems import at_value
from pi_memlint.checks.references import departures_of
from pi_memlint.checks.scopes import rule
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Edit, Problem, unsafe_fix
from pi_memlint.patterns import pattern
from pi_memlint.stores.layout import lookup
from pi_memlint.views.view import View

REBUILD = "Run `/onboard run` in Pi to rebuild the index."

_WILDCARD = pattern(r"[*?{]")
_ALTERNATIVES = pattern(r"\{[^{}]*\}|\*\*/|\*+")
_MAX_UNTRACKED = 20_000


@rule
def context_index_citation(workspace: Workspace) -> Iterator[Problem]:
    for index in workspace.with_role("context-index"):
        cited = list(citations(index, workspace.view.root))
        for citation in cited:
            if not citation.readings:
                yield at_value(
                    index, citation.place, "the cited path {} leaves the project", REBUILD
                )
        missing = [c for c in cited if c.readings and not _exists(workspace.view, index, c)]
        departures = departures_of(workspace, {citation.readings[-1] for citation in missing})
        new_names = departures.new_names if departures else {}
        for citation in missing:
            yield _missing(workspace, index, citation, new_names.get(citation.readings[-1]))
        yield from _uncited(index)


def _exists(view: View, index: MemoryFile, citation: Citation) -> bool:
    has = view.has_for_everyone if index.tracked else view.has
    path = citation.readings[-1]
    if any(map(has, citation.readings)) or path in (index.layout.handbook, index.layout.summary):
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


def _missing(
    workspace: Workspace, index: MemoryFile, citation: Citation, new_path: str | None
) -> Problem:
    folder = index.layout.folder
    if new_path is None or not paths.is_within(new_path, folder):
        is_unstaged = workspace.view.has(citation.readings[-1])
        fault = "is not in this commit" if is_unstaged else "does not exist"
        advice = "Stage it too, or ignore it." if is_unstaged else REBUILD
        return at_value(index, citation.place, f"the cited path {{}} {fault}", advice)
    old, new = (paths.relative_to(path, folder) for path in (citation.readings[-1], new_path))
    new = workspace.analyser.mask_name(new)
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
