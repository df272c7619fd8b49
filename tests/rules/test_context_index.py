import json

from samples import change_profile, node, severities, write_index
from support import CONTEXT_INDEX, HANDBOOK

CITATION, STALE = "context-index-citation", "context-index-stale"


def citing(*cited):
    return [node(f"n{number}", path=path) for number, path in enumerate(cited)]


def test_an_over_long_string_is_only_a_warning(piagent):
    write_index(piagent)
    assert piagent.rules() == {}
    write_index(piagent, summary="long " * 300)
    assert piagent.rules() == {"context-index-schema": "warning"}


def test_members_of_any_shape(piagent):
    odd = [None, 1, [], {"id": [], "path": {}, "citations": [1], "updatedAt": 1, "from": {}}]
    write_index(piagent, nodes=odd, edges=odd, citations=None, policy=[], updatedAt={})
    assert piagent.rules()["context-index-schema"] == "error"
    piagent.write(CONTEXT_INDEX, '{"nodes": [{}]}')
    assert piagent.rules()["context-index-schema"] == "error"


def test_the_graph(piagent):
    change_profile(piagent, contextIndex={"maxNodes": 1, "maxEdges": 0})
    edge = {"from": "api", "to": "db", "kind": "depends_on"}
    write_index(piagent, nodes=[node(), node()], edges=[edge])
    assert severities(piagent, "context-index-graph") == ["warning"] * 4


def test_paths_are_read_as_they_were_meant(piagent):
    piagent.write("src/deep/a.ts", "")
    piagent.write(".gitignore", "dist/\n")
    meant = ("src", "./src/", "src/**/*.ts", "src/deep/a.ts:10-20", "README.md#part", "dist")
    write_index(piagent, nodes=citing(*meant, HANDBOOK, "[REDACTED_SECRET]/a", "dist/app.js"))
    piagent.commit()
    assert piagent.rules() == piagent.rules("--staged") == piagent.rules("--ref", "HEAD") == {}


def test_paths_that_lead_nowhere(piagent):
    piagent.write(".gitignore", "dist/\n")
    wrong = ("gone.ts", "lib/*.ts", "../a", "/srv/a", "word " * 60, ".gitignore/a", ":(a", "a\0b")
    write_index(piagent, nodes=citing(*wrong))
    assert severities(piagent, CITATION) == ["warning"] * len(wrong)


def test_a_commit_can_cite_only_what_it_holds(piagent):
    write_index(piagent, nodes=citing("new.ts"))
    piagent.write("new.ts", "")
    piagent.git("add", CONTEXT_INDEX)
    assert piagent.rules() == {}
    assert piagent.rules("--staged") == {CITATION: "warning"}


def test_a_renamed_file_is_named(piagent):
    write_index(piagent, nodes=citing("old.ts"))
    piagent.write("old.ts", "export {}\n")
    piagent.commit()
    piagent.git("mv", "old.ts", "new.ts")
    (found,) = piagent.findings()
    assert "`new.ts`" in found["message"] and found["fixable"]


def test_citations_are_required_by_policy(piagent):
    write_index(piagent, nodes=[node(citations=[])], citations=[])
    assert severities(piagent, CITATION) == ["warning"] * 2
    change_profile(piagent, contextIndex={"requireCitations": False})
    assert severities(piagent, CITATION) == []


def test_only_a_filled_index_needs_a_date(piagent):
    pending = dict.fromkeys(("generatedAt", "updatedAt"), "not-configured")
    write_index(piagent, nodes=[], citations=[], **pending)
    assert piagent.rules() == {}
    write_index(piagent, **pending)
    assert piagent.rules() == {STALE: "warning"}


def test_an_index_falls_behind_cited_files_and_the_tech_stack(piagent):
    write_index(piagent)
    piagent.append("README.md", "More.\n")
    piagent.commit("2026-06-05")
    assert severities(piagent, STALE) == ["info"]
    assert severities(piagent.clone("--depth=1"), STALE) == []
    write_index(piagent, nodes=[node(updatedAt="2026-06-06T00:00:00Z")])
    assert severities(piagent, STALE) == []
    piagent.write(".pi/tech-stack.json", json.dumps({"updatedAt": "2026-06-02T00:00:00Z"}))
    assert severities(piagent, STALE) == ["warning"]


def test_a_change_is_seen_however_many_commits_pass_between_two_runs(piagent):
    write_index(piagent)
    original = piagent.read("README.md")
    for day in ("2026-06-03", "2026-06-04"):
        piagent.commit(day)
        assert severities(piagent, STALE) == []
    for text in ("Rewritten.\n", original):
        piagent.write("README.md", text)
        piagent.commit("2026-06-05")
    for day in ("2026-06-06", "2026-06-07"):
        assert severities(piagent, STALE) == ["info"]
        piagent.commit(day)
