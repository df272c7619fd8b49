"""Builds a small project with typical faults in a temporary folder, and checks it.

    python docs/example.py [FOLDER]

With FOLDER the project is built there and kept, to try the other commands on.
"""

import json
import os
import secrets
import string
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

IGNORED = ("MEMORY.md", "memory_summary.md", "state.sqlite", "raw_memories.md")
IGNORED_FOLDERS = ("rollout_summaries/", "extensions/ad_hoc/", ".git/")


def note(title, days_ago, body, *fields):
    recorded = date.today() - timedelta(days=days_ago)
    listed = "".join(
        f"- {field}\n" for field in (f"Recorded: {recorded}", "Category: project", *fields)
    )
    return f"\n### {title}\n\n{listed}\n{body}\n"


def build(root):
    password = "Tq7-" + "".join(
        secrets.choice(string.ascii_letters + string.digits) for _ in range(10)
    )
    profile = {"schemaVersion": 1, "extends": "python", "projectId": "shop", "displayName": "Shop"}
    files = {
        ".pi/piagent-profile.json": json.dumps(profile, indent=2) + "\n",
        # The rule for `local/` is left out on purpose.
        ".pi/.gitignore": "".join(f"memory/{name}\n" for name in (*IGNORED, *IGNORED_FOLDERS)),
        ".pi/memory/MEMORY.md": "# Handbook\n\n## Entries\n"
        + note("Use uv for installs", 3, "Plain pip ignores the lock file.")
        + note("Staging database", 10, f"测试库的密码是{password}，只在内网用。")
        + note("Release freeze", 45, "Merge nothing into main.", "TTL: 2w"),
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    subprocess.run(["git", "init", "--quiet"], cwd=root, env=environment, check=True)
    return environment


def main(folder):
    root = Path(folder)
    if root.exists() and any(root.iterdir()):
        sys.exit(f"{folder} is not empty.")
    environment = build(root)
    checked = subprocess.run([sys.executable, "-m", "pi_memlint"], cwd=root, env=environment)
    # Findings are what this example is for, so only a failure to run is one of ours.
    return 0 if checked.returncode == 1 else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(sys.argv[1] if sys.argv[1:] else scratch))
