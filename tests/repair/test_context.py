"""Text that moves keeps its headings, its lead and its link definitions."""

import random
import re

import pytest

from support import HANDBOOK, LOCAL, entry, sentence

SERENA = ".serena/memories"
A, B = f"{SERENA}/a.md", f"{SERENA}/b.md"


def bullets_in(text):
    """Each bullet with the headings and the lead above it, read without the product's parser."""
    found, headings, lead = set(), {}, None
    for line in text.split("\n"):
        if heading := re.match(r"(##+) (.*)", line):
            headings = {level: h for level, h in headings.items() if level < len(heading[1])}
            headings[len(heading[1])], lead = heading[2], None
        elif line.startswith("- "):
            found.add((*(h for h in headings.values() if h != "B"), lead, line))
        elif line.startswith(("Never", "Always", "Avoid")):
            lead = line
    return found


def random_notes(rng, title, bullets):
    lines = [f"# {title}"]
    for heading in [None, *rng.sample(["## Prod", "### Deploys", "## Dev", "### Data"], 3)]:
        lines += filter(None, [heading])
        leads = rng.sample(["Never:", "Always do these", "Avoid the following."], rng.randint(0, 2))
        for lead in [None, *leads][rng.random() < 0.5 :]:
            lines += filter(None, [lead, "\n".join(f"- {text}" for text in bullets())])
    return "\n\n".join(lines) + "\n"


@pytest.mark.parametrize("seed", range(25))
def test_merging_gives_each_bullet_the_headings_and_lead_that_it_had(repo, seed):
    rng = random.Random(seed)
    texts = [random_notes(rng, title, lambda: rng.sample("wxyz", 2)) for title in "AB"]
    repo.write(A, texts[0])
    repo.write(B, texts[1])
    assert repo.run("merge", B, "--into", A).status == 0
    assert bullets_in(repo.read(A)) == bullets_in(texts[0]) | bullets_in(texts[1])


@pytest.mark.parametrize("path", [A, HANDBOOK])
@pytest.mark.parametrize("seed", range(6))
def test_splitting_does_so_too(repo, seed, path):
    rng = random.Random(seed)
    dated = f"2026-06-0{seed + 1}: " if seed % 2 else ""
    text = random_notes(rng, "A", lambda: [dated + sentence(rng.random()) for _ in range(110)])
    repo.write(path, text)
    assert repo.run("split", path).status == 0
    parts = [data.decode() for name, data in repo.files().items() if name.endswith(".md")]
    found = {b for part in parts for b in bullets_in(part) if "Recorded" not in b[-1]}
    assert found == bullets_in(text) and "file-too-long" not in repo.rules()


def test_a_nested_bullet_is_not_taken_for_known_under_another(repo):
    repo.write(A, "# A\n\n- Never\n  - force\n- Always\n  - sign\n")
    repo.write(B, "# B\n\n- Never\n  - sign\n")
    repo.run("merge", B, "--into", A)
    assert "- Never\n  - sign" in repo.read(A)


def test_merging_refuses_a_label_with_two_meanings(repo):
    for path in (A, B):
        repo.write(path, f"# Notes\n\nSee [it][1].\n\n[1]: https://example.com/{path}\n")
    refused = repo.run("merge", B, "--into", A)
    assert refused.status == 2 and "define [1] differently" in refused.stderr


@pytest.mark.parametrize("path", [A, HANDBOOK])
def test_each_part_gets_the_definitions_that_it_uses(repo, path):
    sections = "".join(f"## Part {n}\n\n{sentence(n)} [Page {n}][^{n}]\n\n" for n in range(70))
    links = "".join(f"[page {n}]: https://example.com/{n}\n[^{n}]: Why {n}.\n" for n in range(70))
    repo.write(path, f"# Big\n\n{sections.replace('][', '] [')}{links}")
    assert repo.run("split", path).status == 0 and "file-too-long" not in repo.rules()
    for n in range(70):
        (part,) = [data.decode() for data in repo.files().values() if b"[Page %d]" % n in data]
        assert f"[page {n}]: https://example.com/{n}\n" in part and f"[^{n}]: Why {n}." in part


def test_archiving_the_last_entry_leaves_the_definitions_of_the_others(piagent):
    piagent.append(HANDBOOK, entry("First", "See [docs].") + entry("Last", "Also [docs]."))
    piagent.append(HANDBOOK, "\n[docs]: https://example.com\n")
    piagent.run("archive", f"{HANDBOOK}:{piagent.line_of(HANDBOOK, 'Last')}")
    for path in (HANDBOOK, f"{LOCAL}/archive/MEMORY.md"):
        assert piagent.read(path).count("[docs]: https://example.com") == 1


def test_bullets_keep_their_files_title_and_steps_their_list(repo):
    repo.write(A, "# Always do\n\n- sign tags\n\n1. Stop\n")
    repo.write(B, "# Never do\n\n- force push\n\n1. Stop\n2. Wipe\n")
    repo.run("merge", B, "--into", A)
    assert repo.read(A).endswith("\n\n**Never do**\n\n- force push\n\n1. Stop\n2. Wipe\n")


@pytest.mark.parametrize(
    ("head", "row"), [("- Never delete:\n", "  - {}\n"), ("| Never delete |\n|---|\n", "| {} |\n")]
)
def test_a_list_or_a_table_that_is_cut_keeps_its_head(repo, head, row):
    repo.write(A, f"# Hosts\n\n{head}" + "".join(row.format(sentence(n)) for n in range(260)))
    repo.run("split", A)
    assert head in repo.read(f"{SERENA}/a-2.md")


def test_a_held_entry_takes_the_footnote_that_only_it_uses(repo):
    definitions = "[^1]: Lan is leaving.\n[docs]: https://example.com\n"
    repo.write(
        A, f"# Rules\n\n## Pay\n\nSee[^1] [docs].\n\n## Build\n\nSee [docs].\n\n{definitions}"
    )
    assert repo.run("share", A, "--yes", "--hold", f"{A}:3").status == 0
    assert "Lan" not in repo.read(A) and "[docs]: " in repo.read(A)
    assert "Lan is leaving" in repo.read(f"{SERENA}/local/held-from-a.md")
