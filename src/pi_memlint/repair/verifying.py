"""Records a reader's verdict on notes, once its evidence is seen to hold."""

import re
import time
from collections.abc import Iterator, Sequence
from datetime import date

from pi_memlint import paths
from pi_memlint.claims.claim import claims_in
from pi_memlint.claims.files import MOST_FILES_MEANT, PathClaim
from pi_memlint.decoding import decode
from pi_memlint.edits.ignore_files import append_rules, read_text
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.errors import UnreadableError, UserError
from pi_memlint.history.evidence import Condition, Witness, squeezed
from pi_memlint.memory.notes import Note
from pi_memlint.records.verdicts import (
    SEEN,
    UNCHANGED,
    VERDICTS,
    Verdict,
    record_bytes,
    seen_finding,
)
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.publishing import ATTRIBUTES
from pi_memlint.repair.renewing import refutations_in
from pi_memlint.repair.visibility import expose
from pi_memlint.rules.evidence import notes_in, what_breaks
from pi_memlint.text import overlapping

_UNION_MERGE = f"{VERDICTS} merge=union"
_VERSION_LENGTH = 12
_A_SECRET = "its text is a secret, or part of one. Cite other words"


class RefusalError(UserError):
    """A verdict cannot be recorded, since its evidence fails or the code refutes its note."""


def verify(
    draft: Draft, notes: Sequence[Note], evidence: Sequence[Condition], *, is_sure: bool
) -> list[str]:
    """Give each note a verdict, and return a sentence on each. Raises RefusalError."""
    run, refuted = draft.run, refutations_in(draft, notes)
    refusals = [
        f"{run.shown(note.file.path)}:{note.file.lines.number(span[0])}: {problem.message}. "
        "Correct the note first."
        for note in notes
        for problem, span in ((o.problem, o.problem.span) for o in refuted[note] if _warns(o))
        if span
    ]
    witness = run.history.witness(draft.base.view, draft.base.is_memory)
    is_shared = any(note.file.tracked for note in notes)
    for condition in evidence:
        if fault := _fault_of(condition, witness, draft, is_shared=is_shared):
            refusals.append(f"--{condition.kind} {run.shown(condition.place)}: {fault}.")
    if refusals:
        raise RefusalError("\n".join(refusals))
    verdicts = {}
    for note in notes:
        seen = (seen_finding(o.rule, note.file, o.problem.span or note.span) for o in refuted[note])
        conditions = *(evidence or _named_files(note, witness)), *seen
        when = run.today, int(time.time())
        path = run.verdicts.path_of(note.file)
        verdicts[note] = Verdict(path, note.words, *when, is_sure, tuple(dict.fromkeys(conditions)))
    said = [_confirmation(note, verdict, draft) for note, verdict in verdicts.items()]
    _record(draft, verdicts)
    return said


def _warns(outcome: Outcome) -> bool:
    return outcome.severity != "info"


def _fault_of(condition: Condition, witness: Witness, draft: Draft, *, is_shared: bool) -> str:
    """Why a condition cannot be evidence. Empty if it can."""
    kind, place, text = condition
    view, redactor = witness.view, draft.run.redactor
    if not witness.counts(place):
        return "memory and pi-memlint's records are no evidence. Cite the code"
    if kind != "absent" and not view.has(place):
        return "there is no such file or folder"
    if kind == "has" and view.kind(view.real_path(place) or place) != "file":
        return "that is no file of the project"
    if is_shared and kind != "absent" and not view.tracked.has(place):
        return "git does not track it, and a teammate could not check a verdict on tracked text"
    if kind == "lacks" and view.is_hidden_from_git(place) and not view.tracked.has(place):
        return "git ignores it, and ignored files do not count"
    is_alone = kind != "has"  # Else it is judged where it stands in its file.
    if redactor.mask(f"{place} {text}") != f"{place} {text}" or (
        is_alone and redactor.has_secret(text)
    ):
        return _A_SECRET
    try:
        if path := witness.breach(condition):
            return (
                "it does not have that text"
                if kind == "has"
                else what_breaks(condition, path, draft.run)
            )
        return _A_SECRET if kind == "has" and _touches_a_secret(condition, draft) else ""
    except UnreadableError as error:
        return f"it cannot be read: {error.reason}"


def _touches_a_secret(condition: Condition, draft: Draft) -> bool:
    view = draft.base.view
    source = decode(view.read(view.follow(condition.place)))
    text = paths.nfc(source.text) if source else ""
    scanner = draft.engine.analyser_for(draft.base.settings).scanner
    secrets = sorted(secret.span for secret in scanner.scan(text))
    wanted = r"\s*+".join(map(re.escape, squeezed(condition.text)))
    return any(overlapping(secrets, *found.span()) for found in re.finditer(wanted, text))


def _named_files(note: Note, witness: Witness) -> Iterator[Condition]:
    """The versions of the files that a note names: git's, and the one on disk that was read."""
    view = witness.view
    claims = (c for c in claims_in(note.file) if note.span[0] <= c.start < note.span[1])
    for claim in (claim for claim in claims if isinstance(claim, PathClaim)):
        files = [path for path in claim.files_in(view.tracked) if witness.counts(path)]
        if view.repository is None or len(files) > MOST_FILES_MEANT:
            continue
        for path in files:
            on_disk = view.repository.output("hash-object", "--", paths.to_native(path))
            versions = filter(None, (view.tracked.object_id(path), on_disk))
            listed = ",".join(dict.fromkeys(version[:_VERSION_LENGTH] for version in versions))
            yield Condition(UNCHANGED, path, listed)


def _record(draft: Draft, verdicts: dict[Note, Verdict]) -> None:
    """Add the verdicts to their records, in place of any earlier ones on the same notes."""
    known, view = draft.run.verdicts, draft.base.view
    replaced = {(verdict.path, verdict.words) for verdict in verdicts.values()}
    shared = [verdict for note, verdict in verdicts.items() if note.file.tracked]
    private = [verdict for note, verdict in verdicts.items() if not note.file.tracked]
    if private:
        kept = (v for v in known.private if (v.path, v.words) not in replaced)
        draft.put(paths.from_native(known.private_path), record_bytes([*kept, *private]), 0o600)
    if shared:
        kept = (v for v in _with_a_note(draft) if (v.path, v.words) not in replaced)
        draft.put(VERDICTS, record_bytes([*kept, *shared]))
        draft.settle()
        if _UNION_MERGE not in map(str.strip, read_text(view, ATTRIBUTES).split("\n")):
            draft.apply([append_rules(view, ATTRIBUTES, _UNION_MERGE)])
        hidden = filter(draft.workspace.view.is_hidden_from_git, (VERDICTS, ATTRIBUTES))
        expose(draft, dict.fromkeys(hidden, next(iter(verdicts)).file.layout))


def _with_a_note(draft: Draft) -> list[Verdict]:
    """The committed verdicts, but for those whose words are in their file no more."""
    known = draft.run.verdicts
    files = [file for file in draft.base.files.values() if file.source]
    words = {known.path_of(file): {note.words for note in notes_in(file)} for file in files}
    anywhere = set[str]().union(*words.values())
    return [
        verdict
        for verdict in known.shared
        if verdict.words
        in words.get(verdict.path, anywhere if known.is_orphan(verdict) else [verdict.words])
    ]


def _confirmation(note: Note, verdict: Verdict, draft: Draft) -> str:
    done = "Verified" if verdict.is_sure else "Marked as unsure:"
    watched = [condition.place or "." for condition in verdict.conditions if condition.kind != SEEN]
    shown = ", ".join(map(draft.run.shown, dict.fromkeys(watched)))
    last_day = draft.run.verdicts.last_day(verdict, note)
    until = "" if last_day == date.max else f", through {last_day}"
    return f'{done} "{note.title}"{until}' + (f"; watching {shown}." if shown else ".")
