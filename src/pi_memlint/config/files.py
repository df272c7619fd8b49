"""Finds and reads the configuration file."""

import os
import re
from typing import Any

from pi_memlint.cache import Cache
from pi_memlint.config.settings import Settings
from pi_memlint.decoding import decode
from pi_memlint.errors import UnreadableError, UserError
from pi_memlint.text import digest
from pi_memlint.views.view import View

CONFIG_FILE = ".pi-memlint.toml"
PYPROJECT = "pyproject.toml"
CONFIG_FILES = (CONFIG_FILE, PYPROJECT)
_FREE_TEXT = frozenset(("stores", "exclude", "ttl", "secrets"))
"""These may spell out a secret, so of a file that has them only its validity is cached."""


def load_settings(view: View, cache: Cache, explicit: str | None = None) -> Settings:
    """The settings in the file named on the command line, else in the view's root."""
    name, data = (explicit, _read_explicit(explicit)) if explicit else _find(view)
    if data is None:
        return Settings({})

    def validated() -> dict[str, object] | bool:
        from pi_memlint.config.schema import validate  # Pydantic is slow to load.

        try:
            values = validate(our_table(name, data))
        except UserError as error:
            raise UserError(f"{name}: {error}") from None
        return values if _FREE_TEXT.isdisjoint(values) else True

    known = cache.get(digest("config", name, data), validated)
    return Settings(known if isinstance(known, dict) else our_table(name, data))


def our_table(name: str, data: bytes) -> Any:
    """Pi-memlint's table in a TOML file, not validated yet. Raises UserError."""
    import tomllib

    source = decode(data)
    if source is None:
        raise UserError("this is not a text file.")
    try:
        document = tomllib.loads(source.text)
    except (ValueError, RecursionError) as error:
        hint = ' Use straight quotes (").' if re.search("[“”‘’]", source.text) else ""
        raise UserError(f"this is not valid TOML: {error}.{hint}") from None
    tools = document.get("tool")
    if os.path.basename(name) != PYPROJECT and set(document) != {"tool"}:
        return document
    if not isinstance(tools, dict):
        return {}
    if "pi_memlint" in tools:
        raise UserError("the table is called `[tool.pi-memlint]`, with a hyphen.")
    return tools.get("pi-memlint", {})


def _find(view: View) -> tuple[str, bytes | None]:
    for name in CONFIG_FILES:
        try:
            data = view.read_if_present(name)
        except UnreadableError as error:
            if name == PYPROJECT and error.doubtful:
                continue
            raise UserError(f"cannot read {name}: {error.reason}.") from None
        # Another tool's pyproject.toml is not ours to parse, or to fail on.
        if data is not None and (name == CONFIG_FILE or b"memlint" in data.replace(b"\0", b"")):
            return name, data
    return "", None


def _read_explicit(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise UserError(f"cannot read the configuration {path}: {error.strerror}.") from None
