"""Claude Code names a project's memory after its path, with `-` for all but letters and digits."""

import os
import re
from contextlib import suppress


def slug_of(folder: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", folder)


def folder_of(slug: str) -> str | None:
    """The folder that has this slug, if it still exists."""
    has_drive = os.name == "nt" and slug[1:3] == "--"
    return _below(f"{slug[0]}:\\" if has_drive else "/", slug)


def _below(folder: str, slug: str) -> str | None:
    with suppress(OSError):
        for path in (os.path.join(folder, name) for name in sorted(os.listdir(folder))):
            leads_there = f"{slug}-".startswith(f"{slug_of(path)}-") and os.path.isdir(path)
            if leads_there and (found := path if slug_of(path) == slug else _below(path, slug)):
                return found
    return None
