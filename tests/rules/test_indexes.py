import unicodedata

from samples import index_of, paths_of, severities, write_topic
from support import HANDBOOK, LOCAL, STORE, SUMMARY, entry


def test_links_of_an_index(repo):
    write_topic(repo, unicodedata.normalize("NFD", "café--a,b"))
    write_topic(repo, "库--c")
    rows = ("café--a,b.md#L2", "%E5%BA%93--c.md", "../../README.md")
    repo.write(HANDBOOK, index_of(*rows) + "- [[a-tag]], [site](https://example.com/a.md)\n")
    assert repo.rules() == {}
    repo.append(HANDBOOK, "- [Gone](gone--x.md)\n- [Doc](../../docs/gone.md)\n- `lost.md`\n")
    assert severities(repo, "broken-link") == ["error", "warning", "error"]


def test_a_link_in_a_note_is_a_warning_and_one_in_code_nothing(piagent):
    piagent.append(HANDBOOK, entry("Links", "See [a](gone.md), not `[b](lost.md)`."))
    assert piagent.rules() == {"broken-link": "warning"}


def test_a_tracked_index_must_not_link_to_a_private_file(repo):
    write_topic(repo, "db--pool")
    repo.write(HANDBOOK, index_of("db--pool.md"))
    assert repo.rules() == {}
    repo.git("add", HANDBOOK)
    (found,) = repo.findings()
    assert (found["rule"], found["severity"], found["fixable"]) == ("broken-link", "error", False)
    repo.write(".gitignore", "db--pool.md\n")
    assert repo.findings()[0]["fixable"], "the row goes only for a file that git will not get"


def test_what_an_index_must_list(repo):
    write_topic(repo, "db--pool")
    omitted = write_topic(repo, "api--rest")
    assert paths_of(repo, "unindexed-file") == []
    repo.write(".gitignore", "hidden*\n")
    write_topic(repo, "hidden--mine")
    for path in (f"{LOCAL}/a.md", f"{STORE}/daily/2026-06-01.md", f"{STORE}/README.md"):
        repo.write(path, entry(path))
    repo.write(HANDBOOK, index_of("db--pool.md"))
    assert paths_of(repo, "unindexed-file") == [omitted]


def test_the_summary_is_fixable_only_where_it_has_no_version(piagent):
    for text, fixable in (("# Summary\n", [True]), ("v2\n", [False]), ("\ufeffv1\r\n", [])):
        piagent.write(SUMMARY, text)
        assert [f["fixable"] for f in piagent.findings(rule="summary-header")] == fixable


def test_links_to_headings(plain):
    links = (
        "[a](#set-up--run) [b](b.md#部署) [c](b.md#usage-1) [d](b.md#L3) [e](#gone) [f](b.md#old)"
    )
    plain.write(f"{STORE}/team/a.md", f"## Set-up & `run`\n\nUpdated: 2026-06-01\n\n{links}\n")
    plain.write(f"{STORE}/team/b.md", "Updated: 2026-06-01\n\n## 部署\n\n## Usage\n\nText.\n")
    assert [f["message"].split("`")[1] for f in plain.findings()] == ["#gone", "b.md#old"]


def test_a_link_to_a_moved_file_is_corrected_not_dropped(plain):
    plain.write(HANDBOOK, "# Index\n\n- [Queue](queue.md) — one worker\n")
    plain.write(f"{STORE}/team/queue.md", "- 2026-06-01: One worker.\n")
    plain.run("fix", "--unsafe")
    assert "- [Queue](team/queue.md) — one worker" in plain.read(HANDBOOK)


def test_many_broken_rows_are_one_finding_and_one_more_blocks_a_commit(repo):
    repo.write(HANDBOOK, "# Index\n\n" + "".join(f"- [N](n{n}.md)\n" for n in range(11)))
    repo.commit()
    assert len(repo.findings()) == 1
    repo.append(HANDBOOK, "- [New](new.md)\n")
    repo.git("add", "--all")
    assert [(f["severity"], f["line"]) for f in repo.findings("--staged")] == [("error", 14)]


def test_many_omitted_files_are_one_finding_yet_each_is_judged_alone(repo):
    def omitted(*options):
        return repo.findings(*options, rule="unindexed-file")

    repo.write(".claude/memory/MEMORY.md", "# Index\n\n- [A](a.md) — first\n")
    for name in "abcdefghijklm":
        repo.write(f".claude/memory/{name}.md", f"---\nname: {name}\n---\nFact {name}.\n")
    repo.append(".claude/memory/b.md", "<!-- pi-memlint: ignore-file unindexed-file -- draft -->\n")
    (finding,) = omitted()
    assert "10 more" in finding["message"] and len(finding["edits"]) > 0
    assert [f["path"] for f in omitted(".claude/memory/k.md")] == [".claude/memory/k.md"]
    repo.run("fix")
    assert omitted() == [] and repo.read(".claude/memory/MEMORY.md").count("](") == 12
