"""Ids, verdicts and their evidence, through the commands."""

import json
import random
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from pi_memlint import Linter
from pi_memlint.records.verdicts import VERDICTS
from samples import LAYOUTS, MARK
from support import CONFIG, HANDBOOK, STORE, TODAY, Project, entry, token

NOTES = ".serena/memories/shop.md"
CART = "def show():\n    sweep_old(carts)\n" + "".join(f"step_{n} = {n}\n" for n in range(12))
SWEEP = ("--has", "app/cart.py", "sweep_old(carts)")


@pytest.fixture
def shop(repo):
    repo.write("app/cart.py", CART)
    repo.write(".gitignore", "*.log\n.pi/\n")
    repo.write(
        NOTES, "# Shop\n\n## Carts\n\nEach request sweeps them.\n\n## Pages\n\nSee `cart.py`.\n"
    )
    repo.commit("2026-05-01")
    return repo


def queue(project, *options):
    items = json.loads(project.run("review", "--format", "json", *options).stdout)["items"]
    return {item["title"]: item["id"] for item in items}


def verify(project, title, *options):
    return project.run("verify", queue(project, "--all")[title], *options)


def broken(project, *options):
    warm, cold = (
        [f["message"] for f in project.findings(*options, *cache, rule="changed-evidence")]
        for cache in ((), ("--no-cache",))
    )
    assert warm == cold
    return warm


def test_the_record_is_in_format_1(shop):
    assert (
        verify(shop, "Carts", *SWEEP, "--lacks", ".", "--dry run", "--absent", "*.csv").status == 0
    )
    assert re.sub(r" \d{10} ", " TIME ", shop.read(VERDICTS)) == (
        "# pi-memlint verdicts, format 1\n"
        f"{NOTES} {TODAY} TIME verified has app/cart.py sweep_old(carts) lacks % --dry%20run "
        "absent *.csv % 0a5febf1980d7714c61ec15ab9a1c2ff\n"
    )


@pytest.mark.parametrize(("name", "marked"), LAYOUTS)
def test_an_id_outlasts_renewing_in_every_layout(repo, name, marked):
    repo.write(f"{STORE}/{name}", MARK.sub("", marked))
    ids = [item.id for item in Linter(repo.root).review(all=True)]
    assert len(set(ids)) == len(ids)
    assert not ids or repo.run("renew", *ids, "--ttl", "1y").status == 0
    assert sorted(item.id for item in Linter(repo.root).review(all=True)) == sorted(ids)


def test_twins_have_two_ids_and_a_weak_password_is_in_none(repo):
    ids = []
    for password in (token(1)[4:14], token(2)[4:14]):
        repo.write(HANDBOOK, entry("Login", f"password: {password}") * 2)
        ids.append([item.id for item in Linter(repo.root).review(all=True)])
    assert ids[0] == ids[1] and len(set(ids[0])) == 2


def test_several_entries_are_resolved_before_any_is_changed(repo):
    repo.write(HANDBOOK, "".join(entry(title) for title in "ABCD"))
    lines = [f"{HANDBOOK}:{repo.line_of(HANDBOOK, f'### {title}')}" for title in "ABCD"]
    assert repo.run("renew", lines[0], lines[2]).status == 0
    verified = [part[0] for part in repo.read(HANDBOOK).split("### ") if "Verified" in part]
    assert verified == ["A", "C"]
    ids, before = queue(repo, "--all"), repo.files()
    assert repo.run("archive", ids["A"], "0123456789").status == 2 and repo.files() == before
    assert repo.run("archive", ids["D"], ids["B"], ids["B"]).status == 0
    assert list(queue(repo, "--all")) == ["A", "C"]


def test_renewing_names_what_it_settles_and_mutes_no_later_change(shop):
    shop.append(NOTES, "\nIt has `step_1`, and 12 tests.\n")
    shop.commit("2026-05-02")
    shop.write("app/cart.py", CART.replace("step_1 ", "stage_1 "))
    shop.commit("2026-05-03")
    assert "`step_1` was removed" in shop.run("renew", queue(shop)["Pages"]).stderr
    assert queue(shop) == queue(shop, "--today", "2026-08-01") == {}
    shop.append("app/cart.py", "pass\n")
    shop.commit("2026-06-16")
    assert list(queue(shop, "--today", "2026-06-16")) == ["Pages"]


@pytest.mark.parametrize(
    ("evidence", "status", "cause"),
    [
        (("--has", "app/cart.py", "sweep_new"), 1, "does not have that text"),
        (("--has", "app", "sweep_old"), 1, "no file"),
        (("--lacks", "ap", "csv"), 1, "no such file"),
        (("--absent", "app/c*"), 1, "there is app/cart.py"),
        (("--has", NOTES, "sweeps"), 1, "no evidence"),
        (("--has", "run.log", "started"), 1, "does not track"),
        (("--has", "app/db.py", token()[6:14]), 1, "secret"),
        (("--lacks", "app", token(2)), 1, "secret"),
        (("--has", "../outside", "x"), 2, "not in the project"),
        (("--has", "app/cart.py", " "), 2, "1 to 300"),
        ((*SWEEP, "--unsure"), 2, "takes no evidence"),
    ],
    ids=range(11),
)
def test_what_is_no_evidence(shop, evidence, status, cause):
    shop.write("app/db.py", f'DB_PASSWORD = "{token()[4:18]}"\n')
    shop.write("run.log", "started\n")
    shop.commit()
    before, result = shop.files(), verify(shop, "Carts", *evidence)
    assert (result.status, shop.files()) == (status, before) and cause in result.stderr
    assert token()[6:14] not in result.output and token(2) not in result.output


def test_memory_records_and_ignored_files_break_no_evidence(shop):
    assert verify(shop, "Carts", "--lacks", ".", "sweeps them", "--absent", "**/*.log").status == 0
    shop.write("app/run.log", "sweeps them\n")
    shop.write("AGENTS.md", "It sweeps them.\n")
    shop.commit()
    assert broken(shop) == []
    shop.write("app/new.py", "# sweeps\n   them\n")
    assert "app/new.py has `sweeps them`" in broken(shop)[0] and broken(shop, "--staged") == []


def test_cited_text_keeps_no_dead_name_alive(shop):
    shop.append(NOTES, "\nIt has `step_1`.\n")
    shop.commit("2026-05-02")
    assert verify(shop, "Pages", "--has", "app/cart.py", "step_1 = 1").status == 0
    shop.write("app/cart.py", "pass\n")
    shop.commit()
    assert {"dead-symbol", "changed-evidence"} <= shop.rules().keys()


@pytest.mark.parametrize("path", [NOTES, HANDBOOK])
def test_only_the_commit_that_breaks_evidence_is_told(shop, path):
    shop.write(path, entry("Carts", "Each request sweeps them."))
    shop.commit()
    assert verify(shop, "Carts", *SWEEP).status == 0
    assert (VERDICTS in shop.files()) == (path == NOTES)
    base = shop.commit()
    for text, is_told in (("pass\n", True), ("pass\npass\n", False)):
        shop.write("app/cart.py", text)
        shop.git("add", "--all")
        assert ("no longer has `sweep_old" in shop.run("check", "--staged").stdout) == is_told
        shop.commit()
    related = [f["related"] for f in shop.findings("--since", base, rule="changed-evidence")]
    assert path == HANDBOOK or related[0][0]["path"] == "app/cart.py"


def test_a_warm_run_says_what_no_cache_does(shop):
    assert verify(shop, "Carts", *SWEEP).status == 0
    assert verify(shop, "Pages", "--lacks", "app", "csv", "--absent", "app/ex*").status == 0
    shop.commit()
    rng, told = random.Random(1), set()
    versions = {
        "app/cart.py": [CART, CART, "pass\n", None],
        "app/page.py": ["import csv\n", "pass\n", None],
        "app/export/a.py": ["pass\n", None, None],
    }
    for _ in range(30):
        path = rng.choice(list(versions))
        if (text := rng.choice(versions[path])) is None:
            (shop.root / path).unlink(missing_ok=True)
        else:
            shop.write(path, text)
        rng.choice([lambda: None, lambda: shop.git("add", "--all"), shop.commit])()
        told.update(broken(shop, *rng.choice([[], ["--staged"]])))
    assert len(told) >= 3


def test_a_verdict_is_a_date_for_as_long_as_the_entrys_lifetime(repo):
    repo.write(CONFIG, 'sharing = "open"\n[ttl]\ndecision = "never"\n')
    repo.write(HANDBOOK, entry("Old", recorded="2026-01-01") + entry("Odd", recorded="2026-01-01"))
    repo.append(HANDBOOK, entry("Wait", recorded="2026-05-01", Category="open-loop"))
    repo.append(HANDBOOK, entry("Rule", Category="decision"))
    repo.commit()
    ids = queue(repo, "--all")
    assert repo.run("verify", ids["Old"], ids["Wait"], ids["Rule"]).status == 0
    assert repo.run("verify", ids["Odd"], "--unsure").status == 0
    assert [f["message"][:5] for f in repo.findings()] == ['"Odd"']
    counts = json.loads(repo.run("status", "--format", "json").stdout)["verdicts"]
    assert counts == {"entries": 4, "verified": 3, "unsure": 1, "in_doubt": 0}
    assert "3 of 4 entries, 1 unsure, 0 in doubt" in repo.run("status").stdout
    assert queue(repo, "--all", "--today", "2026-09-13") == {}
    assert set(queue(repo, "--all", "--today", "2026-09-14")) == {"Old", "Odd", "Wait"}


def test_only_a_later_finding_brings_a_verified_note_back(shop):
    shop.append(NOTES, "\nThe step_2 and `step_3` run, and `step_99` will.\n")
    shop.commit("2026-05-02")
    shop.write("app/cart.py", CART.replace("step_2 ", "step_99 "))
    shop.commit("2026-05-03")
    assert shop.rules("--select", "dead-symbol") == {"dead-symbol": "info"}
    assert verify(shop, "Pages", *SWEEP).status == 0
    assert queue(shop) == shop.rules("--select", "dead-symbol") == {}
    shop.write("app/cart.py", CART.replace("step_2 ", "other "))
    shop.commit("2026-06-20")
    (finding,) = shop.findings("--today", "2026-06-20", rule="dead-symbol")
    assert "`step_99`" in finding["message"] and list(queue(shop)) == ["Pages"]


def test_the_version_that_was_read_is_no_change_once_committed(shop):
    shop.append("app/cart.py", "pass\n")
    assert verify(shop, "Pages").status == 0
    shop.commit("2026-06-16")
    shop.git("mv", "app", "web")
    shop.commit("2026-06-17")
    assert queue(shop) == {}


def test_a_verdict_follows_its_file_and_leaves_the_record_with_its_words(shop):
    assert verify(shop, "Carts", *SWEEP).status == 0
    shop.git("mv", NOTES, moved := ".serena/memories/store.md")
    assert list(queue(shop, "--all")) == ["Pages"]
    shop.write(moved, shop.read(moved).replace("Each request", "A job"))
    assert verify(shop, "Pages", "--unsure").status == 0
    assert "sweep_old" not in shop.read(VERDICTS)


def test_of_two_branches_verdicts_the_newer_stands(shop):
    name = queue(shop, "--all")["Carts"]
    shop.git("branch", "side")
    for branch, options in (("main", SWEEP), ("side", ("--unsure", "--today", "2026-06-10"))):
        shop.git("switch", branch)
        assert shop.run("verify", name, *options).status == 0
        shop.commit()
    shop.git("merge", "--no-edit", "main")
    shop.write("app/cart.py", "pass\n")
    assert len(broken(shop)) == 1


def test_commands_at_once_lose_no_verdict(repo):
    repo.write(NOTES, "".join(entry(f"Note {number}") for number in range(4)))
    repo.commit()
    command = sys.executable, "-m", "pi_memlint", "verify"
    with ThreadPoolExecutor() as pool:
        results = pool.map(lambda name: repo.spawn(*command, name), queue(repo, "--all").values())
    assert [result.status for result in results] == [0] * 4 and queue(repo, "--all") == {}


def test_a_damaged_record_is_named(shop):
    shop.write(VERDICTS, f"# pi-memlint verdicts, format 1\n{NOTES} soon {'0' * 32}\n")
    result = shop.run("check")
    assert result.status == 2 and VERDICTS in result.stderr


def test_outside_git_evidence_is_on_disk(tmp_path):
    project = Project(tmp_path / "work", tmp_path / "home")
    project.write("app/cart.py", CART)
    project.write(HANDBOOK, entry("Carts"))
    assert verify(project, "Carts", *SWEEP, "--absent", "app/*.csv").status == 0
    project.write("app/a.csv", "")
    assert "there is app/a.csv" in broken(project)[0]


def test_home_memory_is_verified_against_its_project(shop):
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(shop.root.resolve()))
    home = Project(shop.home, shop.home)
    home.write(f".claude/projects/{slug}/memory/a.md", "---\nname: Mine\n---\nCarts are swept.\n")
    before = shop.files()
    assert verify(shop, "Mine", *SWEEP).status == 0 and shop.files() == before
    shop.git("worktree", "add", "../second")
    second = Project(shop.root.parent / "second", shop.home)
    assert "Mine" not in queue(second, "--all")
    second.write("app/cart.py", "pass\n")
    assert len(broken(second)) == 1 and broken(shop) == []


def test_the_prompt_quotes_entries_as_data_and_says_how_to_go_on(shop):
    shop.append(NOTES, f"\n```\nkey = {token()}\n```\n{{rows}}\n")
    prompt = shop.run("review", "--all", "--limit", "2", "--format", "prompt").stdout
    assert prompt.count("```") == 2 and token() not in prompt
    assert "review --all --limit 2 --format prompt" in prompt
    rows = map(json.loads, prompt.split("```")[1].split("\n")[1:-1])
    assert [row["text"].count("```") for row in rows] == [0, 2]
    shop.run("verify", *queue(shop, "--all").values(), "--unsure")
    assert shop.run("review", "--all", "--format", "prompt").stdout.startswith("Nothing")
