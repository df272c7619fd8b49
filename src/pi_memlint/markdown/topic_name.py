"""Topic file names: `topic--keyword,keyword.md`."""

from functools import lru_cache
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.patterns import pattern

MAX_KEYWORDS = 5
_LONGEST_PART = 24

_UNPORTABLE = frozenset(
    '<>:"/\\|?*\x7f' + "".join(map(chr, (*range(0x20), *range(0xDC80, 0xDD00))))
)
_OTHER_COMMAS = pattern("[，、]")
_WORD = pattern(r"[^\W_]+(?:[._-][^\W_]+)*")


class TopicName(NamedTuple):
    topic: str
    keywords: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.topic}--{','.join(self.keywords)}.md"


@lru_cache(maxsize=256)
def parse_topic_name(name: str) -> TopicName | None:
    """A name's topic and keywords as its writer reads them, or None if it lacks either."""
    topic, _, listed = paths.nfc(paths.stem_of(name)).partition("--")
    keywords = tuple(filter(None, (keyword.strip() for keyword in listed.split(","))))
    # `2026-05-01--retro.md` is a dated note, and one day may have several.
    if len(keywords) == 1 and topic[:4].isdecimal() and topic.replace("-", "").isdecimal():
        return None
    return TopicName(topic, keywords) if topic and keywords and paths.is_markdown(name) else None


def name_fault(name: str) -> str | None:
    """Why this is not a portable topic name, if it is not."""
    topic, separator, listed = paths.stem_of(name).partition("--")
    faults = (
        (not separator, "has no `--` between a topic and its keywords"),
        (not topic, "has no topic before `--`"),
        (not listed, "has no keywords after `--`"),
        (_UNPORTABLE.intersection(name), "has a character that Windows does not allow in a name"),
        (any(map(str.isspace, name)), "has a space, which breaks its link in the index"),
        ("，" in listed or "、" in listed, "has a full-width comma, which makes two keywords one"),
        ("" in listed.split(","), "has an empty keyword"),
        (not name.endswith(".md"), "does not end in `.md`"),
    )
    return next((fault for applies, fault in faults if applies), None)


def name_words(text: str) -> list[str]:
    """The words of `text` that can stand in a name, each once."""
    words = (word[:_LONGEST_PART].rstrip("._-") for word in _WORD.findall(paths.nfc(text)))
    return list(dict.fromkeys(words))


def mended_name(name: str, hint: str) -> TopicName:
    """A portable name close to `name`, with keywords from `hint` if it has none."""
    topic, _, listed = paths.stem_of(name).partition("--")
    parts = (name_words(keyword) for keyword in _OTHER_COMMAS.sub(",", listed).split(","))
    keywords = list(dict.fromkeys("-".join(words) for words in parts if words))
    keywords = keywords or name_words(hint)[:3] or name_words(topic)[:1] or ["notes"]
    return TopicName("-".join(name_words(topic)) or keywords[0], tuple(keywords))
