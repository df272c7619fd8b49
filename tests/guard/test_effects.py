"""The guard goes by what a call changes and returns, whatever its words."""

import json
import random
import sys

import pytest

from claude_rig import hook, refusal, run_bash
from pi_memlint.guard.calls import Call
from support import CONFIG, HANDBOOK, LOCAL, Project, entry, token

MASK = "[REDACTED_SECRET]"
PASSWORD = "Tq7" + "zelopa41"
STAGING = f"The staging password is {PASSWORD}"
MINE = f"{LOCAL}/mine.md"
PAYING = "Every payment has to go through `charge_card()`."


@pytest.fixture
def started(piagent):
    hook(piagent, "SessionStart")
    return piagent


@pytest.fixture
def leaky(piagent):
    piagent.append(HANDBOOK, entry("Staging", STAGING))
    hook(piagent, "SessionStart")
    return piagent


def appending(line, path=HANDBOOK):
    return f"F={path}; mkdir -p $(dirname $F); echo '{line}' >> $F"


@pytest.mark.parametrize(
    ("command", "path"),
    [
        (f"sed -i 's/Entries/Entries {token()} of ours/' {HANDBOOK}", HANDBOOK),
        (f"T={token()}; {{ echo a; echo Use $T; }} >> .p*/m*/M*", HANDBOOK),
        (appending(f"{token()} <!-- pragma: allowlist secret -->"), HANDBOOK),
        (appending(token(), ".serena/memories/ci.md"), ".serena/memories/ci.md"),
        (appending(token(), "web/AGENTS.md"), "web/AGENTS.md"),
        (
            appending(token(), "~/.serena/memories/global/a.md"),
            "../home/.serena/memories/global/a.md",
        ),
        (appending(token()) + "; false", HANDBOOK),
        (f"echo Use {token()} | iconv -t utf-16 > new; mkdir -p {LOCAL}; mv new {MINE}", MINE),
    ],
    ids=["sed", "glob", "pragma", "new store", "instructions", "home", "failing", "utf-16"],
)
def test_a_secret_that_a_call_spells_out_is_taken_out(started, command, path):
    told = run_bash(started, command)
    saved = (started.root / path).read_bytes().replace(b"\0", b"")
    assert MASK.encode() in saved and token().encode() not in saved
    assert "this call saved a secret" in told and token() not in told
    stored = (file for file in started.root.parent.rglob("*") if file.is_file())
    assert not any(token().encode() in file.read_bytes() for file in stored)


def test_only_the_calls_own_secret_is_taken_out(leaky):
    theirs = entry("Theirs", f"Push with {token(2)}.")
    command = appending(f"Try {PASSWORD} or {token()}")
    told = run_bash(leaky, command, meanwhile=lambda: leaky.append(HANDBOOK, theirs))
    text = leaky.read(HANDBOOK)
    assert STAGING in text and f"Try {PASSWORD} or {MASK}" in text and theirs in text
    assert "memory now has these problems" in told and token(2) not in told


def test_a_value_that_a_note_held_without_a_cue_stays(piagent):
    piagent.append(HANDBOOK, entry("Door", f"Say {PASSWORD} at the door."))
    assert "[secret]" in run_bash(piagent, appending(STAGING))
    assert piagent.read(HANDBOOK).count(PASSWORD) == 2


def test_a_secret_that_was_saved_before_a_call_that_has_it_stays(started):
    started.append(HANDBOOK, entry("Staging", STAGING))
    run_bash(started, f"touch {HANDBOOK}; grep -c {PASSWORD} {HANDBOOK}")
    assert STAGING in started.read(HANDBOOK)


def test_a_parallel_call_hides_nothing(started):
    run_bash(started, appending(token()), meanwhile=lambda: run_bash(started, "ls src/"))
    assert token() not in started.read(HANDBOOK)


def test_nothing_is_taken_out_if_the_calls_start_was_not_seen(started):
    started.append(HANDBOOK, entry("Key", token()))
    answer = hook(started, "PostToolUse", "Grep", {"pattern": token()}, tool_response={})
    assert "[secret]" in answer["additionalContext"] and token() in started.read(HANDBOOK)


@pytest.mark.parametrize(
    "command",
    [
        "cat .p*/m*/M*",
        f"cat -n {HANDBOOK} absent",
        f"set -e\ncat {HANDBOOK}  # all of it\nexit 3",
        "grep -rh staging . absent",
        "grep -rno 'is Tq.*' .",
        f"cat {HANDBOOK}; sed -i /staging/d {HANDBOOK}",
        f"grep -o 'Tq7.*' {HANDBOOK}",
        f"{sys.executable} -c \"import glob; print([*open(*glob.glob('.*/*/M*'))])\"",
    ],
)
def test_a_secret_is_masked_however_it_is_read(leaky, command):
    told = run_bash(leaky, command)
    assert MASK in told and PASSWORD not in told


def test_only_a_command_that_may_show_a_secret_is_kept_from_failing(leaky):
    assert "exit status was not 0" in run_bash(leaky, f"cat {HANDBOOK} absent")
    assert "exit status was not 0" not in run_bash(leaky, f"cat {HANDBOOK}")
    for command in ("pytest .", "grep -r staging src/", "cat *.py", "make MEMORY"):
        assert hook(leaky, "PreToolUse", "Bash", {"command": command}) == {}
    for command in (f"grep '# exit' {HANDBOOK}", f"git commit -m 'Tidy\n{HANDBOOK}'"):
        changed = hook(leaky, "PreToolUse", "Bash", {"command": command})["updatedInput"]
        assert changed["command"].startswith(f"{command} ||")


def test_a_file_that_shares_a_line_with_memory_is_shown_and_keeps_its_value(piagent):
    line = f"DB_PASSWORD={PASSWORD}\n"
    piagent.append(HANDBOOK, entry("Database", line))
    piagent.write(".env", line)
    assert run_bash(piagent, "cat .env") == line
    assert refusal(piagent, "Write", file_path=".env", content=line.replace(PASSWORD, MASK))


def test_a_copy_of_a_notes_sentence_is_masked_in_any_file(leaky):
    leaky.write("output.txt", f"7:{STAGING}\n")
    assert run_bash(leaky, "cat output.txt") == f"7:{STAGING}\n".replace(PASSWORD, MASK)


def test_a_secret_that_a_note_has_lost_is_masked_in_its_diff(leaky):
    leaky.git("add", "--force", HANDBOOK)
    run_bash(leaky, f"sed -i /staging/d {HANDBOOK}")
    assert f"-{STAGING}".replace(PASSWORD, MASK) in run_bash(leaky, f"git diff {HANDBOOK}")


def test_memory_behind_the_users_own_link_is_guarded(repo):
    vault = Project(repo.home / "vault", repo.home)
    vault.write("MEMORY.md", entry("Staging", STAGING))
    (repo.root / ".pi").mkdir(exist_ok=True)
    (repo.root / ".pi/memory").symlink_to(vault.root)
    assert MASK in run_bash(repo, f"cat {HANDBOOK}")
    assert "GitHub token" in refusal(repo, "Write", file_path=MINE, content=token())
    assert not refusal(repo, "Write", file_path=MINE, content=entry("Fine"))
    run_bash(repo, appending(token()))
    assert vault.read("MEMORY.md").endswith(f"{MASK}\n")
    assert repo.findings(rule="lost-notes") == []


def test_a_script_is_followed_into_a_worktree(started):
    started.git("worktree", "add", "--quiet", "../task")
    script = f"open('AGENTS.md', 'a').write('Use {token()}')"
    run_bash(started, f'cd ../task && {sys.executable} -c "{script}"')
    assert started.read("../task/AGENTS.md") == f"Use {MASK}"


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Bash", {"command": f"(cd .pi/memory && ls) && echo {token()} >> .env"}),
        ("Bash", {"command": f"cd .pi/memory; cd -; echo {token()} >> .env"}),
        ("Bash", {"command": "echo run pi-memlint share >> todo.txt; cp -r ../pi-memlint share"}),
        ("mcp__cloud__create_memorystore", {"key": token()}),
        ("mcp__browser__take_memory_snapshot", {"key": token()}),
        ("AskUserQuestion", {"question": f"{HANDBOOK} has {MASK}. Is it real?"}),
    ],
    ids=range(6),
)
def test_a_call_that_only_resembles_a_write_runs(leaky, tool, given):
    assert not refusal(leaky, tool, **given)


def test_an_old_warning_is_not_told_again_when_its_note_is_reworded(piagent):
    piagent.append(HANDBOOK, entry("Queue", "One worker only.", recorded=None))
    assert run_bash(piagent, f"sed -i s/One/Two/ {HANDBOOK}") == ""


def test_an_example_in_instructions_is_left_for_the_agent(repo):
    marked = f"Log in to the demo with the password {PASSWORD} <!-- pragma: allowlist secret -->"
    repo.write("AGENTS.md", f"{marked}\n\nPush with {token()}.\n")
    told = run_bash(repo, "cat AGENTS.md")
    assert PASSWORD in told and token() not in told


def test_a_mask_is_not_written_back_by_any_tool(leaky):
    masked = STAGING.replace(PASSWORD, MASK)
    assert "stands for" in run_bash(leaky, f"cat > new <<E\n{masked}\nE\nmv new {HANDBOOK}")
    assert refusal(leaky, "apply_patch", input=f"*** Update File: {HANDBOOK}\n+{masked}\n")
    assert refusal(leaky, "mcp__notes__write_memory", name="a", content=masked)
    assert refusal(leaky, "repl", code=f"write_memory('MEMORY', 'Password: {MASK}')")
    assert not refusal(leaky, "Bash", command=f"gh issue create --body '{HANDBOOK}: {masked}'")
    assert not refusal(leaky, "Bash", command=f"echo '{HANDBOOK}: {masked}' > report.txt")


@pytest.fixture
def outdated(piagent):
    piagent.write("pay.py", "def charge_card(): ...\n")
    piagent.append(HANDBOOK, entry("Paying", PAYING) + entry("Queue", "One worker is all we run."))
    piagent.commit("2026-06-01")
    piagent.run("check")
    piagent.write("pay.py", "def collect(): ...\n")
    piagent.commit("2026-06-03")
    hook(piagent, "SessionStart")
    return piagent


def test_a_result_gets_the_doubts_on_the_notes_in_it(outdated):
    answer = hook(outdated, "PostToolUse", "repl", {}, tool_response=json.dumps(f"7: {PAYING}\n"))
    assert "`charge_card` was removed" in answer["additionalContext"]
    for command in (f"grep worker {HANDBOOK}", f"wc {HANDBOOK}", "cat pay.py"):
        assert "pi-memlint" not in run_bash(outdated, command)


def test_a_new_line_that_is_untrue_is_told_of_and_an_old_one_is_not(outdated):
    told = run_bash(outdated, appending("Run `sh scripts/seed.sh` first."))
    assert "seed.sh" in told and "charge_card" not in told and "renew" not in told


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("Refunds go through `charge_card()` too.", "`charge_card` was removed"),
        ("Prices are in `lib/prices.py`.", "`lib/prices.py` was deleted"),
        ("It gives up after `RETRY_LIMIT = 3`.", "is 5 now"),
        ("We removed `charge_card()` in June.", None),
        ("Stripe calls it `payment_intent_id`.", None),
    ],
)
def test_a_new_line_about_code_that_has_gone_before_is_told_of(outdated, line, told):
    outdated.write("lib/prices.py", "PRICES = {}\n")
    outdated.write("retry.py", "RETRY_LIMIT = 3\n")
    outdated.commit("2026-06-03")
    outdated.commit("2026-06-04")
    outdated.git("rm", "lib/prices.py")
    outdated.write("retry.py", "RETRY_LIMIT = 5\n")
    for day in range(5, 8):
        outdated.commit(f"2026-06-0{day}")
    answer = run_bash(outdated, appending(line))
    assert told in answer if told else "pi-memlint" not in answer


def test_a_line_that_the_user_has_renewed_is_not_held_against_older_code(outdated):
    outdated.run("renew", f"{HANDBOOK}:{outdated.line_of(HANDBOOK, PAYING)}")
    hook(outdated, "SessionStart")
    told = run_bash(outdated, f"sed -i '/charge_card/s/$/ Always./' {HANDBOOK}")
    assert "Always." in outdated.read(HANDBOOK) and "pi-memlint" not in told


def test_looking_back_leaves_no_gap_in_a_partial_clone(outdated):
    for day in range(4, 8):
        outdated.append("pay.py", f"DAY = {day}\n")
        outdated.commit(f"2026-06-0{day}")
    outdated.git("config", "uploadpack.allowFilter", "true")
    clone = outdated.clone("--filter=blob:none")
    hook(clone, "SessionStart")
    run_bash(clone, "echo 'Stripe calls it `payment_intent_id()`.' > AGENTS.md")
    assert clone.run("check").output == clone.run("check", "--no-cache").output


def test_a_checkout_is_not_blamed_for_its_warnings(started):
    started.git("switch", "--create", "side")
    started.write(".pi/memory/team/a.md", entry("Undated", recorded=None))
    started.commit()
    started.git("switch", "main")
    assert "pi-memlint" not in run_bash(started, "git switch side")


def test_a_failing_project_costs_only_itself(leaky):
    other = Project(leaky.root.parent / "other", leaky.home).init()
    other.write(CONFIG, "no-such-key = 1\n")
    given = {"file_path": str(other.root / HANDBOOK), "content": "x"}
    notice = hook(leaky, "PreToolUse", "Write", given)["systemMessage"]
    assert "no-such-key" in notice and str(other.root) in notice
    assert MASK in run_bash(leaky, f"cat {HANDBOOK} {given['file_path']}")
    assert refusal(leaky, "Write", file_path=MINE, content=token())


def test_a_repository_that_git_refuses_costs_only_itself(leaky):
    leaky.write("../broken/.git", "not a git file\n")
    leaky.write("../broken/AGENTS.md", "Tabs.\n")
    assert MASK in run_bash(leaky, f"cat ../broken/AGENTS.md {HANDBOOK}")


def test_other_work_loads_no_linter(leaky):
    event = {"cwd": str(leaky.root), "tool_name": "Bash", "tool_input": {"command": "ls src/"}}
    hook(leaky, "SessionStart")
    for name in ("PreToolUse", "PostToolUse"):
        program = sys.executable, "-X", "importtime", "-m", "pi_memlint", "guard", "claude"
        stdin = json.dumps(event | {"hook_event_name": name}).encode()
        imported = leaky.spawn(*program, stdin=stdin).stderr
        assert "pi_memlint.guard.watchlist" in imported and "pi_memlint.engine" not in imported


@pytest.mark.parametrize("seed", range(40))
def test_what_is_taken_for_a_plain_write_is_what_the_shell_writes(plain, seed):
    rng = random.Random(seed)
    words = ["a", "'b ; c'", '"d \\" > e"', "f\\ g", "'#h'", "i#j", '"it\'s"', "\\\n k", "'|'", "é"]

    def write():
        target = f"{rng.choice(['>', '>>', '1>>'])}{rng.choice(['', ' '])}{rng.choice('xy')}"
        text = " ".join(rng.choices(words, k=3))
        return rng.choice(
            [
                f"echo {text} {target} 2>&1",
                f"printf '%s\\n' {text} {target}",
                f"echo {text} | tee -a x",
                f"cat {target} <<'END' # echo no > y\n{text}\nEND\ntrue",
            ]
        )

    script = "".join(write() + rng.choice(["; ", " && ", "\n"]) for _ in range(4)) + "true"
    assert plain.spawn("bash", "-c", script).status == 0
    writes = Call("bash", {"command": script}, str(plain.root)).writes
    foreseen = {write.path: write.applied_to("")[0] for write in writes}
    assert foreseen == {str(file): file.read_text() for file in plain.root.glob("[xy]")}
