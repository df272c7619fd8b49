"""Reads git's objects, and finds those that hold a word."""

from collections.abc import Callable, Collection, Iterable, Iterator, Set
from functools import cached_property, lru_cache
from itertools import chain, filterfalse
from zlib import crc32

from pi_memlint.cache import Cache
from pi_memlint.git.repository import Repository
from pi_memlint.views.layers import MAX_BYTES

_AS_WORDS = bytes(c if c < 128 and (chr(c).isalnum() or chr(c) in "_-") else 32 for c in range(256))
_HYPHEN = ord("-")
_BATCH = 100
_FEW_WORDS = 40
"""So many are quicker to look for one by one than a file is to split."""
_MOST_MISSING = 50
"""Each missing object may cost a process, so a clone that lacks more is not searched."""
_SPARE_WORDS = 5000

Holders = dict[int, list[str]]
"""The ids of the objects that hold each word, by its `checksum`: the cache spells out no word."""


class ObjectReader:
    """Reads and searches the objects of a repository, and notes those that this clone lacks."""

    def __init__(self, repository: Repository, cache: Cache) -> None:
        self.missing: set[str] = set()
        self.text_of = lru_cache(maxsize=256)(self._text_of)
        self._repository = repository
        self._cache = cache

    def holders_of(self, words: Collection[str], ids: Iterable[str]) -> Holders:
        """Which of these objects hold each word. A word is letters, digits, `_` and `-`."""
        holders: Holders = {checksum(word): [] for word in words}
        few = [word.encode() for word in words] if len(words) <= _FEW_WORDS else []
        self._search(ids, holders, few)
        return holders

    def indexed_holders_of(
        self, words: Collection[str], ids: Set[str], is_wanted: Callable[[str], object]
    ) -> Holders:
        """Search the wanted objects through an index in the cache, which then follows them.

        An object in the index is read again only for a word that is new to it.
        """
        listed, holders = self._cache.recall("word index") or ("", {})
        indexed = set(listed.split())
        gone, added = indexed - ids, set(filter(is_wanted, ids - indexed))
        indexed -= gone
        if gone:
            holders = {key: [i for i in found if i in ids] for key, found in holders.items()}
        new_words = [word for word in words if checksum(word) not in holders]
        holders |= self.holders_of(new_words, indexed)
        self._search(added, holders)
        if new_words or gone or added:
            latest = dict(list(holders.items())[-len(words) - _SPARE_WORDS :])
            self._cache.store("word index", (" ".join((indexed | added) - self.missing), latest))
        return dict(holders)

    @property
    def _unfetched_key(self) -> str:
        return f"unfetched {self._repository.promised_packs}"

    @cached_property
    def _unfetched(self) -> set[str]:
        """What a partial clone lacked when last asked, if it has fetched nothing since."""
        return self._cache.recall(self._unfetched_key) or set()

    def _text_of(self, object_id: str) -> str:
        return b"".join(data for _, data in self._read([object_id])).decode("utf-8-sig", "replace")

    def _search(self, ids: Iterable[str], holders: Holders, few: Collection[bytes] = ()) -> None:
        """Add these objects to the `holders` of their words, which `few` may spell out."""
        if not holders:
            return
        for object_id, data in self._read(sorted(ids)):
            if not few or any(word in data for word in few):
                for key in holders.keys() & map(crc32, _words_in(data)):
                    holders[key].append(object_id)

    def _read(self, ids: list[str]) -> Iterator[tuple[str, bytes]]:
        repository, unfetched = self._repository, self._unfetched if ids else set()
        for index, object_id in enumerate(ids):
            data = None
            if len(self.missing) < _MOST_MISSING and object_id not in self.missing:
                if index % _BATCH == 0:
                    batch = ids[index : index + _BATCH]
                    repository.read_ahead(filterfalse(unfetched.__contains__, batch), MAX_BYTES)
                if object_id not in unfetched:
                    data = repository.read_object(object_id, MAX_BYTES)
                    if data is None and repository.promised_packs:
                        unfetched.add(object_id)
                        self._cache.store(self._unfetched_key, unfetched)
            if data is None:
                self.missing.add(object_id)
            else:
                yield object_id, data.replace(b"\0", b"")  # So that UTF-16 reads as the rest does.


def _words_in(data: bytes) -> Iterable[bytes]:
    """The words in ASCII. One with hyphens, such as `--dry-run`, counts whole and by its parts."""
    whole = set(data.translate(_AS_WORDS).split())
    joined = b" %s " % b" ".join([word for word in whole if _HYPHEN in word])
    trimmed = joined.replace(b"--", b" ").replace(b" -", b" ").replace(b"- ", b" ")
    return chain(whole, trimmed.split(), joined.replace(b"-", b" ").split())


def checksum(word: str) -> int:
    return crc32(word.encode())
