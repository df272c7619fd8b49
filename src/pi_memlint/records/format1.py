"""The format of the two committed records: a version line, then sorted items, one a line."""

from collections.abc import Iterable

from pi_memlint import paths
from pi_memlint.decoding import decode
from pi_memlint.errors import UserError
from pi_memlint.patterns import pattern

FORMAT = 1

_HEADER = pattern(r"# pi-memlint [a-z ]+, format (\d{1,6})\b.*")
_ITEM = pattern(r"(\S+(?: \S+)*?)\s++([0-9a-f]{32})")
_UNSAFE = pattern(
    r"[\x00-\x20\x7f-\xa0%\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\u1680\ud800-\udfff]|^#"
)

Item = tuple[str, str]
"""A label that people can read, and a digest."""


def path_label(path: str) -> str:
    """The path as one word, the same on every platform."""
    return _UNSAFE.sub(
        lambda match: "".join(f"%{byte:02X}" for byte in paths.to_bytes(match[0])), paths.nfc(path)
    )


def read_list(name: str, data: bytes | None) -> set[Item]:
    """Any order will do, and any number of version lines: a union merge gives both."""
    source = decode(data or b"")
    items, has_version = set(), False
    for number, line in enumerate((source.text if source else "\0").split("\n"), 1):
        line = line.strip()
        if header := _HEADER.fullmatch(line):
            has_version = True
            if int(header[1]) > FORMAT:
                raise UserError(f"{name} has format {header[1]}; upgrade pi-memlint to read it.")
        elif item := _ITEM.fullmatch(line):
            items.add((paths.nfc(item[1]), item[2]))
        elif line and not line.startswith("#"):
            is_conflict = line.startswith(("<<<<<<<", "=======", ">>>>>>>"))
            advice = (
                "a conflict marker. Delete the markers and keep the lines of both sides"
                if is_conflict
                else "not something that pi-memlint wrote. Restore the file from git, or delete it"
            )
            raise UserError(f"{name}, line {number}, is {advice}.")
    if items and not has_version:
        raise UserError(f"{name} has lost its first line, with the format version. Restore it.")
    return items


def write_list(title: str, items: Iterable[Item]) -> bytes:
    lines = [f"# pi-memlint {title}, format {FORMAT}", *sorted({" ".join(item) for item in items})]
    return "".join(f"{line}\n" for line in lines).encode()
