"""Finds where a text names a file or a folder."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from pi_memlint.model import Span
from pi_memlint.paths import FILE_NAME
from pi_memlint.patterns import pattern
from pi_memlint.text import containing

if TYPE_CHECKING:
    from pi_memlint.markdown.outline import Outline
    from pi_memlint.markdown.parser import Scan

_STEP = r"\w.@+\[\]\u0300-\u036f-"
# It may stop at a placeholder or a wildcard, as `src/jobs/` does in `src/jobs/*.py`.
_PATH_IN_CODE = pattern(
    rf"(?<![^\s`=(\"'])(?:\.?/)?([\w.@+\[][/{_STEP}]{{1,240}}+)(?=[\s`:;#),\"']|(?<=/)[<{{*])"
)
_PATH_IN_BOLD = pattern(rf"\*\*(?:\.?/)?([\w.][/{_STEP}]{{1,240}}+):?\*\*(?!\]\()")
_SUFFIX = pattern(r"(?a)\.[A-Za-z]\w{0,9}+(?![/@-]|\.?\w|\()")
_PATH_IN_PROSE = pattern(r"(?a)(?<![\w/:.@~\\`*<{$-])(?<!\]\()(?:\.?/)?([\w.][\w./@-]*+)\Z")
KNOWN_SUFFIX = pattern(
    r"\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kts?|swift|dart|php|cs|cpp|hpp|vue|svelte|s?css|html|sh|ps1"
    r"|bat|sql|ya?ml|toml|json|xml|ini|cfg|txt|csv|mdx?)\b(?![.(])"
)
"""In code, where `order.total` looks like a file's name too."""
_MAKES_OR_REMOVES = pattern(
    r"(?:(?<![\w-])(?:rm|rmdir|mv|mkdir|touch|tee)\s|\s>>?\s|\s(?:-o|--out\w*)[ =])[^;&|]*+\Z"
)
_TREE_LINE = pattern(
    r"(?m)^(?P<indent>[ \t│┃|]*+(?P<branch>(?:[├└┣┗][─━]*+|(?:[`+\\]|(?<=\|))--++) *+)?)"
    r"(?:[📁📂📄] )?/?(?P<name>[\w.@\[(][\w.@\[\]()/-]*+)?(?P<more>\S)?.*"
)


class TreeLine(NamedTuple):
    """A line of a tree diagram: the name on it, and that of its folder if the diagram has one."""

    name: Span
    folder: Span | None


def paths_in(scan: "Scan") -> list[Span]:
    """The paths in backticks, code blocks, bold and prose, but for the names in tree diagrams."""
    outline = scan.outline
    found = {
        *_in_code_spans(outline),
        *_in_blocks(outline),
        *_in_bold(outline),
        *_in_prose(outline),
    }
    in_trees = {line.name[0] for line in scan.derived(tree_lines)}
    return [span for span in found if span[0] not in in_trees]


def tree_lines(scan: "Scan") -> list[TreeLine]:
    """The lines of the diagrams that are drawn with branches, or in a code block by indenting."""
    outline = scan.outline
    paragraphs = ((b.start, b.end) for b in outline.blocks if b.kind == "paragraph")
    drawn = (span for span in paragraphs if "─" in outline.text[slice(*span)])
    return [line for span in (*outline.code_blocks, *drawn) for line in _tree(outline.text, span)]


def _tree(text: str, block: Span) -> Iterator[TreeLine]:
    open_folders: list[tuple[int, Span | None]] = []
    for line in _TREE_LINE.finditer(text, *block):
        depth, name = len(line["indent"]), "" if line["more"] else line["name"] or ""
        if not (name or line["more"]):
            continue
        while open_folders and open_folders[-1][0] >= depth:
            open_folders.pop()
        folder = open_folders[-1][1] if open_folders else None
        is_a_folder = name.endswith("/")
        is_listed = is_a_folder or (FILE_NAME.fullmatch(name) and (folder or line["branch"]))
        if is_listed:
            yield TreeLine(line.span("name"), folder)
        open_folders.append((depth, line.span("name") if is_a_folder else None))


def _in_code_spans(outline: "Outline") -> Iterator[Span]:
    for span in outline.code_spans:
        for match in _PATH_IN_CODE.finditer(outline.text, *span):
            if _is_a_path(outline.text, match.span(1)):
                yield match.span(1)


def _in_blocks(outline: "Outline") -> Iterator[Span]:
    text = outline.text
    for start, end in outline.code_blocks:
        for match in _PATH_IN_CODE.finditer(text, start, end):
            is_plain = "/" in match[1].strip("/") or KNOWN_SUFFIX.search(match[1])
            if is_plain and _is_a_path(text, match.span(1)):
                command = text[max(start, match.start() - 200) : match.start()].rpartition("\n")[2]
                if not _MAKES_OR_REMOVES.search(command):
                    yield match.span(1)


def _in_bold(outline: "Outline") -> Iterator[Span]:
    spans = (match.span(1) for match in _PATH_IN_BOLD.finditer(outline.text))
    return (span for span in spans if _is_a_path(outline.text, span))


def _in_prose(outline: "Outline") -> Iterator[Span]:
    """Outside backticks, only what ends like a file's name is surely a path."""
    text = outline.text
    for suffix in _SUFFIX.finditer(text):
        if containing(outline.code_blocks, suffix.start()):
            continue
        path = _PATH_IN_PROSE.search(text, max(0, suffix.start() - 240), suffix.end())
        # A link's label is `broken-link`'s matter, with its target.
        is_plain = (
            path and not outline.in_code(path.start()) and not text.startswith("](", path.end())
        )
        if path and is_plain and len(path[1]) > 3:
            yield path.span(1)


def _is_a_path(text: str, span: Span) -> bool:
    """After a leading slash it has to end like a file's name, since it may be a route."""
    written = text[slice(*span)]
    is_absolute = text.endswith("/", 0, span[0]) and not text.endswith("./", 0, span[0])
    return bool(FILE_NAME.fullmatch(written)) or ("/" in written and not is_absolute)
