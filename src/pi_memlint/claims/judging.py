"""Then against now: finds the claims that held when they were written, and hold no longer."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from pi_memlint.claims.claim import Claim, Refutation
from pi_memlint.history.code import Code, Codebase
from pi_memlint.history.history import LACKS_OLD_CODE, History
from pi_memlint.text import digest


def check_in_history(claims: Iterable[Claim], history: History) -> dict[Claim, Refutation]:
    """Check each claim against today's code, and against the commit at which it was written.

    Gives the refuted ones, in the order given. Git calls are batched.
    """
    readings = readings_of(claims)
    if not readings or (codebase := history.require_codebase()) is None:
        return {}
    now = codebase.today(words_to_search(readings))
    failing = [c for c in readings if c.may_fail(now) and not _holds(c, now, codebase, history)]
    if not failing:
        return {}
    refuted: dict[Claim, Refutation] = {}
    with history.unless_missing(LACKS_OLD_CODE):
        refuted = _traced(_held_when_written(failing, now, codebase, history), history)
    if codebase.missing:
        history.note_missing(LACKS_OLD_CODE)
    if codebase.lacks_source:
        refuted = {claim: found for claim, found in refuted.items() if not claim.reads_code}
    first: dict[object, Claim] = {}
    for claim in filter(refuted.__contains__, readings):
        first.setdefault((claim.file, type(claim), claim.place), claim)
    return {claim: refuted[claim] for claim in first.values()}


def readings_of(claims: Iterable[Claim]) -> list[Claim]:
    """The claims to judge. One that overlaps a secret is left alone, since it cannot be shown."""
    return [
        reading
        for claim in claims
        if not claim.file.secrets_within((claim.start, max(*claim.place.name, *claim.place.value)))
        for reading in claim.readings()
    ]


def words_to_search(claims: Iterable[Claim]) -> set[str]:
    """The words that the code has to be searched for, before these claims can be judged."""
    return {claim.name for claim in claims if claim.is_about_a_word}


def _holds(claim: Claim, now: Code, codebase: Codebase, history: History) -> bool:
    """Whether today's code bears a claim out."""
    if not (evidence := claim.evidence(now)):
        return False
    key = _key("holds", claim, now)
    holds: bool | None = history.cache.recall(key)
    if holds is None:
        holds = any(map(claim.still_holds_in, map(now.read, evidence)))
        if holds or not codebase.missing:
            history.cache.store(key, holds)
    return holds


def _held_when_written(
    failing: Collection[Claim], now: Code, codebase: Codebase, history: History
) -> dict[Claim, Refutation]:
    """Those of the failing claims that held at a commit at which they may have been written."""
    written_at = history.commits_at_writing({claim: (claim.file, claim.start) for claim in failing})
    keys = {
        claim: _key(f"held {commits} {codebase.memory_folders}", claim, now)
        for claim, commits in written_at.items()
    }
    known = {claim: history.cache.recall(key) for claim, key in keys.items()}
    unknown = [claim for claim in failing if known[claim] is None]
    code_at = codebase.at(
        {c for claim in unknown for c in written_at[claim]}, words_to_search(unknown)
    )
    for claim in unknown:
        attempts = (claim.refutation(code_at[commit], now) for commit in written_at[claim])
        known[claim] = found = next(((r.path, r.correction) for r in attempts if r), ())
        if not (codebase.missing or (found and _tells_a_secret(claim, found, history))):
            history.cache.store(keys[claim], found)
    refuted = {claim: Refutation(*found) for claim, found in known.items() if found}
    return {c: r for c, r in refuted.items() if not _is_secret_value(c, r.correction, history)}


def _traced(refuted: Mapping[Claim, Refutation], history: History) -> dict[Claim, Refutation]:
    by_kind: dict[type[Claim], dict[Claim, Refutation]] = defaultdict(dict)
    for claim, refutation in refuted.items():
        by_kind[type(claim)][claim] = refutation
    return {c: r for kind, found in by_kind.items() for c, r in kind.trace(found, history).items()}


def _key(question: str, claim: Claim, now: Code) -> str:
    """The cache's name for an answer that depends on a claim, and on today's evidence for it."""
    evidence = (f"{path} {now.tree.object_id(path)}" for path in claim.evidence(now))
    return digest(question, repr(claim.statement), *evidence)


def _tells_a_secret(claim: Claim, found: tuple[str, ...], history: History) -> bool:
    path, correction = found
    return history.has_secret(path) or _is_secret_value(claim, correction, history)


def _is_secret_value(claim: Claim, value: str, history: History) -> bool:
    """Whether a value from the code is a secret, by itself or by the name that it is given to."""
    return bool(value) and history.has_secret(f'{claim.name} = "{value}"')
