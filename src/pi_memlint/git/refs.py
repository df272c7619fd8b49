"""The branches and release tags that entries can be bound to."""

from fnmatch import fnmatchcase
from functools import cached_property

from pi_memlint import paths
from pi_memlint.git.repository import Repository
from pi_memlint.patterns import pattern

_RELEASE_TAG = pattern(r"(?:release[-/])?(?:[vV](\d{1,9}(?:\.\d{1,9})*)|(\d{1,9}(?:\.\d{1,9})+))")
_CALENDAR_VERSIONS = 1000


class Refs:
    """Tells whether a branch is gone, and whether a version has been passed."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._names = paths.nfc(repository.output("for-each-ref", "--format=%(refname)")).split(
            "\n"
        )

    def is_branch_gone(self, branch: str) -> bool:
        """Whether no local or remote branch has this name. False where this clone cannot know."""
        wanted = paths.nfc(branch).removeprefix("refs/heads/")
        exists = any(name == wanted or fnmatchcase(name, wanted) for name in self._branches)
        return not exists and self._sees_every_branch

    def release_past(self, version: str) -> str | None:
        """The first release after `version`, which holds through all that it is a prefix of."""
        bound = _numbers(version)
        later = [
            (numbers, tag)
            for numbers, tag in self._releases
            if numbers[: len(bound)] > bound
            and (numbers[0] >= _CALENDAR_VERSIONS) == (bound[0] >= _CALENDAR_VERSIONS)
        ]
        return min(later)[1] if later else None

    def _below(self, prefix: str) -> list[str]:
        return [name.removeprefix(prefix) for name in self._names if name.startswith(prefix)]

    @cached_property
    def _branches(self) -> set[str]:
        remote = self._below("refs/remotes/")
        return {*self._below("refs/heads/"), *remote, *(name.partition("/")[2] for name in remote)}

    @cached_property
    def _releases(self) -> list[tuple[tuple[int, ...], str]]:
        tags = filter(None, map(_RELEASE_TAG.fullmatch, self._below("refs/tags/")))
        return [(_numbers(tag[1] or tag[2]), tag[0]) for tag in tags]

    @cached_property
    def _sees_every_branch(self) -> bool:
        if self._repository.shallow or self._repository.head is None:
            return False
        fetched = self._repository.output("config", "--get-regexp", r"^remote\..*\.fetch$")
        return not fetched or "refs/heads/*" in fetched or "refs/*" in fetched


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))
