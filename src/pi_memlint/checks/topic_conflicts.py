"""Which topic files are about the same thing, without comparing every pair."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from pi_memlint.markdown.topic_name import TopicName

_INDEXED_TERMS = 12
_COMPARED_PER_KEY = 8


class Conflict(NamedTuple):
    later: int
    earlier: int
    keywords: list[str]
    """Those they share. Empty when they have the same topic."""
    is_certain: bool


def conflicts(names: Sequence[TopicName]) -> Iterator[Conflict]:
    """The worst conflict of each name with one before it."""
    folded = [TopicName(n.topic.casefold(), tuple(k.casefold() for k in n.keywords)) for n in names]
    known = {keyword for name in folded for keyword in name.keywords}
    holders: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for position, name in enumerate(folded):
        keywords = sorted(set(name.keywords[:_INDEXED_TERMS]))
        terms = sorted({*keywords, *sorted(known & _pieces(name.topic))[:_INDEXED_TERMS]})
        keys = [(name.topic,), *combinations(keywords, 3), *combinations(terms, 2)]
        rivals = dict.fromkeys(rival for key in keys for rival in holders[key][:_COMPARED_PER_KEY])
        found = filter(None, (_compare(folded, position, rival) for rival in rivals))
        if worst := max(found, key=lambda conflict: conflict.is_certain, default=None):
            written = dict(zip(name.keywords, names[position].keywords, strict=True))
            yield worst._replace(keywords=[written.get(word, word) for word in worst.keywords])
        for key in keys:
            holders[key].append(position)


def _pieces(topic: str) -> set[str]:
    return {
        topic[start:end] for start in range(len(topic)) for end in range(start + 2, len(topic) + 1)
    }


def _compare(names: Sequence[TopicName], later: int, earlier: int) -> Conflict | None:
    one, other = names[later], names[earlier]
    if one.topic == other.topic:
        return Conflict(later, earlier, [], is_certain=True)
    shared = [keyword for keyword in dict.fromkeys(one.keywords) if keyword in other.keywords]
    if len(shared) >= 3:
        return Conflict(later, earlier, shared, is_certain=True)
    in_topics = [
        k
        for a, b in ((one, other), (other, one))
        for k in a.keywords
        if len(k) > 1 and k in b.topic
    ]
    related = list(dict.fromkeys([*shared, *in_topics]))
    return Conflict(later, earlier, related, is_certain=False) if len(related) >= 2 else None
