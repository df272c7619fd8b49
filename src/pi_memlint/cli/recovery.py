"""The commands that get something back: `restore` and `undo`."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress

from pi_memlint import paths
from pi_memlint.cli import console
from pi_memlint.cli.options import add_common, add_examples, add_scope, open_engine
from pi_memlint.cli.writing import staging_advice, write_draft
from pi_memlint.engine.core import Engine
from pi_memlint.errors import UserError
from pi_memlint.location import locate
from pi_memlint.model import REDACTED
from pi_memlint.records.copies import Missing, count_of
from pi_memlint.records.recovery import recoveries
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.restoring import missing_notes
from pi_memlint.repair.visibility import require_hidden
from pi_memlint.repair.writer import DiskWriter
from pi_memlint.report.terminal import printable
from pi_memlint.text import plural

_TITLES_LISTED = 20


def configure_restore(parser: ArgumentParser) -> None:
    add_scope(parser)
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--list", action="store_true", help="show what is kept, and change nothing")
    what.add_argument("--dismiss", action="store_true", help="delete the copies of what is gone")
    what.add_argument(
        "--all", action="store_true", help="also put back earlier wordings of changed notes"
    )
    add_common(parser)
    add_examples(
        parser,
        """
        pi-memlint restore            Put lost private notes back, into local/
        pi-memlint restore --list     Show what is kept
        pi-memlint restore --dismiss  They were meant to go: delete the copies
        """,
    )


def run_restore(options: Namespace) -> int:
    with open_engine(options, options.paths, must_exist=False) as engine:
        draft = Draft(engine, engine.open())
        if not draft.base.settings.keep_days:
            raise UserError("no copies are kept, since the configuration says `keep-days = 0`.")
        missing = list(missing_notes(draft))
        if failure := engine.kept.failure:
            if not (options.list and missing):
                raise UserError(
                    f"the copies of private notes cannot be updated in {failure}. "
                    "Nothing was restored, and no copy was deleted."
                )
            console.tell(f"pi-memlint: nothing can be restored yet: {failure}.")
        lost = [(c, ns) for c, notes in missing if (ns := [n for n in notes if n.fate == "lost"])]
        if options.list:
            console.show("".join(f"{printable(line)}\n" for line in _listing(draft, missing)))
        elif options.dismiss:
            engine.kept.dismiss(engine.location.covers)
            console.tell(
                f"Deleted the copies of {count_of(missing)}." if missing else "Nothing is gone."
            )
        elif wanted := missing if options.all else lost:
            _restore(draft, wanted, options)
        else:
            hint = " `--all` puts back earlier wordings of changed notes." if missing else ""
            console.tell(f"No note is lost.{hint}")
    return 0


def _restore(draft: Draft, wanted: Missing, options: Namespace) -> None:
    recovered = list(recoveries(draft.base.view, wanted))
    if len(recovered) < len(wanted):
        raise UserError(
            "a store's `local/` is a link that leaves the project; nothing was restored."
        )
    draft.apply(edit for file in recovered for edit in file.edits)
    said = [f"Put back {count_of(wanted)}:"]
    for target, text, _ in recovered:
        require_hidden(draft, target)
        masks = [str(n) for n, line in enumerate(text.split("\n"), 1) if REDACTED in line]
        remark = (
            f" (a secret was not kept, and is masked on line {', '.join(masks)})" if masks else ""
        )
        said.append(f"  {draft.run.shown(target)}{remark}")
    write_draft(draft, options, *said, *staging_advice(draft))


def _listing(draft: Draft, missing: Missing) -> Iterator[str]:
    if (count := draft.run.kept.file_count()) or not missing:
        yield f"Copies of {plural(count, 'file')} with private text are kept."
    else:
        yield "Only notes that are gone are kept."
    if not missing:
        yield "No note is gone."
    for copy, notes in missing:
        yield ""
        yield f"{draft.run.shown(copy.path)}, {copy.left_on}: {count_of([(copy, notes)])}"
        entries = [note for note in notes if note.title]
        yield from (f"  {note.fate:8}  {note.title}" for note in entries[:_TITLES_LISTED])
        if rest := entries[_TITLES_LISTED:]:
            yield f"  and {len(rest):,} more"


def configure_undo(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="?", metavar="PATH", help="a project other than this one")
    parser.add_argument(
        "--global", dest="is_global", action="store_true", help="undo a change to global memory"
    )
    add_examples(
        parser,
        """
        pi-memlint undo
        pi-memlint undo --global
        """,
    )


def run_undo(options: Namespace) -> int:
    location = locate([options.paths] if options.paths else [], is_global=options.is_global)
    with Engine(location) as engine:
        console.use(engine.redactor)
        writer, hidden = DiskWriter(engine, "undo"), _hidden_memory(engine)
        changed = [path for path in writer.undo() if not path.startswith(engine.state_folder)]
        still_hidden = _hidden_memory(engine, is_ours=True)
        console.tell(f"Undid `{writer.journal.command}`.")
        for path in sorted(changed):
            name = paths.from_native(path.removeprefix(os.path.join(location.root, "")))
            name = location.display(name) if paths.is_outside(name) else name
            console.tell(f"  {'restored' if os.path.lexists(path) else 'removed'} {name}")
        exposed = [path for path in hidden if hidden[path] and still_hidden.get(path) is False]
        if exposed and writer.journal.name != "unshare":
            console.tell(
                f"Warning: git no longer ignores {', '.join(exposed[:5])}, as before that command.",
                "`pi-memlint fix` adds the missing ignore rules.",
            )
    return 0


def _hidden_memory(engine: Engine, *, is_ours: bool = False) -> dict[str, bool]:
    """Whether git ignores each memory file."""
    # A broken configuration must not stand in the way of undoing.
    with suppress(UserError):
        workspace = engine.open(records=False)
        engine.record_private_notes(workspace, is_ours=is_ours)
        return {path: workspace.view.is_hidden_from_git(path) for path in workspace.files}
    return {}
