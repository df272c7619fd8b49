"""Takes pi-memlint's table out of a TOML file."""

import os
import re
import tomllib
from typing import Any

from pi_memlint.config.settings import PYPROJECT
from pi_memlint.decoding import decode
from pi_memlint.errors import UserError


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
