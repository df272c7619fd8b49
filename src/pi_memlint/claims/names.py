"""Claims that a name exists: in the code, or as a script or a target."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, ClassVar

from pi_memlint.claims.claim import Claim, ClaimSpans, Refutation, Wording
from pi_memlint.history import declarations
from pi_memlint.history.code import Code, CodeFile
from pi_memlint.model import Span
from pi_memlint.patterns import any_form, pattern
from pi_memlint.text import containing

if TYPE_CHECKING:
    from pi_memlint.markdown.outline import Outline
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
_COMMAND = pattern(
    r"(?a)(?:\b(?:npm|pnpm|yarn|bun|composer) run(?:-script)?|\bdeno task|\b(?:pnpm|yarn)(?! run\b)"
    r"|(?:^|`|&& |\$ )(?:\w+=\S* )*(?P<make>make|just)) ++(?P<name>[A-Za-z][\w:./-]*\w)(?![\w=])"
)
_SCRIPT_IN_PROSE = pattern(r"(?a)p?npm run [\w:./=-]++")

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
        for spans in names_with_values(scan.outline):
            if _is_symbol(text[slice(*spans.name)]):
                yield ClaimSpans(spans.name)

    def evidence(self, code: Code) -> list[str]:
        return code.files_with(self.name)

    def held_in(self, file: CodeFile) -> bool:
        return declarations.declares(file.path, file.text, self.name)

    def still_holds_in(self, file: CodeFile) -> bool:
        return declarations.has_word(file.text, self.name)

    def describe(self, refutation: Refutation) -> Wording:
        name = self.file.quote(self.spans.name, 120)
        removed = f"`{name}` was removed from {refutation.path}{refutation.when}"
        return Wording(f"{removed}, and no code has it now", self.spans.name)


class _Command(Claim):
    """A manifest lists something that can be run."""

    rule = "dead-symbol"
    listed_as: ClassVar[str]
    """What `rules/declarations.toml` calls it."""

    @classmethod
    def find(cls, scan: "Scan") -> Iterator[ClaimSpans]:
        return (ClaimSpans(span) for kind, span in _commands(scan.outline) if kind == cls.listed_as)

    def evidence(self, code: Code) -> list[str]:
        return code.manifests

    def held_in(self, file: CodeFile) -> bool:
        return self.name in declarations.listed_by_name(self.listed_as, file.path, file.text)

    def describe(self, refutation: Refutation) -> Wording:
        named = f"the {self.listed_as} `{self.file.quote(self.spans.name, 120)}`"
        message = f"{named} was removed from {refutation.path}{refutation.when}"
        return Wording(message, self.spans.name)


class Script(_Command):
    """A package has a script, as in `npm run lint`."""

    listed_as = "script"


class MakeTarget(_Command):
    """Make or just has a target, as in `make test`."""

    listed_as = "target"


@lru_cache(maxsize=1)  # Symbols and constants both ask.
def names_with_values(outline: "Outline") -> list[ClaimSpans]:
    """Where a text gives a literal value to a name of the code."""
    text = outline.text
    names = {m.span(1) for span in outline.code_spans if (m := _NAME_IN_CODE.match(text, *span))}
    for tail in _CONSTANT_IN_PROSE.finditer(text):
        head = _NAME_START.search(text, max(0, tail.start() - 40), tail.start())
        if head and not containing(outline.code_blocks, tail.start()):
            names.add((head.start(), tail.end()))
    return [
        ClaimSpans((start, end), value.span(1))
        for start, end in names
        if (value := _GIVEN_VALUE.match(text, end))
        and (text[start:end].isupper() or _is_symbol(text[start:end]))
    ]


def _is_symbol(name: str) -> bool:
    """Whether a name is too unusual to be an ordinary word."""
    return len(name) >= _SHORTEST_SYMBOL and _COMPOUND.search(name) is not None


@lru_cache(maxsize=1)  # Scripts and targets both ask.
def _commands(outline: "Outline") -> list[tuple[str, Span]]:
    text, found = outline.text, []
    in_prose = (match.span() for match in _SCRIPT_IN_PROSE.finditer(text))
    for start, end in (*outline.code_spans, *outline.code_blocks, *in_prose):
        for line in text[start:end].split("\n"):
            for match in _COMMAND.finditer(line) if " " in line else ():
                name = start + match.start("name"), start + match.end("name")
                found.append(("target" if match["make"] else "script", name))
            start += len(line) + 1
    return found
