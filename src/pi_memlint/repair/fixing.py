"""Applies the fixes that findings offer, in passes, until none is left."""

from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.edits.indexes import mend_links, renumber
from pi_memlint.edits.planning import Marks, can_change
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.engine.suppressions import UNUSED_SUPPRESSION
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import Change, Edit, Rename, Span
from pi_memlint.repair.draft import Draft

_MAX_PASSES = 20
_STAGES = _RENAMES, _EDITS, _UNUSED_COMMENTS = range(3)


class RuleAndPath(NamedTuple):
    rule: str
    path: str


class Fixed(NamedTuple):
    """The result of applying all fixes."""

    draft: Draft
    counts: Counter[str]
    """How many findings of each rule were fixed."""
    remaining: list[Outcome]


def fix_all(draft: Draft, find: Callable[[Workspace], list[Outcome]], *, unsafe: bool) -> Fixed:
    """Apply every fix that `find` offers. One that leaves its finding in place is taken back."""
    outcomes, counts = find(draft.workspace), Counter[str]()
    futile: set[RuleAndPath] = set()
    marks = Marks(draft.workspace)
    for _ in range(_MAX_PASSES):
        fixes = ((_subject(outcome), outcome.problem.fix) for outcome in outcomes)
        plans = [
            (
                subject,
                with_links_mended(
                    draft.workspace, marks.fill_in(draft.workspace, fix.plan(unsafe))
                ),
            )
            for subject, fix in fixes
            if fix and (fix.safe or unsafe) and subject not in futile
        ]
        stages = ([plan for plan in plans if _stage(*plan) == stage] for stage in _STAGES)
        batches = (_Batch(draft.workspace, stage) for stage in stages)
        batch = next((batch for batch in batches if batch.changes), None)
        if batch is None:
            break
        trial = draft.fork()
        trial.apply(batch.changes)
        tidy_indexes(trial)
        after = find(trial.workspace)
        before, left = _fixable(outcomes), _fixable(after)
        if stuck := {subject for subject in batch.subjects if left[subject] >= before[subject]}:
            futile |= stuck
            continue
        for subject in batch.subjects:
            counts[subject.rule] += before[subject] - left[subject]
        draft, outcomes = trial, after
    return Fixed(draft, counts, outcomes)


def tidy_indexes(draft: Draft) -> None:
    indexes = (file for file in draft.workspace.with_role("index") if file.path in draft.files)
    if edits := [edit for index in indexes for edit in renumber(index)]:
        draft.apply(edits)


def with_links_mended(workspace: Workspace, changes: Sequence[Change]) -> list[Change]:
    renamed = [(workspace.files[c.path], c.to) for c in changes if isinstance(c, Rename)]
    links = (mend_links(workspace.store_with(f), f, paths.name_of(to)) for f, to in renamed)
    return [*changes, *(edit for edits in links for edit in edits)]


def can_rename(workspace: Workspace, rename: Rename) -> bool:
    view = workspace.view
    # A file that is ignored by its name would be exposed by another.
    is_as_visible = view.is_hidden_from_git(rename.path) == view.is_ignored(rename.to)
    return is_as_visible and not view.is_taken(rename.to)


def _stage(subject: RuleAndPath, changes: Sequence[Change]) -> int:
    """When a fix has its turn.

    Renames go first, or another fix might link to an old name. Unused comments go last: dating an
    entry can put its `ignore stale-entry` to use.
    """
    if any(isinstance(change, Rename) for change in changes):
        return _RENAMES
    return _UNUSED_COMMENTS if subject.rule == UNUSED_SUPPRESSION else _EDITS


def _fixable(outcomes: list[Outcome]) -> Counter[RuleAndPath]:
    return Counter(_subject(outcome) for outcome in outcomes if outcome.problem.fix)


def _subject(outcome: Outcome) -> RuleAndPath:
    return RuleAndPath(outcome.rule, outcome.problem.path)


class _Batch:
    """The fixes of one pass. One that collides with an earlier one waits for the next pass."""

    def __init__(
        self, workspace: Workspace, plans: Iterable[tuple[RuleAndPath, Sequence[Change]]]
    ) -> None:
        self.changes: dict[Change, None] = {}
        self.subjects: set[RuleAndPath] = set()
        self._workspace = workspace
        self._edited: dict[str, list[Span]] = defaultdict(list)
        self._renamed: set[str] = set()
        for subject, changes in plans:
            self._offer(subject, changes)

    def _offer(self, subject: RuleAndPath, changes: Sequence[Change]) -> None:
        new = [change for change in dict.fromkeys(changes) if change not in self.changes]
        if not changes or not all(map(self._is_possible, new)):
            return
        self.subjects.add(subject)
        for change in new:
            self.changes[change] = None
            if isinstance(change, Edit):
                insort(self._edited[change.path], change.span)
            elif isinstance(change, Rename):
                self._renamed |= {change.path, change.to.casefold()}

    def _is_possible(self, change: Change) -> bool:
        if not can_change(self._workspace, change):
            return False
        if isinstance(change, Rename):
            is_taken = not self._renamed.isdisjoint((change.path, change.to.casefold()))
            return not is_taken and can_rename(self._workspace, change)
        if not isinstance(change, Edit):
            return True
        (start, end), edited = change.span, self._edited[change.path]
        at = bisect_left(edited, change.span)
        return not any(start < e and s < end for s, e in edited[max(0, at - 1) : at + 1])
