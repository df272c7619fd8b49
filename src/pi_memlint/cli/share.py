"""`pi-memlint share`."""

from argparse import ArgumentParser, Namespace

from pi_memlint import paths
from pi_memlint.cli import console, screens
from pi_memlint.cli.check import publish as print_report
from pi_memlint.cli.options import add_common, open_session
from pi_memlint.cli.targets import chosen_for_sharing
from pi_memlint.cli.writing import commit_draft, staging_advice, tell_masked
from pi_memlint.engine.masking import Masker
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.engine.session import Session
from pi_memlint.errors import UserError
from pi_memlint.memory.files import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Report
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.publishing import findings_in, is_blocking, publish, redacted
from pi_memlint.sharing.parts import parts_of
from pi_memlint.sharing.record import RECORD, Record
from pi_memlint.text import plural

EXAMPLES = """
  pi-memlint share                 Review the handbook, and let git track it
  pi-memlint share --redact        First replace its secrets and personal data
  pi-memlint share .pi/memory      Everything in the store that may be shared
"""
_FINDINGS_SHOWN = 20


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
    kinds = ((file, file.layout.never_shared(file.place)) for file in files)
    refusals = [
        f"Not shared: {workspace.shown(f.path)} is {kind}, which git must never track."
        for f, kind in kinds
        if kind
    ]
    return (
        refusals if files else ["Not shared: that folder holds only runtime files and local notes."]
    )


def _refuse(draft: Draft, blocking: list[Outcome], *, is_redacted: bool) -> int:
    findings = [
        f._replace(fix=None)
        for f in Masker(draft.workspace, draft.base.files.values()).findings(blocking)
    ]
    print_report(Report(findings, 1))
    can_redact = not is_redacted and any(outcome.rule == "secret" for outcome in blocking)
    console.tell(
        "Not shared. Mend these first"
        + (", or pass --redact to replace the secrets." if can_redact else ".")
    )
    return 1


def _review(
    session: Session, draft: Draft, files: list[MemoryFile], outcomes: list[Outcome], *, ask: bool
) -> int:
    record = Record(draft.base)
    is_new = [_show(draft, record, file, outcomes) for file in files]
    warnings = [line for file in files for line in _teammate_warning(draft.base, file)]
    publish(draft, files)
    tell_masked(draft, *warnings)
    subject = (
        draft.workspace.shown(files[0].path) if len(files) == 1 else plural(len(files), "file")
    )
    if (
        ask
        and any(is_new)
        and screens.ask("Publish this text to everyone who can read the repository? [y/N] ")
        not in ("y", "yes")
    ):
        console.tell("Not shared; nothing was changed.")
        return 1
    said = (
        f"Shared {subject}."
        if draft.changed()
        else f"Nothing in {subject} is new since its last review."
    )
    commit_draft(
        session,
        draft,
        "share",
        said,
        *staging_advice(draft, [*(file.path for file in files), RECORD]),
    )
    return 0


def _show(draft: Draft, record: Record, file: MemoryFile, outcomes: list[Outcome]) -> bool:
    """Draw what would be published, and say whether there is anything to approve."""
    screen, masker = screens.screen(), Masker(draft.workspace, draft.base.files.values())
    parts, is_first = record.unreviewed(file), file.path not in record
    is_redacted = file.path in draft.files
    if not (parts or is_first or is_redacted or draft.base.view.is_hidden_from_git(file.path)):
        return False
    screen.rule(
        screens.plain(masker.path(file.path), "bold"), align="left", characters="-", style="dim"
    )
    screen.print(
        screens.plain(
            _scope(file, len(parts), is_first=is_first)
            + " Secrets and personal data are redacted." * is_redacted
        )
    )
    if parts:
        screen.print("", screens.listing(file, masker, (part.span for part in parts)))
    findings = masker.findings(outcome for outcome in outcomes if outcome.problem.path == file.path)
    findings.sort(
        key=lambda finding: (
            finding.rule not in ("secret", "personal-data", "prompt-injection", "raw-transcript")
        )
    )
    screen.print(
        "\n"
        + (
            f"Found in it: {plural(len(findings), 'finding')}."
            if findings
            else "The rules found nothing in it."
        )
    )
    for finding in findings[:_FINDINGS_SHOWN]:
        screen.print(" ", screens.finding_line(finding))
    if len(findings) > _FINDINGS_SHOWN:
        screen.print(
            f"  and {len(findings) - _FINDINGS_SHOWN:,} more; `pi-memlint check` shows them."
        )
    screen.print()
    return True


def _scope(file: MemoryFile, unreviewed: int, *, is_first: bool) -> str:
    if file.source is None:
        return "This is not a text file, so its content cannot be shown or checked."
    if is_first:
        entries = f" ({plural(len(file.entries), 'entry', 'entries')})" if file.entries else ""
        return f"First review: all of this will be published{entries}."
    parts = plural(len(parts_of(file)), "part")
    return f"New or changed since the last review: {unreviewed:,} of {parts}."


def _teammate_warning(workspace: Workspace, file: MemoryFile) -> list[str]:
    layout = file.layout
    if file.path in workspace.view.tracked or file.place not in (layout.handbook, layout.summary):
        return []
    own, kept = (
        workspace.argument(file.path),
        f"{layout.local}/my-{paths.name_of(file.path).lower()}",
    )
    return [
        "Teammates have a private file at this path, and `git pull` overwrites it without a word.",
        "Ask them to run this before they pull:",
        f"  mkdir -p {workspace.argument(layout.local)} && mv -n {own} {workspace.argument(kept)}",
        "",
    ]
