"""Signs that a write went wrong. Code is exempt, since notes quote such things there."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby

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
NUMBERED = "a reading tool's line numbers were saved with the text"
CUT = "a reading tool's notice, such as that of a cut, was saved with the text"
REASONING = "a model's reasoning was saved with the note"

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
    NUMBERED: "Take the numbers out.",
    CUT: f"Take the notice out, and get what was cut {_GET_BACK}.",
    REASONING: "Take out the tags and what stands between them.",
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
_CUT = pattern(
    r"(?im)^[ >]*+(?:[.…]++ ?)?+[\[(<]?(?:[.…]++ ?)?+(?:"
    r"showing (?:lines|(?:first|last) \S+)[^\n]{0,30}\d of (?:line )?\d[^\n]{0,160}[\])]"
    r"|(?:[\d,]+ more lines in file|file has more lines)\. Use [^\n]{0,80}"
    r"|(?:(?:file|tool|command) )?(?:content|output|response) (?:was |has been )?"
    r"(?:truncated|clipped)[^\n]{0,160}[\])>]"
    r"|[\d,]+ (?:lines|tokens|chars|characters|bytes) truncated[\])]? ?[.…]++\]?"
    r"|omitted [\d,]+ of [\d,]+ lines[^\n]{0,8}|\+[\d,]+ lines \(ctrl\+\w to expand\)"
    r"|line \d+ is \S+, exceeds \S+ limit[^\n]{0,200}|end of file - total \d+ lines\)"
    r"|(?<=<)system-reminder>[^\n]*"
    r")[ .…]*+$"
)
_THOUGHT = r"(?:think|thinking|thought|reasoning)"
_REASONING = pattern(
    # An opening tag alone on its line or with its closing tag to come; or a closing tag left over.
    rf"(?m)^[ \t]*+(?:[-*] )?(?:<({_THOUGHT})>(?=[ \t]*+$|[^\s.…](?s:.){{0,8000}}?</\1>)|◁think▷"
    r"|\[THINK\]|<\|channel\|>analysis)"
    rf"|^[^<\n]*+(?P<closing></{_THOUGHT}>)(?=[ \t]*+$)|^</{_THOUGHT}>"
)
_LINE_NUMBER = pattern(
    r"(?m)^ {0,6}L?(\d{1,6})(?:(?P<certain>[\t→])|[:#]\w{2,4}[|:]| ?\| ?|: ?|[ ]*$)"
)
_MARKDOWN_LINE = pattern(r"#{1,6} [^|\s]|[-*] [^|\s]")
_FEWEST_NUMBERED = 3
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
_CHINESE = pattern(r"[一-鿿]")
_OUTSIDE_ASCII = pattern(r"[^\x00-\x7f](?:[?@-~]?[^\x00-\x7f]){4,}+")
_CHINESE_IN_UTF8 = re.compile(rb"(?:[\xe3-\xe9\xef][\x80-\xbf]{2}){3}")
_PUNCTUATION_AS_GBK = pattern(r"鈥[?\ufffd]|(?<=[A-Za-z])鈥\S")
_LATIN = pattern(r"[Â-ð]")  # Ten times quicker to look for than the whole pattern.
_SURELY_MISREAD = pattern(r"â€|Ã[\xa0-\xbf]|á[º»]|ðŸ|锟|\ufffd{3}")
_FRONT_MATTER = pattern(
    r"---[ \t]*+\n((?:[\w-]++:.*+\n|[ \t]++\S.*+\n)*+)(\n*+---[ \t]*+(?:\n|$))?"
)
_CLOSING = pattern(r"(?m)^(?:---|\.\.\.)[ \t]*+$")
_NOTE_KEY = pattern(r"(?m)^(?:name|description|type):")
_HAS_VALUE = pattern(r"(?m)^(?:name|description|title):[ \t]*+(?!(?:\"\"|'')?[ \t]*$)|^[ \t]+\S")
# A file's front matter; or its title, and its text as far as the first line that is no heading.
_HEAD = pattern(r"---\n(?s:.*?)\n---\n|(?:v1\n|# .*\n)(?:\n|#.*\n)*+.+")
_SHORTEST_HEAD, _LONGEST_HEAD = 24, 200


def find(text: str, code_blocks: Sequence[Span]) -> list[Hazard]:
    finders = _placeholders, _escapes, _markup, _misreadings, _misread_as_gbk, _cuts, _reasoning
    prose = [hazard for finder in (*finders, _pasted_head) for hazard in finder(text)]
    found = [hazard for hazard in prose if not _is_in_code(text, code_blocks, hazard.start)]
    found += [*_line_numbers(text, code_blocks), *_open_fences(text, code_blocks)]
    return without_overlaps([*found, *_faults_of_front_matter(text)])


def restored(damaged: str, kind: str) -> str | None:
    """The text as it was meant, where that is certain."""
    if kind == MARKUP:
        return ""
    if kind == ESCAPES and "`" not in damaged and damaged.count("\\") == damaged.count("\\n"):
        return damaged.replace("\\n", "\n").rstrip("\n")
    if kind == NUMBERED and all(number["certain"] for number in _LINE_NUMBER.finditer(damaged)):
        return _LINE_NUMBER.sub("", damaged)
    if kind == MISREAD:
        code_page = "gbk" if _CHINESE.search(damaged) else "cp1252"
        with suppress(UnicodeError):
            meant = b"".join(
                c.encode("latin-1" if c < "\xa0" else code_page) for c in damaged
            ).decode()
            return None if "\ufffd" in meant else meant
    return None


def _is_in_code(text: str, code_blocks: Sequence[Span], at: int) -> bool:
    ticks = text.count("`", max(line_start(text, at), at - 2000), at)
    return bool(containing(code_blocks, at) or ticks % 2)


def _placeholders(text: str) -> Iterator[Hazard]:
    for line in _OPENS_AN_ASIDE.finditer(f"\n{text}"):
        if _PLACEHOLDER.fullmatch(line[0], 1):
            yield Hazard(line.start(), line.end() - 1, PLACEHOLDER)


def _escapes(text: str) -> Iterator[Hazard]:
    """Lines with three escaped line ends, of which two open a paragraph, a list or a heading."""
    end = 0
    while (at := text.find("\\n", end)) >= 0:
        start, end = line_start(text, at), line_end(text, at)
        prose = "".join(text[start:end].split("`")[::2])
        is_data = prose.count('"') > 1 and prose.lstrip()[:1] in '{["'
        if prose.count("\\n") >= 3 and len(_ESCAPED_BLOCK.findall(prose)) >= 2 and not is_data:
            yield Hazard(start, end, ESCAPES)


def _markup(text: str) -> Iterator[Hazard]:
    if "</" in text or "<|" in text or " name=" in text:
        opened = {name for name in ("content", "file_text", "new_str") if f"<{name}" in text}
        for tag in _MARKUP.finditer(text):
            is_a_pair = tag[0] == "</parameter>" and "<parameter>" in text  # XML, with no name.
            if not is_a_pair and (tag[1] or "").removesuffix("ing") not in opened:
                yield Hazard(*tag.span(), MARKUP)


def _misreadings(text: str) -> Iterator[Hazard]:
    if not text.isascii() and (_LATIN.search(text) or "锟" in text or "\ufffd" in text):
        for run in _MISREAD.finditer(text):
            if len(run[0]) >= 6 or _SURELY_MISREAD.match(run[0]):
                yield Hazard(*run.span(), MISREAD)


def _misread_as_gbk(text: str) -> Iterator[Hazard]:
    """Runs whose bytes in GBK are nearly all Chinese in UTF-8, as no real Chinese's are."""
    if not text.isascii() and _CHINESE_IN_UTF8.search(text.encode("gbk", "ignore")):
        for run in _OUTSIDE_ASCII.finditer(text):
            data = run[0].encode("gbk", "ignore")
            readable = len(_CHINESE.findall(data.decode(errors="ignore")))
            if _CHINESE_IN_UTF8.search(data) and 5 * readable >= len(data):
                yield Hazard(*run.span(), MISREAD)
    if "鈥" in text:
        yield from (Hazard(*sign.span(), MISREAD) for sign in _PUNCTUATION_AS_GBK.finditer(text))


def _cuts(text: str) -> Iterator[Hazard]:
    return (Hazard(*notice.span(), CUT) for notice in _CUT.finditer(text))


def _reasoning(text: str) -> Iterator[Hazard]:
    """The first tag of each stretch of reasoning."""
    is_open = False
    for tag in (
        _REASONING.finditer(text) if any(s in text for s in ("think", "</", "THINK", "<|")) else ()
    ):
        is_closing = "</" in tag[0]
        if not (is_closing and is_open):
            yield Hazard(*tag.span("closing" if tag["closing"] else 0), REASONING)
        is_open = not is_closing


def _line_numbers(text: str, code_blocks: Sequence[Span]) -> Iterator[Hazard]:
    """Lines that count up by one, with Markdown behind the numbers, unlike a list or a table."""
    numbers, lines, line, position = list(_LINE_NUMBER.finditer(text)), [], 0, 0
    for number in numbers:
        line, position = line + text.count("\n", position, number.start()), number.start()
        lines.append(line)
    # Along a run, neither the line nor its number gains on the count of matches.
    steps = ((lines[n] - n, int(match[1]) - n, match) for n, match in enumerate(numbers))
    for _, group in groupby(steps, key=lambda step: step[:2]):
        run = [match for _, _, match in group]
        is_markdown = any(_MARKDOWN_LINE.match(text, number.end()) for number in run)
        # Padded numbers read as an indented block of code, so only a fence exempts them.
        block = containing(code_blocks, run[0].end() - 1)
        is_fenced = block and text[block[0] : block[0] + 8].lstrip().startswith(("```", "~~~"))
        if len(run) >= _FEWEST_NUMBERED and is_markdown and not is_fenced:
            yield Hazard(run[0].start(), line_end(text, run[-1].end()), NUMBERED)


def _open_fences(text: str, code_blocks: Sequence[Span]) -> Iterator[Hazard]:
    for start, end in code_blocks:
        # In a list or a quote, the container's end closes a fence.
        if line_start(text, start) == start and is_open_fence(text[start:end]):
            yield Hazard(start, line_end(text, start), OPEN_FENCE)


def _faults_of_front_matter(text: str) -> Iterator[Hazard]:
    if front := _FRONT_MATTER.match(text):
        is_note = _NOTE_KEY.search(front[1])
        if not front[2] and is_note and not _closes_soon(text, front.end()):
            yield Hazard(0, 3, OPEN_FRONT_MATTER)
        elif front[2] and (is_note or not front[1]) and not _HAS_VALUE.search(front[1]):
            yield Hazard(0, 3, BLANK_FRONT_MATTER)


def _pasted_head(text: str) -> Iterator[Hazard]:
    """Where the file begins again. Only a title or front matter marks a beginning."""
    head = _HEAD.match(text)
    opening = head[0][:_LONGEST_HEAD] if head else ""
    if len(opening) >= _SHORTEST_HEAD and (again := text.find(opening, len(opening))) > 0:
        yield Hazard(again, line_end(text, again), DOUBLED)


def _closes_soon(text: str, at: int) -> bool:
    """Whether a closing line comes before any heading, as after a value that spans lines."""
    closing = _CLOSING.search(text, at)
    return closing is not None and "\n#" not in text[at - 1 : closing.start()]
