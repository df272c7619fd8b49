"""A document's faults, with their places, in words that quote nothing from the document."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from pi_memlint.model import Span
from pi_memlint.schemas import Violation
from pi_memlint.schemas.constraints import MAX_FAULTS, JsonObject, Tally
from pi_memlint.schemas.index_model import ContextIndex
from pi_memlint.schemas.json_text import JsonError, JsonPath, Positions, parse
from pi_memlint.schemas.profile_model import Profile
from pi_memlint.similar import nearest

SchemaName = Literal["profile", "context-index"]

# For each JSON type: its name, and how it is written.
_TYPES: dict[object, tuple[str, str]] = {
    str: ("a string", "text in double quotes"),
    int: ("a whole number", "a whole number without quotes"),
    bool: ("true or false", "`true` or `false` without quotes"),
    list: ("a list", "a list in square brackets"),
    dict: ("an object", "an object in curly brackets"),
}


def violations(text: str, document: SchemaName) -> list[Violation]:
    """One violation for each fault, in the order of the text."""
    try:
        value = parse(text)
    except JsonError as error:
        end = min(error.offset + 1, len(text))
        advice = "Correct the JSON here: until then piagent cannot read any of this file."
        return [Violation((error.offset, end), "syntax", f"not valid JSON: {error.reason}", advice)]

    positions = Positions(text)
    advice = "Keep one of them: only the last one counts, and the others are silently dropped."
    found = [
        Violation(span, "repeated-key", "the key {found} is repeated in this object", advice)
        for span in positions.repeated_keys[:MAX_FAULTS]
    ]
    found += _schema_violations(text, value, positions, document)
    return sorted(found)


def _model(document: SchemaName) -> type[JsonObject]:
    if document == "profile":
        return Profile
    return ContextIndex


def _schema_violations(
    text: str, value: object, positions: Positions, document: SchemaName
) -> Iterator[Violation]:
    model = _model(document)
    try:
        model.model_validate(value, context=Tally())
    except ValidationError as error:
        faults = error.errors(include_url=False, include_input=False)
    else:
        return
    wording = _Wording(text, value, positions, model, "the " + document.replace("-", " "))
    # Unknown keys come first: one that is a required key misspelt is one fault, not two.
    for fault in sorted(faults[:MAX_FAULTS], key=lambda fault: fault["type"] != "unknown-key"):
        if fault["type"] != "missing" or fault["loc"] not in wording.misspelt:
            yield wording.describe(fault)
    if len(faults) > MAX_FAULTS:
        message = f"{wording.title} has over {MAX_FAULTS:,} faults, and the rest was not checked"
        advice = "Correct those shown, then check again."
        yield Violation(wording.span(()), "schema", message, advice)


class _Wording:
    def __init__(
        self, text: str, root: object, positions: Positions, model: type[JsonObject], title: str
    ) -> None:
        self._text = text
        self._root = root
        self._positions = positions
        self._model = model
        self._keys: dict[JsonPath, list[str]] = {}
        self.title = title
        self.misspelt: set[JsonPath] = set()

    def describe(self, fault: ErrorDetails) -> Violation:
        path, context = fault["loc"], fault.get("ctx", {})
        if fault["type"] == "unknown-key":
            return self._unknown_key(path, context["number"])
        if fault["type"] == "missing":
            return self._missing_key(path, context.get("advice"))
        if "problem" in context:
            message = f"{self._place(path)[0]} {context['problem']}"
            return Violation(self.span(path), fault["type"], message, context["advice"])
        return self._wrong_value(path)

    def span(self, path: JsonPath) -> Span:
        start, end = self._positions.value(path)
        return (start, start + 1) if self._text[start] in "[{" else (start, end)

    def _unknown_key(self, path: JsonPath, number: int) -> Violation:
        place, model = self._place(path)
        members = self._value(path)
        if path not in self._keys:
            self._keys[path] = list(members)
        key = self._keys[path][number]
        advice = f"Remove it, or use one of {_listed(model.key_types(), '`')}."
        if meant := nearest(key, [known for known in model.key_types() if known not in members]):
            self.misspelt.add((*path, meant))
            advice = f"Did you mean `{meant}`? Rename the key, or remove it."
        span = self._positions.key((*path, key))
        return Violation(span, "schema", f"{place} has an unknown key {{found}}", advice)

    def _missing_key(self, path: JsonPath, alternative: str | None) -> Violation:
        parent, key = path[:-1], path[-1]
        message = f"{self._place(parent)[0]} lacks the required key `{key}`"
        advice = f"Add `{key}`, set to {_how_to_write(self._place(path)[1])}."
        if alternative:
            advice += f" {alternative}"
        return Violation(self.span(parent), "schema", message, advice)

    def _wrong_value(self, path: JsonPath) -> Violation:
        place, expected = self._place(path)
        value = self._value(path)
        found = _TYPES[type(value)][0] if isinstance(value, list | dict) else "{found}"
        advice = f"Use {_how_to_write(expected)}."
        if get_origin(expected) is Literal:
            message = f"{place} cannot be {found}"
            if isinstance(value, str) and (meant := nearest(value, get_args(expected))):
                advice = f'Did you mean "{meant}"? {advice}'
        else:
            message = f"{place} must be {_json_type(expected)[0]}, not {found}"
        if value is None and path and isinstance(path[-1], str):
            advice += " To leave an optional key unset, remove it: null counts as a value."
        return Violation(self.span(path), "schema", message, advice)

    def _value(self, path: JsonPath) -> Any:
        value: Any = self._root
        try:
            for step in path:
                value = value[step]
        except KeyError:  # Pydantic has replaced a lone surrogate in a key of the user's choice.
            pass
        return value

    def _place(self, path: JsonPath) -> tuple[str, Any]:
        """The name of a place, in the schema's own keys, and the type that belongs there."""
        name = ""
        expected: Any = self._model
        for step in path:
            if get_origin(expected) is list:
                name, expected = f"{name}[{step}]", get_args(expected)[0]
            elif get_origin(expected) is dict:
                name, expected = f"{name}.*", get_args(expected)[1]
            else:
                name, expected = f"{name}.{step}", expected.key_types()[step]
            if get_origin(expected) is Annotated:
                expected = get_args(expected)[0]
        return (f"`{name[1:]}`" if name else self.title), expected


def _json_type(expected: Any) -> tuple[str, str]:
    return _TYPES.get(get_origin(expected) or expected, _TYPES[dict])


def _how_to_write(expected: Any) -> str:
    if get_origin(expected) is not Literal:
        return _json_type(expected)[1]
    choices = get_args(expected)
    return ("one of " if len(choices) > 1 else "") + _listed(choices, '"')


def _listed(words: Iterable[str], quote: str) -> str:
    *others, last = (f"{quote}{word}{quote}" for word in words)
    return f"{', '.join(others)} or {last}" if others else last
