"""Which topic files are about the same thing, without comparing every pair."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from pi_memlint.markdown.topic_name import TopicName, parse_topic_name

_INDEXED_TERMS = 12
_COMPARED_PER_KEY = 8


class Conflict(NamedTuple):
    """What two topic files have in common."""

    keywords: list[str]
    """Those they share. Empty when they have the same topic."""
    is_certain: bool


def conflicting_pairs(names: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The position of each name that has a conflict, and that of its worst rival before it."""
    folded = [_parsed(name.casefold()) for name in names]
    known = {keyword for name in folded for keyword in name.keywords}
    holders: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for position, name in enumerate(folded):
        keywords = sorted(set(name.keywords[:_INDEXED_TERMS]))
        terms = sorted({*keywords, *sorted(known & _pieces(name.topic))[:_INDEXED_TERMS]})
        keys = [(name.topic,), *combinations(keywords, 3), *combinations(terms, 2)]
        rivals = dict.fromkeys(rival for key in keys for rival in holders[key][:_COMPARED_PER_KEY])
        found = {rival: conflict for rival in rivals if (conflict := _compare(name, folded[rival]))}
        if found:
            yield position, max(found, key=lambda rival: found[rival].is_certain)
        for key in keys:
            holders[key].append(position)


def conflict_between(name: str, rival: str) -> Conflict:
    """The conflict of a pair from `conflicting_pairs`, with keywords as `name` spells them."""
    conflict = _compare(_parsed(name.casefold()), _parsed(rival.casefold()))
    assert conflict
    written = {keyword.casefold(): keyword for keyword in _parsed(name).keywords}
    return conflict._replace(keywords=[written.get(word, word) for word in conflict.keywords])


def _parsed(name: str) -> TopicName:
    return parse_topic_name(name) or TopicName(name, ())


def _pieces(topic: str) -> set[str]:
    return {
        topic[start:end] for start in range(len(topic)) for end in range(start + 2, len(topic) + 1)
    }


def _compare(one: TopicName, other: TopicName) -> Conflict | None:
    if one.topic == other.topic:
        return Conflict([], is_certain=True)
    shared = [keyword for keyword in dict.fromkeys(one.keywords) if keyword in other.keywords]
    if len(shared) >= 3:
        return Conflict(shared, is_certain=True)
    in_topics = [
        k
        for a, b in ((one, other), (other, one))
        for k in a.keywords
        if len(k) > 1 and k in b.topic
    ]
    related = list(dict.fromkeys([*shared, *in_topics]))
    return Conflict(related, is_certain=False) if len(related) >= 2 else None
