"""What a file of code declares, by the patterns in `rules/declarations.toml`."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from pi_memlint import catalog, paths
from pi_memlint.patterns import pattern
from pi_memlint.text import line_end, line_start

_LONGEST_LINE = 400
"""A longer one is generated or minified."""
_STRING = r"""\"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?"""
_LOCAL = pattern(r"\s++(?:const|let|var|val) \Z")
_TEST = pattern(r"(?i)(?:^|[/_.-])(?:tests?|specs?|examples?|fixtures?|mocks?)[/_.]")


def is_source(path: str) -> bool:
    return _suffix(path) in _languages()


def is_a_test(path: str) -> bool:
    """Whether a file is a test or an example, whose names and values are not the product's."""
    return _TEST.search(path) is not None


@lru_cache(maxsize=256)
def without_comments(path: str, text: str) -> str:
    """A file's text without its comments and docstrings, if its language is known."""
    tokens = _strings_and_comments(_suffix(path))
    return tokens.sub(r"\g<string>", text) if tokens else text


def declares(path: str, text: str, name: str) -> bool:
    """Whether a file of source code declares a name."""
    return any(_matches(_patterns(_suffix(path), "names"), text, name))


def offers(path: str, text: str, name: str) -> bool:
    """Whether it declares a name for other code to use, which a function's own variable is not."""
    found = _matches(_patterns(_suffix(path), "names"), text, name)
    return any(not _LOCAL.match(match.string, 0, match.start("name")) for match in found)


def values_of(path: str, text: str, name: str) -> list[str]:
    """The literals that a file of source code gives a constant."""
    return [match["value"] for match in _matches(_patterns(_suffix(path), "values"), text, name)]


def has_word(text: str, word: str) -> bool:
    """Whether a name stands in a text, other than as a part of a longer one."""
    return word in text and re.search(rf"(?a)\b{re.escape(word)}\b", text) is not None


def product(name: str) -> str:
    """One spelling for what notes and manifests call a dependency or a runtime."""
    plain = re.sub(r"[^a-z\d]", "", name.lower()).removesuffix("js")
    alias: str = catalog.table("manifests")["products"]["aliases"].get(plain, plain)
    return alias


def _matches(patterns: list[re.Pattern[str]], text: str, name: str) -> Iterator[re.Match[str]]:
    end = 0
    while patterns and (at := text.find(name, end)) >= 0:
        start, end = line_start(text, at), line_end(text, at)
        line = text[start:end].rstrip()
        if len(line) <= _LONGEST_LINE and not line.lstrip().startswith(("//", "# ", "* ", "/*")):
            yield from (m for form in patterns for m in form.finditer(line) if m["name"] == name)


def _suffix(path: str) -> str:
    name = paths.name_of(path).lower()
    return "env" if name.startswith(".env") else name.rpartition(".")[2]


@cache
def _languages() -> dict[str, dict[str, Any]]:
    languages = catalog.table("declarations")["language"]
    return {suffix: known for known in languages for suffix in known["suffixes"]}


@cache
def _strings_and_comments(suffix: str) -> re.Pattern[str] | None:
    for known in catalog.table("declarations")["comments"]:
        if suffix in known["suffixes"]:
            strings = "|".join(filter(None, (known.get("string"), _STRING)))
            return re.compile(f"{known['comment']}|(?P<string>{strings})", re.MULTILINE)
    return None


@cache
def _patterns(suffix: str, group: str) -> list[re.Pattern[str]]:
    language, common = _languages().get(suffix), catalog.table("declarations")["every-language"]
    # What `.env` and shell scripts set differs from machine to machine.
    if language is None or (group == "values" and suffix in ("env", "sh", "bash", "zsh")):
        return []
    end = common["statement-end"] if group == "values" else ""
    return [
        re.compile(form.replace("LITERAL", common["literal"].strip()) + end)
        for form in (*language.get(group, ()), *common[group])
    ]
