"""What a file of code declares, by the patterns in `rules/declarations.toml`."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase, translate
from functools import cache, lru_cache
from typing import Any

from pi_memlint import paths
from pi_memlint.catalog import RULES_DIR
from pi_memlint.text import line_end, line_start

_LONGEST_LINE = 400
"""A longer one is generated or minified."""


@cache
def table() -> dict[str, Any]:
    import tomllib

    with open(os.path.join(RULES_DIR, "declarations.toml"), "rb") as file:
        return tomllib.load(file)


def is_source(path: str) -> bool:
    return _suffix(path) in _languages()


def manifest_names() -> str:
    """A pattern for the names of all manifests."""
    return "|".join({translate(glob) for known in table()["manifest"] for glob in known["files"]})


def declares(path: str, text: str, name: str) -> bool:
    """Whether a file of source code declares a name."""
    return any(_matches(_patterns(_suffix(path), "names"), text, name))


def values_of(path: str, text: str, name: str) -> list[str]:
    """The literals that a file of source code gives a constant."""
    return [match["value"] for match in _matches(_patterns(_suffix(path), "values"), text, name)]


def listed(kind: str, path: str, text: str) -> Iterator[tuple[str, str]]:
    """The scripts, targets or versions in a manifest, each as a name and a value."""
    for known in table()["manifest"]:
        if known["kind"] == kind and any(
            fnmatchcase(paths.name_of(path), g) for g in known["files"]
        ):
            for part in re.findall(known["within"], text) if "within" in known else [text]:
                for match in re.finditer(known["pattern"], part):
                    found = match.groupdict()
                    name = found.get("name") or found.get("also") or known["name"]
                    yield name, found.get("value") or found.get("also_value") or ""


@lru_cache(maxsize=64)
def listed_by_name(kind: str, path: str, text: str) -> dict[str, list[str]]:
    """The same by name. A product's name is spelled as `product` gives it."""
    found: dict[str, list[str]] = {}
    for name, value in listed(kind, path, text):
        found.setdefault(product(name) if value else name, []).append(value)
    return found


def has_word(text: str, word: str) -> bool:
    """Whether a name stands in a text, other than as a part of a longer one."""
    return word in text and re.search(rf"(?a)\b{re.escape(word)}\b", text) is not None


def product(name: str) -> str:
    """One spelling for what notes and manifests call a dependency or a runtime."""
    plain = re.sub(r"[^a-z\d]", "", name.lower()).removesuffix("js")
    alias: str = table()["products"]["aliases"].get(plain, plain)
    return alias


def major(name: str, version: str) -> str:
    """The part of a product's version that changes when it breaks."""
    has_two = version.startswith("0.") or name in table()["products"]["two-part"]
    return ".".join(version.rstrip(".").split(".")[: 1 + has_two])


def _matches(patterns: list[re.Pattern[str]], text: str, name: str) -> Iterator[re.Match[str]]:
    end = 0
    while patterns and (at := text.find(name, end)) >= 0:
        start, end = line_start(text, at), line_end(text, at)
        line = text[start:end].rstrip()
        if len(line) <= _LONGEST_LINE and not line.lstrip().startswith(("//", "# ", "* ", "/*")):
            yield from (m for form in patterns for m in form.finditer(line) if m["name"] == name)


def _suffix(path: str) -> str:
    name = paths.name_of(path).lower()
    return "env" if name.startswith(".env") else name.rpartition(".")[2] if "." in name else ""


@cache
def _languages() -> dict[str, dict[str, Any]]:
    return {suffix: known for known in table()["language"] for suffix in known["suffixes"]}


@cache
def _patterns(suffix: str, group: str) -> list[re.Pattern[str]]:
    language, common = _languages().get(suffix), table()["every-language"]
    # What `.env` and shell scripts set differs from machine to machine.
    if language is None or (group == "values" and suffix in ("env", "sh", "bash", "zsh")):
        return []
    end = common["statement-end"] if group == "values" else ""
    return [
        re.compile(form.replace("LITERAL", common["literal"].strip()) + end)
        for form in (*language.get(group, ()), *common[group])
    ]
