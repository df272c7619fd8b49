"""Imports run one way, and the hook imports nothing heavy."""

import ast
import sys
from graphlib import TopologicalSorter

from support import HANDBOOK, ROOT, entry

PACKAGE = ROOT / "src/pi_memlint"
# From the bottom up. A part may import its own modules, and those of the rows before it.
LAYERS = [
    "__init__ errors model paths patterns",
    "text",
    "catalog decoding state timing",
    "cache hazards markdown schemas secrets",
    "analysis",
    "redaction",
    "git",
    "views",
    "config",
    "stores",
    "memory",
    "edits history records",
    "checks location",
    "engine report",
    "linter",
    "repair",
    "hooks",
    "cli",
    "__main__",
]
LAYER_OF = {part: row for row, parts in enumerate(LAYERS) for part in parts.split()}
HEAVY = {
    "pydantic",
    "git",
    "detect_secrets",
    "rich",
    "pyromark",
    "re2",
    "yaml",
    "dataclasses",
    "pathlib",
    "argparse",
}


def modules():
    files = {
        ".".join(path.relative_to(PACKAGE).with_suffix("").parts): path
        for path in PACKAGE.rglob("*.py")
    }
    return {name.removesuffix(".__init__"): path for name, path in files.items()}


def imports_of(path, known):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("pi_memlint"):
            source = node.module.removeprefix("pi_memlint").lstrip(".")
            for alias in node.names:
                inner = f"{source}.{alias.name}".lstrip(".")
                yield inner if inner in known else source or "__init__"


def test_imports_run_one_way():
    known = modules()
    graph = {name: set(imports_of(path, known)) for name, path in known.items()}
    for name, imported in graph.items():
        part = name.partition(".")[0]
        for other in {module.partition(".")[0] for module in imported} - {part}:
            assert LAYER_OF[other] < LAYER_OF[part], f"{name} imports {other}"
    TopologicalSorter(graph).prepare()


def test_a_commit_that_changes_no_memory_imports_nothing_heavy(piagent):
    piagent.append(HANDBOOK, entry("Paths", "See `src/shop.py` and `text/html`.", recorded=None))
    piagent.write("shop.py", "")
    piagent.git("add", "--all")
    piagent.findings("--staged")
    result = piagent.spawn(
        sys.executable, "-X", "importtime", "-m", "pi_memlint", "check", "--staged"
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.status == 0 and "pi_memlint.checks" in imported
    startup = piagent.spawn(sys.executable, "-X", "importtime", "-c", "pass").stderr
    assert {name for name in HEAVY & imported if f" {name}\n" not in startup} == set()
