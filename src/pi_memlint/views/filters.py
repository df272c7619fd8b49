"""Gets at the text behind what git's filters store: LFS pointers, and git-crypt's cipher text."""

import os
from contextlib import suppress
from hashlib import sha256

from pi_memlint import paths
from pi_memlint.errors import UnreadableError
from pi_memlint.patterns import pattern
from pi_memlint.views.layers import FILTERED, MAX_BYTES
from pi_memlint.views.view import View

_LFS, _GIT_CRYPT = FILTERED
_LFS_OBJECT = pattern(r"(?m)^oid sha256:([0-9a-f]{64})\r?$")


def unfiltered(view: View, path: str, data: bytes, object_id: str | None) -> bytes:
    """`data`, or the content that it stands for. Raises UnreadableError if that is not at hand."""
    if data.startswith(_LFS):
        return _lfs_content(view, path, data)
    if data.startswith(_GIT_CRYPT):
        return _decrypted(view, path, object_id)
    return data


def _lfs_content(view: View, path: str, pointer: bytes) -> bytes:
    named = _LFS_OBJECT.search(pointer[:1000].decode(errors="replace"))
    if named is None:
        return pointer
    if view.repository:
        inside = f"lfs/objects/{named[1][:2]}/{named[1][2:4]}/{named[1]}"
        common = paths.to_native(view.repository.output("rev-parse", "--git-common-dir"))
        with suppress(OSError), open(os.path.join(view.root, common, inside), "rb") as file:
            return file.read(MAX_BYTES + 1)
    if sha256(on_disk := _on_disk(view, path)).hexdigest() == named[1]:
        return on_disk
    raise UnreadableError(
        "it is a Git LFS pointer to content that is not here", "Run `git lfs pull`."
    )


def _decrypted(view: View, path: str, object_id: str | None) -> bytes:
    """The working copy, which stands for the version in git's index and for no other."""
    repository = view.repository
    staged = repository.index.blob(path) if repository and not repository.bare else None
    on_disk = _on_disk(view, path) if staged and staged.object_id == object_id else b""
    if on_disk and not on_disk.startswith(_GIT_CRYPT):
        return on_disk
    advice = "Check it in a working copy that git-crypt has unlocked."
    raise UnreadableError("git-crypt has encrypted it", advice, doubtful=True)


def _on_disk(view: View, path: str) -> bytes:
    with suppress(UnreadableError):
        return view.disk.read(path) if view.disk.kind(path) == "file" else b""
    return b""
