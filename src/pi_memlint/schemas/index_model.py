"""The context index, `.pi/context-index.json`, as piagent's published schema defines it."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field
from pydantic_core import InitErrorDetails

from pi_memlint.schemas.constraints import (
    ABSENT,
    Integer,
    JsonObject,
    SchemaVersion,
    Text,
    between,
    fault,
    items,
    length,
    located,
)

# The profile has these settings too, and the index repeats them.
IndexWritePolicy = Literal["onboarding-record", "approved-workflow", "off"]
NodeLimit = Annotated[Integer, between(1, 500)]
EdgeLimit = Annotated[Integer, between(0, 1000)]

NodeId = Annotated[str, length(filled=True, most=140)]
CitedPath = Annotated[str, length(most=240)]


class Citation(JsonObject):
    path: CitedPath = ABSENT
    reason: Annotated[str, length(most=300)] = ABSENT
    url: Annotated[str, length(most=300)] = ABSENT

    @classmethod
    def combination_faults(cls, members: dict[str, object]) -> Iterator[InitErrorDetails]:
        if members.keys().isdisjoint(("path", "url", "reason")):
            yield located(fault("cites nothing", "Give it a `path`, a `url` or a `reason`."))


class Policy(JsonObject):
    enabled: bool
    path: Text
    write_policy: IndexWritePolicy
    require_citations: bool
    max_nodes: NodeLimit
    max_edges: EdgeLimit
    include_tech_stack: bool
    include_memory_pointers: bool


class Node(JsonObject):
    id: NodeId
    kind: Literal[
        "profile", "tech", "module", "command", "doc", "decision",
        "risk", "memory", "task", "verify", "context",
    ]  # fmt: skip
    label: Annotated[str, length(filled=True, most=160)]
    summary: Annotated[str, length(most=500)] = ABSENT
    path: CitedPath = ABSENT
    tags: Annotated[list[Annotated[str, length(most=60)]], items(most=16)] = ABSENT
    citations: Annotated[list[Citation], items(most=12)] = ABSENT
    updated_at: str = ABSENT


class Edge(JsonObject):
    origin: NodeId = Field(alias="from")
    to: NodeId
    kind: Literal[
        "uses_tech", "depends_on", "verified_by", "protected_by",
        "documented_by", "derived_from", "updates", "relates_to",
    ]  # fmt: skip
    reason: Annotated[str, length(most=240)] = ABSENT


class ContextIndex(JsonObject):
    schema_version: SchemaVersion
    project_id: str = ABSENT
    profile_mode: str = ABSENT
    source: Literal["onboarding-record", "approved-workflow", "manual"]
    summary: Annotated[str, length(filled=True, most=1200)]
    generated_at: Text
    updated_at: Text
    policy: Policy
    nodes: Annotated[list[Node], items(most=500)]
    edges: Annotated[list[Edge], items(most=1000)]
    citations: Annotated[list[Citation], items(most=80)]
    warnings: Annotated[list[str], items(most=40)]
