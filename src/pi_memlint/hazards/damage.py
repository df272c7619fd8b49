"""Signs that a write went wrong. Code is exempt, since notes quote such things there."""

from collections.abc import Iterator, Sequence

from pi_memlint.hazards import Hazard, without_overlaps
from pi_memlint.markdown.outline import is_open_fence
from pi_memlint.model import Span
from pi_memlint.patterns import pattern
from pi_memlint.text import containing, line_end, line_start

PLACEHOLDER = "a placeholder stands where notes were left out"
ESCAPES = "line ends were saved as `\\n`"
MARKUP = "the markup of a tool call was saved with the note"
MISREAD = "text was decoded wrongly"
OPEN_FENCE = "a code fence is never closed"
OPEN_FRONT_MATTER = "the front matter is never closed"
BLANK_FRONT_MATTER = "the front matter is blank"
DOUBLED = "the file has been pasted into itself"

_GET_BACK = "from git, or with `pi-memlint restore` if the file is private"
ADVICE = {
    PLACEHOLDER: f"Write the notes out in full. Get those that are gone {_GET_BACK}.",
    ESCAPES: "Write real line breaks.",
    MARKUP: "Take the tags out.",
    MISREAD: f"Write it again as UTF-8, or get the earlier text {_GET_BACK}.",
    OPEN_FENCE: "Close it where the code ends: all that follows reads as code.",
    OPEN_FRONT_MATTER: "Add a line of `---` after its last field.",
    BLANK_FRONT_MATTER: "Fill in its `name` and `description`, by which the agent picks a note.",
    DOUBLED: "Keep one copy, with whatever only the other has.",
}

_PART = r"(?:contents?|notes?|entries|sections?|text|lines|memor(?:y|ies)|file|document|items)"
_EARLIER = (
    r"(?:rest|remaining|remainder|earlier|previous|existing|other|original|prior|older|above)"
)
_LEFT_OUT = r"(?:unchanged|omitted|truncated|the same|as before|as is|preserved|kept|here)"
_PLACEHOLDER = pattern(
    r"(?i)(?:[-*>] )?[*_]{0,2}(?:<!--|[\[(（【<]|\.{3}|…)[.…( ]*+(?:"
    rf"(?:(?:keep|all|the) )*+{_EARLIER}(?: of)?(?: the)?(?: \w+)? {_PART}"
    rf"(?:(?: \w+){{0,3}}? {_LEFT_OUT}(?: for brevity)?|(?= ?(?:\.{{3}}|…)))"
    rf"|(?:the )?rest {_LEFT_OUT}"
    rf"|(?:\d+ )?(?:more )?(?:{_PART} )?(?:omitted|truncated)(?: for brevity)?"
    r"|(?:其余|其他|以上|以下|原有|之前|前面|此处)\w{0,6}(?:不变|省略|略)\w{0,4}"
    r"|(?:phần|nội dung|các ghi chú) (?:còn lại|cũ|trước)[\w ]{0,12}(?:giữ nguyên|không đổi)"
    r")[.… ]*+(?:-->|[\])）】>])?[.…*_ ]*+"
)
_OPENS_AN_ASIDE = pattern(r"\n(?:[-*>] )?[*_]{0,2}[\[(（【<.…][^\n]{4,100}+(?![^\n])")
_ESCAPED_BLOCK = pattern(r"\\n(?:\\n|[-*#] |#{2,6} |\d\. )")
_MARKUP = pattern(
    r"</(?:\w+:)?(?:invoke|parameter|function_calls|tool_call|tool_use|write_to_file|arg_value)>"
    r"|<(?:\w+:)?(?:invoke|parameter) name=\"[^\"\n]*+\">|<\|(?:im_end|endoftext|tool_call\w*)\|>"
    r"|</(content|file_text|new_str(?:ing)?)>(?=[ \t]*+(?:\n|$|</))"
)
# UTF-8 read as Windows-1252: a lead byte and its continuations, some of which that code page drops.
_CONTINUATION = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ\ufffd]"
_MISREAD = pattern(
    rf"(?:[ÂÃÄÅÆÐÑ]{_CONTINUATION}|[á-ï]{_CONTINUATION}{{1,2}}|ð{_CONTINUATION}{{2,3}})++"
    r"|(?:锟斤拷)++|\ufffd{3,}+"
)
_LATIN = pattern(r"[Â-ð]")  # Ten times quicker to look for than the whole pattern.
_SURELY_MISREAD = pattern(r"â€|Ã[\xa0-\xbf]|á[º»]|ðŸ|锟|\ufffd{3}")
_FRONT_MATTER = pattern(
    r"---[ \t]*+\n((?:[\w-]++:.*+\n|[ \t]++\S.*+\n)*+)(\n*+---[ \t]*+(?:\n|$))?"
)
_CLOSING = pattern(r"(?m)^(?:---|\.\.\.)[ \t]*+$")
_NOTE_KEY = pattern(r"(?m)^(?:name|description|type):")
_HAS_VALUE = pattern(r"(?m)^(?:name|description|title):[ \t]*+(?!(?:\"\"|'')?[ \t]*$)|^[ \t]+\S")
_SHORTEST_PASTE = 200


def find(text: str, code_blocks: Sequence[Span]) -> list[Hazard]:
    prose = [*_placeholders(text), *_escapes(text), *_markup(text), *_misreadings(text)]
    found = [hazard for hazard in prose if not _is_in_code(text, code_blocks, hazard[0])]
    return without_overlaps([*found, *_open_fences(text, code_blocks), *_faults_of_file(text)])


def restored(damaged: str, kind: str) -> str | None:
    """The text as it was meant, where that is certain."""
    if kind == MARKUP:
        return ""
    if kind == ESCAPES and "`" not in damaged and damaged.count("\\") == damaged.count("\\n"):
        return damaged.replace("\\n", "\n").rstrip("\n")
    if kind == MISREAD:
        try:
            return b"".join(
                c.encode("latin-1" if c < "\xa0" else "cp1252") for c in damaged
            ).decode()
        except UnicodeError:
            return None
    return None


def _is_in_code(text: str, code_blocks: Sequence[Span], at: int) -> bool:
    ticks = text.count("`", max(line_start(text, at), at - 2000), at)
    return bool(containing(code_blocks, at) or ticks % 2)


def _placeholders(text: str) -> Iterator[Hazard]:
    for line in _OPENS_AN_ASIDE.finditer(f"\n{text}"):
        if _PLACEHOLDER.fullmatch(line[0], 1):
            yield line.start(), line.end() - 1, PLACEHOLDER


def _escapes(text: str) -> Iterator[Hazard]:
    """Lines with three escaped line ends, of which two open a paragraph, a list or a heading."""
    end = 0
    while (at := text.find("\\n", end)) >= 0:
        start, end = line_start(text, at), line_end(text, at)
        prose = "".join(text[start:end].split("`")[::2])
        is_data = prose.count('"') > 1 and prose.lstrip()[:1] in '{["'
        if prose.count("\\n") >= 3 and len(_ESCAPED_BLOCK.findall(prose)) >= 2 and not is_data:
            yield start, end, ESCAPES


def _markup(text: str) -> Iterator[Hazard]:
    if "</" in text or "<|" in text or " name=" in text:
        opened = {name for name in ("content", "file_text", "new_str") if f"<{name}" in text}
        for tag in _MARKUP.finditer(text):
            if (tag[1] or "").removesuffix("ing") not in opened:
                yield *tag.span(), MARKUP


def _misreadings(text: str) -> Iterator[Hazard]:
    if not text.isascii() and (_LATIN.search(text) or "锟" in text or "\ufffd" in text):
        for run in _MISREAD.finditer(text):
            if len(run[0]) >= 6 or _SURELY_MISREAD.match(run[0]):
                yield *run.span(), MISREAD


def _open_fences(text: str, code_blocks: Sequence[Span]) -> Iterator[Hazard]:
    for start, end in code_blocks:
        # In a list or a quote, the container's end closes a fence.
        if line_start(text, start) == start and is_open_fence(text[start:end]):
            yield start, line_end(text, start), OPEN_FENCE


def _faults_of_file(text: str) -> Iterator[Hazard]:
    if front := _FRONT_MATTER.match(text):
        is_note = _NOTE_KEY.search(front[1])
        if not front[2] and is_note and not _closes_soon(text, front.end()):
            yield 0, 3, OPEN_FRONT_MATTER
        elif front[2] and (is_note or not front[1]) and not _HAS_VALUE.search(front[1]):
            yield 0, 3, BLANK_FRONT_MATTER
    opening = text[:_SHORTEST_PASTE]
    # Only a title or front matter marks a beginning; any other lines may just be repeated.
    if len(opening) == _SHORTEST_PASTE and text.startswith(("# ", "---\n", "v1\n")):
        again = text.find(opening, _SHORTEST_PASTE)
        if again > 0:
            yield again, line_end(text, again), DOUBLED


def _closes_soon(text: str, at: int) -> bool:
    """Whether a closing line comes before any heading, as after a value that spans lines."""
    closing = _CLOSING.search(text, at)
    return closing is not None and "\n#" not in text[at - 1 : closing.start()]
