"""The cache never changes a verdict."""

import random
import subprocess
from datetime import date, timedelta

import pytest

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
