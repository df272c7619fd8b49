"""When files were last changed. The hook asks on every commit, so an answer is carried forward."""

from __future__ import annotations

from collections.abc import Sequence

from pi_memlint import paths
from pi_memlint.cache import Cache
from pi_memlint.git.repository import PLAIN_LOG, Repository
from pi_memlint.text import digest

_LATEST_SINCE = 2**32 - 1


def last_changes(
    repository: Repository, commit: str, files: Sequence[str], since: int, cache: Cache
) -> list[int]:
    """For each file, the time of the newest commit since `since` that modified it, or 0."""
    since = min(max(since, 0), _LATEST_SINCE)
    versions = (
        _versions_at_head(repository, files)
        if commit == repository.head and not repository.bare
        else None
    )
    if versions is None or repository.shallow:
        return _from_log(repository, commit, files, since)
    key = digest("changes", str(since), *files, *versions)
    tip, times = cache.recall(key) or ("", [])
    if tip != commit:
        # One more commit that leaves these files as they are changes nothing.
        parents, time = repository.parents_and_time(commit)
        if parents != [tip] or (time < since and any(times)):
            times = _from_log(repository, commit, files, since)
        cache.store(key, (commit, times))
    return list(times)


def _versions_at_head(repository: Repository, files: Sequence[str]) -> list[str] | None:
    """The files' objects at HEAD, if the index, which is read already, has the same."""
    index, staged = repository.index, {change.path for change in repository.staged}
    if not all(path in index and path not in staged for path in files):
        return None
    return [f"{index.mode(path)} {index.object_id(path)}" for path in files]


def _from_log(repository: Repository, commit: str, files: Sequence[str], since: int) -> list[int]:
    options = ("-z", "--format=%x01%ct", "--name-only", "--no-renames", "--diff-filter=M")
    wanted = "".join(f":(literal){path}\n" for path in files if "\n" not in path)
    request = paths.to_bytes(f"{commit}\n--\n{wanted}")
    listing = repository.run(
        "log", *PLAIN_LOG, *options, f"--max-age={since}", "--stdin", stdin=request
    )
    times: dict[str, int] = {}
    for record in paths.from_bytes(listing).split("\x01")[1:]:
        time, *changed = record.split("\0")
        if time.isdigit():
            for path in changed:
                times.setdefault(path.lstrip("\n"), int(time))
    return [times.get(path, 0) for path in files]
