"""Adds our hooks to `.pre-commit-config.yaml` as text, so that its comments and layout stay."""

import json
from typing import Any

import yaml

from pi_memlint.errors import UserError
from pi_memlint.model import Edit
from pi_memlint.text import line_end

CONFIG = ".pre-commit-config.yaml"

_HOOKS = {
    "pi-memlint": ("pi-memlint", "--staged", "pre-commit"),
    "pi-memlint-push": ("pi-memlint (push)", "--pre-push", "pre-push"),
}
_NEW_FILE = "default_install_hook_types: [pre-commit, pre-push]\n"

Pin = tuple[str, str]
"""A repository's URL and revision."""


def add_hooks(text: str, pin: Pin | None) -> Edit | None:
    """The edit that adds our hooks to the configuration, or None if both are there."""
    root = _compose(text)
    repos = _value(root, "repos")
    owners = {
        _scalar(hook, "id"): repo
        for repo in _items(repos)
        for hook in _items(_value(repo, "hooks"))
    }
    missing = [hook for hook in _HOOKS if hook not in owners]
    if not missing:
        return None
    if owner := next((owners[hook] for hook in _HOOKS if hook in owners), None):
        hook = _hook(missing[0], is_local=_scalar(owner, "repo") == "local")
        edit = _append(text, _value(owner, "hooks"), hook)
    else:
        source = {"repo": pin[0], "rev": pin[1]} if pin else {"repo": "local"}
        repo = source | {"hooks": [_hook(hook, is_local=not pin) for hook in missing]}
        edit = _append(text, repos, repo) if repos else _start(text, root, repo)
    # The result has to parse too. The writer ends an unfinished last line, so this does.
    start, end = edit.span
    _compose(
        f"{text}\n{edit.text}" if start == len(text) else text[:start] + edit.text + text[end:]
    )
    return edit


def _hook(hook: str, *, is_local: bool) -> dict[str, Any]:
    if not is_local:
        return {"id": hook}
    name, option, stage = _HOOKS[hook]
    return {
        "id": hook,
        "name": name,
        "entry": f"pi-memlint check {option}",
        "language": "system",
        "stages": [stage],
        "always_run": True,
        "pass_filenames": False,
        "require_serial": True,
        "verbose": True,
    }


def _compose(text: str) -> Any:
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise UserError(
            f"{CONFIG} is not valid YAML{f' near line {mark.line + 1}' if mark else ''}."
        ) from None
    if root is not None and not isinstance(root, yaml.MappingNode):
        raise UserError(f"{CONFIG} should be a mapping with a `repos` list.")
    return root


def _value(node: Any, key: str) -> Any:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return next((value for name, value in pairs if name.value == key), None)


def _scalar(node: Any, key: str) -> str:
    value = _value(node, key)
    return value.value if isinstance(value, yaml.ScalarNode) else ""


def _items(node: Any) -> list[Any]:
    return node.value if isinstance(node, yaml.SequenceNode) else []


def _start(text: str, root: Any, repo: dict[str, Any]) -> Edit:
    opening = _NEW_FILE if root is None else ""
    return Edit(CONFIG, (len(text), len(text)), f"{opening}repos:\n{_block(repo, 2)}\n")


def _append(text: str, sequence: Any, item: dict[str, Any]) -> Edit:
    start, end = sequence.start_mark.index, sequence.end_mark.index
    if not _items(sequence):
        if sequence.value and sequence.tag != "tag:yaml.org,2002:null":
            raise UserError(f"`repos` in {CONFIG} should be a list.")
        stop = line_end(text, end)
        return Edit(
            CONFIG, (len(text[:start].rstrip(" ")), stop), f"{text[end:stop]}\n{_block(item, 2)}"
        )
    if sequence.flow_style:
        last = sequence.value[-1].end_mark.index
        return Edit(CONFIG, (last, last), f", {json.dumps(item)}")
    first = sequence.value[0].start_mark
    dash = text.rindex("-", 0, first.index)
    indent = dash - text.rfind("\n", 0, dash) - 1
    stop = line_end(text, _last_character(text, sequence))
    return Edit(CONFIG, (stop, stop), "\n" + _block(item, indent, max(2, first.column - indent)))


def _last_character(text: str, sequence: Any) -> int:
    """Where a block list's text ends.

    Its end mark lies past the blank lines and comments after it.
    """
    lines = text[: sequence.end_mark.index].split("\n")
    while not lines[-1].strip() or lines[-1].startswith("#"):
        lines.pop()
    return len("\n".join(lines)) - 1


def _block(item: dict[str, Any], indent: int, step: int = 2) -> str:
    """One item of a block list, whose keys stand `step` columns after its dash."""
    lines: list[str] = []
    for key, value in item.items():
        lead = " " * indent + ("" if lines else "-").ljust(step)
        if key == "hooks":
            nested = indent + step + (2 if indent else 0)
            lines += [f"{lead}hooks:", *(_block(hook, nested, step) for hook in value)]
        else:
            lines.append(f"{lead}{key}: {_written(value)}")
    return "\n".join(lines)


def _written(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(value)}]"
    return yaml.safe_dump(value, width=4096, allow_unicode=True).partition("\n")[0]
