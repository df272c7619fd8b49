"""Shared memory through real merges, rebases and picks."""

import random
import re

import pytest

from pi_memlint.errors import UserError
from pi_memlint.repair.merge_driver import NoteMerge
from support import HANDBOOK, STORE, entry, sentence

NO_EDITOR = {"GIT_EDITOR": "true"}


@pytest.fixture
def team(piagent):
    piagent.append(HANDBOOK, "".join(entry(f"Base {n}") for n in range(4)))
    piagent.run("init", "--hook", "none")
    piagent.run("share", "--yes")
    piagent.commit()
    return piagent


def diverge(project, ours, theirs, *shared):
    project.git("branch", "other")
    for branch, change in (("other", theirs), ("main", ours)):
        project.git("switch", "--quiet", branch)
        change()
        assert project.run("share", "--yes", *shared).status == 0
        project.commit()
    return project.spawn("git", "merge", "other", env=NO_EDITOR)


def notes_in(text):
    """Each entry's body by its title. Fails if one is doubled, or is not as it was written."""
    found = re.findall(r"### (.*)\n\n(?:- .*\n){3}\n(.*)\n", text)
    assert text.partition("## Entries\n")[2] == "".join(entry(*note) for note in found)
    assert len(dict(found)) == len(found)
    return dict(found)


@pytest.mark.parametrize("seed", range(4))
def test_five_people_merge_rebase_and_pick(team, seed):
    """After each step, the file is what a merge of the notes one by one gives."""
    rng, people = random.Random(seed), [f"person-{number}" for number in range(5)]
    for person in people:
        team.git("branch", person)

    def notes_at(commit):
        return notes_in(team.git("show", f"{commit}:{HANDBOOK}") + "\n")

    def join(command, base, ours, theirs):
        versions, expected, has_conflict = list(map(notes_at, (base, ours, theirs))), {}, False
        for title in {title for version in versions for title in version}:
            before, mine, other = (version.get(title) for version in versions)
            has_conflict |= len({before, mine, other}) == 3
            expected[title] = other if mine == before else mine
        result = team.spawn("git", *command, env=NO_EDITOR)
        assert (result.status != 0) == has_conflict == ("<<<<<<<" in team.read(HANDBOOK))
        if has_conflict:
            team.git(command[0], "--abort")
        else:
            assert notes_in(team.read(HANDBOOK)) == {
                t: body for t, body in expected.items() if body
            }

    for step in range(40):
        person, other = rng.sample(people, 2)
        team.git("switch", "--quiet", person)
        notes, action = notes_at("HEAD"), rng.choice(["add", "add", "edit", "drop", *["join"] * 4])
        bases = team.git("merge-base", "--all", person, other).split()
        if action != "join":
            title = f"Note {step}" if action == "add" or not notes else rng.choice(sorted(notes))
            notes[title] = None if action == "drop" and len(notes) > 1 else sentence((seed, step))
            head = team.read(HANDBOOK).partition("\n### ")[0]
            team.write(
                HANDBOOK, head + "".join(entry(t, body) for t, body in notes.items() if body)
            )
            team.commit()
        elif len(team.git("rev-list", "--parents", "-1", other).split()) == 2 and step % 3 == 0:
            if HANDBOOK in team.git("ls-tree", "-r", f"{other}~"):
                pick = ["cherry-pick", "--keep-redundant-commits", other]
                join(pick, f"{other}~", person, other)
        elif team.git("rev-list", "--parents", f"{other}..{person}").count(" ") == 1 and step % 2:
            join(["rebase", "--reapply-cherry-picks", other], f"{person}~", other, person)
        elif len(bases) == 1:
            join(["merge", other], bases[0], person, other)


def test_two_new_topics_join_with_their_index_and_ignore_rules(repo):
    def add(*topics):
        for topic in topics:
            text = f"# {topic}\n\nKeywords: {topic}s\n\nUpdated: 2026-06-01\n\n{sentence(topic)}\n"
            repo.write(f"{STORE}/{topic}--{topic}s.md", text)
        repo.run("share", "--yes", STORE)
        repo.git("add", "--all")
        repo.run("fix")

    repo.write(".gitignore", ".pi/memory/\n")
    repo.write(HANDBOOK, "# Index\n\n## 文件清单 (0)\n\n| # | 文件 | 关键词 |\n|---|---|---|\n")
    add("mail")
    repo.run("init", "--hook", "none")
    repo.run("share", "--yes", STORE)
    repo.commit()
    assert diverge(repo, lambda: add("queue"), lambda: add("tax", "vat"), STORE).status == 0
    assert "(4)" in repo.read(HANDBOOK) and "| 4 | vat |" in repo.read(HANDBOOK)
    assert repo.rules() == {} and repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("missing", ["driver", "program"])
def test_without_us_git_merges_as_it_always_does(team, missing):
    if missing == "driver":
        team.run("init", "--remove")
    else:
        driver = team.git("config", "merge.pi-memlint.driver")
        team.git("config", "merge.pi-memlint.driver", driver.replace(" pi-memlint join", " gone"))
    add = [lambda title=title: team.append(HANDBOOK, entry(title)) for title in ("Ours", "Theirs")]
    assert diverge(team, *add).status == 1
    assert all(text in team.read(HANDBOOK) for text in ("<<<<<<<", "Ours", "Theirs"))
    before = team.files()
    for command in ("fix --unsafe", f"renew {HANDBOOK}:7", f"archive {HANDBOOK}:7", "share --yes"):
        assert team.run(*command.split()).status != 0 and team.files() == before


def test_init_names_the_driver_for_what_was_shared_before(team):
    team.write(".gitattributes", "")
    team.run("init", "--hook", "none")
    assert team.git("check-attr", "merge", HANDBOOK).endswith("pi-memlint")


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "joined"),
    [
        ("## A|- a", "## A|- a|- b||## B|- c", "## A|- a|- d", "## A|- a|- b|- d||## B|- c"),
        ("- a|- b|- c", "- c|- a|- b", "- a|- b2|- c|- d", "- c|- d|- a|- b2"),
        ("- a", "- x|- a", "- y|- a", "- x|- y|- a"),
        ("a|§|b", "a|§|b|§|c", "b|§|d", "b|§|c|§|d"),
        ("# T||One.", "# T||One.||Two.", "# T||One.||Six.", "# T||One.||Two.||Six."),
        ("", "# T||- a", "# T||- b", "# T||- a||- b"),
        (
            "---|name: n|---||- a",
            "---|name: m|---||- a",
            "---|name: n|---||- b|- a",
            "---|name: m|---||- b|- a",
        ),
        ("Do:|- a", "Do:|- a||Never:|- x", "Do:|- a|- b", "Do:|- a|- b||Never:|- x"),
        ("- Use npm", "- Prefer pnpm", "- Only yarn", None),
        ("## A|- a||## B|- b", "## B|- b", "## A|- a|- c||## B|- b", None),
        ("## A||One.", "## A||One.||Two.", "## A||One.||Six.", None),
        ("- [a](a.md)", "- [a](a.md)|- [b](b.md) one", "- [a](a.md)|- [b](b.md) two", None),
    ],
)
def test_other_layouts(base, ours, theirs, joined):
    joiner = NoteMerge("MEMORY.md")
    text = joiner.join(*(f"{lines}|".replace("|", "\n") for lines in (base, ours, theirs)))
    assert joiner.conflicts == (joined is None) == ("<<<<<<< ours" in text)
    assert joined is None or text == f"{joined}|".replace("|", "\n")


def test_the_conflict_falls_on_the_line_that_both_changed():
    texts = ("- timeout is 30\n", "- one\n- timeout: 60\n", "- two\n- timeout: 90\n")
    assert "ours\n- timeout: 60\n=======\n- timeout: 90\n" in NoteMerge("a.md").join(*texts)


def test_a_removed_note_does_not_come_back_under_a_new_heading():
    with pytest.raises(UserError):
        NoteMerge("a.md").join("- keep\n- drop\n", "- keep\n\n## New\n\n- drop\n", "- keep\n")
