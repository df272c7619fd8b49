"""A quick test of whether git ever removed a path, so that most mentions need no history."""

import zlib
from collections.abc import Iterable

from pi_memlint import paths
from pi_memlint.cache import Cache
from pi_memlint.git.repository import PLAIN_LOG, Repository, split_paths

_KEY = "removals"


def possibly_removed(
    repository: Repository, commit: str, cache: Cache, candidates: Iterable[str]
) -> set[str]:
    """The candidates that end in the name of a file or folder that history may have removed.

    It errs only towards too many, so the checksums of one run, whatever its branch, can be extended
    by the next.
    """
    tip, checksums = (None if repository.shallow else cache.recall(_KEY)) or ("", set())
    if tip != commit:
        options = ("-z", "--format=", "--name-only", "--no-renames", "--diff-filter=D")
        since = [f"^{tip}"] if tip else []
        listing = repository.run(
            "log", *PLAIN_LOG, *options, "--ignore-missing", commit, *since, "--"
        )
        checksums |= set(map(_checksum, names_in(split_paths(listing))))
        if not repository.shallow:
            cache.store(_KEY, (commit, checksums))
    return {path for path in candidates if _checksum(path) in checksums}


def names_in(files: Iterable[str]) -> set[str]:
    """The names of these files, and of all folders above them."""
    return {step for path in files for step in paths.nfc(path).split("/")}


def _checksum(path: str) -> int:
    return zlib.crc32(paths.to_bytes(paths.nfc(paths.name_of(path))))
