"""Finds and reads the configuration, and gives the settings in force."""

from __future__ import annotations

import os
import re
import tomllib
from typing import Any

from pi_memlint import paths
from pi_memlint.cache import Cache
from pi_memlint.dates import Lifetime, parse_lifetime
from pi_memlint.decoding import decode
from pi_memlint.errors import UnreadableError, UserError
from pi_memlint.text import digest
from pi_memlint.views.view import View

CONFIG_FILE = ".pi-memlint.toml"
PYPROJECT = "pyproject.toml"
CONFIG_FILES = (CONFIG_FILE, PYPROJECT)
DEFAULTS: dict[str, Any] = {
    "fail-on": "error",
    "sharing": "reviewed",
    "stores": [],
    "exclude": [],
    "keep-days": 30,
    "date-order": None,
    "rules": {},
    "limits": {"max-lines": 200, "max-chars": None},
    "ttl": {"default": "90d"},
    "secrets": {"pragmas": True, "allow": [], "patterns": {}},
}
"""Here and not in the schema, so that the hook has them without importing pydantic."""

_FREE_TEXT = frozenset(("stores", "exclude", "ttl", "secrets"))
"""These may spell out a secret, so of a file that has them only the verdict is cached."""


class Settings:
    def __init__(self, given: dict[str, Any]) -> None:
        """`given` has passed `schema.validate`, and holds only what the user set."""
        self.given = given
        values = DEFAULTS | given
        limits, secrets = (DEFAULTS[table] | values[table] for table in ("limits", "secrets"))
        self.fail_on: str = values["fail-on"]
        self.sharing: str = values["sharing"]
        self.stores: list[str] = [paths.resolve("", store) or "" for store in values["stores"]]
        self.exclude: list[str] = values["exclude"]
        self.keep_days: int = values["keep-days"]
        self.date_order: str | None = values["date-order"]
        self.rules: dict[str, str] = values["rules"]
        self.max_lines: int = limits["max-lines"]
        self.max_chars: int | None = limits["max-chars"]
        self.pragmas: bool = secrets["pragmas"]
        self.allowed_values: list[str] = secrets["allow"]
        self.secret_patterns: dict[str, str] = secrets["patterns"]
        self._lifetimes = {
            paths.nfc(category).casefold(): lifetime
            for category, lifetime in (DEFAULTS["ttl"] | values["ttl"]).items()
        }

    def default_lifetime(self, category: str = "default") -> Lifetime:
        """How long an entry of this category lasts if it has no lifetime of its own."""
        fallback = self._lifetimes["default"]
        return parse_lifetime(self._lifetimes.get(paths.nfc(category).casefold(), fallback))

    def has_lifetime(self, category: str) -> bool:
        """Whether the configuration gives this category a lifetime of its own."""
        return category != "default" and paths.nfc(category).casefold() in self._lifetimes

    def excludes(self, path: str) -> bool:
        return bool(self.exclude) and paths.matches_any(path, self.exclude)


def our_table(name: str, data: bytes) -> Any:
    """Pi-memlint's table in a TOML file, not validated yet. Raises UserError."""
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


def load_settings(view: View, cache: Cache, explicit: str | None = None) -> Settings:
    """The settings in the file named on the command line, else in the view's root."""
    name, data = (explicit, _read_explicit(explicit)) if explicit else _find(view)
    if data is None:
        return Settings({})

    def validated() -> dict[str, object] | bool:
        from pi_memlint.config.schema import validate

        values = validate(name, data)
        return values if _FREE_TEXT.isdisjoint(values) else True

    known = cache.get(digest("config", name, data), validated)
    if isinstance(known, dict):
        return Settings(known)

    return Settings(our_table(name, data))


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
