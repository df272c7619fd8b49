"""`Linter`: the way in for programs, and for the commands that only read."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Literal, TypeVar

from pi_memlint import catalog, paths
from pi_memlint.engine import checks
from pi_memlint.engine.core import Engine, Revision, Target
from pi_memlint.engine.runner import Selection
from pi_memlint.errors import Error, UserError, cause_of
from pi_memlint.location import locate_folder
from pi_memlint.model import Report
from pi_memlint.redaction import Redactor

if TYPE_CHECKING:
    from pi_memlint.review.listing import ReviewItem
    from pi_memlint.status import Status

T = TypeVar("T")


class EngineLinter:
    """The calls of `Linter` on a given engine. Commands and the guard set up their own."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def check(
        self,
        staged: bool = False,
        since: str | None = None,
        *,
        ref: str | None = None,
        proposed: Mapping[str, str | bytes] | None = None,
        select: Iterable[str] = (),
        ignore: Iterable[str] = (),
        baseline: bool = True,
        fail_on: Literal["error", "warning", "never"] | None = None,
        edits: bool = True,
    ) -> Report:
        """Check the working tree, the commit being made (`staged`), or the commit `ref`.

        `since` leaves out the warnings and infos that the merge base with that revision had.
        `proposed` gives the content of files that are not saved yet, by their paths as findings
        give them, and the report is then on those alone. `edits=False` spares working out the
        findings' edits. The other arguments are the options of the command.
        """

        def checked() -> Report:
            if bool(staged) + sum(given is not None for given in (since, ref, proposed)) > 1:
                raise UserError("`staged`, `since`, `ref` and `proposed` cannot be combined.")
            if fail_on not in ("error", "warning", "never", None):
                raise UserError("`fail_on` should be error, warning or never.")
            selection = Selection(_rules(select), _rules(ignore), baseline, fail_on)
            if proposed is not None and not proposed:
                return Report((), 0)
            target: Target = "staged" if staged else "working" if ref is None else Revision(ref)
            files = {self._inside(p): _as_bytes(text) for p, text in (proposed or {}).items()}
            return checks.check(
                self._engine, target, selection, files, since=since, with_edits=edits
            )

        return self._answer(checked)

    def review(self, all: bool = False, *, baseline: bool = True) -> tuple["ReviewItem", ...]:
        """The entries in doubt, the most doubtful first. `all` adds each that has no verdict."""
        # The commit hook loads this module too, and needs neither these nor `status`.
        from pi_memlint.review.listing import review_items
        from pi_memlint.review.queue import build_queue

        def queued() -> tuple["ReviewItem", ...]:
            engine, workspace = self._engine, self._engine.open()
            queue = build_queue(engine, workspace, baseline, everything=all)
            return tuple(review_items(queue, engine.run_on(workspace)))

        return self._answer(queued)

    def status(self) -> "Status":
        """Each store with its files, ages and budgets, and whether the hooks and guards run."""
        from pi_memlint.status import status_of

        return self._answer(lambda: status_of(self._engine))

    def _answer(self, work: Callable[[], T]) -> T:
        self._engine.redactor.forget()
        with self._engine:
            return _or_error(work, self._engine.redactor)

    def _inside(self, written: str) -> str:
        """The path of a proposed file, as the engine spells it."""
        location = self._engine.location
        if (path := location.path_of(os.fspath(written))) is None:
            raise UserError(f"`{written}` is outside the project.")
        if os.path.isdir(os.path.join(location.root, paths.to_native(path))):
            raise UserError(f"`{written}` is a folder, and only a file can be proposed.")
        return path


class Linter(EngineLinter):
    """Checks the memory of the project around the folder `root`.

    Each call answers as the command of its name would there, and reads again only what has changed
    since the last. It prints nothing, writes only the cache and the record of when lines were first
    seen, and raises `Error` where the command exits with 2. Use it from one thread at a time.
    """

    def __init__(self, root: str | os.PathLike[str] = ".") -> None:
        location = _or_error(lambda: locate_folder(os.fspath(root)), Redactor())
        super().__init__(Engine(location, stores_copies=False))


def _or_error(work: Callable[[], T], redactor: Redactor) -> T:
    """The result of the work. Any failure is raised as a masked `Error`."""
    try:
        return work()
    except Exception as failure:
        cause, frames = cause_of(failure), failure.__traceback__
    # Raised out here, it does not carry the original, whose text may hold a secret.
    raise Error(redactor.mask_failure(cause)).with_traceback(frames)


def _rules(given: Iterable[str]) -> list[str]:
    """The ids of known rules. One may be given by itself."""
    rules = [given] if isinstance(given, str) else list(map(str, given))
    catalog.require_known(rules)
    return rules


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content
