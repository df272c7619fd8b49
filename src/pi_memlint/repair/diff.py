"""Shows a draft as a unified diff, without its secrets."""

from collections.abc import Iterator
from difflib import unified_diff

from pi_memlint.decoding import decode
from pi_memlint.memory.workspace import Workspace
from pi_memlint.repair.draft import Draft
from pi_memlint.report.terminal import Style, printable

_HIDDEN = "********"
"""Not the redaction mark, or a diff that redacts would show no change."""
_COLOURS = {"+": "good", "-": "bad", "@": "frame"}


def render_diff(draft: Draft, style: Style) -> str:
    moved = set(draft.moved_from.values())
    changed = (path for path in draft.changed_in_project() if path not in moved)
    return "".join(f"{line}\n" for path in changed for line in _file_diff(draft, path, style))


def _file_diff(draft: Draft, path: str, style: Style) -> Iterator[str]:
    old_path = draft.moved_from.get(path, path)
    before, after = draft.original(old_path), draft.files[path]
    for sign, side, name, data in (("---", "a", old_path, before), ("+++", "b", path, after)):
        label = "/dev/null" if data is None else f"{side}/{draft.run.shown(name)}"
        yield style.paint(printable(f"{sign} {label}"), "bold")
    old, new = (
        _lines(draft, draft.base, old_path, before),
        _lines(draft, draft.workspace, path, after),
    )
    if old == new:
        yield "(renamed)" if old_path != path else "(the same text, saved as UTF-8)"
    for line in list(unified_diff(old, new, lineterm=""))[2:]:
        shown = printable(line)
        yield style.paint(shown, _COLOURS[line[0]]) if line[0] in _COLOURS else shown


def _lines(draft: Draft, workspace: Workspace, path: str, data: bytes | None) -> list[str]:
    source = decode(data) if data else None
    if source is None:
        return []
    if file := workspace.files.get(path):
        text = file.masked(mark=_HIDDEN)
    else:
        draft.run.redactor.learn_text(source.text)
        text = draft.run.redactor.mask(source.text)
    return text.removesuffix("\n").split("\n")
