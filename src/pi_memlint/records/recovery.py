"""The edits that put kept notes back, into their store's `local/`."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.edits.ignore_files import keep_ignored
from pi_memlint.model import REDACTED, REDACTED_IN_A_NAME, Edit
from pi_memlint.records.copies import Copy, KeptNote
from pi_memlint.stores.layout import RESERVED_NAMES, Layout
from pi_memlint.views.view import View


class Recovered(NamedTuple):
    target: str
    text: str
    edits: list[Edit]


def recoveries(view: View, wanted: Iterable[tuple[Copy, list[KeptNote]]]) -> Iterator[Recovered]:
    """One new file for each copy's notes. A link that leaves the project gets none."""
    taken: set[str] = set()
    for copy, notes in wanted:
        folder = paths.join(copy.local, "archive" if copy.role == "archive" else "")
        stem = paths.stem_of(copy.path).replace(REDACTED, REDACTED_IN_A_NAME)
        # Under its own name the rows of a recovered index still lead to it.
        if view.has(copy.path) or paths.name_of(copy.path) in RESERVED_NAMES:
            stem = f"recovered-{stem.lower()}"
        names = (view.real_path(name) for name in paths.numbered(f"{folder}/{stem}"))
        target = next(
            name for name in names if name is None or not (name in taken or view.is_taken(name))
        )
        if target:
            taken.add(target)
            text = "".join(
                note.text if note.text.endswith("\n") else f"{note.text}\n\n" for note in notes
            )
            if not text.startswith(("# ", "---\n", "+++\n")):
                text = f"# Recovered from {paths.name_of(copy.path)}\n\n{text}"
            text = text.rstrip("\n") + "\n"
            hiding = keep_ignored(view, Layout(copy.project), copy.local, target)
            yield Recovered(target, text, [*hiding, Edit(target, (0, 0), text)])
