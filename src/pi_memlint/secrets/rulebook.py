"""Loads the detector's data as builtin values, which the caller can cache with `marshal`."""

from __future__ import annotations

import os
import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pi_memlint.catalog import RULES_DIR
from pi_memlint.secrets.terms import spaced

Rulebook = dict[str, Any]

_FOLDER = os.path.join(RULES_DIR, "secrets")
_COMMON_LETTER_PAIRS = 330
# Vietnamese has two accepted places for the tone mark in these syllables.
_TONE_PLACES = (("óa", "oá"), ("ỏa", "oả"))


def load_rulebook() -> Rulebook:
    """Read the detector's data. It is slow, since it imports detect-secrets."""
    vocabulary = _read("vocabulary.toml")["words"].split()
    lists = _read("words.toml") | _read("names.toml")
    published = _items(lists.pop("published"))
    return {
        "formats": [*_own_formats(), *_detect_secrets_formats(), *_formats_in("syntax.toml")],
        "families": {name: _family(table) for name, table in _read("cues.toml").items()},
        "lists": {name: _spellings(text) for name, text in lists.items()},
        "terms": {name: _terms(text) for name, text in lists.items()},
        "published": published,
        "vocabulary": " ".join(vocabulary),
        "letter_pairs": _common_letter_pairs(vocabulary),
    }


def _read(name: str) -> dict[str, Any]:
    with open(os.path.join(_FOLDER, name), "rb") as file:
        return tomllib.load(file)


def _own_formats() -> Iterator[dict[str, Any]]:
    for name in sorted(os.listdir(os.path.join(_FOLDER, "formats"))):
        if name.endswith(".toml"):
            yield from _formats_in(os.path.join("formats", name))


def _formats_in(name: str) -> Iterator[dict[str, Any]]:
    for table in _read(name)["format"]:
        rule = {key: value for key, value in table.items() if key not in ("match", "no_match")}
        yield rule | {"source": "syntax" if name == "syntax.toml" else "own"}


def _detect_secrets_formats() -> Iterator[dict[str, Any]]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    by_type: dict[str, Any] = get_mapping_from_secret_type_to_class()
    plugins = {plugin.__name__: plugin for plugin in by_type.values()}
    for name, table in _read("detect-secrets.toml").items():
        only = table.pop("only", "")
        for regex in plugins[name]().denylist:
            if only in regex.pattern:
                yield table | {"pattern": _for_re2(regex), "source": "detect-secrets"}


def _for_re2(regex: re.Pattern[str]) -> str:
    """Drops the look-arounds and the delimiters: the scanner checks a match's edges itself."""
    source = regex.pattern
    for edge in (r"(?:(?<=\W)|(?<=^))", r'(?:\s|=|:|"|^)', r'(?:\s|"|$)'):
        source = source.replace(edge, "")
    source = re.sub(r"\(\?![^()]*\)", "", source)
    source = re.sub(r",\d{4,}\}", ",}", source)  # RE2 counts no further than 1,000.
    return f"(?i:{source})" if regex.flags & re.IGNORECASE else source


def _family(table: dict[str, str]) -> dict[str, Any]:
    cues = _spellings(table["cues"])
    joined = {cue.replace(" ", joint) for cue in cues for joint in (" ", "_", "-", ".", "")}
    return {
        "kind": table["kind"],
        "traits": table.get("traits", "").split(),
        "cues": sorted(joined),
        "needs": _terms(table.get("needs", "")),
        "not_after": _terms(table.get("not_after", "")),
        "not_before": _terms(table.get("not_before", "")),
        "shapes": {
            link: table[link].split() for link in ("assigned", "stated", "adjacent", "nearby")
        },
    }


def _items(text: str) -> list[str]:
    return [" ".join(item.split()) for item in text.split(",") if item.strip()]


def _spellings(text: str) -> list[str]:
    spellings = set()
    for item in _items(text):
        letters = unicodedata.normalize("NFD", item.replace("đ", "d"))
        spellings |= {item, "".join(c for c in letters if not unicodedata.combining(c))}
        spellings |= {item.replace(*places) for places in _TONE_PLACES}
    return sorted(spellings)


def _terms(text: str) -> tuple[str, ...]:
    return tuple(spaced(spelling) for spelling in _spellings(text))


def _common_letter_pairs(vocabulary: list[str]) -> list[str]:
    counts = Counter(word[at : at + 2] for word in vocabulary for at in range(len(word) - 1))
    return [pair for pair, _ in counts.most_common(_COMMON_LETTER_PAIRS)]
