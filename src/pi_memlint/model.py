"""The frozen values that pass between layers.

They are named tuples because importing `dataclasses` would cost the hook a sixth of its time.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple, Self, TypeVar

T = TypeVar("T")
Severity = Literal["error", "warning", "info"]
RANK: dict[str, int] = {"info": 0, "warning": 1, "error": 2, "never": 3}

Span = tuple[int, int]
"""Character offsets into a file's text; the end is exclusive."""

REDACTED = "[REDACTED_SECRET]"
REDACTED_IN_A_NAME = "redacted"


class Unchanging:
    """An object that never changes, and so keeps what is worked out from it while it lives."""

    def __init__(self) -> None:
        self._derived: dict[object, Any] = {}

    def derived(self, function: Callable[[Self], T]) -> T:
        """`function` of this object alone, worked out once."""
        if function not in self._derived:
            self._derived[function] = function(self)
        result: T = self._derived[function]
        return result


class Edit(NamedTuple):
    """Replace a span of a file's text. An absent file reads as empty."""

    path: str
    span: Span
    text: str


class Rename(NamedTuple):
    """Move a file. A fix that does so also gets the store's links to it mended."""

    path: str
    to: str


class Reencode(NamedTuple):
    """Save a file as UTF-8 without a byte order mark."""

    path: str


class Anonymise(NamedTuple):
    """Replace a personal value with a numbered mark such as `[REDACTED_IP_2]`."""

    path: str
    span: Span
    label: str


Change = Edit | Rename | Reencode | Anonymise


class Fix(NamedTuple):
    """A way to resolve a problem.

    `plan` is told whether unsafe changes are allowed. Only `fix` calls it, so it may be slow.
    """

    safe: bool
    plan: Callable[[bool], Sequence[Change]]


def safe_fix(*changes: Change) -> Fix:
    return Fix(True, lambda _: changes)


def unsafe_fix(*changes: Change) -> Fix:
    return Fix(False, lambda _: changes)


class Evidence(NamedTuple):
    """The file of code that bore a note out."""

    path: str
    words: tuple[str, ...]
    """What may have stood on the line that did, the likeliest first. Empty if no one line did."""


class Problem(NamedTuple):
    """What a rule yields. It is masked later, so text that has to be cut takes `file.quote`."""

    path: str
    message: str
    help: str
    span: Span | None = None
    """None for a problem with the whole file."""
    identity: str | Span | None = None
    """The content that a baseline knows it by. By default, the text in `span`."""
    severity: Severity | None = None
    """Set where this case differs from the rule's default."""
    fix: Fix | None = None
    members: Callable[[], Iterable["Problem"]] | None = None
    """The problems that it stands for, if they have one cause.

    Comments and baselines judge each.
    """
    follows: Sequence["Problem"] = ()
    """The problems without which it would be none. Accepting them all accepts it."""
    occurrence: int = 0
    """Its number among those with the same identity, where their order does not give it."""
    is_staged: bool = False
    """Whether the staged changes to the code cause it, so that the commit has to be told."""
    evidence: Evidence | None = None
    crowd: str = ""
    """What it shares with problems in other files. Over ten of a crowd are reported as one."""
    agent_help: str = ""
    """What to tell an agent instead of `help`, where that names a way to silence the finding."""

    def each(self) -> Iterable["Problem"]:
        """The problems that it stands for, or else itself."""
        return self.members() if self.members else [self]


def as_one(problems: Sequence[Problem]) -> Problem:
    """One problem for several with one cause.

    It stands where the first does, and has all their fixes.
    """
    if len(problems) == 1:
        return problems[0]
    fixes = [problem.fix for problem in problems if problem.fix]

    def plan(unsafe: bool) -> list[Change]:
        return [change for fix in fixes for change in fix.plan(unsafe)]

    fix = Fix(all(fix.safe for fix in fixes), plan) if fixes else None
    message = f"{problems[0].message} (and {len(problems) - 1:,} more like it)"
    is_staged = any(problem.is_staged for problem in problems)
    return problems[0]._replace(
        message=message, fix=fix, members=lambda: problems, is_staged=is_staged
    )


class Region(NamedTuple):
    """A place in a file. Lines and columns count from 1; the end column is exclusive."""

    line: int = 1
    column: int = 1
    end_line: int = 1
    end_column: int = 1


class Excerpt(NamedTuple):
    """A masked source line, cut into what stands before, under and after the caret."""

    before: str
    marked: str
    after: str


class TextEdit(NamedTuple):
    """Replace the text between two places of a file. They count as those of a finding do."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    text: str

    @property
    def region(self) -> Region:
        return Region(self.line, self.column, self.end_line, self.end_column)


class Related(NamedTuple):
    """The change in the code that caused a finding."""

    path: str
    line: int
    message: str


class Finding(NamedTuple):
    """A problem as it is reported, with every secret masked."""

    rule: str
    severity: Severity
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    message: str
    help: str
    fingerprint: str
    commit: str | None = None
    edits: tuple[TextEdit, ...] = ()
    fix: Literal["safe", "unsafe"] | None = None
    excerpt: Excerpt | None = None
    folded: bool = False
    """Not caused by the commit being made, so the text formats only count it."""
    related: tuple[Related, ...] = ()

    @property
    def fixable(self) -> bool:
        return self.fix is not None

    @property
    def region(self) -> Region:
        return Region(self.line, self.column, self.end_line, self.end_column)


class Summary(NamedTuple):
    """How many files were checked, and how many findings each severity has."""

    files: int
    errors: int
    warnings: int
    infos: int


class Report(NamedTuple):
    """The result of a check."""

    findings: tuple[Finding, ...]
    files: int
    notices: tuple[str, ...] = ()
    """What a reader should know about the run itself, such as what was left unsearched."""
    fail_on: str = "error"
    selected: tuple[str, ...] = ()
    """The rules whose info is spelled out: those that the user asked for by name."""

    @property
    def summary(self) -> Summary:
        counts = Counter(finding.severity for finding in self.findings)
        return Summary(self.files, counts["error"], counts["warning"], counts["info"])

    @property
    def passed(self) -> bool:
        """Whether the command would exit with 0."""
        return all(RANK[finding.severity] < RANK[self.fail_on] for finding in self.findings)
