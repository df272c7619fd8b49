import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pi_memlint.schemas.constraints import MAX_FAULTS
from pi_memlint.schemas.validation import violations

PROFILE, INDEX = "profile", "context-index"
REMOVED = object()
NODE = {"id": "n", "kind": "doc", "label": "Notes", "citations": [{"url": "u"}], "tags": ["t"]}
EDGE = {"from": "n", "to": "n", "kind": "updates"}
PERMISSIONS = ("Owners", "Lifecycles", "FilesystemRead", "FilesystemWrite", "NetworkDomains")
DOCUMENTS = {
    PROFILE: {
        "schemaVersion": 1,
        "extends": "docs",
        "projectId": "shop",
        "displayName": "Shop",
        "capabilityPacks": [{"name": "lint", "version": "1.0.0"}],
        "capabilitySources": [{"name": "a", "path": "p"}, {"name": "b", "source": "npm:b"}],
        "capabilityPolicy": {f"allowed{name}": [] for name in (*PERMISSIONS, "ExternalActions")},
    },
    INDEX: {
        "schemaVersion": 1,
        "source": "manual",
        "summary": "A shop.",
        "generatedAt": "today",
        "updatedAt": "today",
        "policy": {
            "enabled": True,
            "path": "index.json",
            "writePolicy": "off",
            "requireCitations": False,
            "maxNodes": 9,
            "maxEdges": 9,
            "includeTechStack": False,
            "includeMemoryPointers": False,
        },
        "nodes": [NODE],
        "edges": [EDGE],
        "citations": [{"path": "p"}],
        "warnings": [],
    },
}
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=25)


def changed(document, place, value):
    root = parent = copy.deepcopy(DOCUMENTS[document])
    *steps, last = (int(step) if step.isdigit() else step for step in place.split("."))
    for step in steps:
        parent = parent[step] if isinstance(step, int) else parent.setdefault(step, {})
    if value is REMOVED:
        del parent[last]
    else:
        parent[last] = value
    return json.dumps(root, indent=1)


def kinds(document, place, value):
    return [found.kind for found in violations(changed(document, place, value), document)]


def told(document, place, value):
    text = changed(document, place, value)
    return [(text[start:end], *words) for (start, end), _, *words in violations(text, document)]


@pytest.mark.parametrize(
    ("document", "place", "least", "most"),
    [
        (PROFILE, "schemaVersion", 1, 1),
        (PROFILE, "memory.maxInjectedChars", 0, None),
        (PROFILE, "contextIndex.maxNodes", 1, 500),
        (PROFILE, "contextIndex.maxEdges", 0, 1000),
        (PROFILE, "orchestration.maxConcurrentSubagents", 0, 6),
        (PROFILE, "orchestration.fieldGuide.maxLines", 0, 200),
        (INDEX, "schemaVersion", 1, 1),
        (INDEX, "policy.maxNodes", 1, 500),
        (INDEX, "policy.maxEdges", 0, 1000),
    ],
)
@seeded
@given(st.booleans(), st.integers(-1, 1), st.sampled_from([int, float]))
def test_number_edges(document, place, least, most, upper, step, spelling):
    number = ((most or 2**40) if upper else least) + step
    valid = least <= number <= (most or number)
    assert kinds(document, place, spelling(number)) == ([] if valid else ["schema"])
    for other in (number + 0.5, str(number), True, None):
        assert kinds(document, place, other) == ["schema"]


@pytest.mark.parametrize(
    ("document", "place", "least", "most"),
    [
        (PROFILE, "capabilitySources.0.path", 1, 512),
        (INDEX, "summary", 1, 1200),
        (INDEX, "nodes.0.id", 1, 140),
        (INDEX, "nodes.0.label", 1, 160),
        (INDEX, "nodes.0.summary", 0, 500),
        (INDEX, "nodes.0.path", 0, 240),
        (INDEX, "nodes.0.tags.0", 0, 60),
        (INDEX, "nodes.0.citations.0.url", 0, 300),
        (INDEX, "edges.0.from", 1, 140),
        (INDEX, "edges.0.to", 1, 140),
        (INDEX, "edges.0.reason", 0, 240),
        (INDEX, "citations.0.path", 0, 240),
        (INDEX, "citations.0.reason", 0, 300),
    ],
)
@seeded
@given(st.sampled_from(["a", "密", "😀", "\ud800", "\n"]))
def test_length_edges(document, place, least, most, character):
    assert kinds(document, place, "") == ["schema"] * least
    assert kinds(document, place, character) == kinds(document, place, character * most) == []
    assert kinds(document, place, character * (most + 1)) == ["too-long"]


@pytest.mark.parametrize(
    ("document", "place", "most", "item"),
    [
        (PROFILE, "capabilitySources", 16, lambda n: {"name": f"n{n}", "path": "p"}),
        (PROFILE, "capabilityPolicy.allowedFilesystemRead", 128, str),
        (PROFILE, "capabilityPolicy.allowedFilesystemWrite", 128, str),
        (INDEX, "nodes", 500, lambda _: NODE),
        (INDEX, "nodes.0.tags", 16, str),
        (INDEX, "nodes.0.citations", 12, lambda _: {"reason": ""}),
        (INDEX, "edges", 1000, lambda _: EDGE),
        (INDEX, "citations", 80, lambda _: {"url": ""}),
        (INDEX, "warnings", 40, str),
    ],
)
def test_count_edges(document, place, most, item):
    full = [item(number) for number in range(most)]
    assert kinds(document, place, full) == []
    assert kinds(document, place, [*full, item(most)]) == ["schema"]
    assert kinds(document, place, [*full, None]) == ["schema", "schema"]


@pytest.mark.parametrize(
    ("place", "valid", "invalid"),
    [
        ("projectId", ["0", "a-" * 99], ["", "-a", "A", "a\n", "\ud800"]),
        ("capabilityPacks.0.name", ["a" * 64], ["a" * 65]),
        ("capabilityPacks.0.version", ["0.10.0-rc.1"], ["01.0.0", "1.0", "1.0.0-", "1.0.0+a"]),
        ("capabilitySources.1.source", ["git:", "npm:" + "\n" * 508], ["a", "npm:" + "a" * 509]),
        ("capabilitySources.0", [], [{"name": "a"}, {"name": "a", "path": "p", "source": "git:"}]),
        ("capabilityPolicy.allowedNetworkDomains", [["*.a", "a" * 253]], [["a."], ["a" * 254]]),
        ("capabilityPolicy.allowedFilesystemRead", [["a" * 256]], [["a" * 257], [""]]),
        ("mcpCapabilities", [[], ["\ud800", "\ud801"]], [["a", "b", "a"], "a"]),
        ("rootMarkers", [["a", "a"]], [[]]),
        ("verifyCommands", [{"\ud800": ["a"]}], [{}, {"a": []}, {"\ud800": [1]}, {"\ud800": 1}]),
        ("taskModes", [{}, {"\ud800": None}], [[], None]),
        ("memory", [{}], [None, {"local_dir": "a"}, {"\ud800": 1}, {"mode": "\ud800"}]),
        ("memory.enabled", [False], [0, "true"]),
        ("anythingElse", [None], []),
    ],
)
def test_profile_shapes(place, valid, invalid):
    assert [len(kinds(PROFILE, place, value)) for value in valid] == [0] * len(valid)
    assert [len(kinds(PROFILE, place, value)) for value in invalid] == [1] * len(invalid)


def test_objects_are_equal_in_any_order():
    packs = [{"name": "a", "version": "1.0.0"}, {"version": "1.0.0", "name": "a"}]
    assert told(PROFILE, "capabilityPacks", packs) == [
        ("{", "`capabilityPacks[1]` repeats an earlier item", "Remove the repeat.")
    ]


def test_a_profile_without_an_adapter_needs_its_own_policy():
    found = told(PROFILE, "extends", REMOVED)
    assert len(found) == 6 and all("`extends`" in advice for _, _, advice in found)
    assert ("{", "the profile lacks the required key `mode`") in [one[:2] for one in found]


def test_a_wrong_choice_lists_the_right_ones():
    assert told(PROFILE, "memory.scope", "Global") == [
        (
            '"Global"',
            "`memory.scope` cannot be {found}",
            'Did you mean "global"? Use one of "project", "global" or "hybrid".',
        )
    ]


def test_a_misspelt_required_key_is_one_fault():
    assert told(INDEX, "nodes.0", {"id": "n", "kind": "doc", "lable": "Notes"}) == [
        (
            '"lable"',
            "`nodes[0]` has an unknown key {found}",
            "Did you mean `label`? Rename the key, or remove it.",
        )
    ]


def test_a_citation_needs_one_of_its_keys():
    assert [one[:2] for one in told(INDEX, "citations.0", {})] == [
        ("{", "`citations[0]` cites nothing")
    ]


def test_syntax_repeats_and_wrong_roots():
    assert violations("", PROFILE)[0][:2] == ((0, 0), "syntax")
    assert violations(" []", INDEX)[0][:3] == (
        (1, 2),
        "schema",
        "the context index must be an object, not a list",
    )
    text = '{"projectId": 1, ' + json.dumps(DOCUMENTS[PROFILE])[1:]
    start = text.rindex('"projectId"')
    assert [found[:2] for found in violations(text, PROFILE)] == [
        ((start, start + 11), "repeated-key")
    ]


@pytest.mark.parametrize("place", ["verifyCommands", "memory", "memory.mode", "rootMarkers"])
@pytest.mark.parametrize("value", ["hunter2", {"hunter2": "hunter2"}, [["hunter2"]]])
def test_nothing_of_the_document_is_quoted(place, value):
    found = violations(changed(PROFILE, place, value), PROFILE)
    assert found and "hunter2" not in repr(found)


def test_a_flood_of_faults_is_cut_short_and_says_so():
    found = told(PROFILE, "protectedPaths", ["a"] * 5000 + [0] * 50_000)
    assert len(found) == MAX_FAULTS + 1 and "not checked" in found[0][1]
    assert found[1][1].startswith("`protectedPaths[5000]`")


@pytest.mark.parametrize("count", [MAX_FAULTS // 2 + 1, MAX_FAULTS + 1, 3 * MAX_FAULTS])
def test_a_flood_of_faulty_objects_never_passes(count):
    packs = [{"name": f"n{number}", "version": 1, "x": 1} for number in range(count)]
    assert len(kinds(PROFILE, "capabilityPacks", packs)) == MAX_FAULTS + 1


def test_faults_far_apart_in_a_long_list_are_all_found():
    assert len(kinds(PROFILE, "protectedPaths", [0, *["a"] * 3000, 0])) == 2
