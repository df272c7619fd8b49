"""Names, headers and the number of topic files."""

from collections.abc import Iterator, Sequence
from functools import partial

from pi_memlint import paths
from pi_memlint.checks.scopes import rule
from pi_memlint.checks.topic_conflicts import conflicts
from pi_memlint.markdown.topic_name import (
    MAX_KEYWORDS,
    TopicName,
    mended_name,
    name_fault,
    parse_topic_name,
)
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import StoreContent, Workspace
from pi_memlint.model import REDACTED, Change, Edit, Fix, Problem
from pi_memlint.stores.layout import RESERVED_NAMES
from pi_memlint.text import ends_paragraph, line_end

MAX_TOPIC_FILES = 40
MANY_TOPIC_FILES = 25


@rule
def file_name(workspace: Workspace) -> Iterator[Problem]:
    for content in workspace.active_stores:
        files = [file for file in content.files if _must_be_a_topic(file)]
        plain = [file for file in files if not file.document.is_front_matter_note]
        has_topics = bool(content.with_role("topic"))
        is_front_matter_store = not has_topics and 2 * len(plain) <= len(files)
        if not content.store.has_topic_names or is_front_matter_store:
            continue
        # Elsewhere, only topic files show that their writer is in use.
        if not has_topics and content.store != content.layout.main_store:
            continue
        is_strict = has_topics or content.layout.is_piagent
        for file in plain:
            yield from _name_problems(content, file, is_strict=is_strict)


@rule
def topic_header(workspace: Workspace) -> Iterator[Problem]:
    for file, name in _named(workspace.with_role("topic")):
        document = file.document
        parts = (("a `# Title`", document.title), ("a keywords line", document.keywords))
        if missing := [label for label, span in parts if span is None]:
            yield Problem(
                file.path,
                f"the topic file lacks {' and '.join(missing)}",
                f"Start it with `# {name.topic}` and `Keywords: {', '.join(name.keywords)}`.",
                fix=None if REDACTED in file.name else Fix(True, partial(_header, file, name)),
            )


@rule
def topic_conflict(workspace: Workspace) -> Iterator[Problem]:
    for content in workspace.active_stores:
        topics = _named(content.with_role("topic"))
        for conflict in conflicts([name for _, name in topics]):
            file, other = topics[conflict.later][0], topics[conflict.earlier][0]
            # In `project--api.md` and `project--web.md`, the first part may be just a prefix.
            is_prefix = not any("," in f.name or f.document.keywords for f in (file, other))
            shared = (
                f"the keywords {', '.join(conflict.keywords)}" if conflict.keywords else "its topic"
            )
            yield Problem(
                file.path,
                f"the file shares {shared} with {other.name}",
                "Merge the two files, or give each a topic and keywords of its own.",
                identity=paths.nfc(other.name),
                severity=None if conflict.is_certain and not is_prefix else "warning",
            )
        for handbook in content.with_role("handbook") if topics else ():
            if handbook.name == "MEMORY.md" and handbook.is_at_top and handbook.entries:
                yield Problem(
                    handbook.path,
                    "topic files stand beside this handbook, and their writer would overwrite it",
                    "Keep one writer for this folder, or move the handbook's entries to `local/`.",
                    identity="handbook",
                    severity="warning",
                )


@rule
def too_many_files(workspace: Workspace) -> Iterator[Problem]:
    for content in workspace.active_stores:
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


def _must_be_a_topic(file: MemoryFile) -> bool:
    named_by_profile = file.place in (file.layout.handbook, file.layout.summary)
    is_reserved = file.name in RESERVED_NAMES or file.name.lower() in ("readme.md", "index.md")
    return (
        file.is_markdown and file.is_at_top and not (named_by_profile or is_reserved or file.error)
    )


def _name_problems(
    content: StoreContent, file: MemoryFile, *, is_strict: bool
) -> Iterator[Problem]:
    parsed = parse_topic_name(file.name)
    if fault := name_fault(file.name):
        yield Problem(
            file.path,
            f"the name {fault}",
            f"Name it like `{_better_name(file)}`, or move it into a subfolder.",
            severity=None if is_strict else "warning",
            # In a free-form store, one topic name would make errors of all the other names.
            fix=Fix(False, partial(_renaming, content, file)) if is_strict else None,
        )
    elif parsed and len(parsed.keywords) > MAX_KEYWORDS:
        yield Problem(
            file.path,
            f"the name has {len(parsed.keywords)} keywords; {MAX_KEYWORDS} is the most that helps",
            "Keep those that someone would search for.",
            severity="warning",
            fix=Fix(False, partial(_renaming, content, file)),
        )


def _better_name(file: MemoryFile) -> str:
    hint = file.document.keywords or file.document.title
    name = mended_name(
        file.untraceable_name.replace(REDACTED, ""),
        file.quote(hint).replace(REDACTED, "") if hint else "",
    )
    return str(name._replace(keywords=name.keywords[:MAX_KEYWORDS]))


def _renaming(content: StoreContent, file: MemoryFile, _unsafe: bool) -> Sequence[Change]:
    from pi_memlint.edits.indexes import rename

    return rename(content, file, _better_name(file))


def _named(files: list[MemoryFile]) -> list[tuple[MemoryFile, TopicName]]:
    return [(file, name) for file in files if (name := parse_topic_name(file.name))]


def _header(file: MemoryFile, name: TopicName, _unsafe: bool) -> list[Change]:
    from pi_memlint.edits.fields import keywords_line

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
