"""Claims that something has a value: a constant of the code, or the version of a dependency."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from pi_memlint.claims.claim import UNSURE, Claim, ClaimSpans, Refutation, Wording
from pi_memlint.claims.names import names_with_values
from pi_memlint.history import declarations
from pi_memlint.history.code import Code, CodeFile
from pi_memlint.patterns import any_form, pattern
from pi_memlint.text import containing

if TYPE_CHECKING:
    from pi_memlint.markdown.parser import Scan

_SUPPOSED = pattern(
    r"(?ai)\b(?:if|when|unless|try|setting|would|should|could|suppose|from)\b"
    r"|(?<!is )\bset\b|如果|假设|若|" + any_form("nếu|thử")
)

_VERSION = pattern(r"(?a)[0-9](?<=[ a-z@^~(*`].)\d?+(?:\.(?:\d++|x)){0,2}+(?![\w%+/:]|[.-]\w|,\d)")
_PRODUCT = pattern(
    r"(?a)(?<![\w./@-])((?:[A-Z][\w.-]*+ )?[A-Za-z.@][\w./-]*+)[`*]*+"
    r"(@[\^~]?|:?[`*]*+ [`*(]*+(?:v|version |[\^~])?|)\Z"
)
# A bare number after any other word counts something: "Phase 2", "Sprint 14".
_WELL_KNOWN = pattern(
    r"(?i)(?:.* )?(?:.*js|react(?: native| router| query)?|next|nuxt|vue|svelte(?:kit)?|angular"
    r"|astro|remix|express|fastify|hono|node|deno|bun|pnpm|yarn|typescript|vite|vitest|jest|webpack"
    r"|eslint|storybook|playwright|cypress|tailwind(?: ?css)?|bootstrap|mui|material ui|electron"
    r"|expo|tauri|prisma|zod|zustand|redux|trpc|django|flask|pydantic|sqlalchemy|pandas|numpy|rails"
    r"|laravel|symfony|php|java|jdk|spring boot|\.net|postgres(?:ql)?|mysql|mariadb|mongo(?:db)?"
    r"|redis|elasticsearch)"
)
# A note on a bug in one version, or on moving between two, stays true.
_ABOUT_A_VERSION = pattern(
    r"(?ai)\b(?:bugs?|broke|breaks?|breaking|upgrad\w+|migrat\w+|since|before|until|from|incompatible"
    r"|(?:or|and) (?:newer|later|higher|above|up)|at least|minimum|never|don't)\b"
    r"|¤[^,;]*\bnot\b|\bnot\b.*¤"
    r"|→|->|升级|迁移|以上|" + any_form("nâng cấp|trở lên")
)
# The detector has the last word on a new value; a short number would get past it.
_CREDENTIAL = pattern(r"(?i)pass|pwd|secret|salt|cred|(?:pin|key|token|auth|dsn)(?:$|_)")
_PLAIN_VALUE = pattern(r"-?[\d.]{1,12}|(?!.*[^\W_]{16})[\w./ -]{1,40}")
_TEST = pattern(r"(?i)(?:^|[/_.])(?:tests?|specs?|examples?|fixtures?|mocks?)[/_.]")


class _Valued(Claim):
    rule = "changed-value"

    def values_in(self, file: CodeFile) -> tuple[str, list[str]]:
        """The value that the note states and those that the file gives, spelled alike."""
        raise NotImplementedError

    def may_fail(self, now: Code) -> bool:
        return bool(self.evidence(now))

    def held_in(self, file: CodeFile) -> bool:
        stated, found = self.values_in(file)
        return stated in found

    def correction(self, then: CodeFile, now: list[CodeFile]) -> str | None:
        """Today's value in the same file, or else in any; but none if there are several."""
        for files in ([file for file in now if file.path == then.path], now):
            if values := {value for file in files for value in self.values_in(file)[1]}:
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


class Constant(_Valued):
    """A constant has a literal value, as in `MAX_RETRIES = 3`."""

    is_about_a_word = True

    @classmethod
    def find(cls, scan: "Scan") -> Iterator[ClaimSpans]:
        for spans in names_with_values(scan.outline):
            before, _ = scan.tense.sentence(spans.name)
            if not _SUPPOSED.search(before):
                yield spans

    def evidence(self, code: Code) -> list[str]:
        return code.files_with(self.name)

    def held_in(self, file: CodeFile) -> bool:
        stated, found = self.values_in(file)
        return _as_number(stated) in map(_as_number, found)

    def values_in(self, file: CodeFile) -> tuple[str, list[str]]:
        # A test's own values are none of the product's, and a credential's is never read.
        is_off_limits = _TEST.search(file.path) or _CREDENTIAL.search(self.name)
        found = [] if is_off_limits else declarations.values_of(file.path, file.text, self.name)
        return _plain(self.value), list(filter(_PLAIN_VALUE.fullmatch, map(_plain, found)))


class Version(_Valued):
    """The project uses a version of a dependency or a runtime, as in "React 18"."""

    @classmethod
    def find(cls, scan: "Scan") -> Iterator[ClaimSpans]:
        text = scan.text
        for number in _VERSION.finditer(text):
            product = _PRODUCT.search(text, max(0, number.start() - 60), number.start())
            if not product:
                continue
            is_marked = "." in number[0] or not {"v", "@", "^", "`"}.isdisjoint(product[2])
            looks_like_one = (is_marked and product[2]) or _WELL_KNOWN.fullmatch(product[1])
            if looks_like_one and not containing(scan.outline.code_blocks, number.start()):
                before, after = scan.tense.sentence((product.start(), number.end()))
                if not _ABOUT_A_VERSION.search(f"{before[-60:]}¤ {after[:40]}"):
                    yield ClaimSpans(product.span(1), number.span())

    @property
    def words_in_code(self) -> tuple[str, ...]:
        return declarations.product(self.name.rpartition(" ")[2]), self.value.partition(".")[0]

    def evidence(self, code: Code) -> list[str]:
        return code.manifests

    def values_in(self, file: CodeFile) -> tuple[str, list[str]]:
        listed = declarations.listed_by_name("version", file.path, file.text)
        # "Tailwind CSS" is one name, and in "Uses React" only the last word is.
        names = map(declarations.product, (self.name, self.name.rpartition(" ")[2]))
        name = next(filter(listed.__contains__, names), "")
        versions = [] if _TEST.search(file.path) else listed.get(name, [])
        stated, *found = (declarations.major(name, v) for v in (self.value, *versions))
        return stated, found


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
