"""Cuts a file into entries, by the dialect that it is written in.

The stored records digest these cuts, so they stay as they are. To read entries differently, refine
them in `parser.py`, which leaves `Document.cuts` alone.
"""

from collections.abc import Callable, Iterable

from pi_memlint.markdown.dialects import freeform, piagent, separators, whole_file
from pi_memlint.markdown.page import Extent, Page

WHOLE_FILE: tuple[Callable[[Page], Extent | None], ...] = (
    whole_file.front_matter_note,
    whole_file.topic_file,
)
"""Dialects with one entry to a file."""

MARKERS: tuple[Callable[[Page], Iterable[Extent]], ...] = (
    separators.stamps,
    separators.section_signs,
)
"""Dialects whose marker opens an entry, which runs to the next marker of any dialect."""

LAYOUTS: tuple[Callable[[Page, int, int], list[Extent] | None], ...] = (
    freeform.sections,
    freeform.headed_note,
    freeform.bullets,
)
"""Dialects for the text before the first marker. The first that answers has it."""


def extents(page: Page) -> list[Extent]:
    whole = next(filter(None, (dialect(page) for dialect in WHOLE_FILE)), None)
    # Piagent appends its entries to any file that the profile names.
    openings = [*piagent.entries(page)]
    openings += [whole] if whole else [found for dialect in MARKERS for found in dialect(page)]
    marked = _each_to_the_next(page, sorted(openings, key=lambda opening: opening.start))
    end = marked[0].start if marked else len(page.text)
    marked = [extent for extent in marked if not _is_a_bare_heading(page, extent)]
    if heading := piagent.entries_heading(page, end):
        return freeform.below_entries_heading(page, heading.end, end) + marked
    layouts = (layout(page, page.outline.body_start, end) for layout in LAYOUTS)
    return next((found for found in layouts if found is not None), []) + marked


def _is_a_bare_heading(page: Page, extent: Extent) -> bool:
    return extent.continues and not page.text[extent.head : extent.end].strip()


def _each_to_the_next(page: Page, openings: list[Extent]) -> list[Extent]:
    kept: list[Extent] = []
    for opening in openings:
        if kept and kept[-1].dialect != opening.dialect:
            previous = kept[-1]
            is_empty = not page.text[previous.head : opening.start].strip()
            if opening.continues or (is_empty and previous.dialect == separators.STAMPED):
                continue
        if kept:
            kept[-1] = kept[-1]._replace(end=opening.start)
        kept.append(opening)
    return kept
