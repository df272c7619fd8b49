"""Credentials in memory, and the ways in which a team accepts one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache, partial

from pi_memlint import paths
from pi_memlint.decoding import decode
from pi_memlint.errors import UnreadableError, UserError
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import (
    REDACTED,
    REDACTED_IN_A_NAME,
    Change,
    Edit,
    Fix,
    Problem,
    Rename,
    Span,
    unsafe_fix,
)
from pi_memlint.patterns import pattern
from pi_memlint.records.format1 import GUESSABLE_LENGTH, comparable
from pi_memlint.rules.scopes import Run, file_rule, repository_rule
from pi_memlint.secrets.accepted import baseline_hash, read_baseline
from pi_memlint.secrets.known import KnownValues, searchable
from pi_memlint.secrets.secret import Secret
from pi_memlint.text import overlapping

SECRETS_BASELINE = ".secrets.baseline"
_CONTEXT = 120
_LONGEST_PART = 300
_WORD_GOES_ON = pattern(r"_?[A-Za-z0-9]")
_NUMBER_GOES_ON = pattern(r"[_.-]?[A-Za-z0-9]|:[0-9]")
_ADVICE = "Rotate it if it is real, and write where it is kept instead."
_PRAGMA_ADVICE = "If it is no secret, end the line with `<!-- pragma: allowlist secret -->`."


@file_rule()
def secret(file: MemoryFile, run: Run) -> Iterator[Problem]:
    if file.role != "unread":
        yield from _in_name(file, run)
        yield from (problem for _, problem in _in_text(file, run))


@repository_rule(id="secret")
def repeated_secret(workspace: Workspace, run: Run) -> Iterator[Problem]:
    """Wherever a reported value stands again, with no cue to give it away."""
    stated: dict[str, list[Problem]] = {}
    for file in workspace.files.values():
        if file.secret_values:
            for found, problem in _in_text(file, run):
                if not found.is_a_word:
                    stated.setdefault(file.secret_value(found), []).append(problem)
    if not stated:
        return
    known = KnownValues(stated)
    for file in (file for file in workspace.files.values() if not file.is_skill):
        taken = [found.span for found in file.secrets]
        for span in known.find(file.text):
            originals = stated.get(value := file.raw(span))
            if not originals or overlapping(taken, *span) or _is_part_of_a_word(file.text, span):
                continue
            is_marked = run.honours_pragmas(file) and file.has_pragma(file.lines.number(span[0]))
            if not (is_marked or _is_listed(run, file, [value])):
                yield _repeat(run, workspace, file, span, originals)


def _is_part_of_a_word(text: str, span: Span) -> bool:
    """Whether a short value or a number is only a part of a longer word, id, time or number."""
    value = text[span[0] : span[1]]
    if len(value) >= GUESSABLE_LENGTH and not value.isdigit():
        return False
    goes_on = _NUMBER_GOES_ON if value.isdigit() else _WORD_GOES_ON
    before = text[max(0, span[0] - 2) : span[0]][::-1]
    return bool(goes_on.match(before) or goes_on.match(text, span[1]))


def _repeat(
    run: Run, workspace: Workspace, file: MemoryFile, span: Span, originals: list[Problem]
) -> Problem:
    first = min(originals, key=lambda original: bool(original.severity))
    line = workspace.files[first.path].lines.number((first.span or span)[0])
    value = file.raw(span)
    known_by = value if len(value) >= GUESSABLE_LENGTH else _surroundings(file, span)
    return Problem(
        file.path,
        f"the secret at {run.shown(first.path)}:{line} is repeated here",
        _ADVICE,
        span,
        identity=f"repeated {known_by}",
        severity=first.severity,
        fix=unsafe_fix(Edit(file.path, span, REDACTED)),
        follows=originals,
    )


def _in_name(file: MemoryFile, run: Run) -> Iterator[Problem]:
    for found in file.secrets_in_name:
        value = file.path[found.start : found.end]
        if not _is_accepted(run, file, value):
            target = paths.join(
                paths.parent(file.path), file.name.replace(REDACTED, REDACTED_IN_A_NAME)
            )
            can_rename = REDACTED in file.name and file.store is not None
            yield Problem(
                file.path,
                f"{found.kind} in the file's name",
                "Rotate it if it is real, and rename the file.",
                identity=value if len(value) >= GUESSABLE_LENGTH else "name",
                fix=unsafe_fix(Rename(file.path, target)) if can_rename else None,
            )


def _in_text(file: MemoryFile, run: Run) -> Iterator[tuple[Secret, Problem]]:
    has_pragma = cache(file.has_pragma) if file.secrets else file.has_pragma
    for found in file.secrets:
        span, value = found.span, file.secret_value(found)
        is_marked = run.honours_pragmas(file) and has_pragma(file.lines.number(found.start))
        if (
            is_marked
            or (file.is_skill and not found.has_a_format)
            or _is_accepted(run, file, value)
        ):
            continue
        where = "memory" if file.store else "a context file"
        where = "the agent's instructions" if file.role == "instructions" else where
        yield (
            found,
            Problem(
                file.path,
                f"possible {found.kind} in {where}"
                if found.doubtful
                else f"{found.kind} in {where}",
                _advice(run, file, value),
                span,
                identity=value if len(value) >= GUESSABLE_LENGTH else _surroundings(file, span),
                severity="warning" if found.doubtful else None,
                fix=Fix(False, partial(_redaction, file, found)),
            ),
        )


def _advice(run: Run, file: MemoryFile, value: str) -> str:
    advice = f"{_ADVICE} {_PRAGMA_ADVICE}" if file.is_markdown else _ADVICE
    cuts = range(1, min(len(value), _LONGEST_PART))
    if _is_listed(run, file, (part for cut in cuts for part in (value[:cut], value[cut:]))):
        return (
            f"{advice} {SECRETS_BASELINE} lists only a part of it, which would accept others too."
        )
    return advice


def _is_listed(run: Run, file: MemoryFile, values: Iterable[str]) -> bool:
    """Whether detect-secrets' baseline has one of the values for this file."""
    try:
        baseline = run.view.read_if_present(SECRETS_BASELINE)
    except UnreadableError as error:
        raise UserError(f"cannot read {SECRETS_BASELINE}: {error.reason}.") from None
    if not baseline:
        return False
    listed = _listed_in(baseline)
    return any((paths.nfc(file.path), baseline_hash(value)) in listed for value in values)


def _is_accepted(run: Run, file: MemoryFile, value: str) -> bool:
    """Whether detect-secrets' baseline or the configuration says that the value is no secret."""
    if _is_listed(run, file, [value]):
        return True
    if not run.settings.allowed_values:
        return False
    import re2

    return any(re2.search(allowed, searchable(value)) for allowed in run.settings.allowed_values)


@lru_cache(maxsize=2)
def _listed_in(baseline: bytes) -> set[tuple[str, str]]:
    source = decode(baseline)
    return {
        (paths.nfc(name), hashed) for name, hashed in read_baseline(source.text if source else "")
    }


def _surroundings(file: MemoryFile, span: Span) -> str:
    """The text around a weak secret, which tells nothing of its value or its length."""
    start, end = file.lines.around(span[0])
    before = max(start, span[0] - _CONTEXT), span[0]
    after = span[1], max(span[1], min(end, span[1] + _CONTEXT))
    return f"{comparable(file, before)}\0{comparable(file, after)}"


def _redaction(file: MemoryFile, found: Secret, _unsafe: bool) -> list[Change]:
    mark, value = REDACTED, file.raw(found.span)
    if file.is_json and value.isdigit():
        before = file.raw((file.lines.around(found.start)[0], found.start))
        is_bare_number = before.replace("\\\\", "").replace('\\"', "").count('"') % 2 == 0
        mark = f'"{mark}"' if is_bare_number else mark
    stated = {secret.span for secret in file.secrets}
    repeats = (span for span in file.secret_spans if span not in stated and file.raw(span) == value)
    whole = (span for span in repeats if not _is_part_of_a_word(file.text, span))
    return [Edit(file.path, span, mark) for span in (found.span, *whole)]
