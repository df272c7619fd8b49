"""Times pi-memlint beside bare Python, detect-secrets and git.

    python tests/benchmark/run.py [SCENARIO...]

Run it with the Python that has pi-memlint, on an idle machine.
"""

import json
import re
import resource
import shutil
import statistics
import sys
import tempfile
import time
from functools import partial
from itertools import accumulate, count, pairwise
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from agent_rig import run_pi
from pi_memlint import Linter
from pi_memlint.records.verdicts import VERDICTS
from support import CONFIG, HANDBOOK, STORE, Project, entry, sentence

HOOK = ("pi-memlint", "check", "--staged")
UNCACHED = ("pi-memlint", "check", "--no-cache")
PYTHON = (sys.executable, "-c", "pass")
DETECT_SECRETS = ("detect-secrets", "--cores", "1", "scan", "--no-verify", "--all-files", ".pi")


def elapsed(project, command, stdin=b""):
    started = time.perf_counter()
    result = project.spawn(*command, stdin=stdin)
    assert result.status in (0, 1), result.output
    return time.perf_counter() - started


def compare(label, project, ours, theirs, rounds=9, prepare=lambda: None):
    """The two commands take turns, so that both meet the same noise."""
    times = []
    for _ in range(rounds + (rounds > 1)):
        prepare()
        times.append((elapsed(project, ours), elapsed(project, theirs)))
    show(label, times[-rounds:])


def show(label, times):
    mine, peer = (statistics.median(column) for column in zip(*times, strict=True))
    print(f"{label:62} {mine:8.3f} s {peer:8.3f} s {mine / peer:7.2f}x")


def with_topics(folder, topics, lines):
    project = Project(folder / "work", folder / "home").init().set_up_piagent()
    project.write(CONFIG, 'sharing = "open"\n')
    project.append(HANDBOOK, "".join(entry(sentence(-n)) for n in range(10)))
    for number in range(topics):
        facts = "".join(f"- {sentence((number, n))} Mind the token.\n" for n in range(lines))
        header = f"# Topic {number}\n\nKeywords: k{number}\n\nUpdated: 2026-06-01\n\n"
        project.write(
            f"{STORE}/topic{number}--k{number}x.md", f"{header}See `app/{number}.py`.\n\n{facts}"
        )
    for number in range(1000):
        project.write(f"app/{number}.py", f"NUMBER = {number}\n")
    project.commit()
    return project


def code_change(project, path="app/0.py"):
    def prepare():
        project.commit()
        project.append(path, "# more\n")
        project.git("add", path)

    return prepare


def typical(folder):
    project, numbers = with_topics(folder, 20, 42), count(100)
    compare(
        "Commit that changes no memory / bare Python",
        project,
        HOOK,
        PYTHON,
        21,
        code_change(project),
    )
    compare(
        "Commit after one new note / detect-secrets",
        project,
        HOOK,
        DETECT_SECRETS,
        prepare=lambda: project.append(HANDBOOK, entry(sentence(next(numbers)))),
    )
    compare("All rules, no cache / detect-secrets", project, UNCACHED, DETECT_SECRETS)


def instructions(folder):
    """No memory, but an AGENTS.md of 200 lines that names 100 of 5,000 files' functions."""
    project = Project(folder / "work", folder / "home").init()
    named = (f"- Call `handle_case_{n * 50}()` first.\n- {sentence(n)}\n" for n in range(99))
    project.write("AGENTS.md", "# Rules\nSee `app/0/0.py`.\n" + "".join(named))
    for round_ in range(2):
        for number in range(5000):
            code = f"def handle_case_{number}():\n    return {round_}\n" + "# More.\n" * 60
            project.write(f"app/{number // 50}/{number}.py", code)
        project.append("AGENTS.md", "- Leave `new_case_name` to others.\n" * round_)
        project.commit()
    project.git("config", "uploadpack.allowFilter", "true")
    for label, checkout in (("whole", project), ("partial", project.clone("--filter=blob:none"))):
        first = elapsed(checkout, HOOK), elapsed(checkout, PYTHON)
        show(f"The first check with an AGENTS.md, {label} clone / bare Python", [first])
        change = code_change(checkout, "app/0/1.py")
        compare(
            "  A commit that changes only code / bare Python", checkout, HOOK, PYTHON, 21, change
        )


def verdicts(folder):
    """1,000 entries, each with evidence in a file of its own, beside the same with no verdict."""
    projects = [with_topics(folder / name, 0, 0) for name in ("verified", "unread")]
    for project in projects:
        for file in range(50):
            notes = (
                entry(sentence((file, n)), f"See `app/{file * 20 + n}.py`.") for n in range(20)
            )
            project.write(f"{STORE}/team/{file}.md", "".join(notes))
        project.write("lib/other.py", "")
        project.commit()
    verified, unread = projects
    items = json.loads(verified.run("review", "--all", "--format", "json").stdout)["items"]
    ids = [item["id"] for item in items if "/team/" in item["path"]]
    assert len(ids) == 1000 and verified.run("verify", *ids, "--unsure").status == 0
    header, *lines = verified.read(VERDICTS).splitlines()
    cited = (
        re.sub(r"unsure unchanged app/(\d+)\.py \S+", r"verified has app/\1.py NUMBER=\1", line)
        for line in lines
    )
    verified.write(VERDICTS, "\n".join([header, *cited, ""]))
    times = []
    for _ in range(33):
        for project in projects:
            code_change(project, "lib/other.py")()
        times.append((elapsed(verified, HOOK), elapsed(unread, HOOK)))
    show("A commit of other code with 1,000 verdicts / with none", times[2:])
    assert not verified.findings(rule="changed-evidence")


def warm(folder):
    """One process checks again and again."""
    project, path, times = with_topics(folder, 500, 22), f"{STORE}/topic7--k7x.md", []
    with project.entered():
        linter = Linter(project.root)
        for number in range(45):
            project.append(path, f"- {sentence(('warm', number))}\n")
            peer, started = elapsed(project, PYTHON), time.perf_counter()
            report = linter.check()
            times.append((time.perf_counter() - started, peer))
            assert report.files > 500
    show("One changed note among 500, all rules / bare Python", times[4:])


def guard(folder):
    """Claude Code starts a process before each call and after it. Pi keeps one."""
    project, hook = with_topics(folder, 500, 22), ("pi-memlint", "guard", "claude")

    def seconds(name, tool, given, **more):
        event = {"hook_event_name": name, "cwd": str(project.root), "tool_name": tool}
        return elapsed(project, hook, json.dumps(event | {"tool_input": given, **more}).encode())

    def measure(label, work):
        show(label, [(work(n), elapsed(project, PYTHON)) for n in range(33)][2:])

    def write(path, number):
        given = {"file_path": str(project.root / path), "content": entry(sentence(number))}
        return seconds("PreToolUse", "Write", given)

    def other_work(number):
        given, output = {"command": f"ls app/{number}*.py"}, "app/0.py\n" * 100
        before = seconds("PreToolUse", "Bash", given)
        return before + seconds("PostToolUse", "Bash", given, tool_response={"stdout": output})

    seconds("SessionStart", None, None)
    measure("Claude Code, before and after other work / bare Python", other_work)
    measure("  Before a write to code / bare Python", partial(write, "app/0.py"))
    measure("  Before a write to memory / bare Python", partial(write, f"{STORE}/local/mine.md"))
    if shutil.which("pi"):
        guard_in_pi(project)


def guard_in_pi(project):
    """From one reply to the next, by Pi's own clock, with the guard and without."""

    def per_call(calls):
        events = map(json.loads, run_pi(project, *calls).events.splitlines())
        ends = [e["message"]["timestamp"] / 1000 for e in events if e["type"] == "turn_end"]
        return statistics.median(later - earlier for earlier, later in pairwise(ends))

    notes = accumulate(entry(sentence(number)) for number in count())
    for label, call in {
        "Pi, added to other work": lambda: ("bash", {"command": "ls app/1*.py"}),
        "  To a write to memory": lambda: (
            "write",
            {"path": f"{STORE}/local/mine.md", "content": next(notes)},
        ),
    }.items():
        times = []
        for _ in range(5):
            project.spawn("pi-memlint", "init", "--hook", "none", "--agent", "pi")
            guarded = per_call([call() for _ in range(25)])
            project.spawn("pi-memlint", "init", "--remove", "--agent", "pi")
            added = guarded - per_call([call() for _ in range(25)])
            times.append((added, statistics.median(elapsed(project, PYTHON) for _ in range(9))))
        show(f"{label} / bare Python", times)


def large(folder):
    tenth, whole = (with_topics(folder / str(topics), topics, 72) for topics in (200, 2000))
    small, big = (min(elapsed(project, UNCACHED) for _ in range(3)) for project in (tenth, whole))
    print(
        f"{'2,000 files / 200 files, no cache':62} {big:8.3f} s {small:8.3f} s {big / small:7.2f}x"
    )
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (
        1 << (20 if sys.platform == "darwin" else 10)
    )
    print(f"{'Peak memory':62} {peak:8.0f} MB")
    compare("2,000 files (10 MB), no cache / detect-secrets", whole, UNCACHED, DETECT_SECRETS, 1)


def monorepo(folder):
    project = with_topics(folder, 20, 42)
    project.write(".gitignore", "node_modules/\n")
    places = [f"packages/{number // 1000}/{number // 20}/{number}.ts" for number in range(99_000)]
    for number, path in enumerate(places):
        project.write(path, f"export function handleCase{number}() {{}}\n")
    named = " ".join(f"`handleCase{number}`" for number in range(0, 99_000, 1000))
    project.append(HANDBOOK, entry("Handlers", named.replace(" ", "\n")))
    for number in range(50_000):
        project.write(f"node_modules/{number // 10}/{number}.js", "0;\n")
    project.git("config", "gc.auto", "0")
    project.commit()
    project.git("gc", "--quiet")
    prepare = code_change(project)
    compare("Commit among 100,000 files / git status", project, HOOK, ("git", "status"), 5, prepare)
    compare("The same / git ls-files --stage", project, HOOK, ("git", "ls-files", "--stage"), 5)
    count_processes(project, HOOK)
    removed = iter(places[::1000])

    def remove_function():
        project.commit()
        project.write(path := next(removed), "export {};\n")
        project.git("add", path)

    label = "The same, removing a function that a note names / git status"
    compare(label, project, HOOK, ("git", "status"), 5, remove_function)
    assert "dead-symbol" in project.spawn(*HOOK).stdout
    show(
        "A first check, which reads all the code / git status",
        [(elapsed(project, UNCACHED), elapsed(project, ("git", "status")))],
    )


def history(folder):
    """Every tenth commit appends a note to one of 50 files."""
    project, stream, notes = with_topics(folder, 0, 0), [], {}
    for number in range(10_000):
        path, text = f"app/{number % 1000}.py", f"NUMBER = {number}\n"
        if number % 10 == 0:
            path = f"{STORE}/team/{number // 10 % 50}.md"
            text = notes[path] = notes.get(path, "# Notes\n") + entry(sentence(number))
        stream.append(
            f"commit refs/heads/main\ncommitter T <t@example.com> {1_780_400_000 + number} +0000\n"
            "data 0\n"
        )
        stream.append(
            "from refs/heads/main^0\n" * (number == 0)
            + f"M 644 inline {path}\ndata {len(text)}\n{text}\n"
        )
    assert (
        project.spawn("git", "fast-import", "--quiet", stdin="".join(stream).encode()).status == 0
    )
    project.git("reset", "--quiet", "--hard")
    scan = ("pi-memlint", "check", "--history")
    compare("History of 10,000 commits / git log --raw", project, scan, ("git", "log", "--raw"), 3)
    count_processes(project, scan)


def count_processes(project, command):
    trace = project.home / "trace"
    project.spawn(*command, env={"GIT_TRACE": str(trace)})
    print(f"{'  git processes started':62} {trace.read_text().count('trace: built-in:'):8}")


if __name__ == "__main__":
    scenarios = {
        scenario.__name__: scenario
        for scenario in (typical, instructions, verdicts, warm, guard, large, monorepo, history)
    }
    print(f"{'':62} {'ours':>8}   {'theirs':>8}   {'ratio':>7}")
    for name in sys.argv[1:] or scenarios:
        with tempfile.TemporaryDirectory() as scratch:
            scenarios[name](Path(scratch))
