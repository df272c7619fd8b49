"""Cuts memory that has no markers into entries: sections, bullets and paragraphs."""

import re

from pi_memlint.markdown.outline import Block
from pi_memlint.markdown.page import Extent, Page
from pi_memlint.model import Span
from pi_memlint.patterns import any_form, pattern

SECTION = "section"
BULLET = "bullet"
PARAGRAPH = "paragraph"
HEADED_NOTE = "headed-note"

_TAG = pattern(r"\s*+(?:#\w|\[\[|\[[\w-]+\] )")
_TAGGED_BULLET = pattern(r"\s*+[-*+]\s++(?:#[^\W\d]|\[\w[\w-]++\] )")
_NAMES_THE_FILE = pattern(r"memor|notes|handbook|记忆|笔记|ghi ", re.IGNORECASE)
_AFTER_A_CLOSING_DATE = pattern(r"[\d:TZ .]{0,16}+(?:[)\]）】*_]|-->)[^\w\n]{0,8}+$", re.MULTILINE)

_PLACEHOLDER = pattern(
    r"[\W_]*+(?:(?:none|nothing|empty|tbd|todo|n/a|no \w++(?: \w++)? yet"
    rf"|暂无|无|待补充|{any_form('chưa có')})(?: yet| so far)?[\W_]*+)?",
    re.IGNORECASE,
)
# A link to a heading or a memory file, with any description set off from it; or only a file's name.
_ROW = pattern(
    r"\s*+(?:[-*+]|\d{1,4}[.)])\s++[*_]{0,2}(?:"
    r"\[[^\]\n]*+\]\((?:#[^)\n]*+|(?!\.\./)[^:)\n]{1,255}?\.md(?:#[^)\n]*+)?)\)"
    r"[*_]{0,2}\s*+(?:\Z|[-–—:：(（])"
    r"|(?:`[^`/\n]{1,255}\.md`|[^\s`/]{1,255}\.md|\[\[[^\]\n]++\]\])\Z)"
)


def sections(page: Page, start: int, end: int) -> list[Extent] | None:
    """Each section; but each bullet, where bullets carry their own dates."""
    blocks = page.outline.between(start, end)
    title = page.outline.title
    headings = [block for block in blocks if block.level and block != title]
    if not headings:
        return None
    if title and _is_first_of_its_rank(page, title, headings):
        title = None
    level = min((heading.level for heading in headings if heading.level > 1), default=1)
    lead_in, *groups = _grouped([block for block in blocks if block != title], level)
    found = _items(page, lead_in, None) if _has_dated_bullets(page, None, lead_in) else []
    return found + [extent for group in groups for extent in _section(page, group)]


def orders(page: Page) -> list[Extent]:
    """The sections of an instruction file, and the text before the first."""
    outline = page.outline
    levels = [heading.level for heading in outline.headings if heading != outline.title]
    level = min((level for level in levels if level > 1), default=1)
    found = []
    for blocks in _grouped(outline.blocks, level):
        if any(not block.level and block.kind not in ("html", "rule") for block in blocks):
            first = blocks[0]
            section = Extent(first.start, blocks[-1].end, SECTION, "comment", first.start, None)
            if first.level:
                found.append(section._replace(head=first.end, heading=(first.start, first.end)))
            else:
                found.append(section._replace(appends=True))
    return found


def headed_note(page: Page, start: int, end: int) -> list[Extent] | None:
    """A file without sections whose text opens with a field is one note."""
    title = page.outline.title
    blocks = [block for block in page.outline.between(start, end) if block != title]
    if not blocks or not page.is_field(blocks[0]) or _holds_several(page, blocks):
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


def _is_first_of_its_rank(page: Page, title: Block, others: list[Block]) -> bool:
    """Where every heading is a `#`, the first is a section too, unless it names the file."""
    names_the_file = _NAMES_THE_FILE.search(page.text, title.start, title.end)
    return all(heading.level == 1 for heading in others) and not names_the_file


def _holds_several(page: Page, blocks: list[Block]) -> bool:
    """Whether what follows an opening field is entries, not the rest of one note."""
    fields = [block.kind for block in blocks[2:] if page.is_field(block)]
    return (
        fields.count("paragraph") > 1
        or (blocks[0].kind == "html" and "html" in fields)
        or any(_TAGGED_BULLET.match(page.text, block.start) for block in blocks)
        or _has_dated_bullets(page, None, blocks[1:])
    )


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
    if all(is_filler(page, block) for block in body):
        return []
    dating = heading.start, heading.end
    deeper = min((block.level for block in body if block.level), default=0)
    lead_in, *groups = _grouped(body, deeper)
    has_dated_bullets = _has_dated_bullets(page, heading, body)
    only_groups_notes = all(is_filler(page, block) for block in lead_in) and any(
        page.is_field(block) for group in groups for block in group[1:2]
    )
    if groups and (has_dated_bullets or only_groups_notes) and not page.dates(*dating):
        inner = [extent for group in groups for extent in _section(page, group)]
        return _section(page, [heading, *lead_in]) + inner
    if has_dated_bullets:
        return _items(page, body, dating)
    return [Extent(heading.start, body[-1].end, SECTION, "line", heading.end, dating)]


def _has_dated_bullets(page: Page, heading: Block | None, blocks: list[Block]) -> bool:
    """Whether bullets carry their own dates: two open with one, or half have one and the section
    has none."""
    if heading and blocks and page.is_field(blocks[0]):
        return False
    items = [
        block
        for block in blocks
        if block.kind == "item" and not page.is_field(block) and not is_filler(page, block)
    ]
    dates = [page.dates(item.start, item.end) for item in items]
    opened = sum(any(map(page.opens_line, found[:1])) for found in dates)
    if opened >= 2:
        return True
    under_a_date = heading is not None and page.dates(heading.start, heading.end)
    days = [[day for day in found if day.first == day.last] for found in dates]
    dated = opened if under_a_date else max(opened, sum(map(bool, days)))
    # One bullet decides only in a bare list, and not by a date that it mentions in passing.
    one_is_enough = all(block.kind != "paragraph" for block in blocks) and (
        opened
        or any(_AFTER_A_CLOSING_DATE.match(page.text, found[-1].end) for found in days if found)
    )
    return 2 * dated >= len(items) and dated >= (1 if one_is_enough else 2)


def _items(
    page: Page, blocks: list[Block], heading: Span | None, *, every_paragraph: bool = False
) -> list[Extent]:
    found: list[Extent] = []
    for index, block in enumerate(blocks):
        if _labels_the_next(page, blocks, index):
            continue
        is_labelled = _labels_the_next(page, blocks, index - 1)
        start = blocks[index - 1].start if is_labelled else block.start
        follows_entry = found and found[-1].end == blocks[index - 1].end
        if block.kind == "code" or page.is_field(block):
            if follows_entry:
                found[-1] = found[-1]._replace(end=block.end)
                continue
            if block.kind != "paragraph" or "\n" not in page.text[block.start : block.end]:
                continue
        if _is_entry(page, block, every_paragraph or is_labelled):
            dialect = BULLET if block.kind == "item" else PARAGRAPH
            found.append(Extent(start, block.end, dialect, "comment", start, heading, appends=True))
    return found


def _labels_the_next(page: Page, blocks: list[Block], index: int) -> bool:
    """Whether it is a comment of fields with a blank line above it, and text right below."""
    if not 0 <= index < len(blocks) - 1 or blocks[index].kind != "html":
        return False
    comment, below = blocks[index : index + 2]
    touches_above = index and page.text.count("\n", blocks[index - 1].end, comment.start) < 2
    touches_below = page.text.count("\n", comment.end, below.start) < 2
    is_text = below.kind in ("item", "paragraph")
    return is_text and touches_below and not touches_above and page.is_field(comment)


def _is_entry(page: Page, block: Block, every_paragraph: bool) -> bool:
    if block.kind not in ("item", "paragraph") or is_filler(page, block):
        return False
    if block.kind == "item" or every_paragraph or _TAG.match(page.text, block.start):
        return True
    return any(map(page.opens_line, page.dates(block.start, block.end)[:1]))


def is_filler(page: Page, block: Block) -> bool:
    text, start, end = page.text, block.start, block.end
    if block.kind == "html":
        return text.endswith("-->", start, end)
    if block.kind == "item" and _ROW.match(text, start, end):
        # A field shows that someone means it as an entry.
        return not page.candidates(start, end)
    return block.kind in ("heading", "rule") or _PLACEHOLDER.fullmatch(text, start, end) is not None
