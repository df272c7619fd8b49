"""The profile, `.pi/piagent-profile.json`, as piagent's published schema defines it."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict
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
    shaped,
)
from pi_memlint.schemas.index_model import EdgeLimit, IndexWritePolicy, NodeLimit

_NAME_RULE = "lower-case letters, digits and hyphens, with no hyphen first, as in `my-app`"
_NUMBER = "(?:0|[1-9][0-9]*)"
# What an adapter provides, and so what a profile without `extends` must give itself.
_ADAPTER_KEYS = (
    "mode", "rootMarkers", "protectedPaths", "requiredContext", "verifyCommands", "mcpCapabilities",
)  # fmt: skip

Name = Annotated[str, shaped(r"[a-z0-9][a-z0-9-]*", f"Use {_NAME_RULE}.")]
ShortName = Annotated[str, shaped(r"[a-z0-9][a-z0-9-]{0,63}", f"Use up to 64 {_NAME_RULE}.")]
VersionText = Annotated[
    str,
    shaped(
        rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(?:-[0-9A-Za-z.-]+)?",
        "Use an exact version such as `1.4.0` or `1.4.0-rc.1`.",
    ),
]
Domain = Annotated[
    str,
    shaped(
        r"(?:\*\.)?[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?",
        "Use a lower-case host name alone, such as `api.example.com` or `*.example.com`.",
    ),
]
Release = Annotated[
    str, shaped(r"(?s)(?:npm|git):.*", "Start it with `npm:` or `git:`."), length(most=512)
]
Texts = Annotated[list[Text], items()]
FilledTexts = Annotated[list[Text], items(filled=True)]
UniqueTexts = Annotated[list[Text], items(unique=True)]
AllowedPaths = Annotated[
    list[Annotated[str, length(filled=True, most=256)]], items(most=128, unique=True)
]
Enforcement = Literal["off", "advisory", "enforce"]
Lifecycle = Literal["experimental", "stable", "deprecated"]
ReviewLens = Literal["correctness", "tests", "scope", "security", "docs", "release", "package"]
ExternalAction = Literal[
    "git-push", "github-pull-request", "github-issue", "release",
    "publish", "deploy", "database-change", "external-provider-write",
]  # fmt: skip


def _some_commands(groups: dict[str, list[str]]) -> dict[str, list[str]]:
    if not groups:
        raise fault("is empty", 'Add a named list of commands, such as `"test": ["npm test"]`.')
    return groups


class CapabilityPack(JsonObject):
    name: ShortName
    version: VersionText


class CapabilitySource(JsonObject):
    name: ShortName
    path: Annotated[str, length(filled=True, most=512)] = ABSENT
    source: Release = ABSENT

    @classmethod
    def combination_faults(cls, members: dict[str, object]) -> Iterator[InitErrorDetails]:
        advice = "Give either `path`, for a folder of the project, or `source`, for a release."
        if "path" in members and "source" in members:
            yield located(fault("has both `path` and `source`", advice))
        elif "path" not in members and "source" not in members:
            yield located(fault("has neither `path` nor `source`", advice))


class CapabilityPolicy(JsonObject):
    allowed_owners: Annotated[list[ShortName], items(unique=True)]
    allowed_lifecycles: Annotated[list[Lifecycle], items(unique=True)]
    allowed_filesystem_read: AllowedPaths
    allowed_filesystem_write: AllowedPaths
    allowed_network_domains: Annotated[list[Domain], items(unique=True)]
    allowed_external_actions: Annotated[list[ExternalAction], items(unique=True)]


class Memory(JsonObject):
    enabled: bool = ABSENT
    mode: Literal["off", "manual", "assisted", "external-package"] = ABSENT
    scope: Literal["project", "global", "hybrid"] = ABSENT
    summary_file: Text = ABSENT
    handbook_file: Text = ABSENT
    local_dir: Text = ABSENT
    read_before_task: bool = ABSENT
    write_policy: Literal["explicit-only", "task-trace", "session-summary"] = ABSENT
    max_injected_chars: Annotated[Integer, between(0)] = ABSENT
    external_packages: Texts = ABSENT


class IndexSettings(JsonObject):
    enabled: bool = ABSENT
    path: Text = ABSENT
    write_policy: IndexWritePolicy = ABSENT
    require_citations: bool = ABSENT
    max_nodes: NodeLimit = ABSENT
    max_edges: EdgeLimit = ABSENT
    include_tech_stack: bool = ABSENT
    include_memory_pointers: bool = ABSENT


class RoleModelGuidance(JsonObject):
    planner: Text = ABSENT
    worker: Text = ABSENT
    reviewer: Text = ABSENT
    watchdog: Text = ABSENT


class FieldGuide(JsonObject):
    enabled: bool = ABSENT
    path: Text = ABSENT
    max_lines: Annotated[Integer, between(0, 200)] = ABSENT
    write_policy: Literal["explicit-only", "approved-workflow"] = ABSENT
    read_before_task: bool = ABSENT


class Orchestration(JsonObject):
    default_mode: Literal["solo-first", "bounded-subagents", "parallel-readonly"] = ABSENT
    max_concurrent_subagents: Annotated[Integer, between(0, 6)] = ABSENT
    default_review_lenses: Annotated[list[ReviewLens], items(unique=True)] = ABSENT
    role_model_guidance: RoleModelGuidance = ABSENT
    field_guide: FieldGuide = ABSENT


class TechRoles(JsonObject):
    frontend: UniqueTexts = ABSENT
    backend: UniqueTexts = ABSENT
    database: UniqueTexts = ABSENT
    mobile: UniqueTexts = ABSENT
    devops: UniqueTexts = ABSENT
    data: UniqueTexts = ABSENT
    docs: UniqueTexts = ABSENT
    runtime: UniqueTexts = ABSENT


class TechStack(JsonObject):
    provider: Literal["context7"] = ABSENT
    manifest: Text = ABSENT
    context_dir: Text = ABSENT
    updated_at: Text = ABSENT
    roles: TechRoles = ABSENT


class RuntimePolicy(JsonObject):
    exec_policy: Enforcement = ABSENT
    context_budget: Enforcement = ABSENT
    tool_registry: Enforcement = ABSENT
    final_gate: Enforcement = ABSENT


class Profile(JsonObject):
    model_config = ConfigDict(extra="ignore")

    schema_version: SchemaVersion
    extends: Name = ABSENT
    project_id: Name
    display_name: Text
    mode: Text = ABSENT
    authority_profile: Literal["broad-default", "mechanical-only", "strict-high-risk"] = ABSENT
    permission_profile: Literal["read-only", "workspace-write", "trusted-full-access"] = ABSENT
    root_markers: FilledTexts = ABSENT
    protected_paths: Texts = ABSENT
    shell_protected_paths: Texts = ABSENT
    read_only_paths: Texts = ABSENT
    additional_read_roots: Texts = ABSENT
    required_context: Texts = ABSENT
    task_modes: dict[str, Any] = ABSENT
    verify_commands: Annotated[dict[str, FilledTexts], AfterValidator(_some_commands)] = ABSENT
    mcp_capabilities: UniqueTexts = ABSENT
    capability_packs: Annotated[list[CapabilityPack], items(unique=True)] = ABSENT
    capability_sources: Annotated[list[CapabilitySource], items(most=16, unique=True)] = ABSENT
    capability_policy: CapabilityPolicy = ABSENT
    memory: Memory = ABSENT
    context_index: IndexSettings = ABSENT
    orchestration: Orchestration = ABSENT
    tech_stack: TechStack = ABSENT
    runtime_policy: RuntimePolicy = ABSENT

    @classmethod
    def combination_faults(cls, members: dict[str, object]) -> Iterator[InitErrorDetails]:
        if "extends" not in members:
            advice = "Or name a built-in adapter in `extends`, which then provides it."
            for key in _ADAPTER_KEYS:
                if key not in members:
                    yield located(fault("is missing", advice, "missing"), key)
