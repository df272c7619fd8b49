"""Where a value that starts at a given place ends."""

from __future__ import annotations

from typing import NamedTuple

from pi_memlint.patterns import pattern

_CLOSERS = dict(zip("`\"'“‘「『«【《", "`\"'”’」』»】》", strict=True))
_STRINGS = {quote: pattern(rf"(?:[^{quote}\\\n]|\\.)*+(?={quote})") for quote in "\"'"}
_STRINGS['\\"'] = pattern(r'(?:\\{3}"|[^"\n])*+(?=")')
_BRACKETS = {")": "(", "]": "[", "}": "{"}
_LONGEST_QUOTED = 300
_OPENING = pattern(r"[ \t\u00a0\u3000]*+(\*\*(?=[^\s*])|<code>|\\(?=\")|`(?=[`\"']))?")
# Printable ASCII up to a quote, a tag, a table's bar or the next `name=` of a list.
_BARE = pattern(
    r"(?:\d{1,8}\|(?=\w{40}))?"  # Laravel's tokens begin with a number and a bar.
    r"(?:[!#-%(-+\--:=?-\[\]-_a-{}~]++|(?:&|[,;](?=[!#-&(-~]))(?![\w.-]{1,24}(?: \w+)?=))++"
)
_WRAPPED = pattern(r"\([^()]+\)|\*[^*]+\*")
_ESCAPED_QUOTE = pattern(r"\\++[\"']")
_LATIN_LETTER = pattern(r"[À-ɏḀ-ỿ]")


class Value(NamedTuple):
    start: int
    end: int
    text: str
    quoted: bool


def read_value(text: str, at: int) -> Value | None:
    """The quoted or bare value at `at`, or after the spaces there."""
    opening = _OPENING.match(text, at)
    assert opening
    start = opening.end()
    closer = _CLOSERS.get(text[start : start + 1])
    if closer:
        start += 1
        end = text.find(closer, start, start + _LONGEST_QUOTED)
        # A quote inside a string is escaped, and doubly so where the string's own quotes are.
        if form := _STRINGS.get(f"\\{closer}" if opening[1] == "\\" else closer):
            string = form.match(text, start, start + _LONGEST_QUOTED)
            end = string.end() if string else end
        if end >= 0 and "\n" not in (inside := text[start:end]):
            return Value(start, start + len(inside := inside.removesuffix("\\")), inside, True)
    bare = _BARE.match(text, start)
    if not bare or _LATIN_LETTER.match(text, bare.end()):
        return None
    run = bare[0]
    bold = opening[1] == "**" and "**" in run
    if text.startswith("…", bare.end()) and len(run) < 32:
        return None
    value = run[: run.index("**")] if bold else trim(run)
    if _WRAPPED.fullmatch(value):
        start, value = start + 1, value[1:-1]
    elif value.startswith("(") and ")" not in value:
        start, value = start + 1, value[1:]
    return Value(start, start + len(value), value, bold)


def without_escaped_quotes(value: str) -> str:
    return _ESCAPED_QUOTE.sub("", value)


def trim(run: str) -> str:
    """Drops the punctuation of the sentence around a bare value."""
    if run.endswith("...") and len(run) < 32:
        return run  # Cut short on purpose, which the value's shape will show.
    value = run.rstrip(".,;:?(")
    if value.endswith("**") and not value.endswith("***"):
        value = value[:-2].rstrip(".,;:?")
    for _ in range(3):
        opener = _BRACKETS.get(value[-1:])
        if not opener or value.count(opener) >= value.count(value[-1]):
            break
        value = value[:-1].rstrip(".,;:?")
    # People end passwords with "!", but no generated token ends so.
    return value[:-1] if len(value) > 24 and value[-1] == "!" and value[:-1].isalnum() else value
