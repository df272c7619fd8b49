import shlex
import sys

import pytest

from pi_memlint import __version__
from pi_memlint.cli.dispatch import COMMANDS
from support import HANDBOOK, LOCAL, ROOT, entry, token

WATCHING_THE_NETWORK = """
import shlex, sys
from pi_memlint.cli.main import main

calls = []
watched = ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto")
sys.addaudithook(lambda event, _: calls.append(event) if event in watched else None)
statuses = [main(shlex.split(command)) for command in sys.argv[1:]]
print("RESULT", calls, statuses.count(2))
"""


def test_version(plain):
    assert plain.spawn("pi-memlint", "--version").stdout == f"pi-memlint {__version__}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_examples_and_a_place_in_the_manual(plain, command):
    result = plain.run(command, "--help")
    assert (
        result.status == 0 and f"  pi-memlint {command}" in result.stdout.partition("examples:")[2]
    )
    assert command in plain.run("--help").stdout
    assert f"`{command}" in (ROOT / "docs/reference/commands.md").read_text(encoding="utf-8")


def test_a_misspelt_command_gets_the_nearest(plain):
    result = plain.run("chekc")
    assert result.status == 2 and "`check`" in result.stderr


def test_a_secret_in_an_argument_is_not_echoed(repo):
    result = repo.run("check", "--ref", token())
    assert result.status == 2 and token() not in result.output


def test_no_command_opens_a_network_connection(piagent):
    piagent.append(HANDBOOK, entry("Key", f"Push with {token()}. <!-- pragma: x -->") + entry("B"))
    piagent.write(f"{LOCAL}/more.md", entry("More"))
    commands = [
        *("check --no-cache", "check --staged", "check --history", "check --ref HEAD", "status"),
        f"verify {HANDBOOK}:7 --unsure",
        *("baseline", "undo", f"renew {HANDBOOK}:7", f"archive {HANDBOOK}:7", f"split {HANDBOOK}"),
        *(
            "share --yes",
            "unshare",
            "fix --unsafe",
            "init",
            "rules",
            "explain secret",
            "schema",
            "review",
            "restore",
            "brief",
            "guard pi",
            f"join {HANDBOOK} {HANDBOOK} {HANDBOOK} 7 MEMORY.md",
            f"merge {LOCAL}/more.md --into {HANDBOOK}",
        ),
    ]
    assert {shlex.split(command)[0] for command in commands} == set(COMMANDS)
    result = piagent.spawn(sys.executable, "-c", WATCHING_THE_NETWORK, *commands)
    # Only `review` cannot run, for want of a terminal.
    assert result.stdout.endswith("RESULT [] 1\n"), result.output


@pytest.mark.parametrize("command", ["check", "fix --diff"])
def test_a_closed_pipe_keeps_the_exit_status(piagent, command):
    piagent.write(".pi-memlint.toml", 'stores = ["absent"]\n')
    piagent.append(HANDBOOK, entry("Key", token()))
    script = f"set -o pipefail; pi-memlint {command} 2>&1 | true"
    assert piagent.spawn("bash", "-c", script).status == 1


def test_many_drafts_need_few_descriptors(repo):
    repo.write(".gitignore", ".claude/\n")
    for number in range(40):
        repo.write(f".claude/memory/{number}.md", entry(str(number)))
    result = repo.spawn("bash", "-c", "ulimit -n 32; pi-memlint share --yes .claude/memory")
    assert result.status == 0, result.output


def test_a_broken_library_gives_one_message_and_no_traceback(piagent):
    piagent.write("broken/detect_secrets.py", "raise ImportError")
    result = piagent.spawn("pi-memlint", "--no-cache", env={"PYTHONPATH": "broken"})
    assert result.status == 2 and "reinstall" in result.stderr and "Traceback" not in result.stderr
