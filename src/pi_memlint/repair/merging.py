"""Makes one file of several that overlap."""

from collections.abc import Iterator, Sequence

from pi_memlint import paths
from pi_memlint.edits.indexes import link_target, moved_links
from pi_memlint.errors import UserError
from pi_memlint.markdown.outline import Outline
from pi_memlint.markdown.topic_name import MAX_KEYWORDS, parse_topic_name
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Edit, Rename, Span
from pi_memlint.patterns import pattern
from pi_memlint.repair.archiving import move_file
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.fixing import can_rename, tidy_indexes, with_links_mended
from pi_memlint.stores.layout import AGEING
from pi_memlint.text import count_lines, line_end, line_start, overlapping, plural

_KEYWORD = pattern(r"[^\s`,，、]+")
_DESCRIPTION = pattern(r"(?m)^description[:=][ \t\"']*+(.*[^\s\"'|>])")


def merge(draft: Draft, sources: Sequence[MemoryFile], target: MemoryFile) -> list[str]:
    """Add to `target` what it lacks of the sources and archive them. Returns what was done."""
    sources, shown = list(dict.fromkeys(sources)), draft.run.shown
    for source in sources:
        _require_mergeable(draft, source, target)
    said, name = [], paths.name_of(target.place)
    for path in (source.path for source in sources):
        _redirect_links(draft, draft.workspace.files[path], target)
        source, before = draft.workspace.files[path], draft.workspace.files[target.path]
        draft.apply(_additions(source, before), keeps_review=False)
        grown = draft.workspace.files[target.path]
        mended = moved_links(draft.workspace.view, grown, source.place, len(before.text))
        draft.apply([*mended, *_joined_keywords(source, grown)], keeps_review=False)
        added = count_lines(draft.workspace.files[target.path].text) - count_lines(before.text)
        archived = move_file(draft, draft.workspace.files[path], "archive")
        said.append(
            f"Took {plural(added, 'line')} from {shown(path)}, which is now {shown(archived)}."
        )
        name = _with_keywords(name, paths.name_of(source.place))
    rename = Rename(target.path, paths.join(paths.parent(target.path), name))
    if target.role == "topic" and not target.tracked and can_rename(draft.workspace, rename):
        draft.apply(with_links_mended(draft.workspace, [rename]))
        tidy_indexes(draft)
    merged = draft.workspace.files.get(rename.to if rename.to in draft.files else target.path)
    assert merged
    said.append(f"{shown(merged.path)} has it all. Read it once: the parts may disagree.")
    if merged.tracked and draft.run.record.covers(merged):
        said.append(
            f"Its new text needs a review: `pi-memlint share {draft.run.argument(merged.path)}`."
        )
    return said


def _require_mergeable(draft: Draft, source: MemoryFile, target: MemoryFile) -> None:
    view, names = draft.workspace.view, [draft.run.shown(f.path) for f in (source, target)]
    if source is target:
        raise UserError(f"{names[0]} cannot be merged into itself.")
    is_exposed = view.is_hidden_from_git(source.path) and not view.is_hidden_from_git(target.path)
    if (target.tracked and not source.tracked) or is_exposed:
        raise UserError(
            f"{names[0]} is private, and merging would put its text where git sees it, in "
            f"{names[1]}. Merge the other way round, or share it first."
        )
    for file, name in zip((source, target), names, strict=True):
        if file.role not in (*AGEING, "log"):
            raise UserError(f"{name} holds no notes of its own, so it cannot be merged.")
    if source.store != target.store:
        raise UserError(f"{names[0]} and {names[1]} are in different stores.")
    if source.is_personal:
        raise UserError(f"{names[0]} is the handbook, which has to stay; merge into it instead.")


def _redirect_links(draft: Draft, source: MemoryFile, target: MemoryFile) -> None:
    """Point the notes that link to the source at the target. An index loses its row instead."""
    content = draft.workspace.store_with(source)
    edits = [
        Edit(
            file.path,
            link.span,
            paths.stem_of(target.place)
            if link.kind == "wiki"
            else link_target(file.place, target.place),
        )
        for file in content.with_role(*AGEING, "summary", "guide", "log")
        # A tracked note must not give away a private file's name.
        if file is not source and target.tracked >= file.tracked
        for link in content.linker.links(file)
        if link.file is source
    ]
    if edits:
        draft.apply(edits)


def _additions(source: MemoryFile, target: MemoryFile) -> list[Edit]:
    known = {line.strip() for line in target.text.split("\n")}
    parts = [
        span
        for span in _parts(source, target)
        if not known.issuperset(line.strip() for line in source.raw(span).split("\n"))
    ]
    body, end = "", None
    for span in parts:
        gap = source.raw((end, span[0])) if end is not None else ""
        body += (gap if gap and gap.strip() in ("", "§") else "\n\n") + source.raw(span)
        end = span[1]
    last = len(target.text.rstrip("\n"))
    return [Edit(target.path, (last, last), f"\n\n{_opening(source, target)}{body}")] * bool(body)


def _parts(source: MemoryFile, target: MemoryFile) -> Iterator[Span]:
    """What is kept or left as a whole: each entry of a list of them, and each other block."""
    document, text = source.document, source.text
    if description := _DESCRIPTION.search(text, 0, document.body_start):
        yield description.span(1)
    entries = [entry.span for entry in source.entries if entry.span[0] or source.entries[1:]]
    headers = sorted(filter(None, (document.title, target.document.keywords and document.keywords)))
    position = 0
    for block in Outline(text).blocks:
        span = next(iter(overlapping(entries, block.start, block.end)), (block.start, block.end))
        for start, end in overlapping(headers, *span):
            if line_start(text, start) > span[0]:
                yield span[0], line_start(text, start) - 1
            span = line_end(text, end) + 1, span[1]
        if position <= span[0] < span[1]:
            position = line_end(text, span[1] - 1)
            yield span[0], position


def _opening(source: MemoryFile, target: MemoryFile) -> str:
    """The line above what comes from the source. It must not change how the target is read."""
    title = source.raw(source.document.title or source.document.name or (0, 0))
    title = title or paths.stem_of(source.name)
    dialects = {entry.dialect for entry in target.entries}
    if source.entries[1:] or dialects & {"bullet", "paragraph", "section-signs"}:
        return f"<!-- # {title.replace('--', '-')} -->"
    return f"{'###' if 'piagent' in dialects else '##'} {title}"


def _joined_keywords(source: MemoryFile, target: MemoryFile) -> list[Edit]:
    theirs, ours = source.document.keywords, target.document.keywords
    if not (theirs and ours):
        return []
    listed = target.raw(ours)
    known = {word.casefold() for word in _KEYWORD.findall(listed)}
    new = [word for word in _KEYWORD.findall(source.raw(theirs)) if word.casefold() not in known]
    form = ("`{}`" if "`" in listed else "{}").format
    separator = " " if (" " in listed.strip() and "," not in listed) or "`" in listed else ", "
    end = ours[0] + len(listed.rstrip())
    return [Edit(target.path, (end, end), "".join(separator + form(word) for word in new))]


def _with_keywords(name: str, other: str) -> str:
    """A topic file's name with as many of another's keywords as a name may have."""
    ours, theirs = parse_topic_name(name), parse_topic_name(other)
    if not (ours and theirs) or len(ours.keywords) >= MAX_KEYWORDS:
        return name
    keywords = tuple(dict.fromkeys([*ours.keywords, *theirs.keywords]))[:MAX_KEYWORDS]
    return str(ours._replace(keywords=keywords))
