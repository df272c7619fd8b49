"""Builds a small project in a temporary folder, and tries to commit in it.

    python docs/example.py [FOLDER]

With FOLDER the project is built there and kept, to try the other commands on.
"""

import os
import secrets
import string
import subprocess
import sys
import tempfile
from datetime import date
from pathlib import Path


def note(title, body):
    return f"\n### {title}\n\n- Recorded: {date.today()}\n- Category: project\n\n{body}\n"


def main(folder):
    root = Path(folder)
    if root.exists() and any(root.iterdir()):
        sys.exit(f"{folder} is not empty.")
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    # Your own hooks, templates and signing key stay out of it.
    environment["GIT_CONFIG_GLOBAL"] = os.devnull
    git = ("git", "-c", "user.name=Example", "-c", "user.email=example@example.com")

    def run(*command):
        subprocess.run(command, cwd=root, env=environment, check=True, capture_output=True)

    def write(path, text):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        with open(root / path, "a", encoding="utf-8") as file:
            file.write(text)

    write("pay.py", "def charge_card(order): ...\n")
    write(".gitignore", ".pi/memory/\n")
    payments = note("Payments", "Always go through `charge_card()`: it retries.")
    write(".pi/memory/MEMORY.md", f"# Handbook\n\n## Entries\n{payments}")
    run(*git, "init")
    run(sys.executable, "-m", "pi_memlint", "init")
    run(*git, "add", "--all")
    run(*git, "commit", "--message", "Take payments")

    characters = string.ascii_letters + string.digits
    password = "Tq7-" + "".join(secrets.choice(characters) for _ in range(10))
    write(".pi/memory/MEMORY.md", note("Staging", f"测试库的密码是{password}，只在内网用。"))
    (root / "pay.py").write_text("def collect(order): ...\n")
    run(*git, "add", "--all")
    print('$ git commit --message "Rename charge_card"', flush=True)
    commit = (*git, "commit", "--message", "Rename charge_card")
    done = subprocess.run(commit, cwd=root, env=environment, stderr=subprocess.STDOUT)
    # The password has to block this commit.
    return 0 if done.returncode == 1 else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(sys.argv[1] if sys.argv[1:] else scratch))
