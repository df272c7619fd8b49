"""The schemas of piagent's two JSON files, and the policy in its profile."""

from __future__ import annotations

from collections.abc import Iterator

from pi_memlint import paths
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Problem, Severity
from pi_memlint.patterns import pattern
from pi_memlint.rules.problems import at_value
from pi_memlint.rules.scopes import Run, file_rule, repository_rule
from pi_memlint.schemas.json_data import lookup, members
from pi_memlint.schemas.json_text import JsonPath
from pi_memlint.similar import did_you_mean
from pi_memlint.stores.layout import PATH_SETTINGS

ADAPTERS = (
    "backend-api",
    "be-readonly-fe",
    "data",
    "devops",
    "docs",
    "fullstack",
    "generic",
    "mobile",
    "node-typescript",
    "python",
    "web-frontend",
)
_PINNED = pattern(
    r"(?:npm:)?@?[^@:\s]+@v?\d+\.\d+\.\d+(?:[-+][\w.+-]+)?"
    r"|(?:git:|https?:|ssh:)\S*/[^/@#]+[@#](?!(?:main|master|HEAD|latest)$)\S+"
    r"|(?:file:|\.|/|~).*"
)


@file_rule("profile")
def profile_schema(file: MemoryFile, _run: Run) -> Iterator[Problem]:
    return _schema_problems(file, lenient=("repeated-key",))


@file_rule("context-index")
def context_index_schema(file: MemoryFile, _run: Run) -> Iterator[Problem]:
    return _schema_problems(file, lenient=("repeated-key", "too-long"))


@file_rule("profile")
def profile_policy(file: MemoryFile, _run: Run) -> Iterator[Problem]:
    yield from _package_problems(file)
    yield from _escaping_paths(file)
    if lookup(file.json, "memory", "writePolicy") in ("task-trace", "session-summary"):
        message = "with the write policy {}, the agent saves notes that nobody asked for"
        yield at_value(file, ("memory", "writePolicy"), message, 'Set it to "explicit-only".')
    adapter = lookup(file.json, "extends")
    if isinstance(adapter, str) and adapter not in ADAPTERS:
        advice = (
            f"The built-in adapters are {', '.join(ADAPTERS)}.{did_you_mean(adapter, ADAPTERS)}"
        )
        yield at_value(file, ("extends",), "{} is not a built-in adapter", advice)


@repository_rule(id="profile-policy")
def leftover_profile(workspace: Workspace, run: Run) -> Iterator[Problem]:
    for layout in workspace.layouts:
        leftover = layout.at(".pi/company-profile.json")
        if run.view.real_path(leftover) and run.view.has(leftover):
            advice = "Move its settings to .pi/piagent-profile.json, and delete it."
            yield Problem(leftover, "piagent no longer reads a profile under this name", advice)


def _package_problems(file: MemoryFile) -> Iterator[Problem]:
    listed = ("memory", "externalPackages")
    packages = lookup(file.json, *listed)
    packages = packages if isinstance(packages, list) else []
    if lookup(file.json, "memory", "mode") != "external-package":
        if packages:
            advice = 'Set `memory.mode` to "external-package", or empty the list.'
            yield at_value(
                file, listed, "external packages are listed, but this mode uses none", advice
            )
    elif not packages:
        advice = 'List one in `memory.externalPackages`, or set the mode to "manual".'
        yield at_value(file, ("memory", "mode"), "the mode is {}, but no package is listed", advice)
    for number, package in enumerate(packages):
        if isinstance(package, str) and package and not _PINNED.fullmatch(package[:300]):
            advice = "Give an exact version, as in `npm:name@1.2.3`, or a git tag or commit."
            yield at_value(file, (*listed, number), "the package {} is not pinned", advice)


def _escaping_paths(file: MemoryFile) -> Iterator[Problem]:
    written: dict[JsonPath, object] = {keys: lookup(file.json, *keys) for keys in PATH_SETTINGS}
    for number, source in enumerate(members(file.json, "capabilitySources")):
        written["capabilitySources", number, "path"] = lookup(source, "path")
    for place, path in written.items():
        if isinstance(path, str) and paths.resolve("", path) is None:
            advice = "Give a relative path inside the project. Nothing outside it is checked."
            yield at_value(file, place, "the path {} leaves the project", advice, "error")


def _schema_problems(file: MemoryFile, lenient: tuple[str, ...]) -> Iterator[Problem]:
    for fault in file.violations():
        message = fault.message.replace("{found}", file.quote(fault.span))
        severity: Severity | None = "warning" if fault.kind in lenient else None
        yield Problem(file.path, message, fault.advice, fault.span, message, severity)
