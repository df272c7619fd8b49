"""Finds the memory that Claude Code keeps on a project, which is usually in the home folder."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress

from pi_memlint import paths
from pi_memlint.git.repository import Repository
from pi_memlint.schemas.json_data import lookup
from pi_memlint.state import read_if_present
from pi_memlint.stores.writers import CLAUDE_FOLDER, HOME_VARIABLES, LONGEST_SLUG, slug_of

_KEY = "autoMemoryDirectory"
_LOCAL_SETTINGS = f"{CLAUDE_FOLDER}/settings.local.json"


def home_memory_of(root: str, repository: Repository | None) -> list[str]:
    """Its folders with their links resolved: from the root if they are inside it, else in full."""
    moved = next(filter(None, map(_folder_named_in, settings_files(root, repository))), None)
    real = dict.fromkeys(
        map(os.path.realpath, [moved] if moved else usual_folders(root, repository))
    )
    # A folder that holds the whole project, or the whole home, is not all memory.
    too_wide = root, paths.home_folder()
    return [
        paths.from_native(
            os.path.relpath(path, root) if paths.is_native_within(path, root) else path
        )
        for path in real
        if not any(paths.is_native_within(folder, path) for folder in too_wide)
    ]


def usual_folders(root: str, repository: Repository | None) -> Iterator[str]:
    """Where it is unless a setting moves it: under the main worktree's name, or this one's."""
    projects = os.path.join(_claude_folder(), "projects")
    for slug in map(slug_of, _checkouts(root, repository)):
        if len(slug) > LONGEST_SLUG:
            # The hash that follows the cut differs between Claude Code's builds.
            names = os.listdir(projects) if os.path.isdir(projects) else []
            alike = [name for name in names if name.startswith(f"{slug[:LONGEST_SLUG]}-")]
            slug = alike[0] if len(alike) == 1 else slug[:LONGEST_SLUG]
        yield os.path.join(projects, slug, "memory")


def _checkouts(root: str, repository: Repository | None) -> list[str]:
    if repository is None or not repository.is_linked_worktree:
        return [root]
    return [repository.common_dir.removesuffix(f"{os.sep}.git"), root]


def moved_for_all_projects() -> str | None:
    """The folder to which the user's own settings move every project's memory."""
    return _folder_named_in(users_settings())


def broken_settings(root: str, repository: Repository | None) -> Iterator[str]:
    """Notes on the settings that seem to move it, and do not."""
    for file in settings_files(root, repository):
        with suppress(OSError):
            if _KEY.encode() in (read_if_present(file) or b"") and not _folder_named_in(file):
                yield f"{_KEY} in {file} is not followed: it takes valid JSON and a full path."


def settings_files(root: str, repository: Repository | None) -> list[str]:
    """Those that may move it, the strongest first. A file that anyone can commit has no say."""
    is_tracked = repository is not None and _LOCAL_SETTINGS in repository.index
    folders = () if is_tracked else reversed(_checkouts(root, repository))
    return [*(os.path.join(folder, _LOCAL_SETTINGS) for folder in folders), users_settings()]


def users_settings() -> str:
    return os.path.join(_claude_folder(), "settings.json")


def _folder_named_in(file: str) -> str | None:
    with suppress(OSError, ValueError):
        written = lookup(json.loads(read_if_present(file) or b""), _KEY)
        path = os.path.expanduser(written) if isinstance(written, str) else ""
        return os.path.realpath(path) if os.path.isabs(path) else None
    return None


def _claude_folder() -> str:
    named = os.environ.get(HOME_VARIABLES[CLAUDE_FOLDER])
    return os.path.expanduser(named or os.path.join("~", CLAUDE_FOLDER))
