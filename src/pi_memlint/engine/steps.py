"""What the judges of a commit and of a push need of the linter that calls them."""

from collections.abc import Callable, Collection
from typing import Protocol

from pi_memlint.config.settings import Settings
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.memory.workspace import Workspace
from pi_memlint.rules.scopes import Run
from pi_memlint.views.view import View


class Steps(Protocol):
    def settings_of(self, view: View) -> Settings: ...

    def load(self, view: View, settings: Settings, folders: Collection[str]) -> Workspace: ...

    def reopen(self, earlier: Workspace, view: View) -> Workspace: ...

    def run_on(self, workspace: Workspace) -> Run: ...

    def find_by(self, workspace: Workspace, rules: Collection[str]) -> list[Outcome]: ...

    def unaccepted(
        self, workspace: Workspace, outcomes: list[Outcome], former: Callable[[str], str] = str
    ) -> list[Outcome]: ...
