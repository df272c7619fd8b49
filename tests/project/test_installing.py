"""The ways in which users get pi-memlint. Each test installs it, so each needs a package index."""

import os
import re
import shutil
import sys

import pytest
import yaml

from support import HANDBOOK, ROOT, STORE, entry, token

SCRIPTS = "Scripts" if os.name == "nt" else "bin"


@pytest.mark.parametrize("source", ["wheel from sdist", "git URL"])
def test_an_installed_copy_checks_and_explains(upstream, piagent, installer, tmp_path, source):
    requirement = f"git+{upstream.root.as_uri()}"
    if source == "wheel from sdist":
        assert upstream.spawn(sys.executable, "-m", "build", env=installer).status == 0
        requirement = str(next(upstream.root.glob("dist/*.whl")))
    scripts = tmp_path / "venv" / SCRIPTS
    piagent.spawn(sys.executable, "-m", "venv", str(scripts.parent))
    installed = piagent.spawn(
        str(scripts / "pip"), "install", "--no-compile", requirement, env=installer
    )
    assert installed.status == 0, installed.output
    piagent.append(HANDBOOK, entry("Key", f"Push with {token()}."))
    checked = piagent.spawn(str(scripts / "pi-memlint"), "check")
    assert checked.status == 1 and "error[secret]" in checked.stdout
    assert (
        "Why it matters" in piagent.spawn(str(scripts / "pi-memlint"), "explain", "secret").stdout
    )


def test_all_three_hooks_through_pre_commit(upstream, piagent, installer):
    piagent.env |= installer
    hooks = [{"id": name} for name in ("pi-memlint", "pi-memlint-push", "pi-memlint-all")]
    pinned = {
        "repo": upstream.root.as_uri(),
        "rev": upstream.git("rev-parse", "HEAD"),
        "hooks": hooks,
    }
    piagent.write(".pre-commit-config.yaml", yaml.safe_dump({"repos": [pinned]}))
    piagent.spawn("pre-commit", "install", "--hook-type=pre-commit", "--hook-type=pre-push")
    piagent.git("add", "--all")
    piagent.git("commit", "--message", "Adopt")

    piagent.write(".pi/project-context.md", f"# Context\n\nPush with {token()}.\n")
    piagent.git("add", "--all")
    blocked = piagent.spawn("git", "commit", "--message", "Leak")
    assert (
        blocked.status == 1 and "error[secret]" in blocked.output and token() not in blocked.output
    )

    # The command is in pre-commit's own environment alone, and its advice has to say where.
    tools = {os.path.dirname(shutil.which(name)) for name in ("git", "sh")}
    bare = {"PATH": os.pathsep.join(tools)}
    advice = re.search(
        r"`(\S+ fix --unsafe)`", piagent.spawn("git", "commit", "-m", "x", env=bare).output
    )
    assert piagent.spawn("sh", "-c", f"{advice[1]} --diff", env=bare).stdout.count("REDACTED") == 1

    piagent.git("init", "--quiet", "--bare", "../remote.git")
    piagent.git("remote", "add", "origin", "../remote.git")
    piagent.git("stash")
    piagent.git("push", "origin", "main")
    piagent.git("stash", "pop")
    piagent.commit()
    piagent.git("rm", "--quiet", ".pi/project-context.md")
    piagent.git("commit", "--message", "Remove it again")
    refused = piagent.spawn("git", "push", "origin", "main")
    assert refused.status == 1 and "Rotate the credential first" in refused.output

    piagent.write(f"{STORE}/team/freeze.md", entry("Freeze", Expires="2026-06-02"))
    piagent.commit()
    clone = piagent.clone()
    clone.env |= installer
    for stage in ([], ["--hook-stage", "manual", "pi-memlint-all"]):
        result = clone.spawn("pre-commit", "run", "--all-files", *stage)
        assert result.status == 1 and "error[expired-entry]" in result.output


def test_the_readmes_way_through_pre_commit_works_as_written(upstream, piagent, installer):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    script = next(block for block in readme.split("```") if "pre-commit install" in block)
    script = script.removeprefix("sh").replace("/path/to/pi-memlint", str(upstream.root))
    assert piagent.spawn("sh", "-ec", script, env=installer).status == 0
    piagent.append(HANDBOOK, entry("Key", f"Push with {token()}."))
    commit = piagent.spawn("git", "commit", "--message", "Adopt", env=installer)
    assert "error[secret]" in commit.output and "WARNING" not in commit.output


def test_the_example_gives_what_the_readme_shows(plain):
    result = plain.spawn(
        sys.executable, str(ROOT / "docs/example.py"), env={"PI_MEMLINT_TODAY": ""}
    )
    assert result.status == 0
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    shown = readme.partition("```text\n")[2].partition("```")[0].splitlines()
    assert len(shown) > 8
    assert [line for line in shown if line not in result.stdout] == []
