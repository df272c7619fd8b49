"""Reads JSON that may have any shape, or be no JSON at all."""

from contextlib import suppress
from typing import Any

from pi_memlint.decoding import decode
from pi_memlint.schemas.json_text import JsonError, parse


def parse_json(data: bytes | None) -> Any:
    """The parsed value, or None if there is nothing usable; the schema rules say why."""
    source = decode(data) if data else None
    with suppress(JsonError):
        return source and parse(source.text)
    return None


def lookup(document: Any, *keys: str) -> Any:
    """A value in parsed JSON of any shape, or None."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def amount(document: Any, *keys: str, default: int) -> int:
    """A count in parsed JSON, or the default where there is none that makes sense."""
    value = lookup(document, *keys)
    return int(value) if type(value) in (int, float) and 0 <= value < 1e12 else default


def members(document: Any, key: str) -> list[Any]:
    """The list under a key, or an empty one."""
    value = lookup(document, key)
    return value if isinstance(value, list) else []
