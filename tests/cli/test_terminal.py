"""`share` and `review` through a real pseudo-terminal."""

import os
import shlex
import sys

import pytest

from support import HANDBOOK, LOCAL, RECORD, entry, token

pexpect = pytest.importorskip("pexpect")
pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")

ASKS_TO_SHARE = "[y/N] "
ASKS_WHAT_NOW = "[q]uit? "


def start(project, *arguments, **env):
    command = ["-m", "pi_memlint", *arguments]
    environment = project.env | {"TERM": "xterm", "VISUAL": ""} | env
    return pexpect.spawn(
        sys.executable, command, cwd=project.root, env=environment, encoding="utf-8", timeout=120
    )


def answer(terminal, prompt, text):
    terminal.expect_exact(prompt)
    screen = terminal.before
    terminal.sendline(text)
    return screen


def finish(terminal):
    terminal.expect(pexpect.EOF)
    terminal.close()
    assert "Traceback" not in terminal.before
    return terminal.exitstatus


@pytest.fixture
def neglected(piagent):
    piagent.append(HANDBOOK, entry("Freeze", Expires="2026-06-05"))
    piagent.append(HANDBOOK, entry("Old script", f"Run it with {token()}.", recorded="2026-01-01"))
    piagent.append(HANDBOOK, entry("Wrong port", "Use port 80.", recorded="2026-01-02"))
    piagent.append(HANDBOOK, entry("No date", recorded=None))
    return piagent


def test_share_publishes_only_what_was_on_the_screen(piagent):
    piagent.append(HANDBOOK, entry("On the screen"))
    terminal = start(piagent, "share")
    terminal.expect_exact(ASKS_TO_SHARE)
    assert "On the screen" in terminal.before
    piagent.append(HANDBOOK, entry("Added while reading"))
    terminal.sendline("y")
    assert finish(terminal) == 0
    (finding,) = piagent.findings(rule="unreviewed-share")
    assert "Added while reading" in finding["message"]


@pytest.mark.parametrize(("keys", "status"), [("\n", 1), ("n\n", 1), ("\x03", 130), ("\x04", 130)])
def test_anything_but_yes_changes_nothing(neglected, keys, status):
    before = neglected.files()
    terminal = start(neglected, "share", "--redact")
    terminal.expect_exact(ASKS_TO_SHARE)
    terminal.send(keys)
    assert finish(terminal) == status
    assert neglected.files() == before and RECORD not in before


def test_share_entry_by_entry(piagent):
    piagent.append(HANDBOOK, entry("For all") + entry("For me"))
    terminal = start(piagent, "share")
    answer(terminal, ASKS_TO_SHARE, "e")
    answer(terminal, ASKS_WHAT_NOW, "")
    answer(terminal, ASKS_WHAT_NOW, "s")
    assert "For me" in answer(terminal, ASKS_WHAT_NOW, "h")
    assert finish(terminal) == 0 and "For me" not in piagent.read(HANDBOOK)
    assert entry("For me") in piagent.read(f"{LOCAL}/held-from-memory.md") and piagent.rules() == {}


def test_review_renews_archives_edits_and_skips(neglected):
    before = neglected.files()
    script = (
        "import pathlib, sys; file = pathlib.Path(sys.argv[1]); "
        "file.write_text(file.read_text().replace('80', '443'))"
    )
    terminal = start(neglected, "review", EDITOR=shlex.join([sys.executable, "-c", script]))
    assert "1 of 4" in answer(terminal, ASKS_WHAT_NOW, "r")
    answer(terminal, "[90d] ", "soon")
    answer(terminal, "[90d] ", "2w")
    screen = answer(terminal, ASKS_WHAT_NOW, "a")
    assert "Old script" in screen and token() not in screen
    answer(terminal, ASKS_WHAT_NOW, "x")
    answer(terminal, ASKS_WHAT_NOW, "e")
    answer(terminal, ASKS_WHAT_NOW, "")
    assert finish(terminal) == 0
    assert "1 renewed, 1 archived, 1 edited, 1 skipped" in terminal.before
    handbook = neglected.read(HANDBOOK)
    assert "Expires: 2026-06-29" in handbook and "Use port 443." in handbook
    assert "Old script" in neglected.read(f"{LOCAL}/archive/MEMORY.md")
    assert set(neglected.rules()) == {"undated-entry", "secret"}
    assert neglected.run("undo").status == 0 and neglected.files() == before


def test_ctrl_c_keeps_what_was_answered_and_what_the_agent_wrote(neglected):
    terminal = start(neglected, "review")
    terminal.expect_exact(ASKS_WHAT_NOW)
    neglected.append(HANDBOOK, entry("Written meanwhile"))
    terminal.sendline("a")
    terminal.expect_exact(ASKS_WHAT_NOW)
    confirmed = neglected.files()
    terminal.sendintr()
    assert finish(terminal) == 130 and neglected.files() == confirmed
    assert "Freeze" not in neglected.read(HANDBOOK) and "meanwhile" in neglected.read(HANDBOOK)


def test_an_edit_that_leaves_a_note_untrue_does_not_verify_it(piagent):
    piagent.write("pay.py", "pass\n")
    piagent.commit("2026-05-01")
    piagent.append(HANDBOOK, entry("Pay", "See `pay.py`, on port 80.", "2026-05-02"))
    piagent.git("rm", "pay.py")
    terminal = start(piagent, "review", EDITOR="sed -i s/80/443/")
    answer(terminal, ASKS_WHAT_NOW, "e")
    assert finish(terminal) == 0 and "443" in piagent.read(HANDBOOK)
    assert piagent.rules() == {"dead-reference": "warning"}


def test_review_shows_the_whole_entry_and_the_diff_goes_back_and_verifies(piagent):
    piagent.write("pay.py", "FEE = 1\n")
    piagent.commit("2026-05-01")
    long = "".join(f"- Step {number}.\n" for number in range(40))
    piagent.append(HANDBOOK, entry("Pay", f"See `pay.py`.\n\n{long}", "2026-05-02"))
    piagent.append(HANDBOOK, entry("Tone", "Be brief."))
    piagent.write("pay.py", f"FEE = 2\nKEY = '{token()}'\n")
    piagent.commit("2026-05-20")
    terminal = start(piagent, "review", "--all")
    assert "Step 39" not in answer(terminal, ASKS_WHAT_NOW, "w")
    assert "Step 39" in answer(terminal, ASKS_WHAT_NOW, "d")
    diff = answer(terminal, ASKS_WHAT_NOW, "?")
    assert "-FEE = 1" in diff and "+FEE = 2" in diff and token() not in diff
    assert "It is true" in answer(terminal, ASKS_WHAT_NOW, "s")
    assert "2 of 2" in answer(terminal, ASKS_WHAT_NOW, "b")
    assert "1 of 2" in answer(terminal, ASKS_WHAT_NOW, "v")
    assert "watching pay.py" in answer(terminal, ASKS_WHAT_NOW, "u")
    assert finish(terminal) == 0 and "1 verified, 1 unsure" in terminal.before
    assert "every entry has a verdict" in piagent.run("review", "--all", "--format=text").stderr


def test_one_answer_for_all_of_a_kind(neglected):
    terminal = start(neglected, "review")
    answer(terminal, ASKS_WHAT_NOW, "s")
    assert "all 2 with `stale-entry`" in answer(terminal, ASKS_WHAT_NOW, "l!")
    answer(terminal, "[90d] ", "1y")
    assert "4 of 4" in answer(terminal, ASKS_WHAT_NOW, "q")
    assert finish(terminal) == 0 and neglected.read(HANDBOOK).count("TTL: 1y") == 2


def test_review_without_a_terminal_says_what_to_use(neglected):
    result = neglected.run("review")
    assert result.status == 2 and "renew" in result.stderr


def test_no_color_is_honoured(neglected):
    for env, is_coloured in (({"NO_COLOR": ""}, True), ({"NO_COLOR": "1"}, False)):
        for command in ("check", "status"):
            terminal = start(neglected, command, **env)
            finish(terminal)
            assert ("\x1b[" in terminal.before) == is_coloured


def test_a_long_history_scan_shows_progress(repo):
    commit = "commit refs/heads/long\ncommitter T <t@example.com> 1 +0000\ndata 0\n"
    commit += "M 644 inline {}\ndata 5\n{:04}\n\n"
    stream = "".join(commit.format(HANDBOOK, number) for number in range(150))
    assert repo.spawn("git", "fast-import", "--quiet", stdin=stream.encode()).status == 0
    terminal = start(repo, "check", "--history")
    assert finish(terminal) == 0 and "Scanning commits" in terminal.before
    assert "Scanning" not in repo.run("check", "--history").output
