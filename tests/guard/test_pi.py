"""The guard inside the real Pi."""

import json
import shutil

import pytest

from agent_rig import run_pi
from support import CONFIG, HANDBOOK, LOCAL, entry, needs, token

MINE = f"{LOCAL}/mine.md"
GOOD = "# Mine\n" + entry("Queue", "One worker only.")
LEAK = entry("Deploys", f"😀 Push with {token()} from the office.")
MASK = "[REDACTED_SECRET]"
EXTENSION = ".pi/agent/extensions/pi-memlint.js"
# Stands in for a memory package: it saves notes, and puts memory into the system prompt.
PACKAGE = """
import { appendFileSync, readFileSync } from "node:fs";
export default function (pi) {
  pi.registerTool({
    name: "memory_add", label: "Add", description: "Save a note",
    parameters: { type: "object", properties: { content: { type: "string" } } },
    async execute(_id, { content }) {
      appendFileSync(".pi/memory/MEMORY.md", `\\n### Added\\n\\n${content}\\n`);
      return { content: [{ type: "text", text: "Saved." }], details: {} };
    },
  });
  pi.on("before_agent_start", ({ systemPrompt }) => (
    { systemPrompt: systemPrompt + readFileSync(".pi/memory/MEMORY.md") }));
}
"""


def write(path, content):
    return "write", {"path": path, "content": content}


def session_of(project):
    return "".join(path.read_text() for path in project.home.glob(".pi/agent/sessions/*/*"))


def with_package(project):
    project.write(project.home / "package.js", PACKAGE)
    return ["-e", str(project.home / "package.js")]


def test_a_secret_is_refused_on_every_way_and_forgotten(guarded):
    before = guarded.files()
    talk = run_pi(
        guarded,
        write(MINE, LEAK),
        ("edit", {"path": HANDBOOK, "edits": [{"oldText": "## Entries", "newText": LEAK}]}),
        ("bash", {"command": f"cd .pi/memory && cat >> MEMORY.md <<'END'\n{LEAK}END"}),
        ("memory_add", {"content": LEAK}),
        write(str(guarded.home / ".pi/agent/memory/MEMORY.md"), LEAK),
        options=with_package(guarded),
    )
    assert ["refused" in result for result in talk.results] == [True] * 5
    assert guarded.files() == before and token() not in talk.sent + session_of(guarded)
    assert f"😀 Push with {MASK} from" in session_of(guarded)


def test_other_work_and_good_notes_go_through_without_a_word(guarded):
    guarded.append(HANDBOOK, entry("Env", f"TOKEN={token()}"))
    calls = [write(MINE, GOOD), write(".env", f"TOKEN={token()}\n")]
    talk = run_pi(guarded, calls, ("read", {"path": ".env"}))
    assert guarded.read(MINE) == GOOD and token() in talk.results[-1]
    assert not any("pi-memlint" in result for result in talk.results)


def test_memory_is_masked_and_doubted_wherever_it_is_read(guarded):
    guarded.append(HANDBOOK, LEAK + entry("Freeze", Expires="2026-06-02"))
    reads = [("read", {"path": HANDBOOK}), ("bash", {"command": "grep -r Push .pi"})]
    talk = run_pi(guarded, *reads, options=with_package(guarded))
    assert token() not in talk.sent + session_of(guarded)
    assert [MASK in result for result in talk.results] == [True, True]
    assert ["has expired" in result for result in talk.results] == [True, False]
    system, *others = talk.requests[0]["messages"]
    assert "has expired" in json.dumps(others) and "has expired" not in json.dumps(system)


def test_what_a_tool_caused_is_told_afterwards(guarded):
    guarded.append(HANDBOOK, entry("Old", recorded="2026-01-01"))
    talk = run_pi(guarded, ("memory_add", {"content": "Use uv."}), options=with_package(guarded))
    assert "undated-entry" in talk.results[0] and "stale-entry" not in talk.results[0]


def test_a_script_that_writes_a_secret_to_memory_is_told_of_once(guarded):
    guarded.write("leak.txt", LEAK)
    guarded.write("job.sh", f"cat leak.txt >> {HANDBOOK}\n")
    talk = run_pi(guarded, ("bash", {"command": "sh job.sh"}), ("bash", {"command": "ls"}))
    assert "secret" in talk.results[0] and "pi-memlint" not in talk.results[1]
    assert token() not in talk.sent


def test_a_secret_that_a_script_spells_out_is_taken_out(guarded):
    command = f"F={HANDBOOK}; echo 'Push with {token()}.' >> $F; tail -1 $F"
    talk = run_pi(guarded, ("bash", {"command": command}))
    assert guarded.read(HANDBOOK).endswith(f"Push with {MASK}.\n")
    assert "saved a secret" in talk.results[0] and token() not in talk.results[0]


def test_a_secret_stays_masked_once_the_agent_has_removed_it(guarded):
    guarded.write("AGENTS.md", LEAK)
    talk = run_pi(guarded, ("bash", {"command": "sed -i /Push/d AGENTS.md"}))
    assert MASK in json.dumps(talk.requests[-1]) and token() not in talk.sent


def test_requests_are_masked_after_a_visited_worktree_is_gone(guarded):
    guarded.append(HANDBOOK, LEAK)
    guarded.git("worktree", "add", "--quiet", "task")
    calls = write(f"task/{MINE}", GOOD), ("bash", {"command": "git worktree remove --force task"})
    talk = run_pi(guarded, *calls, write(MINE, GOOD), options=with_package(guarded))
    assert token() not in talk.sent and guarded.read(MINE) == GOOD
    assert not (guarded.root / ".git/worktrees/task").exists()


@pytest.mark.parametrize("interface", ["REPL", "tools"])
def test_serena_neither_shows_nor_saves_nor_loses_a_secret(guarded, interface):
    def serena(tool, *arguments):
        if interface == "REPL":
            return "mcp__serena__serena_repl", {"session": "a", "code": f"s.mem.{tool}{arguments}"}
        return f"mcp__serena__{tool}", dict(
            zip(("memory_name", "content"), arguments, strict=False)
        )

    needs("serena")
    options = f"--project-from-cwd --enable-web-dashboard false --agent-interface {interface}"
    server = {"command": shutil.which("serena"), "args": ["start-mcp-server", *options.split()]}
    server |= {"env": {"SERENA_USAGE_REPORTING": "false"}, "exposure": "direct"}
    guarded.write(
        guarded.home / ".pi/agent/mcp.json", json.dumps({"mcpServers": {"serena": server}})
    )
    guarded.write(".serena/project.yml", "project_name: shop\nlanguage_servers: []\n")
    guarded.write(".serena/memories/deploys.md", LEAK)
    talk = run_pi(
        guarded,
        ("bash", {"command": "sleep 5"}),  # Pi waits only so long for a server to start.
        serena("read_memory", "deploys"),
        serena("write_memory", "deploys", LEAK.replace(token(), MASK)),
        serena("write_memory", "ci", f"CI uses {token(2)}."),
        serena("write_memory", "style", "Tabs only."),
    )
    assert guarded.read(".serena/memories/style.md") == "Tabs only."
    assert MASK in talk.results[1] and token() not in talk.sent
    assert guarded.read(".serena/memories/deploys.md") == LEAK
    assert not any(token(2).encode() in data for data in guarded.files().values())


def test_review_hands_the_agent_the_queue(guarded):
    assert run_pi(guarded, prompt="/memlint review").requests == []
    guarded.append(HANDBOOK, entry("Freeze", Expires="2026-06-02"))
    talk = run_pi(guarded, prompt="/memlint review")
    prompt = next(m for m in talk.requests[0]["messages"] if "Check the notes" in json.dumps(m))
    text = prompt["content"][0]["text"]
    assert '"title": "Freeze"' in text
    archiving = next(part for part in text.split("`") if "archive ID" in part)
    first = json.loads(text.split("```json\n")[1].split("\n")[0])
    run_pi(guarded, ("bash", {"command": archiving.replace("ID", first["id"])}))
    assert "Freeze" not in guarded.read(HANDBOOK)


@pytest.mark.parametrize("fault", ["configuration", "program"])
def test_a_fault_of_ours_stops_only_writes_to_memory(guarded, fault):
    extension = guarded.home / EXTENSION
    if fault == "program":
        extension.write_text(extension.read_text().replace('"program": "', '"program": "/gone'))
        assert "is gone" in guarded.run("status").stdout
    else:
        guarded.write(CONFIG, "no-such-key = 1\n")
    talk = run_pi(
        guarded, write("app.py", "pass\n"), ("read", {"path": HANDBOOK}), write(MINE, GOOD)
    )
    assert guarded.read("app.py") == "pass\n" and "Handbook" in talk.results[1]
    assert MINE not in guarded.files() and EXTENSION in talk.results[2]
