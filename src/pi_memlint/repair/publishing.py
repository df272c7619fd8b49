"""Opts files in to git, and out again."""

from collections.abc import Collection, Sequence

from pi_memlint.edits.ignore_files import append_rules, ignore_text
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.engine.runner import Selection
from pi_memlint.linter import Linter
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.records.format1 import parts_of
from pi_memlint.records.review import RECORD, Record
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.fixing import fix_all
from pi_memlint.repair.visibility import expose, hide

ATTRIBUTES = ".gitattributes"
_UNION_MERGE = f"{RECORD} merge=union"
"""Two branches that each add lines to the record then merge without a conflict."""
_BLOCKING = ("secret", "hidden-characters", "merge-conflict", "unreadable-file")
_SETTLED_BY_SHARING = ("unreviewed-share", "private-file-tracked", "ignore-missing")


def findings_in(draft: Draft, files: Collection[str]) -> list[Outcome]:
    """What a reviewer should see. The blocking rules run whatever the configuration says."""
    workspace = draft.workspace
    rules = {*Selection(ignore=_SETTLED_BY_SHARING).rules(workspace.settings), *_BLOCKING}
    return draft.linter.unaccepted(workspace, _found_in(draft.linter, workspace, files, rules))


def is_blocking(outcome: Outcome) -> bool:
    return outcome.rule in _BLOCKING and (
        outcome.problem.severity is None or outcome.rule == "unreadable-file"
    )


def redacted(draft: Draft, files: Collection[str]) -> Draft:
    def find(workspace: Workspace) -> list[Outcome]:
        found = _found_in(draft.linter, workspace, files, ("secret", "personal-data"))
        return [outcome for outcome in found if outcome.problem.span]

    return fix_all(draft, find, unsafe=True).draft


def _found_in(
    linter: Linter, workspace: Workspace, files: Collection[str], rules: Collection[str]
) -> list[Outcome]:
    wanted = set(files)
    return [found for found in linter.find_by(workspace, rules) if found.problem.path in wanted]


def publish(draft: Draft, files: Sequence[MemoryFile]) -> None:
    """Record the files as reviewed, exactly as they stand in the draft, and un-ignore them."""
    record = Record(draft.workspace.view)
    for file in files:
        record.approve(file, parts_of(file))
    draft.save_record(record)
    view = draft.workspace.view
    if _UNION_MERGE not in ignore_text(view, ATTRIBUTES):
        draft.apply([append_rules(view, ATTRIBUTES, _UNION_MERGE)])
    expose(draft, {file.path: file.layout for file in files})
    hidden = filter(draft.workspace.view.is_hidden_from_git, (RECORD, ATTRIBUTES))
    expose(draft, dict.fromkeys(hidden, files[0].layout))


def withdraw(draft: Draft, files: Sequence[MemoryFile]) -> None:
    hide(draft, {file.path: file.layout for file in files})
    record = Record(draft.workspace.view)
    if shared := [file.path for file in files if file.path in record]:
        for path in shared:
            record.drop(path)
        draft.save_record(record)
