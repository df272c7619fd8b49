"""Opts files in to git, and out again."""

from collections.abc import Collection, Sequence

from pi_memlint import paths
from pi_memlint.edits.ignore_files import append_rules, read_text, rule_for
from pi_memlint.engine.core import Engine
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.engine.runner import Selection
from pi_memlint.markdown.document import Entry
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.records.format1 import parts_of
from pi_memlint.records.review import RECORD, Record
from pi_memlint.repair.archiving import move_entries, move_file
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.fixing import fix_all
from pi_memlint.repair.visibility import expose, hide

ATTRIBUTES = ".gitattributes"
DRIVER = "pi-memlint"
_UNION_MERGE = f"{RECORD} merge=union"
"""Two branches that each add lines to the record then merge without a conflict."""
_BLOCKING = ("secret", "hidden-characters", "merge-conflict", "unreadable-file")
_SETTLED_BY_SHARING = ("unreviewed-share", "private-file-tracked", "ignore-missing")


def findings_in(draft: Draft, files: Collection[str]) -> list[Outcome]:
    """What a reviewer should see. The blocking rules run whatever the configuration says."""
    workspace = draft.workspace
    rules = {*Selection(ignore=_SETTLED_BY_SHARING).rules(workspace.settings), *_BLOCKING}
    return draft.engine.unaccepted(workspace, _found_in(draft.engine, workspace, files, rules))


def is_blocking(outcome: Outcome) -> bool:
    return outcome.rule in _BLOCKING and (
        outcome.problem.severity is None or outcome.rule == "unreadable-file"
    )


def redacted(draft: Draft, files: Collection[str]) -> Draft:
    def find(workspace: Workspace) -> list[Outcome]:
        found = _found_in(draft.engine, workspace, files, ("secret", "personal-data"))
        return [outcome for outcome in found if outcome.problem.span]

    return fix_all(draft, find, unsafe=True).draft


def _found_in(
    engine: Engine, workspace: Workspace, files: Collection[str], rules: Collection[str]
) -> list[Outcome]:
    wanted = set(files)
    return [found for found in engine.find_by(workspace, rules) if found.problem.path in wanted]


def publish(draft: Draft, files: Sequence[MemoryFile]) -> None:
    """Record the files as reviewed, exactly as they stand in the draft, and un-ignore them."""
    record = Record(draft.workspace.view)
    for file in files:
        record.approve(file, parts_of(file))
    draft.save_record(record)
    expose(draft, {file.path: file.layout for file in files})
    name_merge_driver(draft, files)
    hidden = filter(draft.workspace.view.is_hidden_from_git, (RECORD, ATTRIBUTES))
    expose(draft, dict.fromkeys(hidden, files[0].layout))


def name_merge_driver(draft: Draft, files: Sequence[MemoryFile]) -> None:
    """Have git merge these files note by note, and with them what records that they are shared.

    One line covers a whole store, so that two people who each share a file both write the same.
    """
    view, patterns = draft.workspace.view, []
    for file in (file for file in files if file.store and paths.is_markdown(file.path)):
        assert file.store
        is_inside = paths.is_within(file.path, file.store.folder)
        patterns.append(
            _pattern(file.store.folder) + "/**/*.md" if is_inside else _pattern(file.path)
        )
        rule = view.ignores.rule(file.path) if view.ignores else None
        patterns += (
            [_pattern(rule.source)] if rule and not (rule.ignores or rule.is_personal) else []
        )
    lines = [_UNION_MERGE, *(f"{pattern} merge={DRIVER}" for pattern in dict.fromkeys(patterns))]
    known = set(map(str.strip, read_text(view, ATTRIBUTES).split("\n")))
    if missing := [line for line in lines if line not in known]:
        draft.apply([append_rules(view, ATTRIBUTES, *missing)])


def _pattern(path: str) -> str:
    """A pattern for exactly this path. In `.gitattributes`, a space would end it."""
    return rule_for(ATTRIBUTES, path).replace("\\ ", " ").replace(" ", "[[:space:]]")


def hold_back(draft: Draft, file: MemoryFile, entries: Sequence[Entry]) -> str:
    """Move entries to `local/`, where their owner's agent still finds them. Says where to."""
    entries = with_their_sections(file, entries)
    if file.is_one_note:
        target = move_file(draft, file, "")
    else:
        target = move_entries(draft, file, entries, "", "")
    titles = ", ".join(f'"{file.title(entry)}"' for entry in entries[:3])
    more = f" and {len(entries) - 3} more" if entries[3:] else ""
    return f"Held back {titles}{more}, in {draft.run.shown(target)}."


def with_their_sections(file: MemoryFile, entries: Sequence[Entry]) -> list[Entry]:
    """These entries, and each `###` with no fields that follows one: it may be that note's own."""
    wanted, found = set(entries), list[Entry]()
    for previous, entry in zip([None, *file.entries], file.entries, strict=False):
        goes_on = entry.dialect == "piagent" and not entry.fields and found[-1:] == [previous]
        if entry in wanted or goes_on:
            found.append(entry)
    return found


def withdraw(draft: Draft, files: Sequence[MemoryFile]) -> None:
    hide(draft, {file.path: file.layout for file in files})
    record = Record(draft.workspace.view)
    if shared := [file.path for file in files if file.path in record]:
        for path in shared:
            record.drop(path)
        draft.save_record(record)
