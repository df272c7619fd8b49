"""The settings in force."""

from typing import Any

from pi_memlint import paths
from pi_memlint.timing.lifetimes import Lifetime, parse_lifetime

CONFIG_FILE = ".pi-memlint.toml"
PYPROJECT = "pyproject.toml"
CONFIG_FILES = (CONFIG_FILE, PYPROJECT)
DEFAULT_MAX_LINES = 200
DEFAULT_TTL_DAYS = 90


class Settings:
    def __init__(self, values: dict[str, Any]) -> None:
        """`values` have passed `schema.validate`, and hold only what the user set."""
        secrets = values.get("secrets", {})
        self.fail_on: str = values.get("fail-on", "error")
        self.sharing: str = values.get("sharing", "reviewed")
        self.stores: list[str] = [paths.resolve("", s) or "" for s in values.get("stores", [])]
        self.exclude: list[str] = values.get("exclude", [])
        self.date_order: str | None = values.get("date-order")
        self.rules: dict[str, str] = values.get("rules", {})
        self.max_lines: int = values.get("limits", {}).get("max-lines", DEFAULT_MAX_LINES)
        self.pragmas: bool = secrets.get("pragmas", True)
        self.allowed_values: list[str] = secrets.get("allow", [])
        self.secret_patterns: dict[str, str] = secrets.get("patterns", {})
        self._lifetimes = {
            paths.nfc(category).casefold(): parse_lifetime(lifetime)
            for category, lifetime in values.get("ttl", {}).items()
        }

    def default_lifetime(self, category: str = "default") -> Lifetime:
        fallback = self._lifetimes.get("default", Lifetime(0, DEFAULT_TTL_DAYS))
        return self._lifetimes.get(paths.nfc(category).casefold(), fallback)

    def excludes(self, path: str) -> bool:
        return paths.matches_any(path, self.exclude)
