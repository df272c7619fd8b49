"""Private memory that a packer would publish, since it reads other ignore files than git does.

No packer is run. Each class here knows which patterns its packer reads, and git matches them.
"""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from pi_memlint import paths
from pi_memlint.edits.ignore_files import append_rules, read_text, rule_for
from pi_memlint.edits.toml_files import edit_toml, read_toml
from pi_memlint.errors import UserError
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import REDACTED, Edit, Fix, Problem
from pi_memlint.patterns import pattern
from pi_memlint.rules.scopes import Run, repository_rule
from pi_memlint.schemas.json_data import lookup, parse_json
from pi_memlint.text import plural
from pi_memlint.views.view import View

_FILES_LIST = pattern(r'"files"\s*:\s*\[(?:\s*"(?:[^"\\]|\\.)*"\s*,?)+?(?=\s*\])')


@repository_rule()
def private_file_packaged(workspace: Workspace, run: Run) -> Iterator[Problem]:
    view = run.view
    if view.ignores is None:
        return
    untracked = [
        file
        for file in workspace.files.values()
        if not (file.tracked or paths.is_outside(file.path))
    ]
    folders = {folder for file in untracked for folder in ("", *paths.ancestors(file.path))}
    packages = (packer(view, folder) for folder in sorted(folders) for packer in (Hatchling, Npm))
    for package in packages:
        if package.is_published():
            inside = {package.name_of(f.path): f for f in untracked if package.holds(f.path)}
            rules = view.ignores.rules(file.path for file in inside.values())
            private = [name for name, r in zip(inside, rules, strict=True) if r and r.ignores]
            if shipped := sorted(package.shipped(private)):
                yield _problem(run, package, [inside[name] for name in shipped])


def _problem(run: Run, package: Package, files: Sequence[MemoryFile]) -> Problem:
    places = map(run.redactor.mask, _widest_private(run.view, package, files))
    patterns = ["/" + rule_for(package.manifest, place).lstrip("/") for place in places]
    more = f" and {plural(len(files) - 1, 'more private file')}" if files[1:] else ""
    can_fix = not any(REDACTED in line for line in patterns)
    return Problem(
        package.manifest,
        f"{package.packer} would publish {run.shown(files[0].path)}{more}, which git ignores",
        package.advice(patterns),
        identity=package.packer,
        fix=Fix(False, lambda _: package.cure(patterns)) if can_fix else None,
    )


def _widest_private(view: View, package: Package, files: Sequence[MemoryFile]) -> list[str]:
    """Each file, or the widest folder of its store around it in which git sees nothing."""

    @cache
    def is_private(folder: str) -> bool:
        return not view.tracked.has(folder) and all(map(view.is_ignored, view.below(folder)))

    def widest(file: MemoryFile) -> str:
        roots = file.store.roots if file.store else ()
        above = (f for f in paths.ancestors(file.path) if any(paths.is_within(f, r) for r in roots))
        return [file.path, *filter(is_private, filter(package.holds, above))][-1]

    return list(dict.fromkeys(map(widest, files)))


class Package(ABC):
    """What one packer would make of a folder. Names and patterns start from that folder."""

    packer: str
    manifest_name: str

    def __init__(self, view: View, folder: str) -> None:
        self.view = view
        self.folder = folder
        self.manifest = self.at(self.manifest_name)

    @abstractmethod
    def is_published(self) -> bool:
        """Whether this packer builds the folder, and the package is not marked private."""

    @abstractmethod
    def shipped(self, names: Sequence[str]) -> set[str]:
        """Those of these files that it would pack."""

    @abstractmethod
    def advice(self, patterns: Sequence[str]) -> str:
        """How to make it leave out what the patterns match."""

    @abstractmethod
    def cure(self, patterns: Sequence[str]) -> list[Edit]:
        """The edits that follow that advice."""

    def at(self, name: str) -> str:
        return paths.join(self.folder, name)

    def holds(self, path: str) -> bool:
        return path != self.folder and paths.is_within(path, self.folder)

    def name_of(self, path: str) -> str:
        return paths.relative_to(path, self.folder)

    def matched(self, names: Iterable[str], patterns: Mapping[str, Iterable[str]]) -> set[str]:
        """The names that these patterns match, as if they stood in ignore files, by folder."""
        assert self.view.ignores
        texts = {folder: "\n".join(lines) for folder, lines in patterns.items()}
        return self.view.ignores.matched_by(texts, names)

    def folders_above(self) -> list[str]:
        return [*paths.ancestors(self.folder), ""] if self.folder else []


class Hatchling(Package):
    """It reads one `.gitignore`: the project's, or else the nearest one above."""

    packer = "hatchling's sdist"
    manifest_name = "pyproject.toml"

    def is_published(self) -> bool:
        if "hatchling" not in read_text(self.view, self.manifest):
            return False
        project = self._read(self.manifest)
        classifiers = _strings(lookup(project, "project", "classifiers"))
        is_private = any(classifier.startswith("Private ::") for classifier in classifiers)
        backend = str(lookup(project, "build-system", "build-backend"))
        return backend.startswith("hatchling.") and not is_private

    def shipped(self, names: Sequence[str]) -> set[str]:
        packages = [f"/{name}" for name in _strings(self._option("packages"))]
        listed = [f"/{name}" for name in _strings(self._option("only-include"))] or packages
        included = [_tidy(line) for line in listed] or _strings(self._option("include"))
        files = (paths.join(f, ".gitignore") for f in (self.folder, *self.folders_above()))
        nearest = None if self._option("ignore-vcs") else next(filter(self.view.has, files), None)
        excluded = [read_text(self.view, nearest)] if nearest else []
        excluded += _strings(self._option("exclude"))
        packed = self.matched(names, {"": included}) if included else set(names)
        forced = [_tidy(f"/{name}") for name in _strings(self._option("force-include"))]
        kept = _strings(self._option("artifacts"))
        artifacts = self.matched(packed if listed else names, {"": kept})
        packed -= self.matched(packed, {"": excluded})
        if self._option("only-packages"):
            packed = {name for name in packed if self._is_in_a_package(name)}
        return packed | artifacts | self.matched(names, {"": forced})

    def advice(self, patterns: Sequence[str]) -> str:
        path, table = self._place_of("exclude")
        if self._option("exclude") is None:
            line = f"`exclude = {json.dumps(list(patterns), ensure_ascii=False)}`"
        else:
            line = f"{_quoted(patterns)} to `exclude`"
        return f"Add {line} under [{'.'.join(table)}] in {path}."

    def cure(self, patterns: Sequence[str]) -> list[Edit]:
        path, keys = self._place_of("exclude")

        def exclude(table: Any) -> None:
            for key in keys:
                table = table.setdefault(key, {})
            table["exclude"] = table.get("exclude", [])
            table["exclude"].extend(patterns)

        has_them = set(patterns) <= set(_strings(self._option("exclude")))
        return [] if has_them else edit_toml(path, read_text(self.view, path), exclude)

    def _is_in_a_package(self, name: str) -> bool:
        return self.view.has(self.at(paths.join(paths.parent(name), "__init__.py")))

    def _option(self, name: str) -> object:
        path, table = self._place_of(name)
        return lookup(self._read(path), *table, name)

    def _place_of(self, name: str) -> tuple[str, tuple[str, ...]]:
        """The file and the table that set an option for the sdist, or that would."""
        path, build = self.manifest, ["tool", "hatch", "build"]
        if "build" in self._read(self.at("hatch.toml")):
            path, build = self.at("hatch.toml"), ["build"]
        own, common = (*build, "targets", "sdist"), tuple(build)
        is_set = [lookup(self._read(path), *table, name) is not None for table in (own, common)]
        return path, common if is_set == [False, True] else own

    def _read(self, path: str) -> dict[str, Any]:
        return _tables(read_text(self.view, path))


class Npm(Package):
    """In each folder it reads `.npmignore`, or else `.gitignore`, and none of git's other rules."""

    packer = "`npm publish`"
    manifest_name = "package.json"

    def is_published(self) -> bool:
        is_named = all(self._field(self.manifest, key) for key in ("name", "version"))
        return is_named and not self._field(self.manifest, "private")

    def shipped(self, names: Sequence[str]) -> set[str]:
        folders = {folder for name in names for folder in paths.ancestors(name)}
        ignored = {folder: [self._rules_in(self.at(folder))] for folder in folders}
        listed = self._field(self.manifest, "files")
        if isinstance(listed, list):
            entries = [entry for entry in _strings(listed) if entry != "."]  # It matches nothing.
            included = [_tidy(f"/{entry}") for entry in entries if not entry.startswith("!")]
            ignored[""] = [entry[1:] for entry in entries if entry.startswith("!")]
            names = list(self.matched(names, {"": included}))
        else:
            ignored[""] = [*map(self._rules_in, self._workspace()), self._rules_in(self.folder)]
        return set(names) - self.matched(names, ignored)

    def advice(self, patterns: Sequence[str]) -> str:
        if self._has_list():
            return f"Add {_quoted(self._negated(patterns))} to `files` in {self.manifest}."
        lines = ", ".join(f"`{line}`" for line in patterns)
        return (
            f"Add the {'lines' if patterns[1:] else 'line'} {lines} to {self._file(self.folder)}."
        )

    def cure(self, patterns: Sequence[str]) -> list[Edit]:
        if not self._has_list():
            return [append_rules(self.view, self._file(self.folder), *patterns)]
        lists = list(_FILES_LIST.finditer(read_text(self.view, self.manifest)))
        added = f", {_quoted(self._negated(patterns))}"
        return [Edit(self.manifest, (lists[0].end(),) * 2, added)] if len(lists) == 1 else []

    def _has_list(self) -> bool:
        return isinstance(self._field(self.manifest, "files"), list)

    def _negated(self, patterns: Sequence[str]) -> list[str]:
        return [f"!{line.lstrip('/')}" for line in patterns]

    def _workspace(self) -> list[str]:
        """The folders from the root of its workspace down, whose rules a member has too."""
        above = self.folders_above()
        for count, folder in enumerate(above, 1):
            if self._field(paths.join(folder, self.manifest_name), "workspaces"):
                return above[:count][::-1]
        return []

    def _file(self, folder: str) -> str:
        """The ignore file that counts. A new `.npmignore` would switch the `.gitignore` off."""
        own = paths.join(folder, ".npmignore")
        return own if self.view.has(own) else paths.join(folder, ".gitignore")

    def _rules_in(self, folder: str) -> str:
        return read_text(self.view, self._file(folder))

    def _field(self, manifest: str, key: str) -> object:
        return lookup(parse_json(read_text(self.view, manifest).encode()), key)


@lru_cache(maxsize=8)
def _tables(text: str) -> dict[str, Any]:
    with suppress(UserError):  # Then hatchling builds nothing.
        return read_toml("", text)
    return {}


def _strings(found: object) -> list[str]:
    """The strings in a list, or the keys of a table."""
    return (
        [item for item in found if isinstance(item, str)] if isinstance(found, list | dict) else []
    )


def _tidy(anchored: str) -> str:
    """A path from the package's folder as a pattern. `/.` is everything."""
    return "/" + (paths.resolve("", anchored.lstrip("/")) or "*")


def _quoted(patterns: Iterable[str]) -> str:
    return ", ".join(json.dumps(line, ensure_ascii=False) for line in patterns)
