"""detect-secrets' two ways of accepting a value: a pragma and `.secrets.baseline`."""

from __future__ import annotations

import hashlib
import json
from functools import cache
from typing import Any

from pi_memlint.errors import UserError


def has_pragma(line: str, previous_line: str) -> bool:
    """Whether `line` ends in an allowlist pragma, or follows one in its `nextline` form."""
    return any(
        "pragma" in text and _pragma(nextline).search(text.encode(errors="replace")) is not None
        for text, nextline in ((line, False), (previous_line, True))
    )


@cache
def _pragma(nextline: bool) -> Any:
    import re2
    from detect_secrets.filters import allowlist

    # Under `re`, these patterns take quadratic time on a line full of spaces.
    sources = (
        allowlist.get_allowlist_regexes(comment, nextline).pattern
        for comment in allowlist._get_comment_tuples()
    )
    return re2.compile("|".join(f"(?:{source})" for source in sources).encode())


def read_baseline(text: str) -> frozenset[tuple[str, str]]:
    """The (file name, digest) pairs that a baseline accepts.

    It is read as plain JSON: detect-secrets' own loader can switch on network checks.
    """
    try:
        document = json.loads(text.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        raise _damaged(f"it is not valid JSON (line {error.lineno})") from None
    except (ValueError, RecursionError):
        raise _damaged("it has a number too long or nesting too deep to read") from None
    results = document.get("results") if isinstance(document, dict) else None
    if not isinstance(results, dict):
        raise _damaged('it has no "results" object')
    accepted = set()
    for name, entries in results.items():
        if not isinstance(entries, list):
            raise _damaged('a file under "results" has no list of entries')
        for entry in entries:
            digest = entry.get("hashed_secret") if isinstance(entry, dict) else None
            if not isinstance(digest, str):
                raise _damaged('an entry has no "hashed_secret"')
            accepted.add((name.replace("\\", "/").removeprefix("./"), digest.lower()))
    return frozenset(accepted)


def _damaged(cause: str) -> UserError:
    return UserError(
        f"cannot read .secrets.baseline: {cause}. "
        "Restore it from git, or write it again with `detect-secrets scan`."
    )


def baseline_hash(value: str) -> str:
    """The digest under which a baseline lists `value`."""
    return hashlib.sha1(value.encode(errors="replace"), usedforsecurity=False).hexdigest()
