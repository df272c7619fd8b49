"""Turns a note's claims into the statements that history judges."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from pi_memlint import paths
from pi_memlint.history.queries import History
from pi_memlint.history.verdicts import COMPOUND, Statement, Verdict
from pi_memlint.markdown.document import Claim
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span
from pi_memlint.patterns import pattern
from pi_memlint.rules.scopes import Run

Located = tuple[MemoryFile, Claim]

_CODE = pattern(r"`([^`\n]++)`")
_NAME = pattern(r"(?a)(?<![\w/-])[A-Za-z_]\w{3,}+(?![/-]|\.\w{1,4}(?:[:`]|$))")
_MOST_NAMES = 8
_NEIGHBOURHOOD = 400


def verdicts_on(claims: Iterable[Located], run: Run) -> dict[Located, Verdict]:
    """The claims that held and hold no longer, in the order given."""
    asked: dict[History, list[tuple[Located, Statement]]] = defaultdict(list)
    for file, claim in claims:
        history = run.history.about(file)
        for statement in statements_of(file, claim):
            if statement.kind != "path" or _is_absent(history, statement):
                asked[history].append(((file, claim), statement))
    verdicts: dict[Located, Verdict] = {}
    for history, statements in asked.items():
        suspects = history.possibly_removed({s.name for _, s in statements if s.kind == "path"})
        statements = [(at, s) for at, s in statements if s.kind != "path" or s.name in suspects]
        if statements and history.truth:
            found = history.truth.judge((file, claim[1][0], s) for (file, claim), s in statements)
            for (located, statement), verdict in zip(statements, found, strict=True):
                if verdict and not (statement.kind == "path" and _is_kept(history, verdict.path)):
                    verdicts.setdefault(located, verdict)
    return verdicts


def statements_of(file: MemoryFile, claim: Claim) -> Iterator[Statement]:
    """What a claim states: one thing, or for a cited line one for each name near it."""
    kind, span, value = claim
    if file.secrets_within((span[0], max(span[1], value[1]))):
        return
    if kind not in ("path", "line"):
        yield Statement(kind, file.raw(span), file.raw(value))
    elif path := paths.resolve("", paths.nfc(file.raw(span))):
        if kind == "path" and span not in file.derived(_rows):
            yield Statement(kind, path, context=(file.layout.folder,))
        names = _names_near(file, span) if kind == "line" else ()
        yield from (Statement(kind, path, file.raw(value), name, names) for name in names)


def _rows(file: MemoryFile) -> set[Span]:
    """Where an index lists a file of memory, which is `broken-link`'s matter."""
    return {span for kind, span in file.document.pointers if kind in ("item", "link")}


def _names_near(file: MemoryFile, span: Span) -> tuple[str, ...]:
    """The names of code on a line; if it has none, those on the next, which often goes on."""
    start, end = file.lines.around(span[0])
    for last in (end, file.lines.around(min(end + 1, len(file.text)))[1]):
        text = file.masked(
            (max(start, span[0] - _NEIGHBOURHOOD), min(last, span[1] + _NEIGHBOURHOOD))
        )
        quoted = {name for code in _CODE.findall(text) for name in _NAME.findall(code)}
        names = [
            name
            for name in dict.fromkeys(_NAME.findall(text))
            if COMPOUND.search(name) or (name in quoted and (len(name) > 6 or f"`{name}" in text))
        ]
        if names:
            break
    return tuple(sorted(names, key=lambda name: not COMPOUND.search(name))[:_MOST_NAMES])


def _is_absent(history: History, statement: Statement) -> bool:
    """Someone who writes `db/pool.py` may mean any file that ends so."""
    return not history.view.tracked.has_part(statement.name)


def _is_kept(history: History, path: str) -> bool:
    """Whether it is untracked on purpose, as a `.env` that was once committed by mistake."""
    view = history.view
    return view.has(path) or view.is_ignored(path) or view.is_ignored(f"{path}/")
