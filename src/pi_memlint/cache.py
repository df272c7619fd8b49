"""Memoises pure functions: of bytes between runs, and of an object while it lives.

Saved results hold spans and digests, never text from memory. A missing, damaged or read-only cache
changes nothing but the time.
"""

from __future__ import annotations

import marshal
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from typing import Any, Self, TypeVar, cast

from pi_memlint.catalog import PACKAGE_DIR, RULES_DIR
from pi_memlint.state import read_if_present, write_private
from pi_memlint.text import digest

T = TypeVar("T")

_SPARE_RESULTS = 500
"""Results kept beyond those of the last run, for other branches and the other views."""
_SEAL_LENGTH = 32
LIBRARIES = {
    **{name: name for name in ("chardet", "packaging", "pydantic", "pyromark")},
    "detect_secrets": "detect-secrets",
    "git": "GitPython",
    "nodesemver": "node-semver",
    "re2": "google-re2",
    "yaml": "PyYAML",
}
"""Those on which an answer depends: the name of each as it is imported, and as it is installed."""


class Cache:
    """Results by key, read when it is made and written by `save`."""

    def __init__(self, folder: str | None = None, name: str = "cache") -> None:
        """Read the cache in `folder`. Without one, results last for this run only."""
        self._folder = folder
        self._path = os.path.join(folder, name) if folder else None
        self._stamp = _code_stamp() if folder else ""
        self._earlier = self._load()
        self._used: dict[str, bytes] = {}
        self._changed = False

    def get(self, key: str, compute: Callable[[], T]) -> T:
        """The result for `key`, which must cover every input. It must be built-in data."""
        known = self.recall(key)
        if known is None:
            self.store(key, result := compute())
            return result
        return cast("T", known)

    def get_apart(self, name: str, compute: Callable[[], T]) -> T:
        """As `get`, for a large result that few runs need, which has a file of its own."""
        apart = Cache(self._folder, name)
        result = apart.get(name, compute)
        if self._path:
            apart.save()
        return result

    def recall(self, key: str) -> Any:
        if key in self._earlier:
            self._used[key] = self._earlier.pop(key)
        return marshal.loads(self._used[key]) if key in self._used else None

    def store(self, key: str, result: Any) -> None:
        self._earlier.pop(key, None)
        self._used[key] = marshal.dumps(result)
        self._changed = True

    def make_read_only(self) -> None:
        self._path = None

    def save(self) -> None:
        if self._path and self._changed:
            spare = list(self._earlier.items())[-_SPARE_RESULTS:]
            body = marshal.dumps(dict(spare) | self._used)
            with suppress(OSError):
                write_private(self._path, self._seal(body) + body, durable=False)
            self._changed = False

    def _load(self) -> dict[str, bytes]:
        with suppress(OSError):
            data = (self._path and read_if_present(self._path)) or b""
            body = data[_SEAL_LENGTH:]
            if data[:_SEAL_LENGTH] == self._seal(body):
                return cast("dict[str, bytes]", marshal.loads(body))
        return {}

    def _seal(self, body: bytes) -> bytes:
        return digest(self._stamp, body).encode()


class Unchanging:
    """An object that never changes, and so keeps what is worked out from it while it lives."""

    def __init__(self) -> None:
        self._derived: dict[object, Any] = {}

    def derived(self, function: Callable[[Self], T]) -> T:
        """`function` of this object alone, worked out once."""
        if function not in self._derived:
            self._derived[function] = function(self)
        result: T = self._derived[function]
        return result


def _code_stamp() -> str:
    """A value that changes with the code. The version would not: installs from git share one."""
    specs = (PathFinder.find_spec(name) for name in LIBRARIES)
    files = [spec.origin for spec in specs if spec and spec.origin]
    if RULES_DIR.startswith(PACKAGE_DIR):
        # An installer writes every file anew; only in a checkout does one change by itself.
        files.append(__file__)
    else:
        files += [*_code_files(PACKAGE_DIR), *_code_files(RULES_DIR)]
    stats = ((path, os.stat(path)) for path in files)
    return repr(
        [sys.version, *((path, s.st_ctime_ns, s.st_mtime_ns, s.st_size) for path, s in stats)]
    )


def _code_files(folder: str) -> Iterator[str]:
    for entry in os.scandir(folder):
        if entry.name.endswith((".py", ".toml")):
            yield entry.path
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _code_files(entry.path)
