"""How each kind of claim is held against code. A new kind is one entry in `KINDS`."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from pi_memlint.history import declarations
from pi_memlint.history.code import Code
from pi_memlint.history.verdicts import COMPOUND, Statement

NEARBY = 5
"""A cited line may be off by so many, and still lead a reader there."""
# The detector has the last word on a new value; a short number would get past it.
_CREDENTIAL = re.compile(r"(?i)pass|pwd|secret|salt|cred|(?:pin|key|token|auth|dsn)(?:$|_)")
_PLAIN_VALUE = re.compile(r"-?[\d.]{1,12}|(?!.*[^\W_]{16})[\w./ -]{1,40}")
_TEST = re.compile(r"(?i)(?:^|[/_.])(?:tests?|specs?|examples?|fixtures?|mocks?)[/_.]")

File = tuple[str, str]
"""A path and its text."""


class Kind:
    """A name that was declared. Other kinds also give it a value."""

    def held(self, statement: Statement, path: str, text: str) -> bool:
        """Whether this version of a file bears the statement out."""
        return declarations.declares(path, text, statement.name)

    def stands(self, statement: Statement, path: str, text: str) -> bool:
        """Whether this version keeps the statement true enough, which may take less."""
        return bool(_lines_with(text, statement.name))

    def instead(self, statement: Statement, then: File, now: Code, files: list[str]) -> str | None:
        """Today's value, which is empty for what is gone. None if there is nothing sure to say."""
        return ""


class _Listed(Kind):
    """A package's script, or a target of make or just."""

    def held(self, statement: Statement, path: str, text: str) -> bool:
        return statement.name in _listed(statement.kind, path, text)

    stands = held


class _Valued(Kind):
    def __init__(self, values: Callable[[Statement, str, str], tuple[str, list[str]]]) -> None:
        """`values` gives the stated value and those of a file, spelled alike."""
        self._values = values

    def held(self, statement: Statement, path: str, text: str) -> bool:
        stated, found = self._values(statement, path, text)
        return stated in found

    stands = held

    def instead(self, statement: Statement, then: File, now: Code, files: list[str]) -> str | None:
        places = [then[0]] if then[0] in files else []
        for candidates in (places, files):
            values = {v for p in candidates for v in self._values(statement, p, now.text(p))[1]}
            if values:
                return values.pop() if len(values) == 1 else None
        return None


class _Line(Kind):
    def held(self, statement: Statement, path: str, text: str) -> bool:
        first, last = _range(statement)
        cited, word = "\n".join(text.split("\n")[first - 1 : last]), statement.word
        # A plain word may stand there by chance, unless that is where it is declared.
        is_telling = COMPOUND.search(word) or declarations.declares(path, cited, word)
        return bool(is_telling and _lines_with(cited, word))

    def stands(self, statement: Statement, path: str, text: str) -> bool:
        return _is_near(statement, text, statement.word, NEARBY)

    def instead(self, statement: Statement, then: File, now: Code, files: list[str]) -> str | None:
        path = then[0] if then[0] in files else files[0] if len(files) == 1 else None
        text, (first, last) = now.text(path) if path else "", _range(statement)
        before, after = (_lines_with(t, statement.word) for t in (then[1], text))
        if path is None or any(
            _is_near(statement, then[1], other, 0) and _is_near(statement, text, other, NEARBY)
            for other in statement.context
        ):
            return None
        if not after:
            return statement.word
        old = next(number for number in before if first <= number <= last)
        shift = max(_counterpart(old, before, after) - old, 1 - first)
        moved = re.sub(r"\d+", lambda number: str(int(number[0]) + shift), statement.value)
        return f"{statement.word} {moved}"


def _counterpart(old: int, before: dict[int, str], after: dict[int, str]) -> int:
    """The line that is most like an old one. Among equals, the one in the same turn."""
    from difflib import SequenceMatcher

    likeness = {n: SequenceMatcher(None, before[old][:200], after[n][:200]).ratio() for n in after}
    best = max(likeness.values())
    equals = [number for number in after if likeness[number] == best]
    turn = [number for number in before if before[number] == before[old]].index(old)
    return equals[min(turn, len(equals) - 1)]


def _range(statement: Statement) -> tuple[int, int]:
    numbers = list(map(int, re.findall(r"\d+", statement.value)))
    return numbers[0], max(numbers)


def _is_near(statement: Statement, text: str, word: str, slack: int) -> bool:
    first, last = _range(statement)
    return any(first - slack <= number <= last + slack for number in _lines_with(text, word))


def _lines_with(text: str, word: str) -> dict[int, str]:
    lines = enumerate(text.split("\n"), 1) if word in text else ()
    return {n: line.strip() for n, line in lines if word in line and word in _words(line)}


def _words(line: str) -> list[str]:
    return re.findall(r"(?a)\w+", line)


@lru_cache(maxsize=64)
def _listed(kind: str, path: str, text: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, value in declarations.listed(kind, path, text):
        found.setdefault(declarations.product(name) if value else name, []).append(value)
    return found


def _constant(statement: Statement, path: str, text: str) -> tuple[str, list[str]]:
    """A test's own values are none of the product's, and a credential's is never read."""
    is_off_limits = _TEST.search(path) or _CREDENTIAL.search(statement.name)
    found = [] if is_off_limits else declarations.values_of(path, text, statement.name)
    return _plain(statement.value), list(filter(_PLAIN_VALUE.fullmatch, map(_plain, found)))


def _plain(literal: str) -> str:
    if literal[0] in "\"'":
        return literal[1:-1]
    number = re.sub(r"[_,]|[fui]\d+$|(?<=\d)[fFLu]$", "", literal)
    with suppress(ValueError):
        return f"{float(number):.12g}"
    return literal.lower()


def _version(statement: Statement, path: str, text: str) -> tuple[str, list[str]]:
    listed = _listed("version", path, text)
    # "Tailwind CSS" is one name, and in "Uses React" only the last word is.
    names = map(declarations.product, (statement.name, statement.name.rpartition(" ")[2]))
    name = next(filter(listed.__contains__, names), "")
    versions = [] if _TEST.search(path) else listed.get(name, [])
    return declarations.major(name, statement.value), [
        declarations.major(name, v) for v in versions
    ]


KINDS: dict[str, Kind] = {
    "symbol": Kind(),
    "script": _Listed(),
    "target": _Listed(),
    "constant": _Valued(_constant),
    "version": _Valued(_version),
    "line": _Line(),
}
