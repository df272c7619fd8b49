"""Git's merge driver for shared memory. It is never worse than git's own merge.

Git merges first, and whatever it merges cleanly stands. Of its conflicts, those in which the sides
touched different notes are resolved note by note. Git then marks the rest.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from pi_memlint import paths
from pi_memlint.decoding import Source, decode
from pi_memlint.edits.indexes import numbering
from pi_memlint.errors import UserError
from pi_memlint.git.merging import Merged, Versions, merge_lines
from pi_memlint.markdown.parser import Scan
from pi_memlint.repair.passages import (
    Key,
    Passage,
    Side,
    keyed_sides,
    passages_of_file,
    passages_of_ignore_file,
    passages_of_parts,
)

_RULED_FOOTER = re.compile(r"\n\n---+\n(?:(?!#|---|[-*+] ).*\n){1,4}\Z")
_LAST_PARAGRAPH = re.compile(r"\n\n(?![#|]|[-*+] |\d+\. )(?:.+\n)+\Z")


def merge_file(name: str, versions: Versions[bytes], marker_size: int = 7) -> Merged:
    """Merge the versions of the file of this name."""
    by_git = merge_lines(versions, marker_size)
    if by_git.is_clean:
        return by_git
    base, ours, theirs = sources = list(map(_read, versions))
    # A topic index numbers its rows, so that adding one changes the others.
    texts = Versions(*(_renumbered(_with_line_end(s.text), blank=True) for s in sources))
    resolved = _NoteMerge(name).resolve(texts)
    merged = merge_lines(Versions(*map(str.encode, resolved)), marker_size)
    text = merged.data.decode()
    is_sound = (
        _has_each_line_as_it_should(texts, text) if merged.is_clean else paths.is_markdown(name)
    )
    if not is_sound:
        return by_git
    newline = theirs.newline if base.newline == ours.newline else ours.newline
    return merged._replace(data=ours.encode(_renumbered(text).replace("\n", newline)))


def _read(data: bytes) -> Source:
    source = decode(data)
    if source is None or not source.certain:
        raise UserError("a version of the file is damaged, or not text.")
    return source


def _with_line_end(text: str) -> str:
    return text if text.endswith("\n") or not text else f"{text}\n"


class _NoteMerge:
    """Makes three versions agree wherever only one side has touched a passage."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._has_paragraph_notes = False

    def resolve(self, texts: Versions[str]) -> Versions[str]:
        bodies = _without_footer(texts)
        if self._name == ".gitignore":
            versions = list(map(passages_of_ignore_file, bodies))
        else:
            entries = [Scan(body, self._name, None).entries for body in bodies]
            self._has_paragraph_notes = any(e.dialect == "paragraph" for of in entries for e in of)
            versions = list(map(passages_of_file, bodies, entries))
        return Versions(*map(_between_edges, texts, versions, self._joined(*versions)))

    def _joined(
        self, base: Sequence[Passage], ours: Sequence[Passage], theirs: Sequence[Passage]
    ) -> Versions[str]:
        mine, other = keyed_sides(base, ours, theirs)
        joined: list[list[str]] = [[], [], []]
        gaps, previous = _Gaps(base, ours, theirs), ""
        for key in _order(mine, other):
            before = base[key] if isinstance(key, int) else None
            texts = self._resolved(before, mine.get(key), other.get(key))
            if kept := texts.ours or texts.theirs:
                gap, previous = gaps.between(previous, kept), kept
                for pieces, text in zip(joined, texts, strict=True):
                    pieces += [gap, text] if text else []
        return Versions(*("".join(pieces[1:]) for pieces in joined))

    def _resolved(
        self, base: Passage | None, ours: Passage | None, theirs: Passage | None
    ) -> Versions[str]:
        """One text three times, or the three texts of a conflict."""
        texts = Versions(*(passage.text if passage else "" for passage in (base, ours, theirs)))
        if len(set(texts)) < 3:
            agreed = texts.theirs if texts.base == texts.ours else texts.ours
            return Versions(agreed, agreed, agreed)
        if ours and theirs and ours.fits(theirs):
            return self._joined(
                *passages_of_parts(texts, has_paragraph_notes=self._has_paragraph_notes)
            )
        return texts


def _without_footer(texts: Versions[str]) -> list[str]:
    """The texts without the lines that close the file, which belong to no section."""
    ruled = [match.start() for match in map(_RULED_FOOTER.search, texts) if match]
    if len(ruled) == len(texts):
        return [text[:start] for text, start in zip(texts, ruled, strict=True)]
    last = _LAST_PARAGRAPH.search(texts.base)
    is_common = last and all(text.endswith(last[0]) for text in texts)
    return [text.removesuffix(last[0] if last and is_common else "") for text in texts]


def _between_edges(text: str, passages: Sequence[Passage], joined: str) -> str:
    """`joined`, between what the text has before its first passage and after its last."""
    if not passages:
        return _with_line_end(joined + text)
    length = sum(len(passage.gap) + len(passage.text) for passage in passages)
    return f"{passages[0].gap}{joined}{text[length:]}" if joined else text[length:].lstrip("\n")


def _has_each_line_as_it_should(texts: Versions[str], merged: str) -> bool:
    """Whether no line is lost, doubled or back from removal, of those that are told apart easily.

    That can happen to a line that one side has moved to another section.
    """
    base, ours, theirs, result = (Counter(map(str.strip, t.split("\n"))) for t in (*texts, merged))
    for line in base.keys() | ours.keys() | theirs.keys():
        before, mine, other = base[line], ours[line], theirs[line]
        if len(line) > 3 and max(before, mine, other) == 1:
            expected = {mine * other} if before else {1, mine + other}
            if result[line] not in expected:
                return False
    return True


def _order(ours: Side, theirs: Side) -> list[Key]:
    """Our order, or theirs if only they have reordered, with the other side's passages put in."""
    follows_theirs = _is_reordered(theirs) and not _is_reordered(ours)
    backbone, others = (theirs, ours) if follows_theirs else (ours, theirs)
    following: dict[Key, list[Key]] = defaultdict(list)
    anchor: Key = None
    for key in others:
        if key in backbone:
            anchor = key
        else:
            following[anchor].append(key)
    order: list[Key] = []
    waiting = following[None]
    for key, passage in backbone.items():
        # Both sides' additions at one place: these go second, but not under a new heading or lead.
        if waiting and (
            key in others or not passage.is_note or passage.level < others[waiting[0]].level
        ):
            order += waiting
            waiting = []
        order.append(key)
        waiting = following[key] if key in others else waiting
    return order + waiting


def _is_reordered(side: Side) -> bool:
    old = [key for key in side if isinstance(key, int)]
    return old != sorted(old)


class _Gaps:
    """The blank lines and separators that the versions have between their passages."""

    def __init__(self, base: Sequence[Passage], *sides: Sequence[Passage]) -> None:
        before = {(a.text, b.text): b.gap for a, b in pairwise(base)}
        self._by_texts: dict[tuple[str, str], str] = {}
        self._by_kinds: dict[tuple[str, str], str] = {}
        for first, second in (pair for side in (*sides, base) for pair in pairwise(side)):
            texts = first.text, second.text
            if self._by_texts.get(texts) in (None, before.get(texts)):
                self._by_texts[texts] = second.gap
            self._by_kinds.setdefault((_kind(first.text), _kind(second.text)), second.gap)

    def between(self, first: str, second: str) -> str:
        """What a side has between these two; else between two like them; else what is usual."""
        kinds = _kind(first), _kind(second)
        is_list = kinds[0] == kinds[1] and kinds[0] in ("-", "*", "|", "!")
        usual = self._by_kinds.get(kinds, "\n" if is_list else "\n\n")
        return self._by_texts.get((first, second), usual)


def _kind(text: str) -> str:
    """The sign with which a passage opens, such as that of a heading or a list."""
    return "" if text[:1].isalnum() else text[:1]


def _renumbered(text: str, *, blank: bool = False) -> str:
    for (start, end), number in sorted(numbering(text), reverse=True):
        text = f"{text[:start]}{0 if blank else number}{text[end:]}"
    return text
