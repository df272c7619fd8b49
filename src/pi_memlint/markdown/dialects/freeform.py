"""Memory with no markers: sections, bullets and paragraphs."""

from pi_memlint.lazy import pattern
from pi_memlint.markdown.outline import Block
from pi_memlint.markdown.page import Extent, Page
from pi_memlint.model import Span
from pi_memlint.text import line_end

SECTION = "section"
BULLET = "bullet"
PARAGRAPH = "paragraph"
HEADED_NOTE = "headed-note"

_TAG = pattern(r"\s*+(?:#\w|\[\[|\[[\w-]+\] )")
_ONLY_A_LINK = pattern(r"\s*+[-*+]\s++\[[^\]\n]*+\]\([^:\n]*?\.md\)\s*+")


def sections(page: Page, start: int, end: int) -> list[Extent] | None:
    """Each section; but each bullet or subsection, where those carry their own dates."""
    blocks = page.outline.between(start, end)
    title = page.outline.title
    headings = [block for block in blocks if block.level and block != title]
    if not headings:
        return None
    level = min((heading.level for heading in headings if heading.level > 1), default=1)
    lead_in, *groups = _grouped([block for block in blocks if block != title], level)
    found = _items(page, lead_in, None) if _has_dated_bullets(page, None, lead_in) else []
    return found + [extent for group in groups for extent in _section(page, group)]


def headed_note(page: Page, start: int, end: int) -> list[Extent] | None:
    """A file without sections whose text opens with a field is one note."""
    title = page.outline.title
    blocks = [block for block in page.outline.between(start, end) if block != title]
    if not blocks or not page.is_field(blocks[0]) or _has_dated_bullets(page, None, blocks[1:]):
        return None
    if sum(block.kind == "paragraph" and page.is_field(block) for block in blocks[2:]) > 1:
        return None
    first = title or blocks[0]
    head, heading = (title.end, (title.start, title.end)) if title else (first.start, None)
    return [Extent(first.start, end, HEADED_NOTE, "line", head, heading)]


def bullets(page: Page, start: int, end: int) -> list[Extent]:
    """Each top-level bullet or, with none, each paragraph."""
    title = page.outline.title
    blocks = [block for block in page.outline.between(start, end) if block != title]
    # Prose above another dialect's entries is a preamble.
    prose = end == len(page.text) and all(b.kind != "item" or page.is_field(b) for b in blocks)
    return _items(page, blocks, title and (title.start, title.end), every_paragraph=prose)


def below_entries_heading(page: Page, start: int, end: int) -> list[Extent]:
    """What someone has written by hand between `## Entries` and piagent's first note."""
    lead_in, *groups = _grouped(page.outline.between(start, end), 2)
    below = [extent for group in groups for extent in _section(page, group)]
    return _items(page, lead_in, None) + below


def _grouped(blocks: list[Block], level: int) -> list[list[Block]]:
    """The blocks before the first heading of `level` or above, then those of each heading."""
    groups: list[list[Block]] = [[]]
    for block in blocks:
        if 0 < block.level <= level:
            groups.append([])
        groups[-1].append(block)
    return groups


def _section(page: Page, blocks: list[Block]) -> list[Extent]:
    heading, *body = blocks
    if all(block.kind in ("heading", "rule") or _is_remark(page, block) for block in body):
        return []
    is_dated = bool(page.dates(heading.start, heading.end))
    dating = heading.start, heading.end
    deeper = min((block.level for block in body if block.level), default=0)
    lead_in, *groups = _grouped(body, deeper)
    is_whole = is_dated or any(map(page.is_field, lead_in))
    if not is_whole and any(_dates_itself(page, group) for group in groups):
        inner = [extent for group in groups for extent in _section(page, group)]
        return _section(page, [heading, *lead_in]) + inner
    if _has_dated_bullets(page, heading, body):
        return _items(page, body, dating)
    return [Extent(heading.start, body[-1].end, SECTION, "line", heading.end, dating)]


def _dates_itself(page: Page, subsection: list[Block]) -> bool:
    heading = subsection[0]
    return bool(page.dates(heading.start, heading.end)) or any(map(page.is_field, subsection[1:4]))


def _is_remark(page: Page, block: Block) -> bool:
    return block.kind == "html" and page.text.endswith("-->", block.start, block.end)


def _has_dated_bullets(page: Page, heading: Block | None, blocks: list[Block]) -> bool:
    """At least half of them do, and the section has no date of its own that they might share."""
    if heading and blocks and page.is_field(blocks[0]):
        return False
    items = [block for block in blocks if block.kind == "item" and not page.is_field(block)]
    dates = [page.dates(item.start, item.end) for item in items]
    opened = sum(any(map(page.opens_line, found[:1])) for found in dates)
    if opened >= 2:
        return True
    under_a_date = heading is not None and page.dates(heading.start, heading.end)
    dated = (
        opened if under_a_date else sum(any(d.first == d.last for d in found) for found in dates)
    )
    has_prose = any(block.kind == "paragraph" for block in blocks)
    return 2 * dated >= len(items) and dated >= (2 if has_prose else 1)


def _items(
    page: Page, blocks: list[Block], heading: Span | None, *, every_paragraph: bool = False
) -> list[Extent]:
    found: list[Extent] = []
    for index, block in enumerate(blocks):
        follows_entry = found and found[-1].end == blocks[index - 1].end
        if block.kind == "code" or page.is_field(block):
            if follows_entry:
                found[-1] = found[-1]._replace(end=block.end)
                continue
            if block.kind != "paragraph" or "\n" not in page.text[block.start : block.end]:
                continue
        if _is_entry(page, block, every_paragraph):
            dialect = BULLET if block.kind == "item" else PARAGRAPH
            head = line_end(page.text, block.start)
            found.append(Extent(block.start, block.end, dialect, "comment", head, heading))
    return found


def _is_entry(page: Page, block: Block, every_paragraph: bool) -> bool:
    if block.kind == "item":
        return not _ONLY_A_LINK.fullmatch(page.text, block.start, block.end)
    if block.kind != "paragraph":
        return False
    is_dated = any(map(page.opens_line, page.dates(block.start, block.end)[:1]))
    return every_paragraph or is_dated or _TAG.match(page.text, block.start) is not None
