"""`renew`, `archive` and `split`, case by case."""

import pytest

from support import HANDBOOK, IGNORE, LOCAL, STORE, TODAY, entry, sentence

NOTE = f"{STORE}/team/note.md"
TOPIC = f"{STORE}/search--Lucene,ranking.md"

RENEWED = {
    "an earlier check is replaced": (
        "## A\n\nCreated: 2025-01-01\nVerified: 2026-01-01T08:00Z\n\nText.\n",
        [],
        f"## A\n\nCreated: 2025-01-01\nVerified: {TODAY}\n\nText.\n",
    ),
    "a ttl is replaced": (
        "## A\n\n- Date: 2026-01-01\n- TTL: 2w\n\nText.\n",
        ["--ttl", "6mo"],
        f"## A\n\n- Date: 2026-01-01\n- TTL: 6mo\n- Verified: {TODAY}\n\nText.\n",
    ),
    "an expiry date moves": (
        "---\nname: a\nexpires: 2026-02-01\n---\nText.\n",
        ["--ttl", "2w"],
        f"---\nname: a\nexpires: 2026-06-29\nlast_verified: {TODAY}\n---\nText.\n",
    ),
    "a certificate's date is left": (
        "## 证书\n\n线上证书如下：\n\n- 过期：2026-02-01\n",
        ["--ttl", "never"],
        f"## 证书\n\n更新于：{TODAY}\n有效期：never\n\n线上证书如下：\n\n- 过期：2026-02-01\n",
    ),
}


@pytest.mark.parametrize(("before", "options", "after"), RENEWED.values(), ids=RENEWED)
def test_renew(repo, before, options, after):
    repo.write(NOTE, before)
    assert repo.run("renew", f"{NOTE}:1", *options).status == 0
    assert repo.read(NOTE) == after and repo.rules() == {}


def test_renew_says_when_a_new_lifetime_is_needed(piagent):
    piagent.append(HANDBOOK, entry("Freeze", Expires="2026-06-10"))
    assert "--ttl" in piagent.run("renew", f"{HANDBOOK}:7:1", cwd=".pi").stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([HANDBOOK], "names no line"),
        ([f"{HANDBOOK}:1"], "The nearest starts on line 7"),
        ([f"{HANDBOOK}:90"], "no line 90"),
        (["README.md:1"], "not in a memory store"),
        ([f"{HANDBOOK}:7", "--ttl", "3m"], "ambiguous"),
        ([f"{HANDBOOK}:7", "--ttl", "3d\n# x"], "not a lifetime"),
    ],
)
def test_bad_arguments_change_nothing(piagent, arguments, cause):
    piagent.append(HANDBOOK, entry("Freeze"))
    before = piagent.files()
    result = piagent.run("renew", *arguments)
    assert result.status == 2 and cause in result.stderr and piagent.files() == before


@pytest.mark.parametrize(
    ("before", "line", "after"),
    [
        ("- one\n- two\n\n> End\n", 2, "- one\n\n> End\n"),
        ("one\n§\ntwo\n§\nthree\n", 3, "one\n§\nthree\n"),
        ("one\n§\nthree\n§\ntwo\n", 5, "one\n§\nthree\n"),
        ("## A\n\none\n\n## B\n\ntwo\n", 7, "## A\n\none\n"),
    ],
)
def test_archive_closes_the_gap_and_hides_the_archive(repo, before, line, after):
    repo.write(NOTE, before)
    assert repo.run("archive", f"{NOTE}:{line}").status == 0
    assert repo.read(NOTE) == after and "two" in repo.read(f"{LOCAL}/archive/note.md")
    assert repo.read(IGNORE) == "memory/local/\n"


def test_archiving_a_whole_file_takes_it_out_of_the_index(repo):
    repo.write(TOPIC, "# Search\n\nKeywords: Lucene\n\nBoost titles.\n")
    repo.write(NOTE, "- 2026-06-01: Stay.\n")
    repo.write(
        HANDBOOK, "# Index\n\n- [Search](search--Lucene,ranking.md)\n- [Note](team/note.md)\n"
    )
    repo.run("archive", f"{TOPIC}:5")
    assert "Boost titles." in repo.read(f"{LOCAL}/archive/search--Lucene,ranking.md")
    assert TOPIC not in repo.files() and "Search" not in repo.read(HANDBOOK)
    assert repo.rules() == {}


def long_topic(header):
    chapters = (
        f"\n## {name}\n\n" + "".join(f"- {sentence((name, n))}\n" for n in range(110))
        for name in ("Stemming rules", "Synonyms", "Stemming tests")
    )
    return f"# Search\n\nKeywords: Lucene, ranking\n{header}" + "".join(chapters)


def test_parts_of_a_topic_pass_every_rule_and_keep_its_date_and_lifetime(repo):
    repo.write(TOPIC, long_topic("\nUpdated: 2026-01-20\nTTL: 1y\n"))
    repo.write(HANDBOOK, "# Index\n\n- [Search](search--Lucene,ranking.md)\n")
    repo.run("split", TOPIC)
    part = repo.read(f"{STORE}/search-2--Synonyms.md")
    assert part.startswith(
        "# Search (2)\n\nKeywords: Synonyms\n\nRecorded: 2026-01-20\nTTL: 1y\n\n## Synonyms"
    )
    assert "(search-2--Synonyms.md)" in repo.read(TOPIC) and repo.rules() == {}


def test_parts_of_an_undated_topic_take_its_commits_date(repo):
    repo.write(TOPIC, long_topic(""))
    repo.commit("2026-05-07")
    repo.run("split", TOPIC)
    assert "Recorded: 2026-05-07" in repo.read(f"{STORE}/search-2--Synonyms.md")
    assert repo.rules() == {}


def test_a_private_handbook_keeps_its_newest_entries(piagent):
    piagent.append(HANDBOOK, "".join(entry(sentence(-n)) for n in range(30)))
    assert "piagent still searches" in piagent.run("split", HANDBOOK).stderr
    assert sentence(0) in piagent.read(f"{LOCAL}/memory-2.md")
    assert sentence(-29) in piagent.read(HANDBOOK) and piagent.rules() == {}


def test_a_shared_handbook_gets_shared_and_reviewed_parts(piagent):
    piagent.append(HANDBOOK, "".join(entry(sentence(-n)) for n in range(30)))
    piagent.run("share", "--yes")
    piagent.commit()
    piagent.append(HANDBOOK, entry("Not read yet"))
    assert "piagent will not search" in piagent.run("split", HANDBOOK).stderr
    piagent.git("add", "--all")
    assert f"{STORE}/parts/memory-2.md" in piagent.git("ls-files")
    (finding,) = piagent.findings("--staged")
    assert finding["rule"] == "unreviewed-share" and "Not read yet" in finding["message"]


def test_a_handbook_loses_little_and_its_rules_last(piagent):
    piagent.write("docs/a b.md", "# Guide\n")
    links = "See [it](../../docs/a%20b.md#guide) and [the rule](#rule)."
    piagent.append(
        HANDBOOK, entry("Rule", "Mind [this](#guide).", "2026-04-01", Category="decision")
    )
    piagent.append(HANDBOOK, entry("Guide", links, "2026-04-02"))
    for round in range(2):
        piagent.append(
            HANDBOOK, "".join(entry(sentence((round, n))) for n in range(24 - 16 * round))
        )
        said = piagent.run("split", HANDBOOK).stderr
        assert said.startswith("Moving") and ("  Guide\n" in said) == (round == 0)
        text = piagent.read(HANDBOOK)
        assert 150 <= text.count("\n") <= 160 and text.count("Continued in") == 1
    assert "(local/memory-2.md#guide)" in text and piagent.rules() == {}
    part = piagent.read(f"{LOCAL}/memory-2.md")
    assert "(../../../docs/a%20b.md#guide)" in part and "(../MEMORY.md#rule)" in part


def test_moved_sections_keep_their_files_date(repo):
    sections = "".join(f"\n## Part {n}\n\n{sentence(n)}\n" for n in range(55))
    repo.write(HANDBOOK, f"# Notes\n\nUpdated: 2026-06-01\n{sections}\n## Conventions\n\nTabs.\n")
    repo.run("split", HANDBOOK)
    assert "Tabs." in repo.read(HANDBOOK) and "Part 0" in repo.read(HANDBOOK)
    assert "undated-entry" not in repo.rules()


def test_a_handbook_with_one_huge_section_keeps_most_of_it(repo):
    items = "".join(f"- {sentence(n)}\n" for n in range(190))
    repo.write(HANDBOOK, f"# Notes\n\n## Big\n\n{items}\n## Small\n\n" + "- x\n" * 20)
    repo.run("split", HANDBOOK)
    assert 100 < repo.read(HANDBOOK).count("\n") <= 160


def test_renew_does_not_cut_a_list_in_two(repo):
    repo.write(NOTE, "# Notes\n\n## Stack\n\n- **Python**: 3.11\n- Plain SQL\n")
    repo.run("renew", f"{NOTE}:3", "--ttl", "6mo")
    assert "## Stack\n\nVerified: 2026-06-15\nTTL: 6mo\n\n- **Python**: 3.11\n- P" in repo.read(
        NOTE
    )


def test_split_never_cuts_a_code_block(repo):
    repo.write(NOTE, "## Dump\n\n```\n" + "row\n" * 250 + "```\n")
    before = repo.files()
    result = repo.run("split", NOTE)
    assert result.status == 2 and "code block" in result.stderr and repo.files() == before


def test_split_diff_and_a_short_file_write_nothing(repo):
    repo.write(TOPIC, long_topic(""))
    repo.write(NOTE, "- Short.\n")
    before = repo.files()
    assert f"+++ b/{STORE}/search-2--Synonyms.md" in repo.run("split", TOPIC, "--diff").stdout
    assert "nothing to split" in repo.run("split", NOTE).stderr
    assert repo.files() == before


def test_renew_says_when_a_binding_keeps_the_entry_expired(piagent):
    piagent.append(HANDBOOK, entry("Shim", Applies_To="version 1.4"))
    piagent.git("tag", "v1.5.0")
    assert "Applies-To" in piagent.run("renew", f"{HANDBOOK}:7").stderr
