"""Files that could not be read as they should, or were not written as they were meant."""

from __future__ import annotations

from collections.abc import Iterator

from pi_memlint.decoding import Source
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Edit, Problem, Reencode, Severity, as_one, safe_fix
from pi_memlint.rules.scopes import Run, file_rule
from pi_memlint.stores.layout import CURRENT

_ENCODING_NAMES = {"gb18030": "GBK", "big5hkscs": "Big5", "cp932": "Shift JIS", "cp949": "EUC-KR"}


@file_rule()
def unreadable_file(file: MemoryFile, _run: Run) -> Iterator[Problem]:
    if file.error:
        message = f"not checked: {file.error.reason}"
        # Each new version is a new finding: nobody knows what was added.
        version = "" if file.is_past else f" {file.blob.object_id if file.blob else ''}"
        severity: Severity | None = "warning" if file.error.doubtful else None
        yield Problem(
            file.path,
            message,
            file.error.advice,
            None,
            message + version,
            severity,
            agent_help="Undo that, or tell the user.",
        )


@file_rule()
def encoding(file: MemoryFile, _run: Run) -> Iterator[Problem]:
    source, is_strict = file.source, file.role in ("profile", "context-index")
    if source is None or (source.is_utf8 and not (is_strict and source.has_mark)):
        return
    if file.role == "instructions":
        return
    damage = source.text.find("\ufffd") if source.encoding == "utf-8" and not source.certain else -1
    yield Problem(
        file.path,
        f"{_fault(source)}, so piagent cannot parse it" if is_strict else _fault(source),
        "Save it as UTF-8 without a byte order mark." if is_strict else "Save it as UTF-8.",
        (damage, damage + 1) if damage >= 0 else None,
        identity="",
        severity="error" if is_strict else None,
        fix=safe_fix(Reencode(file.path)) if source.certain else None,
    )


@file_rule(*CURRENT, "log")
def damaged_note(file: MemoryFile, _run: Run) -> Iterator[Problem]:
    assert file.source
    by_kind: dict[str, list[Problem]] = {}
    # Bytes that did not decode are `encoding`'s matter.
    if not file.source.certain:
        return
    for start, end, kind in file.hazards("damage"):
        from pi_memlint.hazards import damage

        meant = damage.restored(file.raw((start, end)), kind)
        fix = None if meant is None else safe_fix(Edit(file.path, (start, end), meant))
        advice = damage.ADVICE[kind]
        by_kind.setdefault(kind, []).append(Problem(file.path, kind, advice, (start, end), fix=fix))
    yield from map(as_one, by_kind.values())


def _fault(source: Source) -> str:
    if source.is_utf8:
        return "the file starts with a byte order mark"
    if source.encoding == "utf-8":
        return "the file has bytes that are not UTF-8"
    name = source.encoding.upper().removesuffix("-LE").removesuffix("-BE")
    name = _ENCODING_NAMES.get(source.encoding, name.replace("CP125", "Windows-125"))
    return f"the file {'is' if source.certain else 'seems to be'} in {name}, not UTF-8"
