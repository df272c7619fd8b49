import unicodedata

import pytest

from support import HANDBOOK, entry, sentence

OLD = "src/db/pool.py"


@pytest.fixture
def shop(repo):
    for path in (OLD, "src/db/query.py", "src/app.py"):
        repo.write(path, f"{sentence(path)}\n")
    repo.commit("2026-05-01")
    return repo


def dead(project, *arguments):
    return [f["message"] for f in project.findings(*arguments, rule="dead-reference")]


def move(project, old, new, day="2026-06-01"):
    project.git("mv", old, new)
    project.commit(day)


def test_committed_lines_go_by_commit_order(shop):
    shop.write(HANDBOOK, entry("Before", f"See `{OLD}`."))
    shop.commit()
    shop.git("rm", OLD)
    shop.commit()
    shop.append(HANDBOOK, entry("After", f"We once had `{OLD}`.", "2026-05-02"))
    shop.commit()
    (found,) = shop.findings(rule="dead-reference")
    assert found["line"] == shop.line_of(HANDBOOK, "See") and "deleted" in found["message"]
    assert dead(shop, "--ref", "HEAD~2") == []
    assert dead(shop.clone("--depth=1")) == dead(shop.clone("--depth=2", name="two")) == []


def test_private_notes_go_by_date(shop):
    move(shop, OLD, "src/db/conn.py")
    for day in ("2026-04-01", "2026-05-20", "2026-06-10"):
        shop.write(HANDBOOK, entry("Pool", f"See `{OLD}`.", day))
        assert len(dead(shop)) == (day == "2026-05-20")


def test_a_chain_of_renames_ends_in_a_staged_one(shop):
    move(shop, OLD, "src/db/a.py")
    move(shop, "src/db/a.py", "src/db/b.py", "2026-06-02")
    shop.git("mv", "src/db/b.py", "src/db/c.py")
    shop.write(HANDBOOK, entry("Pool", f"See `{OLD}`.", "2026-05-20"))
    assert dead(shop) == dead(shop, "--staged") == [f"`{OLD}` was renamed to `src/db/c.py`"]


def test_the_hook_shows_what_a_staged_rename_breaks(shop):
    shop.write(HANDBOOK, entry("Pool", f"See `{OLD}`."))
    shop.commit()
    shop.git("mv", OLD, "src/db/conn.py")
    assert "src/db/conn.py" in shop.run("check", "--staged").stdout


def test_a_folder_is_dead_once_nothing_is_left_in_it(shop):
    shop.write(HANDBOOK, entry("Queries", "They live in `src/db/`."))
    shop.git("rm", OLD)
    shop.commit()
    assert dead(shop) == []
    move(shop, "src/db", "src/storage")
    assert dead(shop) == ["`src/db/` was renamed to `src/storage/`"]


def test_what_only_looks_dead(shop):
    shop.write("config/.env", "A=1\n")
    names = "`src/app.py`, `config/.env`, `@scope/name`, `text/html`, `never/there.py`"
    shop.write(HANDBOOK, entry("Paths", f"See {names}. ~~Also `{OLD}`.~~"))
    shop.commit()
    shop.git("rm", OLD, "config/.env", "src/app.py")
    shop.write("web/src/app.py", "")
    shop.write(".gitignore", ".env\n")
    shop.commit()
    assert dead(shop) == []


def test_a_name_that_git_has_decomposed(shop):
    shop.write(old := unicodedata.normalize("NFD", "src/café.py"), "pass\n")
    shop.write(HANDBOOK, entry("Menu", "See `src/café.py`."))
    shop.commit()
    move(shop, old, "src/menu.py")
    assert dead(shop) == ["`src/café.py` was renamed to `src/menu.py`"]


def test_paths_are_read_from_their_project(shop):
    shop.write(f"src/{HANDBOOK}", entry("Pool", "See `db/pool.py`."))
    shop.commit()
    move(shop, OLD, "src/db/conn.py")
    assert dead(shop) == ["`db/pool.py` was renamed to `db/conn.py`"]


@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_partial_clone_says_what_it_cannot_know(shop, left_out):
    shop.write(HANDBOOK, entry("Pool", f"See `{OLD}`.", "2026-05-20"))
    shop.commit("2026-05-20")
    shop.append(HANDBOOK, entry("Later"))
    move(shop, OLD, "src/db/conn.py")
    shop.git("config", "uploadpack.allowFilter", "true")
    result = shop.clone(f"--filter={left_out}").run("check")
    assert result.status == 0 and "partial clone" in result.stderr
    assert ("src/db/conn.py" in result.stdout) == (left_out == "blob:none")
