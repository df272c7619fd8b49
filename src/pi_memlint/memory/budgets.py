"""How much of a file its agent loads."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.links import TOPIC_INDEX_HEADING
from pi_memlint.memory.workspace import StoreContent
from pi_memlint.model import Span
from pi_memlint.stores.layout import amount, lookup
from pi_memlint.text import count_lines

Unit = Literal["line", "character", "byte"]
Effect = Literal["cuts-end", "cuts-middle", "advice", "field-guide"]

DEFAULT_SUMMARY_CHARACTERS = 4000


class Budget(NamedTuple):
    file: MemoryFile
    unit: Unit
    limit: int
    effect: Effect

    @property
    def used(self) -> int:
        text = self.file.text
        return {"line": count_lines(text), "character": len(text), "byte": len(text.encode())}[
            self.unit
        ]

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
        return (
            count
            if self.unit == "character"
            else len(text.encode()[:count].decode(errors="ignore"))
        )


def budgets(content: StoreContent) -> Iterator[Budget]:
    for file in content.files:
        if file.source and file.is_markdown:
            yield from _piagent_budgets(file)
            if file.name == "MEMORY.md" and (file.is_at_top or file.place in content.store.roots):
                yield from _loaded_part(content, file)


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


def _loaded_part(content: StoreContent, file: MemoryFile) -> Iterator[Budget]:
    dialects = {entry.dialect for entry in file.entries}
    has_scratchpad = any(other.name == "SCRATCHPAD.md" for other in content.files)
    if file.role == "index" or ".claude" in file.place.split("/"):
        is_topic_index = TOPIC_INDEX_HEADING in file.text or content.with_role("topic")
        yield Budget(file, "line", 200, "cuts-end")
        yield Budget(file, "character" if is_topic_index else "byte", 25_000, "cuts-end")
    elif "stamped" in dialects or (has_scratchpad and "piagent" not in dialects):
        yield Budget(file, "line", 150, "cuts-middle")
        yield Budget(file, "character", 4000, "cuts-middle")
