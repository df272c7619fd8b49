"""Whatever happens to history, what the cache says of a claim is what git says without it."""

import json
import random
from datetime import date, timedelta

import pytest

from pi_memlint.claims.claim import KINDS
from support import LOCAL, STORE, entry

TRUTH = "dead-reference,dead-symbol,changed-value,moved-line,open-loop"
SAYINGS = {
    "PathClaim": "See `src/billing.py`.",
    "CitedLine": "`send_receipt` is at `src/mail.py:1`.",
    "Import": "Read @docs/style.md first.",
    "LinkClaim": "Follow [the plan](mdc:docs/plan.md).",
    "SerenaMemory": "Then `mem:release`.",
    "Symbol": "Pay through `charge_card()`.",
    "Script": "Run `npm run lint:css`.",
    "MakeTarget": "Run `make seed`.",
    "Constant": "It gives up after `RETRY_LIMIT = 3`.",
    "Version": "It is built with Vue 2.",
    "OldMajorVersion": "The admin pages use React 16.",
    "TreeEntry": "```\ndocs/\n  tour.md\n```",
    "NameInBlock": "```\nopen_till()\n```",
    "NameInProse": "Each evening close_till runs.",
    "StringClaim": "It sends `till-opened`.",
    "Recipe": "Run `just demo`.",
    "Tool": "Install with Yarn.",
    "UnwrittenScript": "Run `sh scripts/up.sh`.",
}
TOLD_BY = {
    "PathClaim": "`src/billing.py` was",
    "CitedLine": "`send_receipt` is at line",
    "Import": "`docs/style.md` was",
    "LinkClaim": "`docs/plan.md` was",
    "SerenaMemory": "`release` was",
    "Symbol": "`charge_card` was removed",
    "Script": "the script",
    "MakeTarget": "the target",
    "Constant": "`RETRY_LIMIT` is",
    "Version": "not 2: it was changed",
    "OldMajorVersion": "allows none that is older",
    "TreeEntry": "`tour.md` was",
    "NameInBlock": "`open_till` was",
    "NameInProse": "`close_till` was",
    "StringClaim": "`till-opened` was",
    "Recipe": "the recipe",
    "Tool": "no longer uses `yarn`",
    "UnwrittenScript": "no commit has had",
}
FILLER = "".join(f"step_{n} = {n}\n" for n in range(12))


def manifest(script, vue):
    dependencies = {"vue": vue, "react": "^18.2.0"}
    return json.dumps({"scripts": {script: "x"}, "dependencies": dependencies}, indent=1)


VERSIONS = {
    "src/billing.py": [FILLER, None],
    "docs/style.md": ["Tabs.\n", None],
    "docs/plan.md": ["Ship.\n", None],
    ".serena/memories/release.md": ["Tag it.\n", None],
    "docs/index.md": ["Start.\n", "Begin.\n"],
    "src/mail.py": ["def send_receipt(): ...\n", f"{FILLER}def send_receipt(): ...\n"],
    "src/pay.py": ["def charge_card(): ...\n", "def collect(): ...\n"],
    "src/net.py": ["RETRY_LIMIT = 3\n", "RETRY_LIMIT = 5\n", "RETRY_LIMIT = 8\n"],
    "package.json": [manifest("lint:css", "^2.7.0"), manifest("lint", "^3.4.0")],
    "Makefile": ["seed:\n\ttrue\n", "all:\n\ttrue\n"],
    "docs/tour.md": ["Welcome.\n", None],
    "src/till.py": [
        "def open_till(): emit('till-opened')\ndef close_till(): ...\n",
        "# open_till\n",
    ],
    "justfile": ["demo:\n", "all:\n"],
    "yarn.lock": ["# v1\n", None],
    "scripts/up.sh": [None, "true\n"],
    "src/cards.py": [None, "def charge_card(): ...\n"],
    "tests/fixtures/net.py": [None, "RETRY_LIMIT = 3\n", "RETRY_LIMIT = 5\n"],
}


def put(project, path, text):
    if text is None:
        (project.root / path).unlink(missing_ok=True)
    else:
        project.write(path, text)


def change_something(project, rng, day):
    def git(*arguments):
        when = {f"GIT_{role}_DATE": f"{day}T11:00:00Z" for role in ("AUTHOR", "COMMITTER")}
        project.spawn("git", *arguments, env=when)

    def edit():
        path = rng.choice(list(VERSIONS))
        put(project, path, rng.choice(VERSIONS[path]))
        git("add", "--all")

    def revert():
        project.commit(day)
        git("revert", "--no-edit", rng.choice(["HEAD", "HEAD~1", "HEAD~2"]))
        git("revert", "--abort")

    def merge():
        project.commit(day)
        git("switch", "-C", "side", "HEAD~1")
        edit()
        project.commit(day)
        git("switch", "main")
        git("merge", "--no-edit", "-X", "theirs", "-m", "Merge pull request #7 from side", "side")
        git("merge", "--abort")

    def write_note():
        path = rng.choice([f"{LOCAL}/later.md", f"{STORE}/team/later.md"])
        saying = rng.choice([*SAYINGS.values(), "PR #7 is open."])
        project.write(path, entry("Later", f"{saying} ({day})", day))

    def commit_an_edit():
        edit()
        project.commit(day)

    rng.choice(
        [
            *(edit, commit_an_edit, commit_an_edit, revert, revert, merge, write_note),
            lambda: git("mv", "src/billing.py", "src/payments.py"),
            lambda: git("mv", "src/payments.py", "src/money.py"),
            lambda: git("commit", "--amend", "--allow-empty", "--no-edit"),
            lambda: project.commit("2026-02-01"),
        ]
    )()


def test_every_kind_of_claim_is_tried_here():
    assert SAYINGS.keys() == KINDS.keys()


@pytest.mark.parametrize(("seed", "other_files"), [(0, 0), (1, 0), (2, 0), (3, 5100)])
def test_a_warm_run_says_what_no_cache_does(piagent, seed, other_files):
    rng, told = random.Random(seed), []
    for number in range(other_files):
        piagent.write(f"lib/m{number}.py", f"value = {number}\n")
    for path, versions in VERSIONS.items():
        put(piagent, path, versions[0])
    notes = [entry(f"Note {n}", saying, "2026-03-01") for n, saying in enumerate(SAYINGS.values())]
    for path in (f"{LOCAL}/mine.md", f"{STORE}/team/ours.md"):
        piagent.write(path, "".join(notes))
    for day in ("2026-02-27", "2026-02-28", "2026-03-01"):
        piagent.commit(day)
    piagent.run("check")
    for path in list(VERSIONS)[:14]:
        put(piagent, path, VERSIONS[path][1])
    for step in range(8 if other_files else 24):
        day = str(date(2026, 3, 10) + timedelta(step))
        change_something(piagent, rng, day) if step else piagent.commit(day)
        options = ["--select", TRUTH, "--today", day, *rng.choice([[], ["--staged"]])]
        warm = piagent.findings(*options)
        assert warm == piagent.findings(*options, "--no-cache"), step
        told += [finding["message"] for finding in warm]
    assert [kind for kind, words in TOLD_BY.items() if words not in "\n".join(told)] == []


def test_a_path_that_came_back_and_was_renamed(piagent):
    piagent.write("src/billing.py", FILLER)
    piagent.write(f"{STORE}/team/pay.md", entry("Pay", SAYINGS["PathClaim"], "2026-03-01"))
    piagent.commit("2026-03-01")
    piagent.git("rm", "src/billing.py")
    piagent.commit("2026-03-10")
    assert "deleted" in piagent.findings(rule="dead-reference")[0]["message"]
    piagent.git("revert", "--no-edit", "HEAD")
    piagent.git("mv", "src/billing.py", "src/payments.py")
    piagent.commit("2026-03-12")
    assert "renamed" in piagent.findings(rule="dead-reference")[0]["message"]


def test_a_copy_of_a_file_hides_no_changed_value(piagent):
    piagent.write(f"{STORE}/team/net.md", entry("Net", SAYINGS["Constant"], "2026-03-01"))
    for value, day in ((3, "2026-03-01"), (5, "2026-04-01")):
        for path in ("src/net.py", "tests/fixtures/net.py"):
            piagent.write(path, f"RETRY_LIMIT = {value}\n")
        piagent.commit(day)
    assert piagent.rules("--select", TRUTH) == {"changed-value": "warning"}


def test_a_file_counts_as_code_by_its_present_name(repo):
    repo.write("AGENTS.md", "- Call `charge_card()` to pay.\n")
    repo.write("pay.py", "def charge_card():\n    pass\n")
    repo.commit()
    assert "dead-symbol" not in repo.rules()
    repo.git("mv", "pay.py", "pay.txt")
    assert "dead-symbol" in repo.rules()
    repo.git("mv", "pay.txt", "billing.py")
    assert "dead-symbol" not in repo.rules()
    repo.git("mv", "billing.py", "pay.txt")
    repo.append("pay.txt", "# Kept for now.\n")
    repo.commit()
    assert "dead-symbol" in repo.rules()
    repo.git("mv", "pay.txt", "billing.py")
    assert "dead-symbol" not in repo.rules()
