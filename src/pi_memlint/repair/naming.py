"""Names for the files that commands create."""

from itertools import count

from pi_memlint import paths
from pi_memlint.markdown.topic_name import TopicName, name_words
from pi_memlint.repair.draft import Draft

_LONGEST_TOPIC = 40
_PART_KEYWORDS = 3


def is_free(draft: Draft, path: str) -> bool:
    view = draft.workspace.view
    return not (view.has(path) or path in view.tracked or path in draft.files)


def free_path(draft: Draft, folder: str, stem: str, first: int = 1) -> str:
    """`stem.md`, or else `stem-2.md` and so on, counting from `first`."""
    candidates = (paths.join(folder, name) for name in paths.numbered(stem, first))
    return next(path for path in candidates if is_free(draft, path))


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
