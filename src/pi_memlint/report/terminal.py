"""Makes a user's text safe to show, and colours ours."""

import unicodedata
from typing import NamedTuple

from pi_memlint.patterns import pattern

# Joiners (U+200C, U+200D) and variation selectors stay: scripts and emoji need them.
_UNSAFE = pattern(
    "[\x00-\x1f\x7f-\x9f\u061c\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ud800-\udfff"
    "\ufeff\ufff9-\ufffb\ufffe\uffff\U000e0000-\U000e007f]"
)
_CODES = {
    "error": "1;31",
    "warning": "1;33",
    "info": "1;36",
    "bold": "1",
    "dim": "2",
    "frame": "34",
    "good": "32",
    "bad": "31",
}


class Style(NamedTuple):
    colour: bool = False
    width: int = 100
    is_hook: bool = False
    """A hook that has nothing to say prints nothing."""

    def paint(self, text: str, name: str) -> str:
        return f"\x1b[{_CODES[name]}m{text}\x1b[0m" if self.colour and text else text


def printable(text: str) -> str:
    """One line, with control and invisible characters spelled out."""
    if text.isprintable():
        return text.replace("##[", "# #[")
    # GitHub Actions would obey `##[command]` anywhere in a log line.
    return _UNSAFE.sub(lambda match: spelled_out(match[0]), text.replace("\t", "    ")).replace(
        "##[", "# #["
    )


def inert(line: str) -> str:
    """The line, changed if GitHub Actions would take its leading `::` for a command."""
    return f"./{line}" if line.lstrip().startswith("::") else line


def spelled_out(character: str) -> str:
    code = ord(character)
    if 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code - 0xDC00:02x}"
    return {"\n": "\\n", "\r": "\\r"}.get(character, f"<U+{code:04X}>")


def escape_for_json(document: str) -> str:
    """Escape what `json.dumps` leaves in, and spell out the bytes of a name that is not UTF-8."""

    def escaped(character: str) -> str:
        if character == "\n":
            return character
        if "\ud800" <= character <= "\udfff":
            return spelled_out(character).replace("\\", "\\\\")
        units = character.encode("utf-16-be").hex()
        return "".join(f"\\u{units[at : at + 4]}" for at in range(0, len(units), 4))

    return _UNSAFE.sub(lambda match: escaped(match[0]), document)


def display_width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0
        if unicodedata.category(c) in ("Mn", "Me", "Cf")
        else 1 + (unicodedata.east_asian_width(c) in "WF")
        for c in text
    )


def wrap(text: str, width: int) -> list[str]:
    """Break at spaces, but not within backticks: a command must stay whole to be copied."""
    lines, line, word = [], "", ""
    for piece in text.split(" "):
        word = f"{word} {piece}" if word else piece
        if word.count("`") % 2:
            continue
        if line and display_width(f"{line} {word}") > width:
            lines.append(line)
            line = ""
        line, word = f"{line} {word}" if line else word, ""
    return [*lines, f"{line} {word}".strip()]
