"""Tells, without loading a project, that a write has nothing in it to judge. Any doubt says no."""

import os

from pi_memlint.analysis import Analyser
from pi_memlint.cache import Cache
from pi_memlint.guard.calls import Write
from pi_memlint.guard.sighted import Sighted
from pi_memlint.hazards import damage, hidden, injection
from pi_memlint.state import read_if_present, state_folder
from pi_memlint.text import digest


def is_plainly_safe(write: Write) -> bool:
    """Whether no detector finds anything in the new text, and the old text has a copy kept."""
    folder = write.path and _state_folder(write.path)
    sighted = Sighted.read(folder) if folder else None
    # A known secret may be repeated with no cue, which only the whole project shows.
    if not (write.path and sighted) or sighted.has_secrets:
        return False
    before = (read_if_present(write.path) or b"").decode(errors="replace").replace("\r\n", "\n")
    if before and digest(before) not in sighted.texts:
        return False
    text, _ = write.applied_to(before)
    scanner = Analyser(Cache(folder), {}, None).scanner
    has_open_fence = any(text.count(fence) % 2 for fence in ("```", "~~~"))
    return not (
        has_open_fence
        or not write.path.endswith(".md")
        or any(hazard.find(text, ()) for hazard in (hidden, injection, damage))
        or scanner.scan(text)
        or (not before and scanner.scan_name(os.path.basename(write.path)))
    )


def _state_folder(path: str) -> str | None:
    """That of the repository or the home around a path, unless it has patterns of its own."""
    home, folder = os.path.realpath(os.path.expanduser("~")), os.path.realpath(path)
    while folder != (folder := os.path.dirname(folder)):
        names = (".pi-memlint.toml", "pyproject.toml")
        if any(b"patterns" in _our_part(os.path.join(folder, name)) for name in names):
            return None
        if folder == home:
            return state_folder(home, None)
        if os.path.lexists(git_dir := os.path.join(folder, ".git")):
            return state_folder(folder, git_dir)
    return None


def _our_part(file: str) -> bytes:
    data = (read_if_present(file) or b"").replace(b"\0", b"")
    return data.partition(b"memlint")[2] if file.endswith("pyproject.toml") else data
