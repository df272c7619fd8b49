"""Claims that the code has a name."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pi_memlint.claims.claim import Claim, ClaimSpans, Refutation, Wording
from pi_memlint.claims.path_spans import KNOWN_SUFFIX
from pi_memlint.history import declarations
from pi_memlint.history.code import Code, CodeFile
from pi_memlint.model import Span
from pi_memlint.patterns import any_form, pattern
from pi_memlint.text import containing

if TYPE_CHECKING:
    from pi_memlint.markdown.parser import Scan

_SHORTEST_SYMBOL = 6
# A name, perhaps qualified, generic, called or read from the environment; and nothing else.
_ONLY_A_NAME = pattern(
    r"(?a)`++[@$&<]?\{?((?:[A-Za-z_]\w*+(?:\.|::|->|#|<|(?!\w)))++)"
    r">*+\}?[!?]?(?:\([^`]*\))?;? ?/?>?`++"
)
_WORD = pattern(r"(?a)\w++")
_COMPOUND = pattern(r"[A-Za-z\d]_++[A-Za-z\d]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}")
_FILE_SUFFIX = pattern(r"\.[a-z]{1,5}`")
# "A `MockClient`" is any test double of that kind.
_ANY_TEST_DOUBLE = pattern(r"\b[Aa] `(?:Fake|Mock|Stub|Dummy)")
_ANY_NAME = pattern(
    r"(?a)(?<![\w/@-])(?:[a-z\d]++[A-Z_]|[A-Z_]++[a-z\d]*+[A-Z_\d]|[A-Z]{2}[a-z])\w*+(?![/@-])"
)
_ONLY_A_WORD = pattern(r"(?a)`[\"']?(?:--)?([A-Za-z]\w*+(?:-\w++)*+)[\"']?`")

_LITERAL = (
    r"-?\d[\d_]*+(?:\.\d++|(?:,\d{3})++)?|[Tt]rue|[Ff]alse|\"[^\"\n`]{1,40}\"|'[^'\n`]{1,40}'"
)
_GIVEN_VALUE = pattern(
    rf"(?a)(?:(?:: [\w&]++)?[`*]*+ *+(?:=(?!=)|[:：(（|]|is |为|是|{any_form('là')})"
    rf"|[`*]*+ (?:defaults|is set) to )[ `*=]*+({_LITERAL})"
    r"(?![\w%]|[.,/:-]\d| *+(?:[*/+×→]|-+>|=>|to )\s)"
)
_CONSTANT_IN_PROSE = pattern(r"(?a)_(?<=[A-Z\d]_)[A-Z\d_]*+\b")
_NAME_START = pattern(r"(?a)[A-Za-z_]\w*+\Z")
_CONST = pattern(r"(?a)\bconst ([A-Za-z_]\w{3,})")
_NAME_IN_CODE = pattern(
    r"(?a)`(?:(?:export|pub|const|static) )*+(?:\w+(?:\.|::))*+([A-Za-z_]\w{3,})"
)


class Symbol(Claim):
    """The code has a function, a class, a constant or a variable of this name."""

    rule = "dead-symbol"
    is_about_a_word = True

    @classmethod
    def find(cls, scan: "Scan") -> Iterator[ClaimSpans]:
        text = scan.text
        for span in scan.outline.code_spans:
            name = _ONLY_A_NAME.fullmatch(text, *span)
            is_a_kind = _ANY_TEST_DOUBLE.search(text, max(0, span[0] - 4), span[0] + 6)
            if name and not (is_a_kind or _FILE_SUFFIX.search(text, *span)):
                words = _WORD.finditer(text, *name.span(1))
                yield from (ClaimSpans(word.span()) for word in words if _is_symbol(word[0]))
        for spans in scan.derived(names_with_values):
            is_in_a_block = containing(scan.outline.code_blocks, spans.name[0])
            if _is_symbol(text[slice(*spans.name)]) and not is_in_a_block:
                yield ClaimSpans(spans.name)

    def evidence(self, code: Code) -> list[str]:
        return code.files_with(self.name)

    def held_in(self, file: CodeFile) -> bool:
        return declarations.declares(file.path, file.text, self.name) and file.uses(self.name)

    def still_holds_in(self, file: CodeFile) -> bool:
        return file.uses(self.name)

    def describe(self, refutation: Refutation) -> Wording:
        name = self.file.quote(self.spans.name, 120)
        removed = f"`{name}` was removed from {refutation.path}{refutation.when}"
        return Wording(f"{removed}, and no code has it now", self.spans.name)


class _NameByChance(Symbol):
    """A name that a text may share with the code by chance, since nothing sets it apart."""

    def held_in(self, file: CodeFile) -> bool:
        is_the_products = not declarations.is_a_test(file.path)
        is_offered = is_the_products and declarations.offers(file.path, file.text, self.name)
        return is_offered and file.uses(self.name)


class NameInBlock(_NameByChance):
    """The code has a name that a code block uses."""

    @classmethod
    def find(cls, scan: "Scan") -> Iterator[ClaimSpans]:
        for block in scan.outline.code_blocks:
            first = {scan.text[slice(*s)]: s for s in reversed(_bare_names(scan.text, block))}
            yield from map(ClaimSpans, first.values())


class NameInProse(_NameByChance):
    """The code has a name that stands in a sentence, without backticks."""

    is_likely_only = True

    @classmethod
    def find(cls, scan: "Scan") -> Iterator[ClaimSpans]:
        names = _bare_names(scan.text, (0, len(scan.text)))
        return (ClaimSpans(span) for span in names if not scan.outline.in_code(span[0]))


class StringClaim(Symbol):
    """The code has a word as a string, such as the name of an event or a flag."""

    is_likely_only = True

    @classmethod
    def find(cls, scan: "Scan") -> Iterator[ClaimSpans]:
        for span in scan.outline.code_spans:
            word = _ONLY_A_WORD.fullmatch(scan.text, *span)
            if word and _is_symbol(word[1].replace("-", "_")):
                yield ClaimSpans(word.span(1))

    def may_fail(self, now: Code) -> bool:
        return not now.tree.mentions(self.name)

    def held_in(self, file: CodeFile) -> bool:
        quoted = rf"([\"'`])(?:--)?{self.name}\1"
        is_the_products = not declarations.is_a_test(file.path)
        return bool(is_the_products and re.search(quoted, file.text) and file.uses(self.name))


def names_with_values(scan: "Scan") -> list[ClaimSpans]:
    """Where a text gives a literal value to a name of the code."""
    text, outline = scan.text, scan.outline
    names = {m.span(1) for span in outline.code_spans if (m := _NAME_IN_CODE.match(text, *span))}
    for tail in _CONSTANT_IN_PROSE.finditer(text):
        head = _NAME_START.search(text, max(0, tail.start() - 40), tail.start())
        if head:
            names.add((head.start(), tail.end()))
    names |= {m.span(1) for span in outline.code_blocks for m in _CONST.finditer(text, *span)}
    return [
        ClaimSpans((start, end), value.span(1))
        for start, end in names
        if (value := _GIVEN_VALUE.match(text, end))
        and (text[start:end].isupper() or _is_symbol(text[start:end]))
    ]


def _is_symbol(name: str) -> bool:
    """Whether a name is too unusual to be an ordinary word."""
    return len(name) >= _SHORTEST_SYMBOL and _COMPOUND.search(name) is not None


def _bare_names(text: str, within: Span) -> list[Span]:
    """The names in a part of a text, other than those of files."""
    found = _ANY_NAME.finditer(text, *within)
    return [m.span() for m in found if _is_symbol(m[0]) and not KNOWN_SUFFIX.match(text, m.end())]
