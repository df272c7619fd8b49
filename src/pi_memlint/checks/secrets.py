"""Credentials in memory, and the ways in which a team accepts one."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial

from pi_memlint import paths
from pi_memlint.checks.scopes import rule
from pi_memlint.decoding import decode
from pi_memlint.errors import UnreadableError, UserError
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import REDACTED, Change, Edit, Fix, Problem
from pi_memlint.records.parts import GUESSABLE_LENGTH, comparable
from pi_memlint.secrets import accepted
from pi_memlint.secrets.secret import Secret

SECRETS_BASELINE = ".secrets.baseline"
_CONTEXT = 120
_ADVICE = "Rotate it if it is real, and write where it is kept instead."
_PRAGMA_ADVICE = "If it is no secret, end the line with `<!-- pragma: allowlist secret -->`."


@rule
def secret(workspace: Workspace) -> Iterator[Problem]:
    finder = SecretFinder(workspace)
    for file in workspace.files.values():
        yield from finder.in_name(file)
        yield from finder.in_text(file)


class SecretFinder:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def in_name(self, file: MemoryFile) -> Iterator[Problem]:
        for hit in self._workspace.analyser.secrets_in_name(file.path):
            value = file.path[hit.start : hit.end]
            if not self._is_accepted(file, value):
                yield Problem(
                    file.path,
                    f"{hit.kind} in the file's name",
                    "Rotate it if it is real, and rename the file.",
                    identity=value if len(value) >= GUESSABLE_LENGTH else "name",
                    fix=Fix(False, partial(self._rename, file)) if REDACTED in file.name else None,
                )

    def in_text(self, file: MemoryFile) -> Iterator[Problem]:
        has_pragma = cache(partial(self._has_pragma, file))
        for hit in file.secrets:
            span, value = hit[:2], file.secret_value(hit)
            if has_pragma(file.lines.number(hit.start)) or self._is_accepted(file, value):
                continue
            start, end = file.lines.around(hit.start)
            spot = max(start, hit.start - _CONTEXT), min(end, hit.end + _CONTEXT)
            yield Problem(
                file.path,
                f"{hit.kind} in {'memory' if file.store else 'a context file'}",
                f"{_ADVICE} {_PRAGMA_ADVICE}" if file.is_markdown else _ADVICE,
                span,
                identity=value if len(value) >= GUESSABLE_LENGTH else _spot(file, hit, *spot),
                severity="warning" if hit.doubtful else None,
                fix=Fix(False, partial(_redaction, file, hit)),
            )

    def _has_pragma(self, file: MemoryFile, number: int) -> bool:
        lines = file.lines.text(number), file.lines.text(number - 1) if number > 1 else ""
        if not self._workspace.settings.pragmas or not any("pragma" in line for line in lines):
            return False
        key = f"pragma {file.key} {number}"
        return self._workspace.analyser.cache.get(key, lambda: accepted.has_pragma(*lines))

    def _is_accepted(self, file: MemoryFile, value: str) -> bool:
        if (
            self._baseline
            and (paths.nfc(file.path), accepted.baseline_hash(value)) in self._baseline
        ):
            return True
        if not self._workspace.settings.allowed_values:
            return False
        import re2

        subject = value.encode(errors="replace").decode()
        return any(
            re2.search(allowed, subject) for allowed in self._workspace.settings.allowed_values
        )

    @cached_property
    def _baseline(self) -> set[tuple[str, str]]:
        try:
            data = self._workspace.view.read_if_present(SECRETS_BASELINE)
        except UnreadableError as error:
            raise UserError(f"cannot read {SECRETS_BASELINE}: {error.reason}.") from None
        source = decode(data) if data else None
        listed = accepted.read_baseline(source.text if source else "") if data else ()
        return {(paths.nfc(name), digest) for name, digest in listed}

    def _rename(self, file: MemoryFile, _unsafe: bool) -> Sequence[Change]:
        from pi_memlint.edits.indexes import rename

        name = file.name.replace(REDACTED, "redacted")
        return rename(self._workspace.store_with(file), file, name) if file.store else ()


def _spot(file: MemoryFile, hit: Secret, start: int, end: int) -> str:
    """The text around a weak secret, which tells nothing of its value or its length."""
    return (
        f"{comparable(file, (start, hit.start))}\0{comparable(file, (hit.end, max(end, hit.end)))}"
    )


def _redaction(file: MemoryFile, hit: Secret, _unsafe: bool) -> list[Change]:
    mark = REDACTED
    if file.is_json and file.raw(hit[:2]).isdigit():
        before = file.raw((file.lines.around(hit.start)[0], hit.start))
        is_bare_number = before.replace("\\\\", "").replace('\\"', "").count('"') % 2 == 0
        mark = f'"{mark}"' if is_bare_number else mark
    value, found = file.raw(hit[:2]), {secret[:2] for secret in file.secrets}
    repeats = (span for span in file.secret_spans if span not in found and file.raw(span) == value)
    return [Edit(file.path, span, mark) for span in (hit[:2], *repeats)]
