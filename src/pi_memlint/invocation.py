"""How this program is started: by a hook or an agent, and by a user who follows its advice."""

import os
import shlex
import sys

NAME = "pi-memlint"


def program() -> str:
    """The absolute path of the `pi-memlint` that is running."""
    started = os.path.abspath(sys.argv[0])
    if os.path.basename(started).startswith(NAME):
        return as_on_disk(started)
    import sysconfig

    return os.path.join(sysconfig.get_path("scripts"), f"{NAME}.exe" if os.name == "nt" else NAME)


def as_on_disk(path: str) -> str:
    """A program's path with the `.exe` that pip's launcher drops from it on Windows."""
    return f"{path}.exe" if not os.path.exists(path) and os.path.exists(f"{path}.exe") else path


def command() -> str:
    """What a user has to type to run it: its name, or its path if their shell would not find it."""
    folders = os.environ.get("PATH", "").split(os.pathsep)
    own = os.path.dirname(program())
    # Pre-commit puts a hook's environment first on the PATH, and our own hooks put ours last.
    if "PRE_COMMIT" in os.environ and os.path.basename(sys.prefix).startswith("py_env"):
        folders = [folder for folder in folders if folder != own]
    elif "GIT_EXEC_PATH" in os.environ and folders[-1] == own:
        folders.pop()
    names = (NAME, f"{NAME}.exe")
    if any(os.access(os.path.join(folder, name), os.X_OK) for folder in folders for name in names):
        return NAME
    return shlex.quote(program().replace(os.sep, "/"))


def followable(advice: str) -> str:
    """Our own words, with each command in them as it has to be typed here."""
    openings = (f"`{NAME} ", f"`{NAME}`")
    if any(opening in advice for opening in openings) and (typed := command()) != NAME:
        for opening in openings:
            advice = advice.replace(opening, opening.replace(NAME, typed))
    return advice
