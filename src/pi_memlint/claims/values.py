"""Claims that a constant of the code has a value."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from pi_memlint.claims.claim import UNSURE, Claim, ClaimSpans, Refutation, Wording
from pi_memlint.claims.names import names_with_values
from pi_memlint.history import declarations
from pi_memlint.history.code import Code, CodeFile
from pi_memlint.markdown.wording import says
from pi_memlint.patterns import pattern
from pi_memlint.text import containing

if TYPE_CHECKING:
    from pi_memlint.markdown.parser import Scan

# The detector has the last word on a new value; a short number would get past it.
_CREDENTIAL = pattern(
    r"(?i)pass(?:w|phrase|code)|credential|pwd|secret|salt"
    r"|(?:pass|creds?|pin|key|token|auth|dsn)(?:$|_)"
)
_PLAIN_VALUE = pattern(r"-?[\d.]{1,12}|(?!.*[^\W_]{16})[\w./ -]{1,40}")


class Constant(Claim):
    """A constant has a literal value, as in `MAX_RETRIES = 3`."""

    rule = "changed-value"
    is_about_a_word = True

    @classmethod
    def find(cls, scan: "Scan") -> Iterator[ClaimSpans]:
        for spans in scan.derived(names_with_values):
            before, _ = scan.tense.sentence(spans.name)
            # In a block, `NAME=5` is a shell's way to set it otherwise.
            is_set = scan.text.startswith("=", spans.name[1]) and containing(
                scan.outline.code_blocks, spans.name[0]
            )
            if not (is_set or says(before, "supposed")):
                yield spans

    def evidence(self, code: Code) -> list[str]:
        return code.files_with(self.name)

    def may_fail(self, now: Code) -> bool:
        return bool(self.evidence(now))

    def held_in(self, file: CodeFile) -> bool:
        if self.value[0] in "\"'":  # As strings, "3.1" and "3.10" differ.
            return _plain(self.value) in self._values_in(file)
        return _as_number(_plain(self.value)) in map(_as_number, self._values_in(file))

    def correction(self, then: CodeFile, now: list[CodeFile]) -> str | None:
        """Today's value in the same file, or else in any; but none if there are several."""
        for files in ([file for file in now if file.path == then.path], now):
            if values := {value for file in files for value in self._values_in(file)}:
                return values.pop() if len(values) == 1 else UNSURE
        return UNSURE

    def describe(self, refutation: Refutation) -> Wording:
        (name, value), new = self.spans, refutation.correction
        span = name[0], value[1]
        if self.value[0] in "\"'":
            value = value[0] + 1, value[1] - 1
        elif self.value in ("True", "False"):
            new = new.capitalize()
        message = (
            f"`{self.file.quote(name)}` is {new} now, not {self.file.quote(value)}: "
            f"it was changed in {refutation.path}{refutation.when}"
        )
        advice = "Write the new value, and check that the rest still holds."
        return Wording(message, span, advice, (value, new))

    def _values_in(self, file: CodeFile) -> list[str]:
        # A credential's value is never read.
        if declarations.is_a_test(file.path) or _CREDENTIAL.search(self.name):
            return []
        found = declarations.values_of(file.path, file.text, self.name)
        return list(filter(_PLAIN_VALUE.fullmatch, map(_plain, found)))


def _plain(literal: str) -> str:
    """A literal without its quotes, its separators and the suffix of its type."""
    if literal[0] in "\"'":
        return literal[1:-1]
    number = re.sub(r"[_,]|[fui]\d+$|(?<=\d)[fFLu]$", "", literal)
    return number if isinstance(_as_number(number), float) else literal.lower()


def _as_number(value: str) -> float | str:
    """So that `2` and `2.0` are one value."""
    with suppress(ValueError):
        return float(value)
    return value
