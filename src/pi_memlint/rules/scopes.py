"""How a rule declares what it looks at: one file, one store, or the repository.

A rule is a generator of problems, named after its id. It runs again only when its subject has
changed, or something that it asked of the run. Several functions may share an id, each with a scope
of its own.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import date
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

from pi_memlint import catalog
from pi_memlint.claims.claim import Claim, Refutation
from pi_memlint.claims.judging import IsNew
from pi_memlint.config.settings import Settings
from pi_memlint.history.history import History
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import StoreContent, Workspace
from pi_memlint.model import Problem, Severity
from pi_memlint.records.kept_copies import KeptCopies
from pi_memlint.records.review import Record
from pi_memlint.records.verdicts import Verdicts
from pi_memlint.redaction import Redactor
from pi_memlint.stores.layout import Role
from pi_memlint.views.view import View


class Run:
    """What every rule may know besides its subject. No other memory is in it."""

    def __init__(
        self,
        view: View,
        settings: Settings,
        today: date,
        history: History,
        kept: KeptCopies,
        redactor: Redactor,
        display: Callable[[str], str],
        private_verdicts: str,
    ) -> None:
        self.view = view
        self.settings = settings
        self.today = today
        self.history = history
        self.kept = kept
        self.redactor = redactor
        self._display = display
        self._private_verdicts = private_verdicts
        self.ignores_comments_in: Collection[str] = ()
        """The files in which no pragma and no `ignore` comment counts."""
        self.is_new: IsNew = lambda _file, _offset: False
        self.since: str | None = None
        """The commit against which a branch is judged."""
        self.refuted: dict[MemoryFile, dict[Claim, Refutation]] = {}
        """The refuted claims of each file that `truth.judge_claims` has been given."""

    @cached_property
    def record(self) -> Record:
        return Record(self.view)

    @cached_property
    def verdicts(self) -> Verdicts:
        return Verdicts(self.view, self._private_verdicts, self.settings, self.today, self._display)

    def shown(self, path: str) -> str:
        """A path as reports spell it."""
        return self._display(self.redactor.mask(path))

    def argument(self, path: str, line: int | None = None) -> str:
        """A path as it is safely pasted into a shell, for the commands that messages suggest."""
        shown = self.shown(path) + (f":{line}" if line else "")
        is_plain = all(character.isalnum() or character in "_./:,@+=~-" for character in shown)
        quoted = shown if is_plain else "'" + shown.replace("'", "'\\''") + "'"
        return f"./{quoted}" if shown.startswith("-") else quoted

    def honours_pragmas(self, file: MemoryFile) -> bool:
        return self.settings.pragmas and file.path not in self.ignores_comments_in

    def lowered_for_another_agent(
        self, file: MemoryFile, rule: str, severity: Severity
    ) -> Severity | None:
        """`severity` in another agent's store, unless the configuration sets the rule's."""
        return severity if file.is_another_agents and rule not in self.settings.rules else None

    def last_saved(self, file: MemoryFile) -> date:
        """The day on which a file was last written, which is never after today."""
        return min(self.view.saved_on(file.path) or self.today, self.today)


Subject = TypeVar("Subject")
Check = Callable[[Subject, Run], Iterable[Problem]]
AskAhead = Callable[[Sequence[MemoryFile], Run], object]


class Rule(NamedTuple):
    """A function that finds problems, with its id and what it looks at."""

    id: str
    scope: Literal["file", "store", "repository"]
    check: Check[Any]
    takes: Callable[[Any], bool]
    ask_ahead: AskAhead | None = None


RULES: list[Rule] = []


def file_rule(
    *roles: Role, id: str = "", ask_ahead: AskAhead | None = None
) -> Callable[[Check[MemoryFile]], Check[MemoryFile]]:
    """Run on each readable file with one of these roles, unless its project has memory off.

    With no roles, run on every file. `ask_ahead` is told which files come next, so that it can put
    their questions to git in one batch.
    """

    def takes(file: MemoryFile) -> bool:
        return not roles or (file.role in roles and bool(file.source) and file.is_switched_on)

    return lambda check: _register(Rule(id, "file", check, takes, ask_ahead))


def store_rule(
    *, id: str = "", always: bool = False
) -> Callable[[Check[StoreContent]], Check[StoreContent]]:
    """Run on each store, unless its project has memory off; with `always`, even then."""
    return lambda check: _register(
        Rule(id, "store", check, lambda content: always or content.is_switched_on)
    )


def repository_rule(*, id: str = "") -> Callable[[Check[Workspace]], Check[Workspace]]:
    """Run once on all memory. It runs in every check, so it has to be quick."""
    return lambda check: _register(Rule(id, "repository", check, lambda _: True))


def _register(rule: Rule) -> Check[Any]:
    name = rule.id or rule.check.__name__.replace("_", "-")
    assert name in catalog.rule_ids(), f"the rule `{name}` cannot run without a page in rules/"
    RULES.append(rule._replace(id=name))
    return rule.check
