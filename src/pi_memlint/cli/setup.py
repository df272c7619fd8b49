"""The `init` command."""

from argparse import ArgumentParser, Namespace
from functools import partial

from pi_memlint.cli import console
from pi_memlint.cli.options import add_common, add_examples, open_engine
from pi_memlint.cli.writing import mention_backup, staging_advice
from pi_memlint.config.settings import Settings
from pi_memlint.engine.core import Engine
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.errors import UserError
from pi_memlint.git.revisions import note_addresses
from pi_memlint.hooks import agents as guards
from pi_memlint.hooks import merge_driver
from pi_memlint.hooks.installing import activate, draft_hooks, draft_removal
from pi_memlint.hooks.managers import manager_to_use
from pi_memlint.hooks.pre_commit import Pin
from pi_memlint.hooks.stages import forget_path
from pi_memlint.memory.workspace import Workspace
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.fixing import Fixed, fix_all
from pi_memlint.repair.publishing import ATTRIBUTES, name_merge_driver
from pi_memlint.repair.writer import DiskWriter
from pi_memlint.stores.search import Places
from pi_memlint.text import plural
from pi_memlint.views.view import working_tree


def configure_init(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--hook", choices=("pre-commit", "git", "none"), help="how to install the hooks"
    )
    parser.add_argument(
        "--repo", metavar="URL", help="have pre-commit install from this repository"
    )
    parser.add_argument("--rev", metavar="REV", help="the tag or commit to pin, with --repo")
    parser.add_argument(
        "--agent", action="append", default=[], choices=guards.AGENTS, help="install its guard too"
    )
    parser.add_argument("--remove", action="store_true", help="take out the hooks")
    add_common(parser)
    add_examples(
        parser,
        """
        pi-memlint init              Through husky, lefthook or pre-commit if in use
        pi-memlint init --hook git   Not through pre-commit
        pi-memlint init --agent pi   Also guard memory inside Pi, in all your projects
        pi-memlint init --remove     Take the hooks out again; with --agent, that guard too
        pi-memlint init --remove --agent pi --hook none   Take out only the guard
        pi-memlint init --repo URL --rev REV
        """,
    )


def run_init(options: Namespace) -> int:
    pin = _pin(options)
    with open_engine(options) as engine:
        writer = DiskWriter(engine, options.command_line)
        said = _guards(engine, writer, options.agent, remove=options.remove)
        if engine.repository or not options.agent:
            if not options.remove:
                said += _install(engine, writer, options.hook, pin)
            elif options.hook != "none":
                said += _remove(engine, writer)
        console.tell(*said)
        mention_backup(writer)
    return 0


def _guards(engine: Engine, writer: DiskWriter, agents: list[str], *, remove: bool) -> list[str]:
    """Install or remove the guards. They are the user's, so no project has to be readable."""
    view = working_tree(engine.location.root, engine.repository)
    draft = Draft(engine, engine.load(view, Settings({}), Places()))
    said = [(guards.remove if remove else guards.install)(draft, agent) for agent in agents]
    writer.write(draft, keeps_copies=False)
    return said


def _install(engine: Engine, writer: DiskWriter, hook: str | None, pin: Pin | None) -> list[str]:
    repository, workspace = engine.git("`init`"), engine.open()
    fixed = fix_all(Draft(engine, workspace), partial(_missing_rules, engine), unsafe=False)
    draft, said = fixed.draft, [_ignore_rules(fixed), *_undecided(fixed.draft)]
    manager = manager_to_use(repository, workspace.view, "pre-commit" if pin else hook)
    if hook == "git" and manager != "git":
        said.append(f"{manager} would replace git's own hooks, so ours go into its files.")
    if hook != "none":
        said += draft_hooks(draft, repository, manager, pin)
    said += _name_merge_driver(draft)
    writer.write(draft)
    merge_driver.register(repository)
    if hook != "none":
        said += activate(draft, repository, manager, writer)
        note_addresses(repository, engine.state_folder)
    return [*said, *staging_advice(draft), *_offer_baseline(draft)]


def _remove(engine: Engine, writer: DiskWriter) -> list[str]:
    repository, draft = engine.git("`init`"), Draft(engine, engine.open())
    said = draft_removal(draft, repository) or ["No hook of pi-memlint's is installed."]
    writer.write(draft)
    said += merge_driver.unregister(repository)
    forget_path(repository)
    return [*said, "The ignore rules stay.", *staging_advice(draft)]


def _name_merge_driver(draft: Draft) -> list[str]:
    """Name the driver for what is shared already."""
    is_open, record = draft.workspace.settings.sharing == "open", draft.run.record
    files = (file for file in draft.workspace.files.values() if file.store and file.tracked)
    if shared := [file for file in files if is_open or record.covers(file)]:
        name_merge_driver(draft, shared)
    return (
        [f"Named the merge driver for shared memory in {ATTRIBUTES}."]
        if ATTRIBUTES in draft.changed()
        else []
    )


def _pin(options: Namespace) -> Pin | None:
    if bool(options.repo) != bool(options.rev):
        raise UserError("--repo and --rev go together: pre-commit pins a repository to a revision.")
    if options.repo and options.hook in ("git", "none"):
        raise UserError("--repo and --rev are for --hook pre-commit.")
    return (options.repo, options.rev) if options.repo else None


def _missing_rules(engine: Engine, workspace: Workspace) -> list[Outcome]:
    """The missing ignore rules, that of a handbook which an early `git add -A` staged included."""
    staged = engine.git("`init`").staged
    view = workspace.view.with_changes({})
    view.tracked = view.tracked.without(change.path for change in staged if change.status == "A")
    return engine.find_by(engine.reopen(workspace, view), ["ignore-missing"])


def _ignore_rules(fixed: Fixed) -> str:
    if added := fixed.counts.total():
        return f"Added {plural(added, 'ignore rule')} to {', '.join(fixed.draft.changed())}."
    if not fixed.draft.base.stores:
        return "There is no memory here yet, so no ignore rule is needed."
    return "No ignore rule could be added." if fixed.remaining else "No ignore rule is missing."


def _undecided(draft: Draft) -> list[str]:
    """Advice on the handbooks that are neither ignored nor shared, which `git add` would take."""
    view, run = draft.workspace.view, draft.run
    return [
        f"Git does not ignore {run.shown(file.path)}: `pi-memlint share` or `unshare` it."
        for file in draft.workspace.files.values()
        if file.is_personal and run.settings.sharing == "reviewed"
        if not (file.tracked or view.is_ignored(file.path) or run.record.covers(file))
    ]


def _offer_baseline(draft: Draft) -> list[str]:
    errors = sum(outcome.severity == "error" for outcome in draft.engine.find(draft.workspace))
    if not errors:
        return []
    return [
        f"Memory has {plural(errors, 'error')} today; `pi-memlint` shows the details.",
        "To mend them later, run `pi-memlint baseline`: then only new findings are reported.",
    ]
