"""The commits that lead to a view, and the one cache of answers about them."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from pi_memlint.cache import Cache
from pi_memlint.errors import UserError
from pi_memlint.git import log
from pi_memlint.git.log import Commit
from pi_memlint.git.repository import Repository
from pi_memlint.text import digest

Question = TypeVar("Question")
Answer = TypeVar("Answer")

_MOST_NEW_COMMITS = 100
"""After more, asking git again is as quick as looking through them."""


class Past:
    """The history up to the commit `tip`."""

    def __init__(self, repository: Repository, tip: str, cache: Cache) -> None:
        self.repository = repository
        self.tip = tip
        self._cache = cache
        self._commits_since: dict[str, list[Commit] | None] = {tip: []}

    @property
    def is_whole(self) -> bool:
        """Whether git has had all that was asked of it. A deeper fetch changes other answers."""
        return not (self.repository.shallow or self.repository.gaps)

    def log(
        self, *options: str, within: Collection[str] = (), with_changes: bool = True
    ) -> Iterator[Commit]:
        """The commits up to the tip that `git log` selects with these options, newest first."""
        return log.commits(self.repository, [*options, self.tip], within, with_changes=with_changes)

    def remembered(
        self,
        keys: Mapping[Question, object],
        compute: Callable[[list[Question]], Mapping[Question, Answer]],
        is_outdated_by: Callable[[Question, Answer | None, Commit], bool],
        may_store: Callable[[Answer], bool] = lambda _: True,
    ) -> dict[Question, Answer | None]:
        """The answer to each question, from the cache or else from one call of `compute`.

        A question's key holds all that its answer depends on besides history. An answer from an
        earlier tip is used only if the commits since are a straight line, and none of them outdates
        it. Answers are built-in data. A question that `compute` leaves out gets None.
        """
        names = {question: digest("past", repr(key)) for question, key in keys.items()}
        answers: dict[Question, Any] = {}
        for question, name in names.items():
            tip, answer = self._cache.recall(name) or (None, None)
            since = self._straight_line_from(tip) if tip else None
            if since is not None and not any(is_outdated_by(question, answer, c) for c in since):
                answers[question] = answer
                if since:
                    self._cache.store(name, (self.tip, answer))
        if unknown := [question for question in keys if question not in answers]:
            computed = compute(unknown)
            for question in unknown:
                answers[question] = answer = computed.get(question)
                if self.is_whole and (answer is None or may_store(answer)):
                    self._cache.store(names[question], (self.tip, answer))
        return answers

    def _straight_line_from(self, earlier: str) -> list[Commit] | None:
        """The commits after an earlier tip. None after a merge, a rebase or a switch."""
        if earlier not in self._commits_since:
            found: list[Commit] = []
            with suppress(UserError):  # The earlier tip may have been pruned.
                revisions = [self.tip, f"^{earlier}"]
                found = log.newest_commits(self.repository, revisions, _MOST_NEW_COMMITS)
            is_straight = all(len(commit.parents) == 1 for commit in found)
            reaches_it = found and found[-1].parents == [earlier]
            self._commits_since[earlier] = found if is_straight and reaches_it else None
        return None if self.repository.shallow else self._commits_since[earlier]
