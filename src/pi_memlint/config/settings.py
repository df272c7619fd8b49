"""The settings in force. The file is validated only when its bytes have changed."""

from typing import Any

from pi_memlint import paths
from pi_memlint.cache import Cache
from pi_memlint.errors import UnreadableError, UserError
from pi_memlint.text import digest
from pi_memlint.timing.lifetimes import Lifetime, parse_lifetime
from pi_memlint.views.view import View

CONFIG_FILE = ".pi-memlint.toml"
PYPROJECT = "pyproject.toml"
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


def load_settings(view: View, cache: Cache, explicit: str | None = None) -> Settings:
    """From the file named on the command line, else from the view's root."""
    name, data = (explicit, _read_explicit(explicit)) if explicit else _find(view)
    if data is None:
        return Settings({})

    from pi_memlint.config.table import our_table

    # Only the verdict is cached: a setting, `allow` above all, may spell out a secret.
    if not cache.recall(key := digest("config", name, data)):
        from pi_memlint.config.schema import validate

        validate(name, data)
        cache.store(key, True)
    return Settings(our_table(name, data))


def _find(view: View) -> tuple[str, bytes | None]:
    for name in (CONFIG_FILE, PYPROJECT):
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
