"""Writes a field into an entry, in the entry's own style and language."""

from datetime import date
from typing import Literal

from pi_memlint import paths
from pi_memlint.markdown.document import FILE_DATE_KEY, Entry
from pi_memlint.markdown.topic_name import TopicName
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Edit
from pi_memlint.patterns import pattern
from pi_memlint.text import containing, count_lines, ends_paragraph, line_start

Meaning = Literal["recorded", "verified", "lifetime"]
Language = Literal["en", "zh", "vi"]

LABELS: dict[Language, dict[Meaning, str]] = {
    "en": {"recorded": "Recorded: ", "verified": "Verified: ", "lifetime": "TTL: "},
    "zh": {"recorded": "记录于：", "verified": "更新于：", "lifetime": "有效期："},
    "vi": {"recorded": "Ngày: ", "verified": "Cập nhật: ", "lifetime": "Thời hạn: "},
}
_FRONT_MATTER_KEYS: dict[Meaning, str] = {
    "recorded": "created",
    "verified": "last_verified",
    "lifetime": "ttl",
}
_HAN = pattern("[一-鿿]")
_VIETNAMESE = pattern("(?i)[ăđơưĩũẠ-ỹ]")
_WORD = pattern("[A-Za-z]{2,}")
_BULLET = pattern(r"[ \t]*+(?:[-*+]|\d{1,9}[.)])[ \t]{1,4}")
_SAMPLE = 2000


def language_of(text: str) -> Language:
    sample = paths.nfc(text[:_SAMPLE])
    words = len(_WORD.findall(sample))
    if 2 * len(_HAN.findall(sample)) > words:
        return "zh"
    return "vi" if 10 * len(_VIETNAMESE.findall(sample)) > words else "en"


def add_field(
    file: MemoryFile, entry: Entry, meaning: Meaning, value: str, *, inline: bool = False
) -> Edit:
    """The edit that gives an entry a field.

    `inline` puts it in a comment on the first line, for a file with no line to spare.
    """
    anchor, text = entry.anchor, file.text
    field = field_text(file, entry, meaning, value)
    comment = f"<!-- {field.replace('Recorded', 'recorded').replace('Verified', 'verified')} -->"
    if inline and entry.style != "front-matter" and (end := _end_of_prose_line(file, entry)):
        return Edit(file.path, (end, end), f" {comment}")
    last_line = text[line_start(text, anchor) : anchor]
    if entry.style == "front-matter":
        is_toml = text.lstrip().startswith("+++")
        line = _FRONT_MATTER_KEYS[meaning] + (f' = "{value}"' if is_toml else f": {value}")
    elif entry.style == "comment" or _would_read_as_front_matter(file, entry):
        bullet = _BULLET.match(text, entry.start) if entry.dialect == "bullet" else None
        line = " " * len(bullet[0]) + comment if bullet else comment
    elif anchor == entry.start or not last_line:
        return Edit(file.path, (anchor, anchor), f"{field}\n\n")
    elif bullet := _BULLET.match(last_line):
        line = bullet[0] + field
    else:
        is_first = anchor <= entry.title[1] or not any(f.span[1] <= anchor for f in entry.fields)
        line = f"- {field}" if entry.style == "list" else field
        if is_first:
            # Without blank lines, the field would join the heading or the text below.
            line = f"\n{line}" if ends_paragraph(text, anchor) else f"\n{line}\n"
    return Edit(file.path, (anchor, anchor), "\n" + line)


def _would_read_as_front_matter(file: MemoryFile, entry: Entry) -> bool:
    """Whether the file opens with a rule, which a field right below would turn into a header."""
    return not file.document.body_start and file.raw((0, entry.start)).strip() == "---"


def date_file(file: MemoryFile, day: date, *, inline: bool = False) -> list[Edit]:
    """The edit that dates a whole file, with a comment under its title or else at its top."""
    document, text = file.document, file.text
    for field in document.dates:
        if file.raw(field.span).lower().startswith(FILE_DATE_KEY):
            return [Edit(file.path, field.value, str(day))]
    comment, first = f"<!-- {FILE_DATE_KEY}: {day} -->", file.entries[0].span[0]
    title = file.scan.outline.title
    if title and title.end <= first:
        if inline and text.startswith("\n\n", title.end):
            return [Edit(file.path, (title.end + 1, title.end + 1), comment)]
        gap = "" if ends_paragraph(text, title.end) else "\n"
        return [Edit(file.path, (title.end, title.end), f"\n\n{comment}{gap}")]
    return [Edit(file.path, (document.body_start,) * 2, comment + ("\n" if inline else "\n\n"))]


def _end_of_prose_line(file: MemoryFile, entry: Entry) -> int | None:
    """The end of the entry's first line that no command, link, comment or table runs on from."""
    outline, position = file.scan.outline, entry.start
    for line in file.raw(entry.span).split("\n"):
        end, so_far = position + len(line.rstrip()), file.raw((entry.start, position + len(line)))
        is_open = any(so_far.count(a) > so_far.count(b) for a, b in ("[]", "()", ("<!--", "-->")))
        in_code = outline.in_code(end) or containing(outline.code_blocks, end - 1)
        if line.strip() and not (is_open or in_code or line.rstrip().endswith(("\\", "|", "&&"))):
            return end
        position += len(line) + 1
        if position > entry.start + _SAMPLE:
            break
    return None


def field_text(file: MemoryFile, entry: Entry, meaning: Meaning, value: str) -> str:
    return LABELS[_language(file, entry)][meaning] + value


def lacks_room(file: MemoryFile, fields: int, max_lines: int) -> bool:
    """Whether that many fields, each set off by blank lines, could take it over the limit."""
    lines = count_lines(file.text)
    return lines <= max_lines < lines + 3 * fields


def _language(file: MemoryFile, entry: Entry) -> Language:
    """The language of an entry's fields, else that of its text."""
    for field in entry.fields:
        if field.own and field.span != field.value:
            return language_of(file.raw((field.start, field.value[0])))
    return "en" if entry.dialect == "piagent" else language_of(file.raw(entry.span))


def keywords_line(name: TopicName, text: str) -> str:
    """The keywords line of a topic file, in the language of its name and text."""
    if language_of(f"{name} {text}") == "zh":
        return "关键词：" + " ".join(f"`{keyword}`" for keyword in name.keywords)
    return f"Keywords: {', '.join(name.keywords)}"
