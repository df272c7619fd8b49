"""Puts our lines into a hook script, and takes them out again. The rest of it stays as it is."""

import os
import re

from pi_memlint import paths
from pi_memlint.hooks.stages import Stage
from pi_memlint.patterns import pattern
from pi_memlint.repair.draft import Draft
from pi_memlint.state import read_if_present

_MARK = "# Added by `pi-memlint init`."
_CHAINED = ".before-pi-memlint"
_CALL_CHAINED = f'[ ! -x "$0{_CHAINED}" ] || exec "$0{_CHAINED}" "$@"\n'
_SHEBANG = "#!/bin/sh\n"
_SHELL = pattern(r"#!.*\b(?:ba|da|z|k)?sh\b")
# Old husky's first line runs the script a second time, so ours has to come after it.
_OPENING = pattern(r"(?:#!.*\n)?(?:\s*\. .*husky\.sh.*\n)?")
_OURS = pattern(rf"{re.escape(_MARK)}\r?\n(?:pi_memlint_refs=(?s:.*?)\nfi|.*)\r?\n(?:\r?\n)?")
# Git writes the refs of a push to standard input once, and the rest of the hook may want them.
_KEEPING_INPUT = """\
pi_memlint_refs=$(cat)
if [ -n "$pi_memlint_refs" ]; then
    printf '%s\\n' "$pi_memlint_refs" | {command} "$@" || exit $?
    exec <<PI_MEMLINT_REFS
$pi_memlint_refs
PI_MEMLINT_REFS
fi
"""


def read_script(path: str) -> str:
    return paths.from_bytes(read_if_present(path) or b"")


def add_to_script(draft: Draft, path: str, stage: Stage, *, is_sourced: bool = False) -> str:
    """Draft the script at an absolute path, and say what was done.

    A script that `is_sourced` by its manager runs whether or not it is executable.
    """
    target, shown = _names(draft, path)
    script, block = read_script(path), _block(stage)
    runs = is_sourced or os.access(path, os.X_OK)
    if os.path.islink(path):
        is_called = stage.is_called_in(script)
        return (
            f"{shown} already runs pi-memlint." if is_called else by_hand(shown, "is a link", stage)
        )
    if runs and stage.is_called_in(script) and (block in script or _MARK not in script):
        return f"{shown} already runs pi-memlint."
    script = _OURS.sub("", script)
    if script.strip() in ("", _SHEBANG.strip()):
        draft.put(target, paths.to_bytes(f"{_SHEBANG}{block}"), 0o755)
        return f"Created {shown}."
    if runs and (_SHELL.match(script) or not (script.startswith("#!") or "\0" in script)):
        # Ours goes first: the script may end in `exit` or `exec`.
        script = script if "\n" in script else f"{script}\n"
        at = opening.end() if (opening := _OPENING.match(script)) else 0
        draft.put(target, paths.to_bytes(f"{script[:at]}{block}\n{script[at:]}"))
        return f"Added pi-memlint to {shown}, before what it already runs."
    if script != _SHEBANG + _CALL_CHAINED:
        draft.put(target + _CHAINED, paths.to_bytes(script), draft.mode_of(target))
    draft.put(target, paths.to_bytes(f"{_SHEBANG}{block}\n{_CALL_CHAINED}"), 0o755)
    return f"Created {shown}. It calls the hook that was there, now {shown}{_CHAINED}."


def remove_from_script(draft: Draft, path: str, stage: Stage) -> list[str]:
    """Draft the script as it was before `add_to_script`, and say what was done."""
    target, shown = _names(draft, path)
    script = read_script(path)
    if _MARK not in script or os.path.islink(path):
        is_called = stage.is_called_in(script)
        return (
            [f"{shown} calls pi-memlint in a line that `init` did not write."] if is_called else []
        )
    rest = _OURS.sub("", script)
    if rest == _SHEBANG + _CALL_CHAINED:
        draft.put(target, read_if_present(path + _CHAINED), draft.mode_of(target + _CHAINED))
        draft.put(target + _CHAINED, None)
    else:
        draft.put(target, None if rest == _SHEBANG else paths.to_bytes(rest))
    return [f"Took pi-memlint out of {shown}."]


def give_way_to_legacy(draft: Draft, path: str) -> str:
    """Draft a manager's script away, and the one that it had set aside back in its place."""
    target, shown = _names(draft, path)
    legacy = f"{target}.legacy"
    earlier = draft.files.get(legacy, read_if_present(f"{path}.legacy"))
    draft.put(target, earlier, draft.mode_of(legacy) if earlier else None)
    draft.put(legacy, None)
    return f"Took prek out of {shown}, since it has no hook left and would fail."


def by_hand(shown: str, reason: str, stage: Stage) -> str:
    arguments = ' "$@"' if stage.name == "pre-push" else ""
    line = f"{stage.command}{arguments} || exit $?"
    return f"Not installed: {shown} {reason}. Add this line to it: {line}"


def _block(stage: Stage) -> str:
    if stage.name == "pre-push":
        return f"{_MARK}\n{_KEEPING_INPUT.format(command=stage.command)}"
    return f"{_MARK}\n{stage.command} || exit $?\n"


def _names(draft: Draft, path: str) -> tuple[str, str]:
    """The script's name in a draft, which is absolute inside the git directory, and in messages."""
    shown = paths.from_native(path.removeprefix(os.path.join(draft.base.view.root, "")))
    return paths.from_native(path) if ".git" in shown.split("/") else shown, shown
