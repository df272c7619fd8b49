"""JSON as JavaScript's `JSON.parse` reads it, and where each value stands in the text."""

from __future__ import annotations

import json

from pi_memlint.model import Span
from pi_memlint.patterns import pattern

MAX_DEPTH = 100
# Python refuses to convert a very long number, and may be set to refuse from 640 digits.
_MAX_DIGITS = 600

JsonPath = tuple[str | int, ...]
_Member = tuple[Span, Span]  # its key and its value

_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?'
_NEXT_BRACKET = pattern(rf'(?s)(?:[^"\[\]{{}}]++|{_STRING})*+([\[\]{{}}]|\Z)')
_STRING_OR_CONSTANT = pattern(rf"(?s){_STRING}|(NaN|-?Infinity)")
_KEY_OR_BRACE = pattern(rf"(?s)({_STRING})([ \t\n\r]*+:)?|[{{}}]")
_SEPARATOR = pattern(r"[ \t\n\r]*(?:[,:][ \t\n\r]*)?")
_WHITESPACE = " \t\n\r"

_STRAY_TEXT = (
    (("//", "/*", "#"), "JSON does not allow comments"),
    (("'", "`"), "JSON needs double quotes, not single quotes"),
    (("“", "”", "‘", "’", "＂"), "JSON needs straight double quotes, not curly quotes"),
    (("，", "：", "｛", "｝", "［", "］"), "JSON needs ASCII punctuation, not full-width"),
    (("<<<<<<<", "=======", ">>>>>>>"), "a merge conflict marker is left in the file"),
    (("\ufeff",), "JSON does not allow a byte order mark"),
    (("True", "False", "None", "undefined"), "the only bare words in JSON are true, false, null"),
)
_DECODER_COMPLAINTS = (
    ("Unterminated string", "this string has no closing quote"),
    ("Invalid control", "a string holds a raw line break, tab or other control character"),
    ("Invalid \\", "this backslash starts no valid escape (write \\\\ for a backslash)"),
    ("Extra data", "there is more text after the end of the JSON value"),
    ("Expecting property", "a key in double quotes is expected here"),
    ("Expecting ':'", "a colon is missing after the key"),
    ("Expecting ','", "a comma or closing bracket is missing before this"),
)


class JsonError(ValueError):
    """The text is not JSON. The reason quotes nothing from it."""

    def __init__(self, offset: int, reason: str) -> None:
        super().__init__(reason)
        self.offset = offset
        self.reason = reason


def parse(text: str) -> object:
    """The value of `text`. Of a repeated key the last one wins."""
    _refuse_deep_nesting(text)

    def refuse_constant(_name: str) -> object:
        offset = next(found.start() for found in _STRING_OR_CONSTANT.finditer(text) if found[1])
        raise JsonError(offset, "NaN and Infinity are not JSON numbers")

    try:
        return json.loads(text, parse_int=_integer, parse_constant=refuse_constant)
    except json.JSONDecodeError as error:
        complaint, offset = error.msg, error.pos
    # Raised out here so that it is not chained to an error that holds the whole text.
    raise _explain(text, offset, complaint)


def _integer(digits: str) -> int:
    return int(digits[:_MAX_DIGITS])


def _refuse_deep_nesting(text: str) -> None:
    if text.count("[") + text.count("{") <= MAX_DEPTH:
        return
    depth = 0
    for found in _NEXT_BRACKET.finditer(text):
        depth += 1 if found[1] in ("[", "{") else -1
        if depth > MAX_DEPTH:
            raise JsonError(found.start(1), f"it is nested more than {MAX_DEPTH} levels deep")
        if depth <= 0:
            return  # The decoder reads no further either.


def _explain(text: str, offset: int, complaint: str) -> JsonError:
    before = text[:offset].rstrip(_WHITESPACE)
    if not complaint.startswith(("Unterminated", "Invalid")):  # Those are inside a string.
        if offset >= len(text):
            if not before:
                return JsonError(0, "the file is empty")
            return JsonError(len(before) - 1, "the file ends before every bracket is closed")
        if "trailing comma" in complaint:  # Python 3.13 and later
            return JsonError(offset, "JSON does not allow a trailing comma")
        if before.endswith(",") and text[offset] in "]}":
            return JsonError(len(before) - 1, "JSON does not allow a trailing comma")
        if before.endswith((",", "[", "{")) and text[offset] == ",":
            return JsonError(offset, "there is one comma too many")
        if text[offset - 1 : offset].isdigit() and text[offset] in "0123456789.eExX_":
            return JsonError(offset, "JSON does not allow a number in this form")
        for starts, reason in _STRAY_TEXT:
            if text.startswith(starts, offset):
                return JsonError(offset, reason)
    reasons = (reason for start, reason in _DECODER_COMPLAINTS if complaint.startswith(start))
    return JsonError(offset, next(reasons, "a value is expected here (text needs double quotes)"))


class Positions:
    """Spans in a text that `parse` accepts. Only the containers on a path get scanned."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._decode = json.JSONDecoder(parse_int=len).raw_decode
        self._root = (len(text) - len(text.lstrip(_WHITESPACE)), len(text.rstrip(_WHITESPACE)))
        self._objects: dict[int, dict[str, _Member]] = {}
        self._arrays: dict[int, list[Span]] = {}
        self._repeated: list[Span] | None = None

    def value(self, path: JsonPath) -> Span:
        """The whole value at `path`, or at its nearest ancestor that exists."""
        return self._locate(path)[1]

    def key(self, path: JsonPath) -> Span:
        """The span of the key at `path`, with its quotes.

        An item or the root stands for its own key.
        """
        return self._locate(path)[0]

    @property
    def repeated_keys(self) -> list[Span]:
        """Every key that its object has had before."""
        if self._repeated is None:
            self._repeated = self._find_repeated_keys()
        return self._repeated

    def _locate(self, path: JsonPath) -> _Member:
        member = (self._root, self._root)
        for step in path:
            start = member[1][0]
            if self._text[start] == "{" and isinstance(step, str):
                inner = self._object(start).get(step)
            elif self._text[start] == "[" and isinstance(step, int) and step >= 0:
                inner = self._item(start, step)
            else:
                inner = None
            if inner is None:
                break
            member = inner
        return member

    def _object(self, start: int) -> dict[str, _Member]:
        if start not in self._objects:
            members = self._objects[start] = {}
            at = self._skip_separator(start + 1)
            while self._text[at] != "}":
                name, key_end = self._decode(self._text, at)
                value = self._span_from(self._skip_separator(key_end))
                members[name] = ((at, key_end), value)
                at = self._skip_separator(value[1])
        return self._objects[start]

    def _item(self, start: int, index: int) -> _Member | None:
        items = self._arrays.setdefault(start, [])
        while len(items) <= index:
            at = self._skip_separator(items[-1][1] if items else start + 1)
            if self._text[at] == "]":
                return None
            items.append(self._span_from(at))
        return items[index], items[index]

    def _span_from(self, start: int) -> Span:
        return start, self._decode(self._text, start)[1]

    def _skip_separator(self, at: int) -> int:
        found = _SEPARATOR.match(self._text, at)
        return found.end() if found else at

    def _find_repeated_keys(self) -> list[Span]:
        repeated = []
        open_objects: list[set[str]] = []
        for found in _KEY_OR_BRACE.finditer(self._text):
            if found[2]:
                name = self._decode(found[1])[0]
                if name in open_objects[-1]:
                    repeated.append(found.span(1))
                open_objects[-1].add(name)
            elif found[0] == "{":
                open_objects.append(set())
            elif found[0] == "}":
                open_objects.pop()
        return repeated
