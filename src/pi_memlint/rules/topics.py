"""Topic files: their names, their headers, their number, and which are about the same thing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.edits.fields import keywords_line
from pi_memlint.markdown.topic_name import (
    MAX_KEYWORDS,
    TopicName,
    mended_name,
    name_fault,
    parse_topic_name,
)
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import StoreContent
from pi_memlint.model import REDACTED, Change, Edit, Fix, Problem, Rename, Severity, unsafe_fix
from pi_memlint.rules.scopes import Run, file_rule, store_rule
from pi_memlint.stores.layout import RESERVED_NAMES
from pi_memlint.text import ends_paragraph, line_end

MAX_TOPIC_FILES = 40
MANY_TOPIC_FILES = 25
_ONLY_FOR_TOPICS = "Nothing needs doing, unless you mean to use Pi's topic files in this folder."

_INDEXED_TERMS = 12
_COMPARED_PER_KEY = 8


@store_rule()
def file_name(content: StoreContent, run: Run) -> Iterator[Problem]:
    if not content.store.writer.has_topic_names:
        return
    files = [file for file in content.files if file.derived(_must_be_a_topic)]
    plain = [file for file in files if not file.document.is_front_matter_note]
    has_topics = bool(content.with_role("topic"))
    is_front_matter_store = 2 * len(plain) <= len(files)
    # Elsewhere than in Pi's main store, only topic files show that their writer is in use.
    if has_topics or (content.store == content.layout.main_store and not is_front_matter_store):
        is_strict = has_topics or content.layout.is_piagent
        lenient: Severity = "warning" if "file-name" in run.settings.rules else "info"
        for file in plain:
            if file.derived(_has_poor_name):
                yield from _name_problems(file, None if is_strict else lenient)


@file_rule("topic")
def topic_header(file: MemoryFile, _run: Run) -> Iterator[Problem]:
    document, name = file.document, parse_topic_name(file.name)
    parts = (("a `# Title`", document.title), ("a keywords line", document.keywords))
    if name and (missing := [label for label, span in parts if span is None]):
        yield Problem(
            file.path,
            f"the topic file lacks {' and '.join(missing)}",
            f"Start it with `# {name.topic}` and `Keywords: {', '.join(name.keywords)}`.",
            fix=None if REDACTED in file.name else Fix(True, partial(_header, file, name)),
        )


@store_rule()
def topic_conflict(content: StoreContent, _run: Run) -> Iterator[Problem]:
    topics = content.with_role("topic")
    if not topics:
        return
    names = [paths.name_of(file.place) for file in topics]
    for later, earlier in content.cached(
        ["conflicts", *names], lambda: [*conflicting_pairs(names)]
    ):
        yield _conflict_problem(topics[later], topics[earlier])
    for handbook in content.with_role("handbook"):
        if handbook.name == "MEMORY.md" and handbook.is_at_top and handbook.entries:
            yield Problem(
                handbook.path,
                "topic files stand beside this handbook, and their writer would overwrite it",
                "Keep one writer for this folder, or move the handbook's entries to `local/`.",
                identity="handbook",
                severity="warning",
            )


@store_rule()
def too_many_files(content: StoreContent, _run: Run) -> Iterator[Problem]:
    count = len(content.with_role("topic"))
    if count > MANY_TOPIC_FILES:
        index = next((f.path for f in content.with_role("index")), content.store.folder)
        is_over = count > MAX_TOPIC_FILES
        yield Problem(
            index,
            f"the store has {count} topic files; their writer stops at {MAX_TOPIC_FILES}",
            "Merge related topics, and archive those that are finished.",
            identity="over the limit" if is_over else "",
            severity=None if is_over else "warning",
        )


def _conflict_problem(file: MemoryFile, other: MemoryFile) -> Problem:

    conflict = conflict_between(paths.name_of(file.place), paths.name_of(other.place))
    # In `project--api.md` and `project--web.md`, the first part may be just a prefix.
    is_prefix = not any("," in f.name or f.document.keywords for f in (file, other))
    # A keyword may be one piece of a secret that has a comma in it.
    keywords = [REDACTED] if REDACTED in file.name else conflict.keywords
    shared = f"the keywords {', '.join(keywords)}" if conflict.keywords else "its topic"
    return Problem(
        file.path,
        f"the file shares {shared} with {other.name}",
        "Merge the two files, or give each a topic and keywords of its own.",
        identity=paths.nfc(other.name),
        severity=None if conflict.is_certain and not is_prefix else "warning",
    )


def _must_be_a_topic(file: MemoryFile) -> bool:
    name = paths.name_of(file.place)
    is_reserved = name in RESERVED_NAMES or name.lower() in ("readme.md", "index.md")
    is_exempt = file.is_personal or is_reserved or file.error or file.role == "log"
    return file.is_markdown and file.is_at_top and not is_exempt


def _has_poor_name(file: MemoryFile) -> bool:
    parsed = parse_topic_name(name := paths.name_of(file.place))
    return bool(name_fault(name)) or parsed is None or len(parsed.keywords) > MAX_KEYWORDS


def _name_problems(file: MemoryFile, lowered_to: Severity | None) -> Iterator[Problem]:
    parsed, better = parse_topic_name(file.name), _better_name(file)
    renaming = unsafe_fix(Rename(file.path, paths.join(paths.parent(file.path), better)))
    if fault := name_fault(file.name):
        yield Problem(
            file.path,
            f"the name {fault}",
            _ONLY_FOR_TOPICS if lowered_to else _naming_advice(better),
            severity=lowered_to,
            # In a free-form store, one topic name would make errors of all the other names.
            fix=None if lowered_to else renaming,
        )
    elif parsed and len(parsed.keywords) > MAX_KEYWORDS:
        yield Problem(
            file.path,
            f"the name has {len(parsed.keywords)} keywords; {MAX_KEYWORDS} is the most that helps",
            "Keep those that someone would search for.",
            severity="warning",
            fix=renaming,
        )


def _naming_advice(better: str) -> str:
    name = parse_topic_name(better)
    says_more = name and any(k.casefold() not in name.topic.casefold() for k in name.keywords)
    if says_more:
        return f"Name it `{better}`, or move it into a subfolder such as `local/`."
    return (
        "Add `--` and a few words that someone would search for, as in "
        "`deploys--staging,rollback.md`, or move it into a subfolder such as `local/`."
    )


def _better_name(file: MemoryFile) -> str:
    hint = file.document.keywords or file.document.title
    name = mended_name(
        file.name.replace(REDACTED, ""),
        file.quote(hint).replace(REDACTED, "") if hint else "",
    )
    return str(name._replace(keywords=name.keywords[:MAX_KEYWORDS]))


def _header(file: MemoryFile, name: TopicName, _unsafe: bool) -> list[Change]:
    document = file.document
    keywords = "" if document.keywords else keywords_line(name, file.text)
    if document.title:
        end = line_end(file.text, document.title[1])
        end = line_end(file.text, end + 1) if file.text.startswith("=", end + 1) else end
        gap = "" if ends_paragraph(file.text, end) else "\n"
        return [Edit(file.path, (end, end), f"\n\n{keywords}{gap}")]
    start = document.body_start
    header = "".join(f"{line}\n\n" for line in (f"# {name.topic}", keywords) if line)
    return [Edit(file.path, (start, start), header)]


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
