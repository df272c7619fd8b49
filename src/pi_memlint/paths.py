"""Paths as git spells them: relative to a root, with forward slashes, decoded as UTF-8."""

from __future__ import annotations

import os
import posixpath
import unicodedata
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import count

from pi_memlint.patterns import pattern

_SECOND = 1_000_000_000
MARKDOWN_SUFFIXES = (".md", ".markdown")
_BINARY = (
    "png jpg jpeg gif webp avif ico svg bmp psd pdf doc docx xls xlsx pptx mp3 mp4 mov wav ogg "
    "webm ttf otf woff woff2 eot zip gz tgz xz 7z jar exe dll so dylib bin wasm pyc class db "
    "sqlite parquet npy pkl onnx pt glb blend"
)
BINARY_SUFFIXES = frozenset(f"{_BINARY} {_BINARY.upper()}".split())
FILE_NAME = pattern(r".+\.[A-Za-z]\w{0,9}|\.[a-z]{3,}|[A-Z][a-z]+file")
"""What a file's name looks like, as against a word."""


def from_bytes(raw: bytes) -> str:
    return raw.decode("utf-8", "surrogateescape")


def to_bytes(path: str) -> bytes:
    return path.encode("utf-8", "surrogateescape")


def from_native(path: str) -> str:
    """Our spelling of a name that the system decoded in the locale's encoding."""
    return (path if path.isascii() else from_bytes(os.fsencode(path))).replace(os.sep, "/")


def to_native(path: str) -> str:
    return path if path.isascii() else os.fsdecode(to_bytes(path))


def nfc(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def unescaped(written: str, errors: str = "replace") -> str:
    """A path from a link or a record, without its `%20` and the like."""
    if "%" not in written:
        return written
    from urllib.parse import unquote

    return unquote(written, errors=errors)


def spellings(path: str) -> list[str]:
    """The path as given, composed and decomposed: macOS and editors disagree on which."""
    if path.isascii():
        return [path]
    return list(dict.fromkeys([path, nfc(path), unicodedata.normalize("NFD", path)]))


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder and name else folder or name


def like(model: str, path: str) -> str:
    """`path`, ending in a slash if `model` does."""
    return f"{path}/" if model.endswith("/") else path


def is_native_within(path: str, folder: str) -> bool:
    """`is_within`, for paths as the system spells them."""
    path, folder = os.path.normcase(path), os.path.normcase(os.path.normpath(folder))
    return path == folder or path.startswith(os.path.join(folder, ""))


def has_a_name(path: str, names: Iterable[str]) -> bool:
    """Whether a path has one of these runs of steps in it, each given as `/lower/case/`."""
    steps = f"/{path.replace(os.sep, '/').lower()}/"
    return any(name in steps for name in names)


def home_folder() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def clock_tick(changed_ns: int) -> int:
    """For how many nanoseconds another write could get the same time stamp as this one.

    Whole seconds may be FAT's, which counts in twos. Other clocks tick within 16 ms.
    """
    return _SECOND // 40 if changed_ns % _SECOND else 2 * _SECOND


def cache_folder() -> str:
    """Where pi-memlint keeps the files of this user that belong to no repository."""
    caches = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    return os.path.join(caches or os.path.expanduser(os.path.join("~", ".cache")), "pi-memlint")


def numbered(stem: str, first: int = 1) -> Iterator[str]:
    """The names `stem.md`, `stem-2.md` and so on, counting from `first`."""
    return (f"{stem}-{number}.md" if number > 1 else f"{stem}.md" for number in count(first))


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def stem_of(path: str) -> str:
    return posixpath.splitext(name_of(path))[0]


def ancestors(path: str) -> Iterator[str]:
    """The folders above `path`, nearest first, without the root."""
    while path := parent(path):
        yield path


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def relative_to(path: str, folder: str) -> str:
    return posixpath.relpath("/" + path, "/" + folder)


def is_absolute(path: str) -> bool:
    return path.startswith(("/", "\\", "~")) or path[1:3] in (":/", ":\\")


def is_outside(path: str) -> bool:
    """Whether a file lies outside the root, as home memory does. Its path is then in full."""
    return path.startswith("/") or path[1:3] == ":/"


def resolve(folder: str, written: str) -> str | None:
    """Where a path written in `folder` leads, or None if it leaves the root."""
    if is_absolute(written) or "\0" in written:
        return None
    path = posixpath.normpath(join(folder, written.replace("\\", "/")) or ".")
    if path == ".." or path.startswith("../"):
        return None
    return "" if path == "." else path


def is_markdown(path: str) -> bool:
    # `._name.md` and `.#name.md` are macOS's and Emacs's side files.
    return path.lower().endswith(MARKDOWN_SUFFIXES) and not name_of(path).startswith(("._", ".#"))


def matches_any(path: str, globs: Iterable[str]) -> bool:
    """Whether a glob matches the path or a folder above it. A bare name matches at any depth."""
    for written in globs:
        glob = nfc(written).removeprefix("./").rstrip("/")
        for candidate in (nfc(path), *ancestors(nfc(path))):
            subject = candidate if "/" in glob else name_of(candidate)
            forms = {glob.lstrip("/"), glob.removeprefix("**/"), glob.replace("/**/", "/")}
            if any(fnmatchcase(subject, form) for form in forms):
                return True
    return False
