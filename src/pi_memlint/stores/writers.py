"""The programs that write memory, one row each: where they keep it, and by which conventions."""

import os
import re
from contextlib import suppress
from typing import Literal, NamedTuple

from pi_memlint.paths import nfc

Unit = Literal["line", "character"]
Effect = Literal["cuts-end", "cuts-middle", "caps", "advice", "field-guide", "configured"]


class Limit(NamedTuple):
    """How much of a file its agent loads, and what becomes of the rest."""

    amount: int
    unit: Unit
    effect: Effect


class MemoryWriter(NamedTuple):
    """A program that keeps memory: where, and by which conventions."""

    root: str
    """Its folder or file, from the project's folder. A `*` makes one store of each match."""
    is_another_agents: bool = True
    """Whether it is another agent's, and so not held to Pi's conventions."""
    in_git: Literal["after a review", "as it is", "never"] = "after a review"
    signs: tuple[str, ...] = ()
    """Files of which one must be there, where the root's name alone proves nothing.

    Inside a folder, their case and hyphens do not matter.
    """
    elsewhere: tuple[str, ...] = ()
    """Files of the store that lie outside its root."""
    folder: str = ""
    """Where `local/` and new files go, if the root is a single file."""
    has_topic_names: bool = False
    """Whether the topic writer reads this folder, so that names in it matter."""
    loads: tuple[Limit, ...] = ()
    """How much of `MEMORY.md` is loaded, where the file's own shape does not tell."""
    each_file: tuple[Limit, ...] = ()
    """Limits on every file at its top."""
    is_named_for_a_project: bool = False
    """Whether it lies in the home folder, in a folder named after the project that it is about."""


FIRST_PAGE = (Limit(200, "line", "cuts-end"), Limit(25_000, "character", "cuts-end"))
PI_HOME = ".pi/agent"
PIAGENT_HOME = ".piagent/agent"
PI = MemoryWriter(".pi/memory", is_another_agents=False, has_topic_names=True)
"""Piagent's profile can move this store's handbook, summary and local folder."""
PI_GLOBAL = PI._replace(root=f"{PI_HOME}/memory", elsewhere=(f"{PI_HOME}/MEMORY.md",))
CONFIGURED = MemoryWriter("", is_another_agents=False)
"""Stands for whoever writes a store that only the configuration names."""
PROFILE = ".pi/piagent-profile.json"
CLAUDE_FOLDER = ".claude"
CLAUDE_HOME = MemoryWriter(
    f"{CLAUDE_FOLDER}/projects/*/memory", loads=FIRST_PAGE, is_named_for_a_project=True
)

HOME_MEMORY = MemoryWriter("", in_git="never", loads=FIRST_PAGE)
"""Claude Code's memory in the home folder, as its project sees it."""
LONGEST_SLUG = 200
SERENA = MemoryWriter(".serena/memories", in_git="as it is")
SERENA_GLOBAL = MemoryWriter(f"{SERENA.root}/global")

_BESIDE_PI_GLOBAL = (
    MemoryWriter(f"{PI_HOME}/pi-hermes-memory", each_file=(Limit(10_000, "character", "caps"),)),
    MemoryWriter(f"{PI_HOME}/*-memory"),
)
_MEMORY_BANKS = (
    MemoryWriter(
        root, in_git="as it is", signs=(f"{root}/activeContext.md", f"{root}/projectbrief.md")
    )
    for root in ("memory-bank", ".memory-bank", "cline_docs")
)

WRITERS = (
    PI,
    MemoryWriter(".pi/memory.md", is_another_agents=False, folder=PI.root),
    MemoryWriter(".pi/MEMORY.md", is_another_agents=False, folder=PI.root),
    PI_GLOBAL,
    *_BESIDE_PI_GLOBAL,
    MemoryWriter(".pi/*-memory"),
    MemoryWriter(".claude/memory", loads=FIRST_PAGE),
    MemoryWriter(".claude/agent-memory/*", loads=FIRST_PAGE),
    MemoryWriter(".claude/agent-memory-local/*", in_git="never", loads=FIRST_PAGE),
    SERENA,
    *_MEMORY_BANKS,
    MemoryWriter(".kilocode/rules/memory-bank", in_git="as it is"),
    MemoryWriter(".kilo/rules/memory-bank", in_git="as it is"),
    MemoryWriter(".agents/memory", in_git="as it is"),
    MemoryWriter(".codex/memory", in_git="as it is"),
    MemoryWriter(".cursor/memory", in_git="as it is"),
    MemoryWriter(".gemini/memory", in_git="as it is"),
    # OpenClaw.
    MemoryWriter(
        "memory",
        in_git="as it is",
        signs=("SOUL.md",),
        elsewhere=("MEMORY.md", "USER.md", "DREAMS.md"),
        loads=(Limit(20_000, "character", "cuts-middle"),),
    ),
)
HOME_WRITERS = (
    PI_GLOBAL,
    *_BESIDE_PI_GLOBAL,
    PI._replace(root=f"{PIAGENT_HOME}/memory", elsewhere=(f"{PIAGENT_HOME}/MEMORY.md",)),
    *(w._replace(root=w.root.replace(PI_HOME, PIAGENT_HOME)) for w in _BESIDE_PI_GLOBAL),
    CLAUDE_HOME,
    MemoryWriter(f"{CLAUDE_FOLDER}/agent-memory/*", loads=FIRST_PAGE),
    MemoryWriter(".codex/memories"),
    SERENA_GLOBAL,
    MemoryWriter(".qwen/memories"),
)
PI_INSTRUCTIONS = ("AGENTS.md", "AGENTS.override.md", "CLAUDE.md")
"""What Pi loads from its own folder."""
HOME_INSTRUCTIONS = (
    *(f"{folder}/{name}" for folder in (PI_HOME, PIAGENT_HOME) for name in PI_INSTRUCTIONS),
    f"{CLAUDE_FOLDER}/CLAUDE.md",
    f"{CLAUDE_FOLDER}/rules",
    ".codex/AGENTS.md",
    ".gemini/GEMINI.md",
)
CLAUDE_OWN = tuple(
    f"{CLAUDE_FOLDER}/{name}"
    for name in ("projects/*/memory", "agent-memory", "CLAUDE.md", "rules")
)
"""All that Claude Code is told from its own folder. The `*` is the project's name."""
HOME_VARIABLES = {
    PI_HOME: "PI_CODING_AGENT_DIR",
    PIAGENT_HOME: "PIAGENT_AGENT_DIR",
    CLAUDE_FOLDER: "CLAUDE_CONFIG_DIR",
    ".codex": "CODEX_HOME",
}
"""The variables of the environment that move an agent's folder out of the home folder."""

MARKERS = tuple(dict.fromkeys((w.signs or (w.root,))[0].partition("/")[0] for w in WRITERS))
"""The names that make a project of the folder that they are in."""


def slug_of(folder: str) -> str:
    """Claude Code's name for a folder. To JavaScript, an emoji is two characters."""
    return re.sub(r"[^A-Za-z0-9]", lambda sign: "--" if sign[0] > "\uffff" else "-", nfc(folder))


def folder_of(slug: str) -> str | None:
    """The folder that has this slug, if it still exists."""
    has_drive = os.name == "nt" and slug[1:3] == "--"
    return _below(f"{slug[0]}:\\" if has_drive else "/", slug)


def _below(folder: str, slug: str) -> str | None:
    with suppress(OSError):
        for path in (os.path.join(folder, name) for name in sorted(os.listdir(folder))):
            leads_there = f"{slug}-".startswith(f"{slug_of(path)}-") and os.path.isdir(path)
            if leads_there and (found := path if slug_of(path) == slug else _below(path, slug)):
                return found
    return None
