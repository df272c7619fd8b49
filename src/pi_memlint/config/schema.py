"""The configuration's pydantic model, which also gives editors their JSON Schema."""

from typing import Annotated, Any, Literal

import re2
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from pi_memlint import catalog, paths
from pi_memlint.config.settings import DEFAULTS
from pi_memlint.dates import LifetimeError, parse_lifetime
from pi_memlint.errors import UserError
from pi_memlint.similar import did_you_mean

Level = Literal["error", "warning", "info", "off"]


def _lifetime(written: str) -> str:
    try:
        parse_lifetime(written)
    except LifetimeError:
        raise ValueError('should be a lifetime such as "30d", "6mo", "1y" or "never"') from None
    return written


def _expression(written: str) -> str:
    options = re2.Options()
    options.log_errors = False
    try:
        matches_nothing = re2.compile(written, options).fullmatch("")
    except re2.error as error:
        cause = paths.from_bytes(error.args[0]).partition(":")[0]
        raise ValueError(
            f"is not an RE2 expression ({cause}); RE2 has no look-around or back-references"
        ) from None
    if matches_nothing:
        raise ValueError("matches empty text, and so would match everywhere")
    return written


def _store(written: str) -> str:
    path = paths.resolve("", written)
    if path is None:
        raise ValueError("should be a relative path inside the repository")
    return path


Expression = Annotated[str, AfterValidator(_expression)]


class _Table(BaseModel):
    model_config = ConfigDict(
        strict=True, extra="forbid", alias_generator=lambda name: name.replace("_", "-")
    )


def _key(name: str, description: str, **limits: Any) -> Any:
    """The field for a dotted key, with its default from `DEFAULTS`."""
    table, _, key = name.rpartition(".")
    return Field((DEFAULTS[table] if table else DEFAULTS)[key], description=description, **limits)


class Limits(_Table):
    max_lines: int = _key("limits.max-lines", "Most lines in a memory file.", ge=1)
    max_chars: int | None = _key(
        "limits.max-chars", "Most characters in a handbook or index.", ge=1
    )


class Secrets(_Table):
    pragmas: bool = _key("secrets.pragmas", "Honour `pragma: allowlist secret` comments.")
    allow: list[Expression] = _key("secrets.allow", "Expressions for values that are no secrets.")
    patterns: dict[str, Expression] = _key("secrets.patterns", "Your own token formats, by name.")


class Configuration(_Table):
    """Settings of pi-memlint."""

    fail_on: Literal["error", "warning", "never"] = _key(
        "fail-on", "The lowest severity that fails a run."
    )
    sharing: Literal["reviewed", "open", "private"] = _key("sharing", "What memory git may track.")
    stores: list[Annotated[str, AfterValidator(_store)]] = _key(
        "stores", "Memory folders or files, besides those found."
    )
    exclude: list[str] = _key("exclude", "Globs of paths that are not checked.")
    home_memory: bool = _key("home-memory", "Also check this project's memory in the home folder.")
    keep_days: int = _key(
        "keep-days", "How long the copy of a lost private note is kept.", ge=0, le=36_500
    )
    date_order: Literal["dmy", "mdy"] | None = _key("date-order", "How to read 03/04/2026.")
    rules: dict[str, Level] = _key("rules", "A severity, or off, for each rule.")
    limits: Limits = Field(default_factory=Limits.model_construct)
    ttl: dict[str, Annotated[str, AfterValidator(_lifetime)]] = _key(
        "ttl", "The default lifetime, and one for each category."
    )
    secrets: Secrets = Field(default_factory=Secrets.model_construct)


def json_schema() -> dict[str, Any]:
    schema = Configuration.model_json_schema()
    rules = schema["properties"]["rules"]
    rules["properties"] = {
        rule: rules["additionalProperties"] | {"description": catalog.page(rule).summary}
        for rule in catalog.rule_ids()
    }
    rules["additionalProperties"] = False
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def validate(table: Any) -> dict[str, Any]:
    """What a configuration's table sets, as built-in data. Raises UserError."""
    try:
        values = Configuration.model_validate(table)
    except ValidationError as error:
        raise UserError(" ".join(map(_describe, error.errors(include_input=False)[:3]))) from None
    catalog.require_known(values.rules)
    return values.model_dump(by_alias=True, exclude_unset=True)


def _describe(error: ErrorDetails) -> str:
    place = ".".join(map(str, error["loc"])) or "tool.pi-memlint"
    if error["type"] == "extra_forbidden":
        tables: dict[object, type[_Table]] = {"limits": Limits, "secrets": Secrets}
        table = tables.get(error["loc"][0], Configuration)
        keys = [str(field.alias) for field in table.model_fields.values()]
        hint = did_you_mean(str(error["loc"][-1]), keys) or f" The keys here are {', '.join(keys)}."
        return f"there is no key `{place}`.{hint}"
    if error["type"] in ("model_type", "dict_type"):
        return f"`{place}` should be a table."
    return f"`{place}` {error['msg'].removeprefix('Value error, ').removeprefix('Input ')}."
