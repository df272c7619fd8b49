"""Which paths hold an agent's standing orders: instruction files, rules and skills."""

import re

from pi_memlint import paths
from pi_memlint.patterns import pattern

FILES = (
    *("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", "QWEN.md"),
    *(".cursorrules", ".clinerules"),
)
"""These count in any folder. `.clinerules` may be a folder of rules too."""
IN_AGENT_FOLDERS = {
    ".pi": ("SYSTEM.md", "APPEND_SYSTEM.md", "skills"),
    ".agents": ("skills",),
    ".claude": ("rules", "skills"),
    ".codex": ("skills",),
    ".cursor": ("rules",),
    ".github": ("copilot-instructions.md", "instructions"),
    ".kiro": ("steering",),
}
"""The files, and the folders of Markdown, that count inside an agent's folder."""
SIGNS = (*FILES, *IN_AGENT_FOLDERS)
"""One of these names is in the path of every instruction file."""

ROOTS = (*FILES, *(f"{at}/{name}" for at, names in IN_AGENT_FOLDERS.items() for name in names))
_ROOT = pattern(rf"(?:^|/)(?:{'|'.join(map(re.escape, ROOTS))})(?=/|$)")
_DEPENDENCY = pattern(r"(?:^|/)(?:node_modules|site-packages|\.venv|\.git|\.pi/(?:npm|git))/")
_USUAL_NAMES = ("AGENTS.md", "CLAUDE.md")


def root_of(path: str) -> str | None:
    """The instruction file, or the folder of rules or skills, that a path is or lies in."""
    found = _ROOT.search(path)
    return path[: found.end()] if found and not _DEPENDENCY.search(path) else None


def roots_in(folder: str) -> list[str]:
    """Where instructions may be inside a folder, if it is an agent's."""
    names = IN_AGENT_FOLDERS.get(paths.name_of(folder))
    return [f"{folder}/{name}" for name in (*names, *FILES)] if names else []


def is_instruction_file(path: str) -> bool:
    root = root_of(path)
    if root is None or path == root:
        return root is not None and "." in paths.name_of(root)
    return is_prose(path)


def is_prose(path: str) -> bool:
    """Whether a file in a folder of rules or skills is text for the agent, and no script."""
    return paths.is_markdown(path) or path.endswith(".mdc")


def is_skill(path: str) -> bool:
    return (root_of(path) or "").endswith("/skills")


def former_places(root: str) -> list[str]:
    """Where the text at a root may have stood before: teams move it to the name of the day."""
    beside = [paths.join(paths.parent(root), name) for name in _USUAL_NAMES]
    return [*beside, *ROOTS] if paths.name_of(root) in FILES else list(ROOTS)
