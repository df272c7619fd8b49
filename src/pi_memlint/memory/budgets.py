"""How much of a file its agent loads."""

from collections.abc import Iterator
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import StoreContent
from pi_memlint.model import Span
from pi_memlint.schemas.json_data import amount, lookup
from pi_memlint.stores.writers import FIRST_PAGE, Effect, Limit, Unit
from pi_memlint.text import count_lines

DEFAULT_SUMMARY_CHARACTERS = 4000
_STAMPED_BLOCKS = (Limit(150, "line", "cuts-middle"), Limit(4000, "character", "cuts-middle"))


class Budget(NamedTuple):
    """One limit on one file."""

    file: MemoryFile
    unit: Unit
    limit: int
    effect: Effect

    @property
    def used(self) -> int:
        return count_lines(self.file.text) if self.unit == "line" else len(self.file.text)

    def excess(self) -> Span:
        """The text that does not fit."""
        text = self.file.text
        if self.effect != "cuts-middle":
            return self._length_of_first(text, self.limit), len(text)
        tail = self._length_of_first(text.rstrip("\n")[::-1], self.limit // 2)
        return self._length_of_first(text, self.limit // 2), len(text.rstrip("\n")) - tail

    def _length_of_first(self, text: str, count: int) -> int:
        if self.unit == "line":
            return sum(len(line) + 1 for line in text.split("\n")[:count])
        return count


def budgets(content: StoreContent, max_chars: int | None) -> Iterator[Budget]:
    """The limits on the files of a store. `max_chars` replaces a writer's limit on size."""
    is_set_for = (
        {f for f in content.with_role("handbook", "index") if f.source} if max_chars else ()
    )
    for budget in _writers_budgets(content):
        if budget.unit == "line" or budget.file not in is_set_for:
            yield budget
    for file in content.files:
        if max_chars and file in is_set_for:
            yield Budget(file, "character", max_chars, "configured")


def _writers_budgets(content: StoreContent) -> Iterator[Budget]:
    layout = content.layout
    guide = layout.setting("orchestration", "fieldGuide", "path")
    places = (*content.store.roots, paths.join(content.store.folder, "MEMORY.md"))
    main = {place for place in places if paths.name_of(place) == "MEMORY.md"}
    limited = {*main, guide, layout.summary}
    for file in content.files:
        for limit in content.store.writer.each_file:
            if file.is_at_top and file.source and file.is_markdown:
                yield Budget(file, limit.unit, limit.amount, limit.effect)
        if file.place in limited and file.source and file.is_markdown:
            yield from _piagent_budgets(file)
            if file.place in main:
                for limit in _loaded_part(content, file):
                    yield Budget(file, limit.unit, limit.amount, limit.effect)


def _piagent_budgets(file: MemoryFile) -> Iterator[Budget]:
    layout = file.layout
    if file.role == "summary" and file.place == layout.summary:
        limit = amount(
            layout.profile, "memory", "maxInjectedChars", default=DEFAULT_SUMMARY_CHARACTERS
        )
        if limit:
            yield Budget(file, "character", limit, "advice")
    guide = lookup(layout.profile, "orchestration", "fieldGuide")
    is_guide = guide and file.place == layout.setting("orchestration", "fieldGuide", "path")
    if (
        is_guide
        and lookup(guide, "enabled") is not False
        and (limit := amount(guide, "maxLines", default=0))
    ):
        yield Budget(file, "line", limit, "field-guide")


def _loaded_part(content: StoreContent, file: MemoryFile) -> tuple[Limit, ...]:
    """The limits on a store's `MEMORY.md`.

    Pi's packages share one folder, so there its shape tells who reads it.
    """
    if content.store.writer.is_another_agents:
        return content.store.writer.loads
    if file.role == "index":
        return FIRST_PAGE
    dialects = {entry.dialect for entry in file.entries}
    scratchpad = paths.join(content.store.folder, "SCRATCHPAD.md")
    has_scratchpad = scratchpad in [other.place for other in content.files]
    is_stamped = "stamped" in dialects or (has_scratchpad and "piagent" not in dialects)
    return _STAMPED_BLOCKS if is_stamped else ()
