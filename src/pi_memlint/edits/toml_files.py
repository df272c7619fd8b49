"""Reads TOML files, and edits them with their comments and layout kept.

The libraries are imported on first use: they are slow to load, and most commits need none.
"""

from collections.abc import Callable
from itertools import accumulate
from typing import Any

from pi_memlint.errors import UserError
from pi_memlint.model import Edit


def read_toml(path: str, text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from None


def edit_toml(path: str, text: str, change: Callable[[Any], None]) -> list[Edit]:
    """The edits that make the file what `change` makes of its document."""
    import difflib

    import tomlkit

    document = tomlkit.parse(text)
    change(document)
    old, new = (version.splitlines(keepends=True) for version in (text, tomlkit.dumps(document)))
    starts = [0, *accumulate(map(len, old))]
    return [
        Edit(path, (starts[first], starts[last]), "".join(new[start:end]))
        for tag, first, last, start, end in difflib.SequenceMatcher(None, old, new).get_opcodes()
        if tag != "equal"
    ]
