"""Finds what a note says of the repository. Each kind of claim is one function."""

from collections.abc import Iterator

from pi_memlint.markdown.document import Claim, ClaimKind
from pi_memlint.markdown.outline import Outline
from pi_memlint.markdown.tense import Tense
from pi_memlint.model import Span
from pi_memlint.paths import FILE_NAME
from pi_memlint.patterns import any_form, pattern
from pi_memlint.text import containing

_NONE = (0, 0)
_SHORTEST_SYMBOL = 6

_PATH_IN_CODE = pattern(
    r"(?<![^\s`=(\"'])(?:\./)?([\w.@+\[][\w.@+\[\]/\u0300-\u036f-]{1,240}+)(?=[\s`:#),\"'])"
)
_SUFFIX = pattern(r"(?a)\.[A-Za-z]\w{0,9}+(?![/@-]|\.?\w|\()")
_PATH_IN_PROSE = pattern(r"(?a)(?<![\w/:.@~\\`*<{$-])(?<!\]\()(?:\./)?([\w.][\w./@-]*+)\Z")
_BRANCH = pattern(r"(?:[├└┣┗][─━]*+|[|`+\\]--++) ?([\w.@\[][\w.@\[\]/-]*+)(?!\S)")
_LINE_NUMBER = pattern(r"(?::L?|#L)([1-9]\d{0,5}+(?:[-–]L?\d{1,6}+)?)(?![.:]?\d)")

# A name, perhaps qualified, generic, called or read from the environment; and nothing else.
_ONLY_A_NAME = pattern(
    r"(?a)`++[@$&<]?\{?((?:[A-Za-z_]\w*+(?:\.|::|->|#|<|(?!\w)))++)"
    r">*+\}?[!?]?(?:\([^`]*\))?;? ?/?>?`++"
)
_WORD = pattern(r"(?a)\w++")
_COMPOUND = pattern(r"[A-Za-z\d]_++[A-Za-z\d]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}")
_FILE_SUFFIX = pattern(r"\.[a-z]{1,5}`")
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


def find_claims(outline: Outline, tense: Tense) -> list[Claim]:
    finders = (_paths, _symbols, _commands)
    found = {claim for find in finders for claim in find(outline)}
    found.update(_constants(outline, tense), _versions(outline, tense))
    in_order = sorted(found, key=lambda claim: (*claim[1:], claim[0]))
    return [claim for claim in in_order if tense.is_current(claim[1])]


def is_symbol(name: str) -> bool:
    """Whether a name is too unusual to be an ordinary word."""
    return len(name) >= _SHORTEST_SYMBOL and _COMPOUND.search(name) is not None


def _paths(outline: Outline) -> Iterator[Claim]:
    for span in (*_paths_in_code(outline), *_paths_in_prose(outline), *_paths_in_trees(outline)):
        yield "path", span, _NONE
        if number := _LINE_NUMBER.match(outline.text, span[1]):
            yield "line", span, number.span(1)


def _paths_in_code(outline: Outline) -> Iterator[Span]:
    for start, end in outline.code_spans:
        for match in _PATH_IN_CODE.finditer(outline.text, start, end):
            if "/" in match[1] or FILE_NAME.fullmatch(match[1]):
                yield match.span(1)


def _paths_in_prose(outline: Outline) -> Iterator[Span]:
    """The paths outside backticks, where only one that ends like a file's name is surely one."""
    text = outline.text
    for suffix in _SUFFIX.finditer(text):
        path = _PATH_IN_PROSE.search(text, max(0, suffix.start() - 240), suffix.end())
        # A link's label is `broken-link`'s matter, with its target.
        is_plain = (
            path and not outline.in_code(path.start()) and not text.startswith("](", path.end())
        )
        if path and is_plain and len(path[1]) > 3:
            yield path.span(1)


def _paths_in_trees(outline: Outline) -> Iterator[Span]:
    text = outline.text
    if "─" in text or "━" in text or "-- " in text:
        for match in _BRANCH.finditer(text):
            if match[1].endswith("/") or FILE_NAME.fullmatch(match[1]):
                yield match.span(1)


def _symbols(outline: Outline) -> Iterator[Claim]:
    text = outline.text
    for span in outline.code_spans:
        if (name := _ONLY_A_NAME.fullmatch(text, *span)) and not _FILE_SUFFIX.search(text, *span):
            words = _WORD.finditer(text, *name.span(1))
            yield from (("symbol", word.span(), _NONE) for word in words if is_symbol(word[0]))


def _commands(outline: Outline) -> Iterator[Claim]:
    text = outline.text
    in_prose = (match.span() for match in _SCRIPT_IN_PROSE.finditer(text))
    for start, end in (*outline.code_spans, *outline.code_blocks, *in_prose):
        for line in text[start:end].split("\n"):
            for match in _COMMAND.finditer(line) if " " in line else ():
                kind: ClaimKind = "target" if match["make"] else "script"
                yield kind, (start + match.start("name"), start + match.end("name")), _NONE
            start += len(line) + 1


def _constants(outline: Outline, tense: Tense) -> Iterator[Claim]:
    text = outline.text
    names = {m.span(1) for span in outline.code_spans if (m := _NAME_IN_CODE.match(text, *span))}
    for tail in _CONSTANT_IN_PROSE.finditer(text):
        head = _NAME_START.search(text, max(0, tail.start() - 40), tail.start())
        if head and not containing(outline.code_blocks, tail.start()):
            names.add((head.start(), tail.end()))
    for span in sorted(names):
        value, name = _GIVEN_VALUE.match(text, span[1]), text[slice(*span)]
        if value and (name.isupper() or is_symbol(name)):
            if not _SUPPOSED.search(tense.sentence(span)[0]):
                yield "constant", span, value.span(1)
            if is_symbol(name):
                yield "symbol", span, _NONE


def _versions(outline: Outline, tense: Tense) -> Iterator[Claim]:
    text = outline.text
    for number in _VERSION.finditer(text):
        product = _PRODUCT.search(text, max(0, number.start() - 60), number.start())
        if not product:
            continue
        is_marked = "." in number[0] or not {"v", "@", "^", "`"}.isdisjoint(product[2])
        looks_like_one = (is_marked and product[2]) or _WELL_KNOWN.fullmatch(product[1])
        if looks_like_one and not containing(outline.code_blocks, number.start()):
            before, after = tense.sentence((product.start(), number.end()))
            if not _ABOUT_A_VERSION.search(f"{before[-60:]}¤ {after[:40]}"):
                yield "version", product.span(1), number.span()
