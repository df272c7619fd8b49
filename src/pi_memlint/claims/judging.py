"""Then against now: finds the claims that held when they were written, and hold no longer."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from pi_memlint.claims.claim import Claim, Refutation
from pi_memlint.history.code import LACKS_OLD_CODE, Code, Codebase
from pi_memlint.history.first_seen import Sighting
from pi_memlint.history.history import History
from pi_memlint.memory.file import MemoryFile
from pi_memlint.text import digest

Verification = Callable[[Claim], Sighting | None]
"""Gives the moment at which a reader last found a claim's note true, if one did."""
IsNew = Callable[[MemoryFile, int], bool]
"""Whether an agent has just written the line at an offset, perhaps from older code."""
_TODAY = "today"
"""Stands for today's code among commits."""
_Held = tuple[str, str, str | None, str, bool]
"""A refutation as the cache has it."""


def check_in_history(
    claims: Iterable[Claim], history: History, verification: Verification, is_new: IsNew
) -> dict[Claim, Refutation]:
    """Check each claim against today's code, and against the commit at which it was written.

    Gives the refuted ones in the order given, and only the first of those at one place.
    A claim on a line that `is_new` is also tried at some recent commits. Git calls are batched.
    """
    readings = readings_of(claims)
    if not readings or (codebase := history.require_codebase()) is None:
        return {}
    now = codebase.current(words_to_search(readings))
    failing = _untrue_now(readings, now, codebase)
    if not failing:
        return {}
    refuted: dict[Claim, Refutation] = {}
    with history.unless_missing(LACKS_OLD_CODE):
        written_at = _commits_to_try(failing, history, verification, is_new)
        refuted = _traced(_held_when_written(written_at, now, codebase, history), history)
    if codebase.reader.missing:
        history.note_missing(LACKS_OLD_CODE)
    if codebase.lacks_source:
        refuted = {claim: found for claim, found in refuted.items() if not claim.reads_code}
    first: dict[object, Claim] = {}
    for claim in filter(refuted.__contains__, readings):
        first.setdefault((claim.file, claim.start), claim)
    return {claim: refuted[claim] for claim in first.values()}


def readings_of(claims: Iterable[Claim]) -> list[Claim]:
    """The claims to judge. One that overlaps a secret is left alone, since it cannot be shown."""
    return [
        reading
        for claim in claims
        if not claim.file.secrets_within((claim.start, max(*claim.spans.name, *claim.spans.value)))
        for reading in claim.readings()
    ]


def words_to_search(claims: Iterable[Claim]) -> set[str]:
    """The words that the code has to be searched for, before these claims can be judged."""
    return {claim.name for claim in claims if claim.is_about_a_word}


def _untrue_now(claims: list[Claim], now: Code, codebase: Codebase) -> list[Claim]:
    """The claims that today's code does not bear out."""
    doubted = [claim for claim in claims if claim.may_fail(now)]
    alike = {claim.statement: claim for claim in doubted}
    holds = codebase.past.known_or_computed(
        {claim: _key("holds", claim, now) for claim in alike.values()},
        lambda asked: (any(map(c.still_holds_in, map(now.read, c.evidence(now)))) for c in asked),
        may_store=lambda _, answer: answer or not codebase.reader.missing,
    )
    return [claim for claim in doubted if not holds[alike[claim.statement]]]


def _held_when_written(
    written_at: Mapping[Claim, list[str]], now: Code, codebase: Codebase, history: History
) -> dict[Claim, Refutation]:
    """Those of the failing claims that held at a commit at which they may have been written."""

    def from_git(claims: list[Claim]) -> Iterator[_Held | None]:
        commits = {commit for claim in claims for commit in written_at[claim]}
        then = codebase.changed_since(commits - {_TODAY}, words_to_search(claims)) | {_TODAY: now}
        for claim in claims:
            attempts = (claim.refutation(then[commit], now) for commit in written_at[claim])
            yield next(((*found,) for found in attempts if found), None)
        if codebase.reader.missing:
            history.note_missing(LACKS_OLD_CODE)

    def may_store(claim: Claim, held: _Held | None) -> bool:
        path, correction = held[:2] if held else ("", "")
        return not (history.has_secret(path) or is_secret(claim, correction))

    def is_secret(claim: Claim, value: str) -> bool:
        """By itself, or by the name that it is given to. Such a value is not reported either."""
        return bool(value) and history.has_secret(f'{claim.name} = "{value}"')

    keys = {c: _key(f"held {written_at[c]} {codebase.memory_folders}", c, now) for c in written_at}
    answers = codebase.past.known_or_computed(keys, from_git, may_store)
    refuted = {claim: Refutation(*found) for claim, found in answers.items() if found}
    return {claim: r for claim, r in refuted.items() if not is_secret(claim, r.correction)}


def _commits_to_try(
    claims: Collection[Claim], history: History, verification: Verification, is_new: IsNew
) -> dict[Claim, list[str]]:
    """Where each claim may have been written or verified. If it needs no past, today or nowhere."""
    lines = {claim: (claim.file, claim.start) for claim in claims if claim.needs_a_past}
    commits = history.writing.commits_at_writing(lines)
    if not (history.has_all_refs or all(commits.values())):
        history.unknown.add("this clone is shallow")
    verified = {claim: seen for claim in lines if (seen := verification(claim))}
    is_settled = history.writing.is_verified_since_writing
    new = [claim for claim, place in lines.items() if is_new(*place) and not is_settled(*place)]
    recent = history.codebase.past.recent_samples() if new and history.codebase else []
    for claim, more in (
        *history.writing.commits_at_first_mention(lines).items(),
        *history.writing.commits_at_sighting(verified).items(),
        *((claim, recent) for claim in new),
    ):
        commits[claim] = list(dict.fromkeys([*commits[claim], *more]))
    return commits | {
        claim: [] if is_settled(claim.file, claim.start) else [_TODAY]
        for claim in claims
        if not claim.needs_a_past
    }


def _traced(refuted: Mapping[Claim, Refutation], history: History) -> dict[Claim, Refutation]:
    by_kind: dict[type[Claim], dict[Claim, Refutation]] = defaultdict(dict)
    for claim, refutation in refuted.items():
        by_kind[type(claim)][claim] = refutation
    return {c: r for kind, found in by_kind.items() for c, r in kind.trace(found, history).items()}


def _key(question: str, claim: Claim, now: Code) -> str:
    """The cache's name for an answer that depends on a claim, and on today's evidence for it."""
    evidence = (f"{path} {now.tree.object_id(path)}" for path in claim.evidence(now))
    return digest(question, repr(claim.statement), *evidence)
