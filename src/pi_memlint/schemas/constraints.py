"""JSON Schema's constraints for pydantic, where its own differ or stop at the first fault.

Pydantic's string constraints fail on a lone surrogate, which JSON allows, and its checks on a
container hide the faults of the members, or the other way round.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    WrapValidator,
    model_validator,
)
from pydantic.alias_generators import to_camel
from pydantic_core import InitErrorDetails, PydanticCustomError

from pi_memlint.patterns import pattern

MAX_FAULTS = 1000

# The default of an optional key. It is not part of the key's type, because null is not absent.
ABSENT: Any = None

Handler = Callable[[Any], Any]


class Tally:
    """Counts faults, and stops validating after `MAX_FAULTS`: a file can hold millions."""

    faults = 0


def fault(problem: str, advice: str, kind: str = "schema") -> PydanticCustomError:
    """An error in our own words. `problem` continues a sentence that starts with the place."""
    return PydanticCustomError(kind, "{problem}", {"problem": problem, "advice": advice})


def located(error: PydanticCustomError | str, *path: str | int) -> InitErrorDetails:
    return {"type": error, "loc": path, "input": None}


def _validate_members(
    value: Any, handler: Handler, own: Iterable[InitErrorDetails], info: ValidationInfo
) -> Any:
    """Validates a container's members, and raises their faults together with its own."""
    tally = info.context or Tally()
    earlier = tally.faults
    if earlier > MAX_FAULTS:
        return value
    faults = list(islice(own, MAX_FAULTS + 1))
    try:
        result = handler(value)
    except ValidationError as error:
        faults += [
            located(PydanticCustomError(one["type"], one["msg"], one.get("ctx")), *one["loc"])
            for one in error.errors(include_url=False, include_input=False)
        ]
    if not faults:
        return result
    tally.faults = earlier + len(faults)
    raise ValidationError.from_exception_data("JSON", faults, hide_input=True)


class JsonObject(BaseModel):
    """An object with camel-case keys, which by default allows no others."""

    model_config = ConfigDict(
        strict=True,
        extra="forbid",
        alias_generator=to_camel,
        defer_build=True,
        hide_input_in_errors=True,
    )

    @classmethod
    def key_types(cls) -> dict[str, Any]:
        return {field.alias or name: field.annotation for name, field in cls.model_fields.items()}

    @classmethod
    def combination_faults(cls, members: dict[str, object]) -> Iterator[InitErrorDetails]:
        """Faults in which keys stand together: the schema's `if`, `oneOf` and `anyOf`."""
        return iter(())

    @model_validator(mode="wrap")
    @classmethod
    def _check_keys(cls, value: Any, handler: Handler, info: ValidationInfo) -> Any:
        if not isinstance(value, dict):
            return handler(value)
        known = {key: value[key] for key in cls.key_types() if key in value}

        def own_faults() -> Iterator[InitErrorDetails]:
            yield from cls.combination_faults(value)
            if cls.model_config["extra"] == "forbid":
                # By number, since a pydantic location cannot hold every string.
                for number, key in enumerate(value):
                    if key not in known:
                        context = {"number": number}
                        yield located(PydanticCustomError("unknown-key", "Unknown key", context))

        return _validate_members(known, handler, own_faults(), info)


def items(*, filled: bool = False, most: int | None = None, unique: bool = False) -> WrapValidator:
    """`minItems: 1`, `maxItems` and `uniqueItems`."""

    def own_faults(values: list[object]) -> Iterator[InitErrorDetails]:
        if filled and not values:
            yield located(fault("is an empty list", "Add at least one item."))
        if most is not None and len(values) > most:
            yield located(fault(f"has more than {most} items", f"Keep {most} items at most."))
        seen = set()
        if not unique:
            return
        for index, identity in enumerate(map(_identity, values)):
            if identity in seen:
                yield located(fault("repeats an earlier item", "Remove the repeat."), index)
            seen.add(identity)

    def check(value: Any, handler: Handler, info: ValidationInfo) -> Any:
        if not isinstance(value, list):
            return _validate_members(value, handler, (), info)
        head = _up_to_the_last_fault_wanted(value, handler, info.context or Tally())
        return _validate_members(head, handler, own_faults(value), info)

    return WrapValidator(check)


def _up_to_the_last_fault_wanted(
    values: list[object], handler: Handler, tally: Tally
) -> list[object]:
    """Tries a long list in batches, to bound the number of errors that pydantic collects."""
    earlier = faults = tally.faults
    for end in range(MAX_FAULTS, len(values), MAX_FAULTS):
        try:
            handler(values[end - MAX_FAULTS : end])
        except ValidationError as error:
            faults += error.error_count()
        tally.faults = earlier  # They are counted when they are raised for good.
        if faults > MAX_FAULTS:
            return values[:end]
    return values


def _identity(value: object) -> object:
    """A key that is equal for values that JSON holds equal: 1 and 1.0, but not 1 and true."""
    if isinstance(value, dict):
        return frozenset((key, _identity(member)) for key, member in value.items())
    if isinstance(value, list):
        return tuple(map(_identity, value))
    return repr(_whole(value))


def length(*, filled: bool = False, most: int | None = None) -> AfterValidator:
    """`minLength: 1` and `maxLength`, in code points."""

    def check(value: str) -> str:
        if filled and not value:
            raise fault("is empty", "Write some text between the quotes.")
        if most is not None and len(value) > most:
            advice = f"Shorten it to {most:,} characters or fewer."
            raise fault(f"is longer than {most:,} characters", advice, "too-long")
        return value

    return AfterValidator(check)


def shaped(source: str, advice: str) -> AfterValidator:
    """`pattern`, anchored as in JavaScript: a final line break does not pass."""
    shape = pattern(source)

    def check(value: str) -> str:
        if not shape.fullmatch(value):
            raise fault("cannot be {found}", advice)
        return value

    return AfterValidator(check)


def between(least: int, most: int | None = None) -> AfterValidator:
    """`minimum` and `maximum`."""
    if most is None:
        advice = f"Use a whole number, {least} or more."
    elif most == least:
        advice = f"Set it to {least}."
    else:
        advice = f"Use a whole number from {least} to {most}."

    def check(value: int) -> int:
        if value < least or (most is not None and value > most):
            raise fault("cannot be {found}", advice)
        return value

    return AfterValidator(check)


def _whole(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


Integer = Annotated[int, BeforeValidator(_whole)]
Text = Annotated[str, length(filled=True)]
SchemaVersion = Annotated[Integer, between(1, 1)]
