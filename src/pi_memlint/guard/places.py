"""A quick test of whether a path may be memory, so that other work never waits for the linter."""

import os

from pi_memlint.paths import is_native_within
from pi_memlint.stores.instructions import is_instruction_file
from pi_memlint.stores.writers import HOME_VARIABLES, PROFILE, WRITERS

_STEPS = tuple(f"/{writer.root.partition('*')[0].rstrip('/')}/".lower() for writer in WRITERS)
_NAMING = (".pi-memlint.toml", "pyproject.toml", PROFILE)
"""The files that can make a store of any folder."""


def may_be_memory(path: str) -> bool:
    """Whether an absolute path is in or at a store, or an instruction file.

    It errs only towards yes.
    """
    real = os.path.realpath(path)
    return any(map(has_memorys_name, {path, real})) or _is_moved(real) or _is_named(real)


def has_memorys_name(path: str) -> bool:
    """Whether a path has the name of a usual store in it, or is an instruction file's."""
    spelled = path.replace(os.sep, "/")
    steps = f"/{spelled.lower()}/"
    is_in_a_store = "/memory.md/" in steps or any(store in steps for store in _STEPS)
    return is_in_a_store or is_instruction_file(spelled)


def _is_moved(path: str) -> bool:
    folders = filter(None, map(os.environ.get, (*HOME_VARIABLES.values(), "PI_MEMORY_DIR")))
    return any(is_native_within(path, os.path.realpath(os.path.expanduser(f))) for f in folders)


def _is_named(path: str) -> bool:
    """Whether a project above it has a setting that may name it, or a store that links to it."""
    folder, name = os.path.split(path)
    while name:
        if any(_mentions(os.path.join(folder, file), name) for file in _NAMING):
            return True
        links = filter(os.path.islink, (os.path.join(folder, w.root) for w in WRITERS))
        if any(is_native_within(path, os.path.realpath(link)) for link in links):
            return True
        folder, name = os.path.split(folder)
    return False


def _mentions(file: str, name: str) -> bool:
    if not os.path.isfile(file):
        return False
    try:
        with open(file, "rb") as opened:
            data = opened.read().replace(b"\0", b"")
    except OSError:
        return True
    if file.endswith(".toml"):
        data = data.partition(b"stores")[2].partition(b"]")[0]
    elif file.endswith(".json"):
        keys = (b"File", b"Dir", b"path")
        data = b"".join(part for part in data.split(b",") if any(key in part for key in keys))
    return bool(data) and (not name.isascii() or name.encode() in data)
