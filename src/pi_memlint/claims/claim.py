"""The class from which each kind of claim derives, and how a file's claims are found."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, ClassVar, Final, NamedTuple, Self

from pi_memlint.history.code import Code, CodeFile
from pi_memlint.history.history import History
from pi_memlint.history.removals import STAGED
from pi_memlint.markdown.document import FoundClaim
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span

if TYPE_CHECKING:
    from pi_memlint.markdown.parser import Scan

KINDS: dict[str, type["Claim"]] = {}
"""Every subclass of `Claim` whose name has no leading underscore."""
GONE: Final = ""
"""The correction of a claim about something that no longer exists."""
UNSURE: Final = None
"""In place of a correction, where the code does not show that the note is wrong."""


class ClaimSpans(NamedTuple):
    """Where a note makes a claim: the name of something, and any value that it gives it."""

    name: Span
    value: Span = (0, 0)


class Refutation(NamedTuple):
    """What became of a claim that held when it was written, and holds no longer."""

    path: str
    """The file that bore it out."""
    correction: str
    """What the note should say instead. `GONE` if there is nothing."""
    commit: str | None = None
    """The commit that made it untrue: an id, `STAGED`, or None if that is not known."""
    day: str = ""
    is_weak: bool = False
    """Whether the note may have meant something else, which makes the finding info."""

    @property
    def is_staged(self) -> bool:
        return self.commit == STAGED

    @property
    def when(self) -> str:
        """The end of a message, such as " by 1a2b3c4 on 2026-03-01"."""
        if self.is_staged:
            return " by the staged changes"
        return f" by {self.commit[:7]} on {self.day}" if self.commit else ""


class Wording(NamedTuple):
    """What to tell of a refuted claim. Its text is masked later."""

    message: str
    span: Span
    """What the finding underlines."""
    advice: str = ""
    """By default: to correct, archive or renew the note."""
    replace: tuple[Span, str] | None = None
    """The part of the note that `fix --unsafe` replaces, and its new text."""
    is_slight: bool = False
    """Whether the note is off by too little to mislead, which makes the finding info."""


class Claim:
    """One thing that a note says about the repository.

    A kind sets `rule`, and writes `find`, `evidence`, `held_in` and `describe`. The rest have
    defaults. `judging.py` calls them in this order, and stops where the claim turns out fine:

    1. `find`, then `readings`: what is claimed.
    2. `may_fail`, then `still_holds_in` on today's `evidence`: is it untrue now?
    3. `refutation`, which calls `held_in` on the `evidence` of then, and `correction`: was it true?
    4. `trace`: which commit changed that?
    5. `is_redundant` and `describe`: what to say.
    """

    rule: ClassVar[str]
    """The id of the rule that reports it. Several kinds may share one."""
    is_about_a_word: ClassVar[bool] = False
    """Whether `evidence` asks for `code.files_with(self.name)`, so that it has to be searched."""
    reads_code: ClassVar[bool] = True
    """Whether it depends on the text of files, and so cannot be judged where a clone lacks one."""
    is_likely_only: ClassVar[bool] = False
    """Whether a refutation proves too little for a warning, and so is info."""
    needs_a_past: ClassVar[bool] = True
    """Whether it must have held when written. If not, `refutation` gets today's code twice."""

    def __init_subclass__(cls) -> None:
        if not cls.__name__.startswith("_"):
            KINDS[cls.__name__] = cls

    def __init__(self, file: MemoryFile, spans: ClaimSpans) -> None:
        self.file = file
        self.spans = spans
        self.start = spans.name[0]
        self.name = file.raw(spans.name)
        self.value = file.raw(spans.value)

    @classmethod
    def find(cls, scan: "Scan") -> Iterable[ClaimSpans]:
        """Where a text makes such claims. Examples, and what it says of the past, are dropped."""
        raise NotImplementedError

    def evidence(self, code: Code) -> list[str]:
        """The files that could bear it out. An earlier `code` has only those changed since."""
        raise NotImplementedError

    def held_in(self, file: CodeFile) -> bool:
        """Whether a file, as it was when the note was written, bears it out."""
        raise NotImplementedError

    def describe(self, refutation: Refutation) -> Wording:
        """What to tell the user."""
        raise NotImplementedError

    def still_holds_in(self, file: CodeFile) -> bool:
        """Whether a later version keeps it true enough, which may take less than `held_in`."""
        return self.held_in(file)

    def correction(self, then: CodeFile, now: list[CodeFile]) -> str | None:
        """What the note should say instead, or `GONE`, or `UNSURE` to have nothing reported.

        `then` is the file that bore it out, and `now` is today's evidence.
        """
        return GONE

    @property
    def statement(self) -> tuple[str, ...]:
        """All that its truth depends on, besides the code. The cache knows it by this."""
        return type(self).__name__, self.name, self.value

    @property
    def words_in_code(self) -> tuple[str, ...]:
        """What may have stood on the line of code that bore it out, the likeliest first."""
        return (self.name,)

    def readings(self) -> Iterable[Self]:
        """The claims to judge in its place. The first that is refuted is reported."""
        return [self]

    def may_fail(self, now: Code) -> bool:
        """Whether it is worth reading any file for."""
        return True

    def refutation(self, then: Code, now: Code) -> Refutation | None:
        """Given that it does not hold now: its refutation, if it held then."""
        for file in map(then.read, self.evidence(then)):
            if self.held_in(file):
                correction = self.correction(file, list(map(now.read, self.evidence(now))))
                return None if correction is UNSURE else Refutation(file.path, correction)
        return None

    @classmethod
    def trace(cls, refuted: Mapping[Self, Refutation], history: History) -> dict[Self, Refutation]:
        """The refutations, each with the commit that made its claim untrue."""
        assert history.codebase and history.causes
        before_staging = history.codebase.replaced_by_staging(
            {c.name for c in refuted if c.is_about_a_word}
        )
        staged = {
            claim: refutation._replace(commit=STAGED)
            for claim, refutation in refuted.items()
            if any(
                map(claim.still_holds_in, map(before_staging.read, claim.evidence(before_staging)))
            )
        }
        others = {claim: found for claim, found in refuted.items() if claim not in staged}
        ends = history.causes.last_commits_where(
            {claim: (claim.statement, found.path) for claim, found in others.items()},
            lambda claim, file: claim.still_holds_in(file),
        )
        for claim, end in ends.items():
            if end:
                commit, day = end
                others[claim] = others[claim]._replace(commit=commit, day=day)
        return staged | others

    def is_redundant(self, refutation: Refutation, refuted: Mapping[int, "Claim"]) -> bool:
        """Whether its finding would tell nothing new. `refuted` are its file's, by their starts."""
        return False


def claims_in(file: MemoryFile) -> list[Claim]:
    """A file's claims, in the order of its text."""
    return file.derived(_claims_in)


def datable_offsets(file: MemoryFile) -> list[int]:
    """Where a file has a claim or a loose end, for which it matters when the line was written."""
    loose_ends = (end.span[0] for end in file.document.loose_ends)
    return [*(claim.start for claim in claims_in(file)), *loose_ends]


def find_claims(scan: "Scan") -> list[FoundClaim]:
    """The claims of every kind that a text states as true today, in its order.

    Of those that start at one place, the kind that proves most comes first.
    """
    ranked = sorted(KINDS.values(), key=lambda kind: (kind.is_likely_only, not kind.needs_a_past))
    found = {
        (spans.name[0], rank, spans, kind.__name__)
        for rank, kind in enumerate(ranked)
        for spans in kind.find(scan)
    }
    is_current = cache(scan.tense.is_current)
    return [(kind, *spans) for _, _, spans, kind in sorted(found) if is_current(spans.name)]


def _claims_in(file: MemoryFile) -> list[Claim]:
    found = file.document.claims
    return [KINDS[kind](file, ClaimSpans(name, value)) for kind, name, value in found]
