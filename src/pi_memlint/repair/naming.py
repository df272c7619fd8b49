"""Names for the files that commands create."""

from collections.abc import Iterator
from itertools import count

from pi_memlint import paths
from pi_memlint.markdown.topic_name import TopicName, name_words
from pi_memlint.repair.draft import Draft

_LONGEST_TOPIC = 40
_PART_KEYWORDS = 3


def free_paths(draft: Draft, folder: str, stem: str, first: int = 1) -> Iterator[str]:
    """Those of `stem.md`, `stem-2.md` and so on that are not taken, counting from `first`."""
    for name in paths.numbered(stem, first):
        path = paths.join(folder, name)
        if not (draft.workspace.view.is_taken(path) or path in draft.files):
            yield path


def topic_part(original: TopicName, heading: str, taken: list[TopicName]) -> TopicName:
    """A name for one part of a topic, with keywords from its heading that no other file uses."""
    topics = [name.topic.casefold() for name in taken]
    keywords = {keyword.casefold() for name in taken for keyword in name.keywords}
    base = "-".join(name_words(original.topic))[:_LONGEST_TOPIC] or "topic"
    number = next(n for n in count(2) if f"{base}-{n}".casefold() not in topics)
    words = [
        word
        for word in name_words(heading)
        if len(word) > (2 if word.isascii() else 1)
        and not word[0].isdigit()
        and word.casefold() not in keywords
        and not any(word.casefold() in topic for topic in topics)
    ]
    return TopicName(f"{base}-{number}", tuple(words[:_PART_KEYWORDS]) or (f"part{number}",))
