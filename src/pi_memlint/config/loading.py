"""Finds and reads the configuration. It is validated only when its bytes have changed."""

from __future__ import annotations

from pi_memlint.cache import Cache
from pi_memlint.config.settings import CONFIG_FILE, CONFIG_FILES, PYPROJECT, Settings
from pi_memlint.errors import UnreadableError, UserError
from pi_memlint.text import digest
from pi_memlint.views.view import View

_FREE_TEXT = frozenset(("stores", "exclude", "ttl", "secrets"))
"""These may spell out a secret, so of a file that has them only the verdict is cached."""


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
    from pi_memlint.config.table import our_table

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
