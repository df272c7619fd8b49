"""The commits that lead to a view, and the one cache of answers about them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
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
_STEPS_BACK = (1, 2, 4, 8, 16, 32, 64)


class Past:
    """The history up to the commit `tip`."""

    def __init__(self, repository: Repository, tip: str, cache: Cache) -> None:
        self.repository = repository
        self.tip = tip
        self._cache = cache
        self._commits_since: dict[str, list[Commit] | None] = {tip: []}

    def log(
        self, *options: str, within: Collection[str] = (), with_changes: bool = True
    ) -> Iterator[Commit]:
        """The commits up to the tip that `git log` selects with these options, newest first."""
        return log.commits(self.repository, [*options, self.tip], within, with_changes=with_changes)

    def recent_samples(self) -> list[str]:
        """A few of the last commits of the main line, newest first and ever further apart."""
        if self.repository.promised_packs:
            return []  # A partial clone lacks their code.
        options = "--first-parent", f"--max-count={_STEPS_BACK[-1] + 1}"
        line = self.repository.output("rev-list", *options, self.tip, "--").split()
        return list(dict.fromkeys(line[min(steps, len(line) - 1)] for steps in _STEPS_BACK))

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
            tip, answer = self._recall(name) or (None, None)
            since = self._straight_line_from(tip) if tip else None
            if since is not None and not any(is_outdated_by(question, answer, c) for c in since):
                answers[question] = answer
                if since:
                    self._store(name, (self.tip, answer))
        if unknown := [question for question in keys if question not in answers]:
            computed = compute(unknown)
            for question in unknown:
                answers[question] = answer = computed.get(question)
                if not self.repository.shallow and (answer is None or may_store(answer)):
                    self._store(names[question], (self.tip, answer))
        return answers

    def known_or_computed(
        self,
        keys: Mapping[Question, str],
        compute: Callable[[list[Question]], Iterable[Answer]],
        may_store: Callable[[Question, Answer], bool],
    ) -> dict[Question, Answer]:
        """Answers that no new commit outdates, since their keys name the objects."""
        known = {question: self._recall(key) for question, key in keys.items()}
        answers = {question: found[0] for question, found in known.items() if found}
        if new := [question for question in keys if question not in answers]:
            for question, answer in zip(new, list(compute(new)), strict=True):
                answers[question] = answer
                if may_store(question, answer):
                    self._store(keys[question], [answer])  # In a list, since it may be None.
        return answers

    def _store(self, name: str, answer: object) -> None:
        """Keep an answer. One for which git lacked objects holds only until a fetch brings more."""
        gaps = sorted(self.repository.gaps)
        packs = self.repository.promised_packs if gaps else ""
        if packs or not gaps:
            self._cache.store(name, (answer, gaps, packs))

    def _recall(self, name: str) -> Any:
        answer, gaps, packs = self._cache.recall(name) or (None, (), "")
        if gaps and packs != self.repository.promised_packs:
            return None
        self.repository.gaps.update(gaps)
        return answer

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
