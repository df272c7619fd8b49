"""The settings in force: what the configuration gives, over the defaults."""

from __future__ import annotations

from typing import Any

from pi_memlint import paths
from pi_memlint.dates import Lifetime, parse_lifetime

DEFAULTS: dict[str, Any] = {
    "fail-on": "error",
    "sharing": "reviewed",
    "stores": [],
    "exclude": [],
    "home-memory": True,
    "keep-days": 30,
    "date-order": None,
    "rules": {},
    "limits": {"max-lines": 200, "max-chars": None},
    "ttl": {"default": "90d"},
    "secrets": {"pragmas": True, "allow": [], "patterns": {}},
}
"""Here and not in the schema, so that the hook has them without importing pydantic."""


class Settings:
    """The value of every configuration key, given or default."""

    def __init__(self, given: dict[str, Any]) -> None:
        """`given` has passed `schema.validate`, and holds only what the user set."""
        self.given = given
        values = DEFAULTS | given
        limits, secrets = (DEFAULTS[table] | values[table] for table in ("limits", "secrets"))
        self.fail_on: str = values["fail-on"]
        self.sharing: str = values["sharing"]
        self.stores: list[str] = [paths.resolve("", store) or "" for store in values["stores"]]
        self.exclude: list[str] = values["exclude"]
        self.home_memory: bool = values["home-memory"]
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
