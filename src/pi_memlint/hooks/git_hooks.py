"""Plain git hooks, husky's included."""

import os
import shlex
import sysconfig
from collections.abc import Iterator

from pi_memlint import paths
from pi_memlint.git.repository import Repository
from pi_memlint.patterns import pattern
from pi_memlint.repair.draft import Draft
from pi_memlint.state import read_if_present

COMMANDS = {
    "pre-commit": "pi-memlint check --staged",
    "pre-push": 'pi-memlint check --pre-push "$@"',
}

_MARK = "# Added by `pi-memlint init`."
_CHAINED = ".before-pi-memlint"
_SHELL = pattern(r"#!.*\b(?:ba|da|z|k)?sh\b")
# Old husky's first line runs the script a second time, so ours has to come after it.
_OPENING = pattern(r"(?:#!.*\n)?(?:\s*\. .*husky\.sh.*\n)?")
# Git writes the refs of a push to standard input once, and the rest of the hook may want them.
_KEEPING_INPUT = """\
pi_memlint_refs=$(cat)
if [ -n "$pi_memlint_refs" ]; then
    printf '%s\\n' "$pi_memlint_refs" | {command} || exit $?
    exec <<PI_MEMLINT_REFS
$pi_memlint_refs
PI_MEMLINT_REFS
fi
"""


def hooks_folder(repository: Repository) -> str:
    written = paths.to_native(repository.output("rev-parse", "--git-path", "hooks"))
    return os.path.normpath(os.path.join(repository.root, written))


def install(draft: Draft, repository: Repository) -> Iterator[str]:
    """Draft both hooks, and say what was done or has to be done by hand."""
    folder = hooks_folder(repository)
    is_husky = ".husky" in folder.split(os.sep)
    # Husky regenerates `.husky/_`; the user's scripts are one level up.
    folder = os.path.dirname(folder) if is_husky and os.path.basename(folder) == "_" else folder
    scope, _, configured = repository.output("config", "--show-scope", "core.hooksPath").partition(
        "\t"
    )
    is_everyones = scope in ("global", "system") and paths.is_absolute(configured)
    for name, command in COMMANDS.items():
        path = os.path.join(folder, name)
        shown = paths.from_native(path.removeprefix(os.path.join(repository.root, "")))
        existing = read_if_present(path)
        if existing and _calls_us(existing, name):
            yield f"{shown} already runs pi-memlint."
        elif is_everyones or os.path.islink(path) or configured == os.devnull:
            reason = (
                "is a link"
                if os.path.islink(path)
                else "is not this repository's own (core.hooksPath)"
            )
            yield f"Not installed: {shown} {reason}. Add this line to it: {command} || exit $?"
        else:
            # A hook in the git directory is this machine's, and editors run it without our PATH.
            target = paths.from_native(path) if ".git" in shown.split("/") else shown
            call = command if configured else f"{_path_setting()} {command}"
            yield _add(draft, target, shown, existing, _block(name, call), is_husky=is_husky)
    draft.settle()


def _calls_us(script: bytes, name: str) -> bool:
    option = b"--staged" if name == "pre-commit" else b"--pre-push"
    lines = (line for line in script.split(b"\n") if not line.lstrip().startswith(b"#"))
    return any(b"memlint" in line and option in line for line in lines)


def _path_setting() -> str:
    scripts = sysconfig.get_path("scripts")
    return f'PATH="$PATH":{shlex.quote(scripts)}' if os.name != "nt" else ""


def _block(name: str, call: str) -> str:
    body = (
        _KEEPING_INPUT.format(command=call.strip())
        if name == "pre-push"
        else f"{call.strip()} || exit $?\n"
    )
    return f"{_MARK}\n{body}"


def _add(
    draft: Draft, path: str, shown: str, existing: bytes | None, block: str, *, is_husky: bool
) -> str:
    if existing is None:
        draft.put(path, paths.to_bytes(f"#!/bin/sh\n{block}"), 0o755)
        return f"Created {shown}."
    script = paths.from_bytes(existing)
    is_shell = _SHELL.match(script) or not (script.startswith("#!") or "\0" in script)
    if is_shell and (is_husky or os.access(draft.native(path), os.X_OK)):
        # Ours goes first: the script may end in `exit` or `exec`.
        script = f"{script}\n" if script and "\n" not in script else script
        opening = _OPENING.match(script)
        at = opening.end() if opening else 0
        draft.put(path, paths.to_bytes(f"{script[:at]}{block}\n{script[at:]}"))
        return f"Added pi-memlint to {shown}, before what it already runs."
    draft.put(path + _CHAINED, existing, draft.mode_of(path))
    call = f'[ ! -x "$0{_CHAINED}" ] || exec "$0{_CHAINED}" "$@"\n'
    draft.put(path, paths.to_bytes(f"#!/bin/sh\n{block}\n{call}"), 0o755)
    return (
        f"Created {shown}. The hook that was there is now {shown}{_CHAINED}, and is called from it."
    )
