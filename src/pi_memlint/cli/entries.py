"""The commands that answer for entries: `verify`, `renew` and `archive`."""

import os
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator

from pi_memlint import paths
from pi_memlint.cli import console
from pi_memlint.cli.options import add_common, add_examples, add_global, open_engine
from pi_memlint.cli.targets import (
    entry_of,
    files_named_by,
    is_an_id,
    named_file,
    named_notes,
    split_place,
)
from pi_memlint.cli.writing import staging_advice, write_draft
from pi_memlint.errors import UserError
from pi_memlint.history.evidence import Condition
from pi_memlint.location import Location
from pi_memlint.markdown.document import Entry
from pi_memlint.repair.archiving import archive
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.renewing import renew_all, renew_file
from pi_memlint.repair.verifying import RefusalError, verify
from pi_memlint.repair.writer import locked

_LONGEST_EVIDENCE = 300


def _add_entries(parser: ArgumentParser) -> None:
    parser.add_argument(
        "entries", nargs="+", metavar="ENTRY", help="an id from `review`, or FILE:LINE"
    )
    add_global(parser)


def configure_verify(parser: ArgumentParser) -> None:
    _add_entries(parser)
    for name, values, meaning in (
        ("has", ("FILE", "TEXT"), "it is true while this file has this text"),
        ("lacks", ("PATH", "TEXT"), "while this file or folder does not have this text"),
        ("absent", ("GLOB",), "while no file matches"),
    ):
        parser.add_argument(
            f"--{name}",
            nargs=len(values),
            action="append",
            default=[],
            metavar=values,
            help=meaning,
        )
    parser.add_argument("--unsure", action="store_true", help="the code cannot tell")
    add_common(parser)
    add_examples(
        parser,
        """
        pi-memlint verify 3f2a9c1b07 --has src/cart.py 'sweep_old(carts)'
        pi-memlint verify AGENTS.md:12 --lacks src 'import csv' --absent 'src/export*'
        pi-memlint verify 3f2a9c1b07 88d0e4a1c2 --unsure
        """,
    )


def run_verify(options: Namespace) -> int:
    with open_engine(options, files_named_by(options.entries)) as engine:
        evidence = list(_evidence(options, engine.location))
        if evidence and options.unsure:
            raise UserError("--unsure takes no evidence: it says that the code cannot tell.")
        # An agent may run several at once, and each rewrites the record.
        with locked(engine.state_folder, "verifying"):
            draft = Draft(engine, engine.open())
            notes = named_notes(engine, draft.base, options.entries)
            try:
                said = verify(draft, notes, evidence, is_sure=not options.unsure)
            except RefusalError as refusal:
                console.tell(*str(refusal).split("\n"), "Nothing was recorded.")
                return 1
            options.command_line = " ".join(["verify", *options.entries])
            write_draft(draft, options, *said, *staging_advice(draft))
    return 0


def _evidence(options: Namespace, location: Location) -> Iterator[Condition]:
    for kind in ("has", "lacks", "absent"):
        for written, *texts in getattr(options, kind):
            if location.is_home:
                raise UserError("evidence lies in a project, so --global takes none.")
            text, path = " ".join(" ".join(texts).split()), os.path.abspath(written)
            path = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
            if not (written and paths.is_native_within(path, location.root)):
                raise UserError(f"--{kind}: `{written}` is not in the project.")
            if texts and not 0 < len(text) <= _LONGEST_EVIDENCE:
                raise UserError(f"--{kind} takes a text of 1 to {_LONGEST_EVIDENCE} characters.")
            place = paths.resolve("", paths.from_native(os.path.relpath(path, location.root)))
            yield Condition(kind, paths.nfc(place or ""), paths.nfc(text))


def configure_renew(parser: ArgumentParser) -> None:
    _add_entries(parser)
    parser.add_argument("--ttl", metavar="T", help="a new lifetime, such as 30d, 6mo or never")
    add_common(parser)
    add_examples(
        parser,
        """
        pi-memlint renew .pi/memory/MEMORY.md:13
        pi-memlint renew 3f2a9c1b07 88d0e4a1c2 --ttl 6mo
        pi-memlint renew .pi/memory/MEMORY.md      All its entries that have no date of their own
        """,
    )


def run_renew(options: Namespace) -> int:
    with open_engine(options, files_named_by(options.entries)) as engine:
        draft = Draft(engine, engine.open())
        if said := _renew_whole_file(draft, options):
            write_draft(draft, options, *said)
            return 0
        notes = named_notes(engine, draft.base, options.entries)
        for note in notes:
            entry_of(note)
        write_draft(draft, options, *renew_all(draft, notes, options.ttl))
    return 0


def _renew_whole_file(draft: Draft, options: Namespace) -> list[str]:
    """Date a file, if that is all that was named. A finding on a whole file stands on line 1."""
    first, *others = options.entries
    if others or is_an_id(first):
        return []
    file = named_file(draft.engine, draft.base)
    is_whole = os.path.isfile(first) or (split_place(first)[1] == 1 and not file.entry_at(0))
    return renew_file(draft, file, options.ttl) if is_whole else []


def configure_archive(parser: ArgumentParser) -> None:
    _add_entries(parser)
    add_common(parser)
    add_examples(
        parser,
        """
        pi-memlint archive .pi/memory/MEMORY.md:13
        pi-memlint archive 3f2a9c1b07 88d0e4a1c2
        """,
    )


def run_archive(options: Namespace) -> int:
    with open_engine(options, files_named_by(options.entries)) as engine:
        draft, said = Draft(engine, engine.open()), list[str]()
        by_path: dict[str, list[Entry]] = defaultdict(list)
        for note in named_notes(engine, draft.base, options.entries):
            by_path[note.file.path].append(entry_of(note))
        # Whole files go last, since their rows are taken out of an index, which moves its text.
        for path in sorted(by_path, key=lambda path: draft.base.files[path].is_one_note):
            said += archive(draft, draft.workspace.files[path], *sorted(by_path[path]))
        write_draft(draft, options, *said, *staging_advice(draft))
    return 0
