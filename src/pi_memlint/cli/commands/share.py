"""`pi-memlint share`."""

from argparse import ArgumentParser, Namespace

from pi_memlint import paths
from pi_memlint.cli import console, screens, share_screen
from pi_memlint.cli.options import add_common, open_session
from pi_memlint.cli.reporting import print_report
from pi_memlint.cli.targets import chosen_for_sharing
from pi_memlint.cli.writing import commit_draft, name_or_count, staging_advice, tell_masked
from pi_memlint.engine.masking import Masker
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.errors import UserError
from pi_memlint.linter import Session
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Report
from pi_memlint.records.review import RECORD
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.publishing import findings_in, is_blocking, publish, redacted

EXAMPLES = """
  pi-memlint share                 Review the handbook, and let git track it
  pi-memlint share --redact        First replace its secrets and personal data
  pi-memlint share .pi/memory      Everything in the store that may be shared
"""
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
    with open_session(options, options.files) as session:
        session.repository("sharing")
        workspace = session.working_tree()
        chosen = chosen_for_sharing(session, workspace)
        if refusals := _refusals(workspace, chosen):
            console.tell(*refusals)
            return 1
        names = [file.path for file in chosen]
        draft = Draft(session, workspace, tracked=names)
        draft = redacted(draft, names) if options.redact else draft
        outcomes = findings_in(draft.workspace, names)
        if blocking := list(filter(is_blocking, outcomes)):
            return _refuse(draft, blocking, is_redacted=options.redact)
        if not (options.yes or console.is_interactive()):
            raise UserError(
                "`share` asks before it publishes. Run it in a terminal, or pass --yes."
            )
        return _review(
            session,
            draft,
            [draft.workspace.files[name] for name in names],
            outcomes,
            ask=not options.yes,
        )


def _refusals(workspace: Workspace, files: list[MemoryFile]) -> list[str]:
    if workspace.settings.sharing == "private":
        return ['Not shared: the configuration says `sharing = "private"`.']
    if not files:
        return ["Not shared: that folder holds only runtime files and local notes."]
    return [
        f"Not shared: {workspace.shown(file.path)} is {kind}, which git must never track."
        for file in files
        if (kind := file.layout.never_shared(file.place))
    ]


def _refuse(draft: Draft, blocking: list[Outcome], *, is_redacted: bool) -> int:
    findings = Masker(draft.workspace, draft.base.files.values()).findings(blocking)
    print_report(Report([finding._replace(fix=None) for finding in findings], 1))
    if not is_redacted and any(outcome.rule == "secret" for outcome in blocking):
        console.tell("Not shared. Mend these first, or pass --redact to replace the secrets.")
    else:
        console.tell("Not shared. Mend these first.")
    return 1


def _review(
    session: Session, draft: Draft, files: list[MemoryFile], outcomes: list[Outcome], *, ask: bool
) -> int:
    has_news = share_screen.draw(draft, files, outcomes)
    publish(draft, files)
    tell_masked(draft, *(line for file in files for line in _teammate_warning(draft.base, file)))
    if ask and has_news and screens.ask(_QUESTION) not in ("y", "yes"):
        console.tell("Not shared; nothing was changed.")
        return 1
    subject = name_or_count(draft.base, files)
    said = f"Shared {subject}." if draft.changed() else f"Nothing in {subject} is new."
    to_stage = [*(file.path for file in files), RECORD]
    commit_draft(session, draft, "share", said, *staging_advice(draft, to_stage))
    return 0


def _teammate_warning(workspace: Workspace, file: MemoryFile) -> list[str]:
    layout = file.layout
    if file.path in workspace.view.tracked or file.place not in (layout.handbook, layout.summary):
        return []
    own = workspace.argument(file.path)
    kept = f"{layout.local}/my-{paths.name_of(file.path).lower()}"
    return [
        "Teammates have a private file at this path, and `git pull` overwrites it without a word.",
        "Ask them to run this before they pull:",
        f"  mkdir -p {workspace.argument(layout.local)} && mv -n {own} {workspace.argument(kept)}",
        "",
    ]
