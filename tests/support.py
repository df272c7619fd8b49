"""Real git repositories, and pi-memlint run in them."""

import io
import json
import os
import random
import shutil
import string
import subprocess
import sys
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest

from pi_memlint.cli.main import main

ROOT = Path(__file__).resolve().parent.parent
TODAY = "2026-06-15"
STORE = ".pi/memory"
HANDBOOK = f"{STORE}/MEMORY.md"
SUMMARY = f"{STORE}/memory_summary.md"
LOCAL = f"{STORE}/local"
PROFILE = ".pi/piagent-profile.json"
CONTEXT_INDEX = ".pi/context-index.json"
IGNORE = ".pi/.gitignore"
CONFIG = ".pi-memlint.toml"
RECORD = ".pi-memlint.shared"
PRIVATE_NAMES = (
    "MEMORY.md",
    "memory_summary.md",
    "local/",
    "state.sqlite",
    "raw_memories.md",
    "rollout_summaries/",
    "extensions/ad_hoc/",
    ".git/",
)


def token(seed=1):
    """Shaped like a GitHub token, and built here so that none is committed."""
    body = random.Random(seed).choices(string.ascii_letters + string.digits, k=36)
    return "".join(["gh", "p_", *body])


def sentence(seed):
    """Harmless words that no other seed repeats."""
    rng = random.Random(str(seed))
    words = (
        "".join(rng.choice("bdfglmnrst") + rng.choice("aeiou") for _ in range(3)) for _ in range(7)
    )
    return " ".join(words).capitalize() + "."


def entry(title, body=None, recorded="2026-06-01", **fields):
    """A note as piagent appends it to the handbook."""
    listed = {"Recorded": recorded and f"{recorded}T09:30:00.000Z", "Category": "lesson"}
    listed |= {"Source": "explicit-user-request", **fields}
    lines = "".join(
        f"- {key.replace('_', '-')}: {value}\n" for key, value in listed.items() if value
    )
    return f"\n### {title}\n\n{lines}\n{body or sentence(title)}\n"


def needs(program):
    """Skips the test where an outside program is missing."""
    if shutil.which(program) is None:
        pytest.skip(f"{program} is not installed")


class Result(NamedTuple):
    status: int
    stdout: str
    stderr: str

    @property
    def output(self):
        return self.stdout + self.stderr


class Project:
    """A folder with a home of its own, so that nothing of the developer's git setup leaks in."""

    def __init__(self, root, home):
        self.root, self.home = Path(root), Path(home)
        for folder in (self.root, self.home):
            folder.mkdir(parents=True, exist_ok=True)
        foreign = (
            "CLAUDE_",
            "GIT_",
            "GITHUB_",
            "PRE_COMMIT",
            "PI_",
            "XDG_",
            "FORCE_COLOR",
            "LOCALAPP",
            "COLUMNS",
        )
        self.env = {key: value for key, value in os.environ.items() if not key.startswith(foreign)}
        self.env |= {
            "HOME": str(self.home),
            "USERPROFILE": str(self.home),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "PI_MEMLINT_TODAY": TODAY,
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        for role in ("AUTHOR", "COMMITTER"):
            self.env |= {f"GIT_{role}_NAME": "Tests", f"GIT_{role}_EMAIL": "tests@example.com"}

    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def append(self, path, text):
        with open(self.root / path, "ab") as file:
            file.write(text.encode())

    def line_of(self, path, needle):
        text = self.read(path)
        return text.count("\n", 0, text.index(needle)) + 1

    def files(self):
        """The bytes of every file outside the git directory."""
        found = {path.relative_to(self.root).as_posix(): path for path in self.root.rglob("*")}
        return {
            name: path.read_bytes()
            for name, path in found.items()
            if path.is_file() and not name.startswith(".git/")
        }

    def spawn(self, *command, cwd=".", env=None, stdin=b""):
        done = subprocess.run(
            command,
            cwd=self.root / cwd,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            timeout=600,
        )
        return Result(
            done.returncode,
            done.stdout.decode(errors="replace"),
            done.stderr.decode(errors="replace"),
        )

    def git(self, *arguments, env=None):
        result = self.spawn("git", "-c", "core.quotePath=false", *arguments, env=env)
        assert result.status == 0, result.output
        return result.stdout.strip()

    def init(self, *options):
        self.git("init", "--quiet", "--initial-branch=main", *options)
        return self

    def commit(self, day="2026-06-01"):
        """Commit everything that is not ignored, past any hook."""
        when = {f"GIT_{role}_DATE": f"{day}T10:00:00Z" for role in ("AUTHOR", "COMMITTER")}
        self.git("add", "--all")
        self.git("commit", "--quiet", "--no-verify", "--allow-empty", "--message", day, env=when)
        return self.git("rev-parse", "HEAD")

    def clone(self, *options, name="clone"):
        other = Project(self.root.parent / name, self.home)
        other.git("clone", "--quiet", *options, self.root.as_uri(), ".")
        return other

    def set_up_piagent(self, folder="."):
        profile = {
            "schemaVersion": 1,
            "extends": "python",
            "projectId": "shop",
            "displayName": "Shop",
        }
        self.write(f"{folder}/{PROFILE}", json.dumps(profile, indent=2) + "\n")
        self.write(f"{folder}/{IGNORE}", "".join(f"memory/{name}\n" for name in PRIVATE_NAMES))
        self.write(
            f"{folder}/{HANDBOOK}", "# Handbook\n\nWhat the team has learned.\n\n## Entries\n"
        )
        self.write(f"{folder}/{SUMMARY}", "v1\n\n# Summary\n\nA small web shop.\n")
        return self

    def run(self, *arguments, cwd=".", env=None, stdin=b""):
        """The command in this process, for speed. `spawn("pi-memlint")` is the real thing."""
        stdout, stderr = io.StringIO(), io.StringIO()
        with (
            chdir(self.root / cwd),
            _process_state(self.env | (env or {}), stdin),
            redirect_stdout(stdout),
            redirect_stderr(stderr),
        ):
            status = main(arguments)
        assert "internal error" not in stderr.getvalue(), stderr.getvalue()
        return Result(status, stdout.getvalue(), stderr.getvalue())

    @contextmanager
    def entered(self):
        """Makes this process look like one that was started in the project."""
        with chdir(self.root), _process_state(self.env, b""):
            yield

    def findings(self, *arguments, rule=None, **options):
        result = self.run("check", "--format", "json", *arguments, **options)
        assert result.status in (0, 1), result.output
        return [f for f in json.loads(result.stdout)["findings"] if rule in (None, f["rule"])]

    def rules(self, *arguments, **options):
        """The severity of each rule that fires; its worst, where it has several."""
        found = self.findings(*arguments, **options)
        found.sort(key=lambda finding: ("info", "warning", "error").index(finding["severity"]))
        return {finding["rule"]: finding["severity"] for finding in found}


@contextmanager
def _process_state(environment, stdin):
    saved, saved_stdin = dict(os.environ), sys.stdin
    os.environ.clear()
    os.environ.update(environment)
    sys.stdin = io.TextIOWrapper(io.BytesIO(stdin))
    try:
        yield
    finally:
        sys.stdin = saved_stdin
        os.environ.clear()
        os.environ.update(saved)
