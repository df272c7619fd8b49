"""Neither the cache nor a long-lived linter ever changes a verdict."""

import gc
import json
import os
import random
import subprocess
import weakref
from datetime import date, timedelta

import pytest

from pi_memlint import Linter, report, state
from pi_memlint.analysis import Analyser
from pi_memlint.cache import Cache
from pi_memlint.claims.claim import find_claims
from pi_memlint.engine import runner
from pi_memlint.report.terminal import Style
from pi_memlint.rules import RULES
from samples import change_profile, node, write_index, write_topic
from support import CONFIG, HANDBOOK, IGNORE, LOCAL, STORE, entry, sentence, token

CACHE = ".git/pi-memlint/cache"
SOURCES = [f"src/{name}.py" for name in "abc"]
NOTES = [HANDBOOK, f"{LOCAL}/mine.md", f"{STORE}/notes/team.md"]
BODIES = [
    *(f"See `{path}`." for path in SOURCES),
    token(),
    f"{token()} <!-- pragma: allowlist secret -->",
    "Ticket SHOP-1234 is at /home/mai/shop.",
    "The staging password is " + "Kx7" + "vq2Lm9",
    "[Type " + "Kx7" + "vq2Lm9" + "](../../docs/login.md)",
    "[Pool](db--pool.md) <!-- pi-memlint: ignore broken-link -- later -->",
]
FIELDS = [
    {},
    {"TTL": "30d"},
    {"Updated": "03/06/2026"},
    {"Applies_To": "branch side"},
    {"Applies_To": "version 1.4"},
]
SETTINGS = [
    'date-order = "dmy"',
    'date-order = "mdy"\nsharing = "private"',
    '[secrets]\npatterns = { shop = "SHOP-[0-9]+" }',
    '[secrets]\npragmas = false\n[ttl]\ndefault = "1w"',
    'exclude = ["mine.md"]\n[secrets]\nallow = ["^gh"]',
]


def change_something(project, rng):
    def git(*arguments):
        project.spawn("git", *arguments)

    def notes():
        bodies = rng.choices(BODIES, k=4)
        return "".join(entry("Note", body, "2026-05-10", **rng.choice(FIELDS)) for body in bodies)

    rules = project.read(IGNORE).splitlines(keepends=True)
    changes = [
        lambda: project.write(rng.choice(NOTES), notes()),
        lambda: project.write(rng.choice(NOTES), notes()),
        lambda: write_topic(project, rng.choice(["db--pool", "db--size"])),
        lambda: project.write(CONFIG, rng.choice(SETTINGS)),
        lambda: project.write(IGNORE, "".join(rng.sample(rules, len(rules) - 1))),
        lambda: project.write(".git/info/exclude", rng.choice(["", "memory/\n", "src/\n"])),
        lambda: change_profile(project, memory={"handbookFile": rng.choice(NOTES)}),
        lambda: write_index(project, nodes=[node(path=rng.choice(SOURCES))]),
        lambda: git("add", "--force", rng.choice([*NOTES, "."])),
        lambda: git("mv", rng.choice(SOURCES), f"src/{rng.randrange(100)}.py"),
        lambda: git("rm", "--force", rng.choice(SOURCES)),
        lambda: project.commit(f"2026-06-0{rng.randint(1, 9)}"),
        lambda: git("switch", *rng.choice([["main"], ["-C", "side"], ["--detach", "HEAD~1"]])),
        lambda: git("branch", "-D", "side"),
        lambda: git("reset", "--quiet"),
        lambda: project.write("docs/login.md", "# Login\n"),
        lambda: project.write(f"{rng.choice('xy')}/.claude/agent-memory/qa/a.md", notes()),
        lambda: (project.root / rng.choice([*NOTES, "docs/login.md"])).unlink(missing_ok=True),
        lambda: project.run("baseline"),
        lambda: git("tag", *rng.choice([["v1.5.0"], ["-d", "v1.5.0"]])),
    ]
    rng.choice(changes)()


@pytest.mark.parametrize("seed", range(2))
def test_after_any_change_the_verdict_is_that_of_no_cache(piagent, seed):
    rng, rules = random.Random(seed), set()
    for path in SOURCES:
        piagent.write(path, sentence(path))
    piagent.commit("2026-05-01")
    piagent.commit("2026-05-02")
    for _ in range(10):
        for _ in range(4):
            change_something(piagent, rng)
        today = str(date(2026, 6, 1) + timedelta(rng.randrange(120)))
        for view in ([], ["--staged"]):
            cached = piagent.findings(*view, "--today", today)
            assert cached == piagent.findings(*view, "--today", today, "--no-cache")
            rules |= {found["rule"] for found in cached}
    assert len(rules) > 6


def as_json(result):
    return json.loads(report.render("json", result, Style()))["findings"]


@pytest.fixture
def coarse_clock(monkeypatch):
    """Lets the linter trust time stamps at once, as it does a moment after any write."""
    monkeypatch.setattr(state, "clock_tick", lambda _: 1)


@pytest.mark.parametrize("seed", range(4))
def test_one_linter_answers_as_a_fresh_process_would(piagent, seed):
    rng, rules, today = random.Random(seed), set(), date(2026, 6, 15)
    for path in SOURCES:
        piagent.write(path, sentence(path))
    piagent.commit("2026-05-01")
    piagent.commit("2026-05-02")
    options = ["--staged"] * (seed % 2)
    with piagent.entered():
        linter = Linter(piagent.root)
        for step in range(25):
            change_something(piagent, rng)
            today += timedelta(rng.choice([0, 0, 0, 20]))
            os.environ["PI_MEMLINT_TODAY"] = str(today)
            # The fresh process goes first, which also gives the time stamps time to settle.
            fresh = piagent.spawn(
                "pi-memlint", "check", "--format=json", f"--today={today}", "--no-cache", *options
            )
            expected = json.loads(fresh.stdout)["findings"]
            assert as_json(linter.check(staged=bool(options))) == expected, step
            if step % 8 == 0:
                linter.check(ref="HEAD")
                linter.check(proposed={rng.choice(NOTES): entry("Proposed", token(2))})
            assert as_json(linter.check(staged=bool(options))) == expected, step
            rules |= {found["rule"] for found in expected}
    assert len(rules) > 4


def test_a_rewrite_within_one_tick_of_the_clock_is_noticed(piagent):
    with piagent.entered():
        linter = Linter(piagent.root)
        for number in range(40):
            piagent.write(f"{LOCAL}/a.md", f"- {token() if number % 2 else 'x' * len(token())}\n")
            rules = {found.rule for found in linter.check().findings}
            assert ("secret" in rules) == bool(number % 2)


def test_only_the_changed_file_is_judged_again(piagent, monkeypatch, coarse_clock):
    judged = []
    spy = next(rule for rule in RULES if rule.id == "stale-entry")
    spy = spy._replace(check=lambda file, run: judged.append(file.path) or ())
    monkeypatch.setattr(runner, "RULES", [*RULES, spy])
    for name in "abc":
        piagent.write(f"{LOCAL}/{name}.md", entry(name))
    with piagent.entered():
        linter = Linter(piagent.root)
        for _ in range(4):
            linter.check()
        judged.clear()
        piagent.append(f"{LOCAL}/b.md", entry("More"))
        linter.check()
        linter.check(select=["stale-entry"])
        linter.check(proposed={f"{LOCAL}/new.md": entry("New")})
    assert judged == [f"{LOCAL}/b.md", f"{LOCAL}/new.md"]


@pytest.mark.skipif(not os.path.exists("/proc/thread-self/children"), reason="needs Linux")
def test_a_check_leaves_no_process_behind(piagent):
    def children():
        with open("/proc/thread-self/children") as listing:
            return listing.read().split()

    piagent.git("add", "--force", HANDBOOK)
    before = children()
    with piagent.entered():
        linter = Linter(piagent.root)
        assert linter.check(staged=True).findings and children() == before


def test_a_damaged_or_unwritable_cache_changes_nothing(piagent):
    piagent.append(HANDBOOK, entry("Key", token()))
    expected = piagent.run("check", "--no-cache")
    assert not (piagent.root / CACHE).exists()
    assert piagent.run("check") == expected
    sound = (piagent.root / CACHE).read_bytes()
    for damaged in (b"", sound[:-9], sound[:-9] + bytes(9)):
        piagent.write(CACHE, damaged)
        assert piagent.run("check") == expected
    # A folder in its place stops root too, which permissions would not.
    (piagent.root / CACHE).unlink()
    (piagent.root / CACHE).mkdir()
    assert piagent.run("check") == expected


def test_runs_at_once(piagent):
    piagent.append(HANDBOOK, entry("Key", token()))
    options = {"cwd": piagent.root, "env": piagent.env, "stdout": subprocess.PIPE, "text": True}
    runs = [subprocess.Popen(["pi-memlint"], **options) for _ in range(2)]
    assert {run.communicate()[0] for run in runs} == {piagent.run("check").stdout}


def test_a_scan_is_freed_as_soon_as_its_document_is_made():
    scans = []

    def claims_of(scan):
        scans.append(weakref.ref(scan.outline))
        return find_claims(scan)

    text = "# Notes\n\nUse these:\n- `src/a.py`, with `npm run build` on Node 20.\n"
    gc.disable()  # A cycle would keep it until the next collection, which a short run never has.
    try:
        document = Analyser(Cache(), {}, None, claims_of).document(text, "key", "a.md", "notes")
        assert document.claims and [scan() for scan in scans] == [None]
    finally:
        gc.enable()
