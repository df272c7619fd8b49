import pytest

from samples import index_of, paths_of, severities, write_topic
from support import HANDBOOK, STORE, entry


def test_names_in_a_piagent_project(piagent):
    errors = ["notes", "a b--c", "d--e，f", "g--", "--h", "i--j,,k"]
    fine = [
        "数据库--DuckDB,嵌入式",
        "node--v20.1,lock-file",
        "README",
        "SCRATCHPAD",
        "sub/any name",
    ]
    for name in (*errors, *fine, "many--1,2,3,4,5,6"):
        piagent.write(f"{STORE}/{name}.md", "Text.\n")
    found = {f["path"]: f["severity"] for f in piagent.findings(rule="file-name")}
    assert found.pop(f"{STORE}/many--1,2,3,4,5,6.md") == "warning"
    assert found == {f"{STORE}/{name}.md": "error" for name in errors}


@pytest.mark.parametrize(
    ("store", "alone"), [(STORE, ["info"]), (".pi/agent/memory", [])], ids=["project", "global"]
)
def test_a_free_form_name_is_an_error_only_beside_topic_files(repo, store, alone):
    repo.write(f"{store}/notes.md", "Text.\n")
    assert severities(repo, "file-name") == alone
    write_topic(repo, "db--pool", store=store)
    assert severities(repo, "file-name") == ["error"]


def test_front_matter_stores_keep_their_own_names(repo):
    repo.write(f"{STORE}/user_role.md", "---\nname: Role\ndescription: a: b\ntype: user\n---\nX\n")
    repo.write(".claude/memory/notes.md", "Text.\n")
    assert severities(repo, "file-name") == []


def test_the_header_names_what_it_lacks(repo):
    repo.write(f"{STORE}/a--x.md", "# A\n\nText.\n")
    repo.write(f"{STORE}/b--y.md", "关键词：`y`\n")
    repo.write(f"{STORE}/c--z.md", "# C\n\n`关键词`: z\n")
    first, second = (f["message"] for f in repo.findings(rule="topic-header"))
    assert "keywords" in first and "Title" not in first
    assert "Title" in second and "keywords" not in second


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("Cache--other", ["error"]),
        ("queue--Redis,ttl,lru", ["error"]),
        ("queue--redis,ttl", ["warning"]),
        ("redis-queue--ttl", ["warning"]),
        ("queue--redis", []),
    ],
)
def test_conflicts(repo, other, expected):
    write_topic(repo, "cache--redis,ttl,lru")
    write_topic(repo, other)
    assert severities(repo, "topic-conflict") == expected


def test_topic_files_endanger_a_handbook_with_entries(piagent):
    write_topic(piagent, "db--pool")
    assert piagent.rules() == {}
    piagent.append(HANDBOOK, entry("Note"))
    assert piagent.rules() == {"topic-conflict": "warning"}


def test_the_number_of_topic_files(repo):
    for count, expected in ((25, []), (26, ["warning"]), (40, ["warning"]), (41, ["error"])):
        for number in range(count):
            write_topic(repo, f"t{number}--k{number}")
        assert severities(repo, "too-many-files", "--select", "too-many-files") == expected
    assert paths_of(repo, "too-many-files") == [STORE]
    repo.write(HANDBOOK, index_of("t1--k1.md"))
    assert paths_of(repo, "too-many-files") == [HANDBOOK]


def test_a_date_or_a_prefix_before_two_hyphens_is_no_error(repo):
    for name in ("2026-06-01--retro", "2026-06-01--launch", "DECISIONS"):
        repo.write(f"{STORE}/{name}.md", f"# {name}\n\n- 2026-06-01: About {name}.\n")
    assert "error" not in repo.rules().values()
    (repo.root / STORE / "DECISIONS.md").unlink()
    for name in ("project--api", "project--web"):
        repo.write(f"{STORE}/{name}.md", f"# {name}\n\n- 2026-06-01: About {name}.\n")
    assert repo.rules()["topic-conflict"] == "warning"
