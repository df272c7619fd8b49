"""Edits to ignore files. Whether they work is always git's to say."""

from __future__ import annotations

from contextlib import suppress

from pi_memlint import paths
from pi_memlint.decoding import decode
from pi_memlint.errors import UnreadableError
from pi_memlint.model import Edit
from pi_memlint.patterns import pattern
from pi_memlint.stores.layout import Layout
from pi_memlint.views.view import View

_SPECIAL = pattern(r"([\\*?\[]|^[#!]| $)")


def ignore_file_for(layout: Layout, path: str) -> str:
    """The ignore file that a rule for `path` belongs in: piagent's within `.pi/`, else the
    project's."""
    return layout.at(".pi/.gitignore" if paths.is_within(path, layout.at(".pi")) else ".gitignore")


def rule_for(ignore_file: str, path: str) -> str:
    """The line that matches exactly `path`. A folder's path ends in a slash."""
    relative = paths.relative_to(path, paths.parent(ignore_file))
    anchor = "" if "/" in relative else "/"
    return paths.like(path, anchor + _SPECIAL.sub(r"\\\1", relative))


def read_text(view: View, ignore_file: str) -> str:
    with suppress(UnreadableError):
        source = decode(view.read_if_present(ignore_file) or b"")
        return source.text if source else ""
    return ""


def append_rules(view: View, ignore_file: str, *rules: str) -> Edit:
    """The edit that adds lines to an ignore file. The writer ends an unfinished last line first."""
    end = len(read_text(view, ignore_file))
    return Edit(ignore_file, (end, end), "".join(f"{rule}\n" for rule in rules))


def probe_for(path: str) -> str:
    """The path to ask git about.

    For a folder it is a file inside, since `local/*` does as well as `local/`.
    """
    return f"{path}note.md" if path.endswith("/") else path


def keep_ignored(view: View, layout: Layout, local: str, target: str) -> list[Edit]:
    """The edit that hides the `local` folder holding `target`, unless a rule does."""
    if paths.is_outside(target) or (view.ignores and view.ignores.ignores_for_everyone(target)):
        return []
    folder = local if paths.is_within(target, local) else paths.parent(target)
    ignore_file = ignore_file_for(layout, folder)
    line = rule_for(ignore_file, f"{folder}/")
    is_written = view.ignores is None and line in read_text(view, ignore_file).split("\n")
    return [] if is_written else [append_rules(view, ignore_file, line)]
