"""What a manifest lists: scripts, targets and versions, by the rows of `rules/manifests.toml`.

A parser that is slow to load is imported when a manifest needs it.
"""

import ast
import configparser
import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from pi_memlint import catalog
from pi_memlint.history import declarations

if TYPE_CHECKING:
    from pi_memlint.history.ranges import Range

Row = dict[str, Any]

_NAME_AND_RANGE = re.compile(r"(?:[\w-]++::|\S*/)?([\w.-]++)[@: ]?(.*)")
_NPM_ALIAS = re.compile(r"npm:(.+)@(.*)")
_AFTER_A_REQUIREMENT = re.compile(r"\s(?:#|--|\\).*")


class Manifest:
    """One version of one manifest."""

    def __init__(self, path: str, text: str) -> None:
        self.commands: dict[str, list[str]] = defaultdict(list)
        """The names that it lists as each of "script", "target" and "recipe"."""
        self.is_readable = True
        self._packages: list[str] = []
        self._versions: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for row in catalog.table("manifests")["manifest"]:
            if any(map(PurePosixPath(path).match, row["files"])):
                (self._read_parsed if "format" in row else self._read_matched)(row, text)

    def ranges_of(self, product: str) -> list["Range"]:
        """The versions that it allows of a product, as `declarations.product` spells it."""
        if product not in self._versions:
            return []
        from pi_memlint.history import ranges

        return list(filter(None, (ranges.read(*given) for given in self._versions[product])))

    def has_tool(self, name: str) -> bool:
        """Whether it depends on a tool, be the package `jest` or `@playwright/test`."""
        return any(name in package.lstrip("@").split("/") for package in self._packages)

    def _read_matched(self, row: Row, text: str) -> None:
        for match in re.finditer(row["pattern"], text):
            if row["lists"] == "version":
                self._add_version(match["name"], match["range"], row)
            else:
                self.commands[row["lists"]] += match["name"].split()

    def _read_parsed(self, row: Row, text: str) -> None:
        try:
            document = _PARSERS[row["format"]](text)
        except (ValueError, SyntaxError, RecursionError, configparser.Error):
            self.is_readable = False
            return
        for scripts in _nodes_at(document, row.get("script", ())):
            self.commands["script"] += scripts if isinstance(scripts, dict) else ()
        for node in _nodes_at(document, row.get("version", ())):
            for name, written in _requirements(node, row["ranges"]):
                self._add_version(name, written, row)
        for name, place in row.get("version-of", {}).items():
            for written in _nodes_at(document, [place]):
                self._add_version(name, written, row)

    def _add_version(self, name: str, written: object, row: Row) -> None:
        self._packages.append(name.lower())
        if isinstance(written, str):
            self._versions[declarations.product(name)].append((written, row["ranges"]))


read = lru_cache(maxsize=1024)(Manifest)


def _nodes_at(document: object, places: Sequence[str]) -> Iterator[Any]:
    for place in places:
        nodes = [document]
        for step in place.split("/"):
            children = (child for node in nodes for child in _children(node))
            nodes = [value for key, value in children if fnmatchcase(str(key), step)]
        yield from nodes


def _children(node: object) -> Iterator[tuple[object, object]]:
    if isinstance(node, dict):
        yield from node.items()
    elif isinstance(node, list):
        yield from enumerate(node)


def _requirements(node: object, notation: str) -> Iterator[tuple[str, object]]:
    """Each name with its range: from a table of them, or from lines that give both."""
    if isinstance(node, dict):
        for name, given in node.items():
            if isinstance(given, str) and (alias := _NPM_ALIAS.fullmatch(given)):
                yield alias[1], alias[2]
            else:
                yield name, given.get("version") if isinstance(given, dict) else given
        return
    texts = [text for text in (node if isinstance(node, list) else [node]) if isinstance(text, str)]
    for line in (line.strip() for text in texts for line in text.splitlines()):
        if notation == "python":
            yield from _python_requirement(_AFTER_A_REQUIREMENT.sub("", line))
        elif match := _NAME_AND_RANGE.fullmatch(line):
            yield match[1], match[2]


def _python_requirement(line: str) -> Iterator[tuple[str, str]]:
    from packaging.requirements import InvalidRequirement, Requirement

    with suppress(InvalidRequirement):
        requirement = Requirement(line)
        yield requirement.name, str(requirement.specifier)


def _json(text: str) -> object:
    return json.loads(declarations.without_comments("deno.jsonc", text))


def _yaml(text: str) -> object:
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader)  # All as text, or 3.10 would be 3.1.
    except yaml.YAMLError as error:
        raise ValueError from error


def _ini(text: str) -> object:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(text)
    return {name: dict(section) for name, section in parser.items()}


def _setup_py(text: str) -> object:
    """The strings in each keyword argument. The file is parsed, and never run."""
    strings = {
        keyword.arg: [n.value for n in ast.walk(keyword.value) if isinstance(n, ast.Constant)]
        for keyword in ast.walk(ast.parse(text))
        if isinstance(keyword, ast.keyword)
    }
    python = strings.pop("python_requires", None) or [None]
    return strings | {"python": python[0]}


def _xml(text: str) -> object:
    """The versions in a project of Maven or .NET."""
    from xml.etree import ElementTree

    versions: dict[str, str | None] = {}
    for element in ElementTree.fromstring(text).iter():
        tag = element.tag.rpartition("}")[2]
        if tag in ("dependency", "parent"):
            versions[element.findtext("{*}artifactId", "")] = element.findtext("{*}version")
        elif tag.endswith(".version"):
            versions[tag.removesuffix(".version")] = element.text
        elif tag in ("PackageReference", "PackageVersion"):
            versions[element.get("Include", "")] = element.get("Version")
        elif tag == "TargetFramework":
            versions["net"] = element.text
    return {"versions": versions}


_PARSERS: dict[str, Callable[[str], object]] = {
    "json": _json,
    "toml": tomllib.loads,
    "yaml": _yaml,
    "ini": _ini,
    "xml": _xml,
    "setup.py": _setup_py,
    "lines": str.splitlines,
}
