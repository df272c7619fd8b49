"""Makes one file of several that overlap."""

from collections.abc import Iterator, Sequence

from pi_memlint import paths
from pi_memlint.edits.indexes import moved_links, respelled
from pi_memlint.errors import UserError
from pi_memlint.markdown.document import MARKED_DIALECTS
from pi_memlint.markdown.outline import Block
from pi_memlint.markdown.topic_name import MAX_KEYWORDS, parse_topic_name
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Edit, Rename, Span
from pi_memlint.patterns import pattern
from pi_memlint.records.format1 import part_spans
from pi_memlint.repair.archiving import move_file
from pi_memlint.repair.context import Context
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.fixing import can_rename, tidy_indexes, with_links_mended
from pi_memlint.stores.layout import AGEING
from pi_memlint.text import count_lines, overlapping, plural

_KEYWORD = pattern(r"[^\s`,，、]+")
_HEADING = pattern(r"(#{1,6}) ")
_STEP = pattern(r"\d{1,9}[.)] ")
_FILE_WIDE = "<!-- pi-memlint: ignore-file"
"""Such a comment is left behind, or it would silence the whole target."""


def merge(draft: Draft, sources: Sequence[MemoryFile], target: MemoryFile) -> list[str]:
    """Add to `target` what it lacks of the sources and archive them. Returns what was done."""
    sources, shown = list(dict.fromkeys(sources)), draft.run.shown
    for source in sources:
        _require_mergeable(draft, source, target)
    said, name = [], paths.name_of(target.place)
    for path in (source.path for source in sources):
        _redirect_links(draft, draft.workspace.files[path], target)
        source, before = draft.workspace.files[path], draft.workspace.files[target.path]
        _require_same_definitions(draft, source, before)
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
    if count_lines(merged.text) > draft.workspace.settings.max_lines:
        said.append("It is over the limit of lines now; cut what it says twice.")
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
        way = "share" if view.is_hidden_from_git(source.path) else "`git add`"
        raise UserError(
            f"{names[0]} is private, and merging would put its text where git sees it, in "
            f"{names[1]}. Merge the other way round, or {way} it first."
        )
    for file, name in zip((source, target), names, strict=True):
        if file.role not in (*AGEING, "log"):
            raise UserError(f"{name} holds no notes of its own, so it cannot be merged.")
    draft.require_known_encoding(source.path)
    if source.store != target.store:
        raise UserError(f"{names[0]} and {names[1]} are in different stores.")
    if source.is_personal:
        raise UserError(f"{names[0]} is the handbook, which has to stay; merge into it instead.")


def _require_same_definitions(draft: Draft, source: MemoryFile, target: MemoryFile) -> None:
    """Refuse files that define one link label differently.

    In one file a label has one meaning, so the source's links would change their targets.
    """
    theirs, ours = source.scan.outline.definitions, target.scan.outline.definitions
    for label in sorted(theirs.keys() & ours.keys()):
        one, other = source.raw(theirs[label]), target.raw(ours[label])
        if one.partition("]:")[2].split() != other.partition("]:")[2].split():
            names = " and ".join(draft.run.shown(file.path) for file in (source, target))
            raise UserError(f"{names} define [{label}] differently. Rename it in one of them.")


def _redirect_links(draft: Draft, source: MemoryFile, target: MemoryFile) -> None:
    """Point the notes that link to the source at the target. An index loses its row instead."""
    content = draft.workspace.store_with(source)
    edits = [
        Edit(
            file.path,
            link.span,
            paths.stem_of(target.place)
            if link.kind == "wiki"
            else respelled(file, link, target.place),
        )
        for file in content.with_role(*AGEING, "summary", "guide", "log")
        # A tracked note must not give away a private file's name.
        if file is not source and (target.tracked or not file.tracked)
        for link in content.linker.links(file)
        if link.file is source
    ]
    if edits:
        draft.apply(edits)


def _additions(source: MemoryFile, target: MemoryFile) -> list[Edit]:
    """What the target lacks. It has a part only if it has it under the same headings and lead."""
    theirs, ours = Context(source), Context(target)
    known = {_meaning(target, ours, span) for span in _parts(target, ())}
    document = source.document
    headers = filter(None, (document.title, target.document.keywords and document.keywords))
    new = [
        span
        for span in _parts(source, sorted(headers))
        if _meaning(source, theirs, span) not in known and _FILE_WIDE not in source.raw(span)
    ]
    body, end = _front_matter(source), None
    for part in theirs.with_leads(new):
        gap = source.raw((end, part[0])) if end is not None else ""
        body += (gap if gap and gap.strip() in ("", "§") else "\n\n") + source.raw(part)
        end = part[1]
    if not body:
        return []
    last, opening = len(target.text.rstrip("\n")), _opening(source, target, ours.open_at_end, body)
    return [Edit(target.path, (last, last), f"\n\n{opening}{body}")]


def _meaning(file: MemoryFile, context: Context, part: Span) -> tuple[str, ...]:
    """A part's words after those of its leads, whatever the level of a heading."""
    texts = map(file.raw, (*context.leads(part[0]), part))
    return tuple("\n".join(map(str.rstrip, text.strip("# ").split("\n"))) for text in texts)


def _front_matter(source: MemoryFile) -> str:
    """Its lines, as code: as fields, its dates and lifetime would become the whole target's."""
    lines = source.text[: source.document.body_start].strip().split("\n")[1:-1]
    return "\n".join(["\n\n```yaml", *lines, "```"]) if lines else ""


def _parts(file: MemoryFile, headers: Sequence[Span]) -> Iterator[Span]:
    """What is kept or left as a whole: an entry with a marker, a numbered list, any other block."""
    text, start = file.text, file.document.body_start
    entries = [entry.span for entry in file.entries if entry.dialect in MARKED_DIALECTS]
    blocks: list[Span] = []
    for block in file.scan.outline.blocks:
        is_a_later_step = (
            blocks and _STEP.match(text, block.start) and _STEP.match(text, blocks[-1][0])
        )
        if not overlapping(entries, block.start, block.end):
            blocks.append((blocks.pop()[0] if is_a_later_step else block.start, block.end))
    whole = [span for span in sorted([*entries, *blocks]) if not overlapping(headers, *span)]
    spans = (span for span in part_spans(text, whole) if span[0] >= start)
    return (span for span in spans if not overlapping(headers, *span))


def _opening(source: MemoryFile, target: MemoryFile, leads: Sequence[Block], body: str) -> str:
    """The line above the `body` that comes from the source, which ends the target's last `leads`.

    It gives the source's title, as a heading only if that leaves the target cut up as it was.
    """
    title = source.raw(source.document.title or source.document.name or (0, 0))
    title = title or paths.stem_of(source.name)
    dialects = {entry.dialect for entry in target.entries}
    level = leads[0].level if leads and leads[0].level else 3 if "piagent" in dialects else 2
    heading = _HEADING.match(body.lstrip("\n"))
    has_loose_entries = dialects & {"bullet", "paragraph", "section-signs"}
    if (heading and len(heading[1]) <= level) or (not leads and body.startswith("\n\n<!--")):
        return f"<!-- # {title.replace('--', '-')} -->"
    if has_loose_entries and not (leads and leads[0].level):
        return f"**{title}**"
    return f"{'#' * level} {title}"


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
