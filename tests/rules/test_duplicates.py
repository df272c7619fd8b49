import pytest

from samples import paths_of
from support import HANDBOOK, LOCAL, entry

LESSON = "Run the migrations before the tests, or the fixtures fail with a missing table"


def test_near_repeats_in_any_script_whatever_their_fields(piagent):
    chinese = "运行测试之前必须先执行数据库迁移，否则夹具会因为缺少数据表而失败"
    notes = [
        entry("Migrations", LESSON),
        entry("迁移", chinese),
        entry("Port", "The development server of the shop listens on the port 8080"),
        entry("Port", "The development server of the shop listens on the port 9090"),
        entry("migrations", f"{LESSON} error.", "2026-06-02", Category="decision"),
        entry("迁移", f"{chinese}了。"),
    ]
    piagent.append(HANDBOOK, "".join(notes))
    first = piagent.line_of(HANDBOOK, "### migrations")
    assert [f["line"] for f in piagent.findings(rule="duplicate-entry")] == [first, first + 8]


def test_between_files_the_newer_is_reported_and_stores_stay_apart(piagent):
    piagent.append(HANDBOOK, entry("Migrations", LESSON, "2026-06-10"))
    for path in (f"{LOCAL}/mine.md", f"{LOCAL}/archive/old.md", ".claude/memory/notes.md"):
        piagent.write(path, entry("Migrations", LESSON))
    assert paths_of(piagent, "duplicate-entry") == [HANDBOOK]


@pytest.mark.parametrize("newest", range(3))
def test_every_repeat_but_the_oldest_is_reported(piagent, newest):
    names = [f".pi/memory/local/{name}.md" for name in "abc"]
    for number, name in enumerate(names):
        piagent.write(name, entry("Ports", recorded=f"2026-06-0{9 if number == newest else 1}"))
    reported = [found["path"] for found in piagent.findings(rule="duplicate-entry")]
    assert len(reported) == 2 and names[newest] in reported


def test_in_one_file_the_advice_is_to_archive_the_staler(repo):
    repo.write(HANDBOOK, "".join(entry("Tests", LESSON, f"2026-0{month}-01") for month in "46"))
    (finding,) = repo.findings(rule="duplicate-entry")
    assert finding["line"] == 10 and f"archive {HANDBOOK}:2`" in finding["help"]


def test_a_group_says_that_its_lines_shift(repo):
    repo.write(HANDBOOK, entry("Tests", LESSON) * 2)
    assert "shifts" not in repo.run("check", "--select", "duplicate-entry").stdout
    repo.append(HANDBOOK, entry("Tests", LESSON))
    assert "shifts" in repo.run("check", "--select", "duplicate-entry").stdout
