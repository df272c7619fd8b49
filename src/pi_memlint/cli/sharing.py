"""The commands that decide what git publishes: `share` and `unshare`."""

from argparse import ArgumentParser, Namespace
from collections import defaultdict

from pi_memlint.cli import console, share_screen
from pi_memlint.cli.options import add_common, add_examples, open_engine
from pi_memlint.cli.targets import (
    chosen_for_sharing,
    entry_on_line,
    files_at,
    named_file,
    split_place,
)
from pi_memlint.cli.writing import mention_backup, name_or_count, staging_advice, write_draft
from pi_memlint.engine.core import Engine
from pi_memlint.engine.findings import findings_of
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.errors import UserError
from pi_memlint.hooks.merge_driver import is_registered
from pi_memlint.markdown.document import Entry
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Report
from pi_memlint.records.review import RECORD
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.publishing import (
    findings_in,
    hold_back,
    is_blocking,
    publish,
    redacted,
    withdraw,
)
from pi_memlint.repair.writer import DiskWriter
from pi_memlint.rules.scopes import Run

_MOVES_SHOWN = 3
_QUESTION = "Publish this text to everyone who can read the repository? (e: entry by entry) [y/N] "

Held = dict[str, list[Entry]]
"""The entries to hold back, by their file's path."""

_CONSEQUENCES = (
    "Git's history still holds what was committed; rotate any credential that was in it.",
    "When teammates pull this change, git deletes their copies. Tell them to keep one first.",
)


def configure_share(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="what to share (default: the handbook)"
    )
    parser.add_argument("--yes", "-y", action="store_true", help="approve without being asked")
    parser.add_argument(
        "--redact", action="store_true", help="first replace secrets and personal data"
    )
    parser.add_argument(
        "--hold",
        action="append",
        default=[],
        metavar="FILE:LINE",
        help="move the entry on that line to local/ instead",
    )
    add_common(parser)
    add_examples(
        parser,
        """
        pi-memlint share                 Review the handbook, and let git track it
        pi-memlint share --redact        First replace its secrets and personal data
        pi-memlint share --hold .pi/memory/MEMORY.md:40    Keep that entry private
        pi-memlint share .pi/memory      Everything in the store that may be shared
        """,
    )


def run_share(options: Namespace) -> int:
    places = list(map(split_place, options.hold))
    named = options.files or [path for path, _ in places]
    with open_engine(options, [*named, *(path for path, _ in places)]) as engine:
        engine.git("sharing")
        workspace, scope = engine.open(), engine.location.scope
        chosen = chosen_for_sharing(engine, workspace, scope[: len(named)])
        if refusals := _refusals(engine.run_on(workspace), chosen):
            console.tell(*refusals)
            return 1
        lines = [(path, line) for path, (_, line) in zip(scope[len(named) :], places, strict=True)]
        held, names = _held(engine, workspace, chosen, lines), [file.path for file in chosen]
        draft = Draft(engine, workspace, tracked=names)
        said = _hold_back(draft, held)
        draft = redacted(draft, names) if options.redact else draft
        outcomes = findings_in(draft, names)
        if blocking := list(filter(is_blocking, outcomes)):
            return _refuse(draft, blocking, is_redacted=options.redact)
        if not (options.yes or console.is_interactive()):
            raise UserError(
                "`share` asks before it publishes. Run it in a terminal, or pass --yes."
            )
        return _review(draft, names, outcomes, said, options)


def _refusals(run: Run, files: list[MemoryFile]) -> list[str]:
    if run.settings.sharing == "private":
        return ['Not shared: the configuration says `sharing = "private"`.']
    if not files:
        return ["Not shared: that folder holds only runtime files and local notes."]
    return [
        f"Not shared: {run.shown(file.path)} is {kind}, which git must never track."
        for file in files
        if (kind := file.layout.never_shared(file.place))
    ]


def _held(
    engine: Engine, workspace: Workspace, chosen: list[MemoryFile], lines: list[tuple[str, int]]
) -> Held:
    held: Held = defaultdict(list)
    for path, line in lines:
        file = named_file(engine, workspace, path)
        if file not in chosen:
            raise UserError(
                f"--hold names {engine.location.display(path)}, which is not being shared."
            )
        held[file.path].append(entry_on_line(engine, file, line))
    return held


def _hold_back(draft: Draft, held: Held) -> list[str]:
    return [
        hold_back(draft, draft.workspace.files[path], entries) for path, entries in held.items()
    ]


def _refuse(draft: Draft, blocking: list[Outcome], *, is_redacted: bool) -> int:
    findings = findings_of(blocking, draft.workspace, draft.run)
    console.show_report(Report(tuple(finding._replace(fix=None) for finding in findings), 1))
    if not is_redacted and any(outcome.rule == "secret" for outcome in blocking):
        console.tell("Not shared. Mend these first, or pass --redact to replace the secrets.")
    else:
        console.tell("Not shared. Mend these first.")
    return 1


def _review(
    draft: Draft, names: list[str], outcomes: list[Outcome], said: list[str], options: Namespace
) -> int:
    def files() -> list[MemoryFile]:
        """A file that was one note is gone once that is held back."""
        return list(filter(None, map(draft.workspace.files.get, names)))

    has_news = share_screen.draw(draft, files(), outcomes, is_redacted=options.redact)
    if files() and not options.yes:
        publish(draft.fork(), files())  # What cannot be published fails before anyone is asked.
    console.tell(*_teammate_warning(draft, files()))
    answer = console.ask(_QUESTION) if has_news and not options.yes else "y"
    held = share_screen.choose(draft, files()) if answer == "e" else {}
    if held is None or answer not in ("y", "yes", "e"):
        console.tell("Not shared; nothing was changed.")
        return 1
    said += _hold_back(draft, held)
    if shared := files():
        publish(draft, shared)
        subject = name_or_count(draft, shared)
        said.append(f"Shared {subject}." if draft.changed() else f"Nothing in {subject} is new.")
    if not is_registered(draft.engine.git("sharing")):
        said.append("Run `pi-memlint init` in each clone, so that notes merge without conflicts.")
    write_draft(draft, options, *said, *staging_advice(draft, [*names, RECORD]))
    return 0


def _teammate_warning(draft: Draft, files: list[MemoryFile]) -> list[str]:
    """How teammates keep the private files that they may have at these paths."""
    argument, base = draft.run.argument, draft.base.view
    hidden = [file for file in files if file.path not in base.tracked]
    hidden.sort(key=lambda file: file.role not in ("handbook", "summary", "index"))
    moves = [
        f"  mkdir -p {argument(file.store.local)} && mv -n {argument(file.path)} "
        + argument(f"{file.store.local}/my-{file.name.lower()}")
        for file in hidden[:_MOVES_SHOWN]
        if file.store
    ]
    rest = len(hidden) - len(moves)
    if not moves:
        return []
    return [
        "Teammates may have a private file there, and `git pull` overwrites it without a word.",
        "Ask them to run this before they pull:",
        *moves,
        *([f"  (and likewise for any of the other {rest:,} that they have)"] if rest else []),
        "",
    ]


def configure_unshare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="what to take out of git (default: the handbook)"
    )
    add_common(parser)
    add_examples(
        parser,
        """
        pi-memlint unshare                       Make the handbook private again
        pi-memlint unshare .pi/memory/daily
        """,
    )


def run_unshare(options: Namespace) -> int:
    with open_engine(options, options.files) as engine:
        repository = engine.git("unsharing")
        draft = Draft(engine, workspace := engine.open())
        named = [
            file for path in engine.location.scope for file in files_at(engine, workspace, path)
        ]
        files = list(dict.fromkeys(named)) or chosen_for_sharing(engine, workspace)
        is_out = draft.run.history.committed.head_has({f.path for f in files if f.tracked})
        withdraw(draft, files)
        writer = DiskWriter(engine, options.command_line)
        writer.write(draft)
        writer.untrack(repository, [file.path for file in files])
        subject = name_or_count(draft, files)
        if writer.has_written:
            consequences = _CONSEQUENCES if is_out else ()
            console.tell(
                f"Unshared {subject}: ignored again, and still on your disk.",
                *consequences,
                *_still_published(draft, files),
                *staging_advice(draft),
            )
        else:
            console.tell(f"Nothing to do: git already ignores {subject}.")
        mention_backup(writer)
    return 0


def _still_published(draft: Draft, files: list[MemoryFile]) -> list[str]:
    """The parts that these files link to, and the indexes that list them."""
    said, withdrawn = [], set(files)
    for content in draft.base.stores:
        for file in content.files:
            linked = {link.file for link in content.linker.links(file) if link.file}
            if file in withdrawn and (parts := [f.path for f in linked - withdrawn if f.tracked]):
                arguments = " ".join(map(draft.run.argument, sorted(parts)))
                said.append(
                    f"It links to files that stay shared: `pi-memlint unshare {arguments}`."
                )
            elif (
                file.role == "index"
                and file.tracked
                and file not in withdrawn
                and linked & withdrawn
            ):
                said.append(
                    f"{draft.run.shown(file.path)} still lists it, which blocks the commit: "
                    "`pi-memlint fix --unsafe --select broken-link` drops the row."
                )
    return said
