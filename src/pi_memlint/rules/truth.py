"""Reports the claims that held when they were written, and hold no longer.

Each kind in `claims/` names its rule, and this module makes one rule of each name.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from pi_memlint.claims.claim import KINDS, Claim, Refutation, claims_in
from pi_memlint.claims.judging import check_in_history
from pi_memlint.history.first_seen import Sighting
from pi_memlint.history.history import History
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.notes import Note
from pi_memlint.model import Edit, Evidence, Problem, Span, as_one, unsafe_fix
from pi_memlint.rules.scopes import Run, file_rule
from pi_memlint.stores.layout import BELIEVED
from pi_memlint.text import containing

TRUTH_RULES = tuple(dict.fromkeys(kind.rule for kind in KINDS.values()))

_MOST_NAMED = 8
_SHORT_ENTRY = 16
"""In lines. One dead name is no reason to archive a longer entry."""


def judge_claims(files: Sequence[MemoryFile], run: Run) -> None:
    """Put the claims of all the files to history at once, and keep the refuted with the run."""
    by_history: dict[History, list[Claim]] = defaultdict(list)
    for file in files:
        if file not in run.refuted:
            run.refuted[file] = {}
            if claims := claims_in(file):
                by_history[run.history.about(file)] += claims
    verification = partial(_verification, run)
    for history, claims in by_history.items():
        refuted = check_in_history(claims, history, verification, run.is_new)
        for claim, refutation in refuted.items():
            run.refuted[claim.file][claim] = refutation


def _verification(run: Run, claim: Claim) -> Sighting | None:
    """When a reader last found the claim's note true."""
    verdict = run.verdicts.on(Note.at(claim.file, claim.start))
    is_verified = verdict and verdict.is_sure
    return (
        Sighting("", verdict.time, verdict.day.toordinal(), False)
        if verdict and is_verified
        else None
    )


def _refuted_claims(rule: str, file: MemoryFile, run: Run) -> Iterator[Problem]:
    """One problem for each line on which claims of a rule are refuted.

    The dead names in a code block are one problem, and so are the repeats of a likely fault.
    """
    refuted = run.refuted[file]
    by_start = {claim.start: claim for claim in refuted}
    groups: dict[object, dict[Claim, Problem]] = defaultdict(dict)
    for claim, refutation in refuted.items():
        if claim.rule == rule and not claim.is_redundant(refutation, by_start):
            problem = _problem(claim, refutation, run)
            verdict = run.verdicts.on(Note.at(file, claim.start))
            if verdict and verdict.is_sure and verdict.has_seen(rule, file, problem.span or (0, 0)):
                continue
            place = _block_of(claim) or file.lines.number(claim.start)
            key = (
                problem.message
                if claim.is_likely_only or refutation.is_weak
                else (place, problem.severity)
            )
            groups[key][claim] = problem
    return map(_as_one, groups.values())


def _block_of(claim: Claim) -> Span | None:
    is_a_name = claim.rule == "dead-symbol"
    return containing(claim.file.document.code_blocks, claim.start) if is_a_name else None


def _as_one(problems: dict[Claim, Problem]) -> Problem:
    """One problem that names what else is untrue. In a code block, it reaches to the last."""
    (first, *others), joined = problems, as_one(list(problems.values()))
    names = dict.fromkeys(c.file.quote(c.spans.name) for c in others if c.name != first.name)
    if 0 < len(names) <= _MOST_NAMED:
        also = ", ".join(f"`{name}`" for name in names)
        joined = joined._replace(message=f"{problems[first].message} (also untrue: {also})")
    if others and _block_of(first):
        reach = first.start, others[-1].spans.name[1]
        joined = joined._replace(span=reach, identity=joined.span)
    return joined


def _problem(claim: Claim, refutation: Refutation, run: Run) -> Problem:
    wording, path, fix = claim.describe(refutation), claim.file.path, None
    if wording.replace:
        span, text = wording.replace
        fix = unsafe_fix(Edit(path, span, run.redactor.mask(text)))
    advice = wording.advice or _how_to_update(claim, run)
    evidence = Evidence(refutation.path, claim.words_in_code)
    is_info = (
        claim.is_likely_only or refutation.is_weak or wording.is_slight or claim.file.is_a_plan
    )
    return Problem(
        path,
        wording.message,
        advice,
        wording.span,
        severity="info" if is_info else None,
        fix=fix,
        is_staged=refutation.is_staged,
        evidence=evidence,
        agent_help=wording.advice or "Look it up in the code, and correct the line.",
    )


def _how_to_update(claim: Claim, run: Run) -> str:
    file = claim.file
    if (entry := file.entry_at(claim.start)) is None or file.role == "instructions":
        return "Correct or delete the line. To keep it as history, strike the text through."
    place = run.argument(file.path, file.lines.number(claim.start))
    is_short = file.text.count("\n", *entry.span) < _SHORT_ENTRY
    first = (
        f"Correct the note, or run `pi-memlint archive {place}`" if is_short else "Correct the line"
    )
    return f"{first}. If it is right as it stands, `pi-memlint renew {place}`."


for _rule in TRUTH_RULES:
    file_rule(*BELIEVED, id=_rule, ask_ahead=judge_claims)(partial(_refuted_claims, _rule))
