"""The hooks in `prek.toml`, which prek reads in place of pre-commit's configuration."""

from typing import Any

from pi_memlint.edits.toml_files import edit_toml, read_toml
from pi_memlint.hooks.pre_commit import OUR_IDS, Pin, hook_definition, hooks_in
from pi_memlint.hooks.stages import STAGES
from pi_memlint.repair.draft import Draft

CONFIG = "prek.toml"


def add(draft: Draft, pin: Pin | None) -> str:
    """Draft both hooks into the configuration, and say what was done."""
    text = draft.source(CONFIG).text
    present = {hook.get("id") for _, hook in hooks_in(read_toml(CONFIG, text))}
    hooks = [hook_definition(stage, is_local=not pin) for stage in STAGES]
    missing = [hook for hook in hooks if hook["id"] not in present]
    if not missing:
        return f"{CONFIG} already has both hooks."
    source = {"repo": pin[0], "rev": pin[1]} if pin else {"repo": "local"}

    def append(document: Any) -> None:
        if "repos" in document:
            document["repos"].append(source | {"hooks": missing})
        else:
            document["repos"] = [source | {"hooks": missing}]

    draft.apply(edit_toml(CONFIG, text, append))
    return f"Added the hooks to {CONFIG}."


def remove(draft: Draft) -> list[str]:
    def take_out(document: Any) -> None:
        for repo, hook in list(hooks_in(document)):
            if hook.get("id") in OUR_IDS:
                repo["hooks"].remove(hook)
                if not repo["hooks"]:
                    document["repos"].remove(repo)
        document.setdefault("repos", [])

    text = draft.source(CONFIG).text
    if not any(hook.get("id") in OUR_IDS for _, hook in hooks_in(read_toml(CONFIG, text))):
        return []
    draft.apply(edit_toml(CONFIG, text, take_out))
    return [f"Took pi-memlint out of {CONFIG}."]
