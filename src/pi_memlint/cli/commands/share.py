"""`pi-memlint share`."""

from argparse import ArgumentParser, Namespace

from pi_memlint.checks.scopes import Run
from pi_memlint.cli import console, share_screen
from pi_memlint.cli.options import add_common, open_linter
from pi_memlint.cli.targets import chosen_for_sharing
from pi_memlint.cli.writing import name_or_count, staging_advice, write_draft
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.errors import UserError
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Report
from pi_memlint.records.review import RECORD
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.publishing import findings_in, is_blocking, publish, redacted

EXAMPLES = """
  pi-memlint share                 Review the handbook, and let git track it
  pi-memlint share --redact        First replace its secrets and personal data
  pi-memlint share .pi/memory      Everything in the store that may be shared
"""
_MOVES_SHOWN = 3
_QUESTION = "Publish this text to everyone who can read the repository? [y/N] "


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="what to share (default: the handbook)"
    )
    parser.add_argument("--yes", "-y", action="store_true", help="approve without being asked")
    parser.add_argument(
        "--redact", action="store_true", help="first replace secrets and personal data"
    )
    add_common(parser)


def execute(options: Namespace) -> int:
    with open_linter(options, options.files) as linter:
        linter.git("sharing")
        workspace = linter.open()
        chosen = chosen_for_sharing(linter, workspace)
        if refusals := _refusals(linter.run_on(workspace), chosen):
            console.tell(*refusals)
            return 1
        names = [file.path for file in chosen]
        draft = Draft(linter, workspace, tracked=names)
        draft = redacted(draft, names) if options.redact else draft
        outcomes = findings_in(draft, names)
        if blocking := list(filter(is_blocking, outcomes)):
            return _refuse(draft, blocking, is_redacted=options.redact)
        if not (options.yes or console.is_interactive()):
            raise UserError(
                "`share` asks before it publishes. Run it in a terminal, or pass --yes."
            )
        return _review(
            draft,
            [draft.workspace.files[name] for name in names],
            outcomes,
            options,
        )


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


def _refuse(draft: Draft, blocking: list[Outcome], *, is_redacted: bool) -> int:
    findings = draft.linter.findings(draft.workspace, blocking)
    console.show_report(Report([finding._replace(fix=None) for finding in findings], 1))
    if not is_redacted and any(outcome.rule == "secret" for outcome in blocking):
        console.tell("Not shared. Mend these first, or pass --redact to replace the secrets.")
    else:
        console.tell("Not shared. Mend these first.")
    return 1


def _review(
    draft: Draft, files: list[MemoryFile], outcomes: list[Outcome], options: Namespace
) -> int:
    has_news = share_screen.draw(draft, files, outcomes)
    publish(draft, files)
    console.tell(*_teammate_warning(draft, files))
    if not options.yes and has_news and console.ask(_QUESTION) not in ("y", "yes"):
        console.tell("Not shared; nothing was changed.")
        return 1
    subject = name_or_count(draft, files)
    said = f"Shared {subject}." if draft.changed() else f"Nothing in {subject} is new."
    to_stage = [*(file.path for file in files), RECORD]
    write_draft(draft, options, said, *staging_advice(draft, to_stage))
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
    return moves and [
        "Teammates may have a private file there, and `git pull` overwrites it without a word.",
        "Ask them to run this before they pull:",
        *moves,
        *([f"  (and likewise for any of the other {rest:,} that they have)"] if rest else []),
        "",
    ]
