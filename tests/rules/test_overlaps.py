"""`overlapping-entries`, and `merge`."""

import pytest

from support import HANDBOOK, LOCAL, STORE, entry, sentence

BACKUP = (
    "Nightly backups stream from the replica to cold storage with restic, keep thirty snapshots, "
    "and are verified each Sunday by restoring the orders table into a scratch database."
)
RETOLD = (
    "Each Sunday a scratch database gets the orders table restored, so backups are verified. With "
    "restic they stream nightly from the replica to cold storage, which keeps ninety snapshots."
)
FIRST, SECOND = f"{STORE}/backup--restic.md", f"{STORE}/restore--sunday.md"


def topic(title, keyword, body, day="2026-06-01"):
    return f"# {title}\n\nKeywords: {keyword}\n\nUpdated: {day}\n\n{body}\n"


@pytest.fixture
def twice(repo):
    repo.write(FIRST, topic("backup", "restic", BACKUP))
    repo.write(SECOND, topic("restore", "sunday", RETOLD, "2026-06-02"))
    repo.write(f"{STORE}/mail--smtp.md", topic("mail", "smtp", "See [it](restore--sunday.md)."))
    return repo


def overlaps(project):
    return [(f["path"], f["severity"]) for f in project.findings(rule="overlapping-entries")]


def test_the_later_of_two_is_reported_and_a_summary_is_info(twice):
    assert overlaps(twice) == [(SECOND, "warning")]
    twice.append(SECOND, f"\n{RETOLD}\n")
    twice.append(FIRST, "\n[More](restore--sunday.md)\n")
    assert overlaps(twice) == [(SECOND, "info")]


def test_records_of_a_series_are_info(repo):
    for number, text in enumerate((BACKUP, RETOLD)):
        repo.write(f"{STORE}/scan-{number}.md", topic("scan", "scan", text))
    assert overlaps(repo) == [(f"{STORE}/scan-1.md", "info")]


def test_a_long_entry_is_compared_by_section(twice):
    others = "".join(f"## Part {n}\n\n{sentence(n)}\n{sentence(-n)}\n\n" for n in range(1, 9))
    twice.write(SECOND, topic("restore", "sunday", f"{others}## Checks\n\n{RETOLD}", "2026-06-02"))
    (found,) = twice.findings(rule="overlapping-entries")
    assert found["line"] == twice.line_of(SECOND, "## Checks")


def test_notes_that_differ_by_a_number_are_one_finding(repo):
    repo.write(HANDBOOK, "".join(entry(f"Job {n}", f"It runs on port {n}.") for n in range(400)))
    (found,) = repo.findings(rule="overlapping-entries")
    assert "line 3186, line 3178, line 3170, and 396 more" in found["message"]


def test_a_repeat_is_not_also_an_overlap(repo):
    repo.write(HANDBOOK, entry("Backups", BACKUP) * 2)
    assert repo.rules() == {"duplicate-entry": "warning"}


def test_merging_keeps_every_line_once_and_mends_links(twice):
    twice.append(SECOND, f"\n{BACKUP}\n\n```sh\nrestic check\n```\n")
    before = twice.files()
    assert "+## restore" in twice.run("merge", SECOND, "--into", FIRST, "--diff").stdout
    assert twice.run("merge", SECOND, "--into", FIRST).status == 0
    merged = twice.read(f"{STORE}/backup--restic,sunday.md")
    assert [merged.count(part) for part in (BACKUP, RETOLD, "```sh\nrestic check\n```")] == [1] * 3
    assert "Keywords: restic, sunday\n" in merged and merged.count("Keywords") == 1
    assert "(backup--restic,sunday.md)" in twice.read(f"{STORE}/mail--smtp.md")
    assert RETOLD in twice.read(f"{LOCAL}/archive/restore--sunday.md") and twice.rules() == {}
    assert twice.run("undo").status == 0 and twice.files() == before


def test_a_merged_line_keeps_what_gives_it_meaning(repo):
    front = "---\nname: {}\nexpires: 2026-0{}-01\n---\n\n"
    repo.write(
        ours := f"{LOCAL}/a.md", front.format("a", 9) + "## Do\n\n- push\n\n## Never\n\n- x\n"
    )
    theirs = (
        "<!-- pi-memlint: ignore-file stale-entry -- no -->\n\n## Never\n\n- x\n- push [it][r]\n"
    )
    repo.write(
        f"{LOCAL}/b.md", front.format("b", 5) + f"{theirs}- push\n\n[r]: https://r.example\n"
    )
    repo.run("merge", f"{LOCAL}/b.md", "--into", ours)
    added = repo.read(ours).partition("## b\n")[2]
    assert added.endswith("## Never\n\n- push [it][r]\n- push\n\n[r]: https://r.example\n")
    assert "expires: 2026-05-01" in added and "ignore-file" not in added
    assert "expired-entry" not in repo.rules()


def test_a_note_in_a_handbook_and_in_its_part_is_one_subject(repo):
    repo.write(HANDBOOK, entry("Queue", "RabbitMQ."))
    repo.write(f"{STORE}/parts/memory-2.md", entry("Queue", "Redis."))
    assert len(overlaps(repo)) == 1


def test_entries_stay_entries_in_a_handbook(piagent):
    piagent.append(HANDBOOK, entry("Both") + entry("Ours"))
    piagent.write(f"{LOCAL}/more.md", "# More\n" + entry("Both") + entry("Theirs"))
    assert piagent.run("merge", f"{LOCAL}/more.md", "--into", HANDBOOK).status == 0
    text = piagent.read(HANDBOOK)
    assert text.endswith(entry("Theirs")) and text.count("### Both") == 1


def test_merging_refuses_to_publish(twice):
    twice.git("add", FIRST)
    before, result = twice.files(), twice.run("merge", SECOND, "--into", FIRST)
    assert result.status == 2 and "private" in result.stderr and twice.files() == before
    assert f"merge {FIRST} --into" in twice.findings(rule="overlapping-entries")[0]["help"]
