"""Shared memory through real merges, rebases and picks."""

import random
import re

import pytest

from pi_memlint.git.merging import Versions, merge_lines
from pi_memlint.repair.merge_driver import merge_file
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


def merged_by_note(versions):
    """The notes that a merge should leave, and whether both sides have changed one."""
    bodies = {title: [v.get(title) for v in versions] for version in versions for title in version}
    notes = {title: other if mine == old else mine for title, (old, mine, other) in bodies.items()}
    has_conflict = any(len(set(three)) == 3 for three in bodies.values())
    return {title: body for title, body in notes.items() if body}, has_conflict


@pytest.mark.parametrize("seed", range(4))
def test_five_people_merge_rebase_and_pick(team, seed):
    """After each step, the file is what a merge of the notes one by one gives."""
    rng, people = random.Random(seed), [f"person-{number}" for number in range(5)]
    for person in people:
        team.git("branch", person)

    def notes_at(commit):
        return notes_in(team.git("show", f"{commit}:{HANDBOOK}") + "\n")

    def join(command, base, ours, theirs):
        versions = list(map(notes_at, (base, ours, theirs)))
        expected, has_conflict = merged_by_note(versions)
        files = (team.git("show", f"{commit}:{HANDBOOK}") + "\n" for commit in (base, ours, theirs))
        by_git = merge_lines(Versions(*map(str.encode, files)))
        titles = re.findall(r"### (.*)", by_git.data.decode())
        # Git may double a note that both sides picked, and a note that both dropped may conflict.
        is_doubled = by_git.is_clean and len(titles) > len(set(titles))
        if is_doubled or versions[0].keys() - versions[1].keys() - versions[2].keys():
            return
        result = team.spawn("git", *command, env=NO_EDITOR)
        assert (result.status != 0) == has_conflict == ("<<<<<<<" in team.read(HANDBOOK))
        if has_conflict:
            team.git(command[0], "--abort")
        else:
            assert notes_in(team.read(HANDBOOK)) == expected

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
        ("- a|- b", "- a||## B||- b|- x", "- a|- b|- c", "- a||## B||- b|- x|- c"),
        (
            "- a||---|End",
            "- a||## B|- b||---|End",
            "- a||## C|- c||---|End",
            "- a||## B|- b||## C|- c||---|End",
        ),
        ("- a", "- x|- a", "- y|- a", "- x|- y|- a"),
        ("a|§|b", "a|§|b|§|c", "b|§|d", "b|§|c|§|d"),
        ("# T||One.", "# T||One.||Two.", "# T||One.||Six.", "# T||One.||Two.||Six."),
        ("", "# T||- a", "# T||- b", "# T||- a|- b"),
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
    text, is_clean = merged(*(f"{lines}|".replace("|", "\n") for lines in (base, ours, theirs)))
    assert is_clean == (joined is not None) == ("<<<<<<< ours" not in text)
    assert joined is None or text == f"{joined}|".replace("|", "\n")


def merged(*texts):
    data, is_clean = merge_file("MEMORY.md", Versions(*map(str.encode, texts)))
    return data.decode(), is_clean


def test_the_conflict_falls_on_the_line_that_both_changed():
    texts = ("- timeout is 30\n", "- one\n- timeout: 60\n", "- two\n- timeout: 90\n")
    assert "ours\n- timeout: 60\n=======\n- timeout: 90\n" in merged(*texts)[0]


def test_a_removed_note_does_not_come_back_under_a_new_heading():
    text, is_clean = merged("- keep\n- drop\n", "- keep\n\n## New\n\n- drop\n", "- keep\n")
    assert not is_clean or "drop" not in text


@pytest.mark.parametrize("note", [entry, lambda title, body: f"\n## {title}\n\n- {body}\n"])
@pytest.mark.parametrize("is_dropped", [False, True])
def test_a_note_that_both_sides_replace_conflicts(note, is_dropped):
    texts = [f"# Notes\n{note(f'Pool of {n}', sentence(n))}{note('Z', 'Last.')}" for n in range(3)]
    assert not merged(*texts[:2], f"# Notes\n{note('Z', 'Last.')}" if is_dropped else texts[2])[1]


def test_a_row_stays_in_its_table():
    base, row, table = (
        "| A | B |\n|---|---|\n| 1 | 2 |\n",
        "| 3 | 4 |\n",
        "\n| C | D |\n|---|---|\n",
    )
    for sides in ((base + table, base + row), (base + row, base + table)):
        assert merged(base, *sides) == (base + row + table, True)


def test_a_conflict_is_in_the_users_style_and_is_one_finding(team):
    def change(side):
        text = team.read(HANDBOOK).replace(sentence("Base 1"), f"As {side} say.")
        return lambda: team.write(HANDBOOK, text + entry(side))

    team.git("config", "merge.conflictStyle", "diff3")
    assert diverge(team, change("we"), change("they")).status == 1
    conflict = f"ours\nAs we say.\n||||||| base\n{sentence('Base 1')}\n=======\nAs they say.\n>>>>"
    assert conflict in team.read(HANDBOOK) and team.read(HANDBOOK).count("<<<<<<<") == 1
    assert [finding["rule"] for finding in team.findings()] == ["merge-conflict"]


LAYOUTS = {
    "handbook": ("# Handbook\n\n## Entries\n", entry, ""),
    "sections": ("# Notes\n", "\n## {}\n\n- {}\n".format, "\n---\nLast updated: 2026-06-01\n"),
    "bullets": ("# Notes\n\n", "- {}: {}\n".format, "\nKept by the team.\n"),
    "table": ("# Ports\n\n| Name | Use |\n|---|---|\n", "| {} | {} |\n".format, ""),
}


def edited(rng, notes, own, side):
    """The notes after a side has added some, and changed or dropped some of those that it owns."""
    result = []
    for title, body in [*notes, (None, None)]:
        if rng.random() < (0.15 if title else 0.6):
            result.append((f"{side} {len(result)}", sentence(rng.random())))
        fate = rng.choice(["keep", "keep", "change", "drop"]) if title in own else "keep"
        if title and fate != "drop":
            result.append((title, sentence(rng.random()) if fate == "change" else body))
    return result


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("are_apart", [True, False])
def test_the_driver_is_never_worse_than_git(layout, are_apart):
    head, note, foot = LAYOUTS[layout]
    for seed in range(40):
        rng = random.Random(seed)
        base = [(f"Note {n}", sentence((seed, n))) for n in range(rng.randint(2, 7))]
        titles = {title for title, _ in base}
        own = set(rng.sample(sorted(titles), len(titles) // 2))
        ours = edited(rng, base, own, "Ours")
        theirs = edited(rng, base, titles - own if are_apart else titles, "Theirs")
        texts = [head + "".join(note(*n) for n in notes) + foot for notes in (base, ours, theirs)]
        by_git = merge_lines(Versions(*map(str.encode, texts)), 7)
        text, is_clean = merged(*texts)
        if by_git.is_clean:
            assert (text, is_clean) == (by_git.data.decode(), True), seed
        elif is_clean:
            kept = (set(ours) & set(theirs)) | (set(ours) | set(theirs)) - set(base)
            in_order = sorted((note(*n) for n in kept), key=text.index)
            assert text == head + "".join(in_order) + foot and len(dict(kept)) == len(kept), seed
        assert is_clean or not are_apart, seed


def test_two_rows_for_one_thing_and_a_row_for_other_columns_conflict():
    base, wider = (
        "| A | B |\n|---|---|\n| api | 1 |\n",
        "| A | B | C |\n|---|---|---|\n| api | 1 | x |\n",
    )
    assert not merged(base, f"{base}| db | 2 |\n", f"{base}| db | 3 |\n")[1]
    assert f"<<<<<<< ours\n{wider}=======\n" in merged(base, wider, f"{base}| db | 3 |\n")[0]
