"""When files were last changed, through plumbing: the hook asks this on every commit."""

from collections.abc import Collection

from pi_memlint import paths
from pi_memlint.git.repository import PLAIN_LOG, Repository

_LATEST_SINCE = 2**32 - 1


def last_changes(
    repository: Repository, commit: str, files: Collection[str], since: int
) -> dict[str, int]:
    """The time of the newest commit since `since` that modified each file, in epoch seconds."""
    options = (
        "-z",
        "--format=%x01%ct",
        "--name-only",
        "--no-renames",
        "--diff-filter=M",
        "--stdin",
    )
    wanted = "".join(f":(literal){path}\n" for path in files if "\n" not in path)
    since = min(max(since, 0), _LATEST_SINCE)
    request = paths.to_bytes(f"{commit}\n--\n{wanted}")
    listing = repository.run("log", *PLAIN_LOG, *options, f"--max-age={since}", stdin=request)
    times: dict[str, int] = {}
    for record in paths.from_bytes(listing).split("\x01")[1:]:
        time, *changed = record.split("\0")
        for path in changed if time.isdigit() else ():
            times.setdefault(path.lstrip("\n"), int(time))
    return times
