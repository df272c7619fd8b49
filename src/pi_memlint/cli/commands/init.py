"""`pi-memlint init`."""

import shutil
from argparse import ArgumentParser, Namespace
from functools import partial

from pi_memlint.cli import console
from pi_memlint.cli.options import add_common, open_linter
from pi_memlint.cli.writing import mention_backup, staging_advice
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.errors import UserError
from pi_memlint.hooks import git_hooks
from pi_memlint.hooks.pre_commit_config import CONFIG, Pin, add_hooks
from pi_memlint.hooks.pre_commit_tool import install_stages
from pi_memlint.linter import Linter
from pi_memlint.memory.workspace import Workspace
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.fixing import Fixed, fix_all
from pi_memlint.repair.writer import DiskWriter
from pi_memlint.text import plural

EXAMPLES = """
  pi-memlint init              Through pre-commit if it is in use, else plain hooks
  pi-memlint init --hook git   Plain git hooks, or husky's
  pi-memlint init --repo URL --rev v0.1.0
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--hook", choices=("pre-commit", "git", "none"), help="how to install the hooks"
    )
    parser.add_argument(
        "--repo", metavar="URL", help="have pre-commit install from this repository"
    )
    parser.add_argument("--rev", metavar="REV", help="the tag or commit to pin, with --repo")
    add_common(parser)


def execute(options: Namespace) -> int:
    pin = _pin(options)
    with open_linter(options) as linter:
        repository, workspace = linter.git("`init`"), linter.open()
        fixed = fix_all(Draft(linter, workspace), partial(_missing_rules, linter), unsafe=False)
        draft, said = fixed.draft, [_ignore_rules(fixed)]
        has_own_hooks = bool(repository.output("config", "core.hooksPath"))
        uses_pre_commit = workspace.view.has(CONFIG) and not has_own_hooks
        hook = options.hook or ("pre-commit" if pin or uses_pre_commit else "git")
        if hook == "git":
            said += git_hooks.install(draft, repository)
        elif hook == "pre-commit":
            said.append(_configure_pre_commit(draft, pin))
        writer = DiskWriter(linter, "init")
        writer.write(draft.writes())
        if hook == "pre-commit":
            said.append(install_stages(repository, writer))
        if hook != "none" and not pin and not shutil.which("pi-memlint"):
            said.append("The hooks call `pi-memlint`, which is not on your PATH yet.")
        console.tell(*said, *staging_advice(draft), *_offer_baseline(draft))
        mention_backup(writer)
    return 0


def _pin(options: Namespace) -> Pin | None:
    if bool(options.repo) != bool(options.rev):
        raise UserError("--repo and --rev go together: pre-commit pins a repository to a revision.")
    if options.repo and options.hook in ("git", "none"):
        raise UserError("--repo and --rev are for --hook pre-commit.")
    return (options.repo, options.rev) if options.repo else None


def _missing_rules(linter: Linter, workspace: Workspace) -> list[Outcome]:
    """The missing ignore rules, that of a handbook which an early `git add -A` staged included."""
    staged = linter.git("`init`").staged
    view = workspace.view.with_changes({})
    view.tracked = view.tracked.without(change.path for change in staged if change.status == "A")
    return linter.find_by(linter.reopen(workspace, view), ["ignore-missing"])


def _ignore_rules(fixed: Fixed) -> str:
    if added := fixed.counts.total():
        return f"Added {plural(added, 'ignore rule')} to {', '.join(fixed.draft.changed())}."
    if not fixed.draft.base.stores:
        return "There is no memory here yet; it will be checked as soon as there is."
    return "No ignore rule could be added." if fixed.remaining else "No ignore rule is missing."


def _configure_pre_commit(draft: Draft, pin: Pin | None) -> str:
    edit = add_hooks(draft.source(CONFIG).text, pin)
    if edit is None:
        return f"{CONFIG} already has both hooks."
    draft.apply([edit])
    return f"Added the hooks to {CONFIG}."


def _offer_baseline(draft: Draft) -> list[str]:
    errors = sum(outcome.severity == "error" for outcome in draft.linter.find(draft.workspace))
    if not errors:
        return []
    return [
        f"Memory has {plural(errors, 'error')} today; `pi-memlint` shows the details.",
        "To mend them later, run `pi-memlint baseline`: then only new findings are reported.",
    ]
