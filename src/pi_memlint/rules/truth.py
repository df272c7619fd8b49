"""Reports the claims that held when they were written, and hold no longer.

Each kind in `claims/` names its rule, and this module makes one rule of each name.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from pi_memlint.claims.claim import KINDS, Claim, Refutation, claims_in
from pi_memlint.claims.judging import check_in_history
from pi_memlint.history.history import History
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Edit, Evidence, Problem, as_one, unsafe_fix
from pi_memlint.rules.scopes import Run, file_rule
from pi_memlint.stores.layout import BELIEVED

TRUTH_RULES = tuple(dict.fromkeys(kind.rule for kind in KINDS.values()))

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
    for history, claims in by_history.items():
        for claim, refutation in check_in_history(claims, history).items():
            run.refuted[claim.file][claim] = refutation


def _refuted_claims(rule: str, file: MemoryFile, run: Run) -> Iterator[Problem]:
    """One problem for each line on which a claim of this rule is refuted."""
    refuted = run.refuted[file]
    claims = (claim for claim in refuted if claim.rule == rule and not claim.is_redundant(refuted))
    for _, on_one_line in groupby(claims, lambda claim: file.lines.number(claim.start)):
        yield as_one([_problem(claim, refuted[claim], run) for claim in on_one_line])


def _problem(claim: Claim, refutation: Refutation, run: Run) -> Problem:
    wording, path, fix = claim.describe(refutation), claim.file.path, None
    if wording.replace:
        span, text = wording.replace
        fix = unsafe_fix(Edit(path, span, run.redactor.mask(text)))
    advice = wording.advice or _how_to_update(claim, run)
    evidence = Evidence(refutation.path, claim.words_in_code)
    return Problem(
        path,
        wording.message,
        advice,
        wording.span,
        fix=fix,
        is_staged=refutation.is_staged,
        evidence=evidence,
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
