"""Imports run one way, there is one way in and one way out, and the hook imports nothing heavy."""

import ast
import re
import sys
from graphlib import TopologicalSorter

import pytest

from support import HANDBOOK, ROOT, entry

PACKAGE = ROOT / "src/pi_memlint"
# From the bottom up. A part may import its own modules, and those of the rows before it.
LAYERS = [
    "errors invocation model patterns",
    "__init__ paths similar text",
    "catalog decoding state dates",
    "cache markdown schemas secrets",
    "hazards",
    "analysis",
    "redaction",
    "git",
    "views",
    "config",
    "stores",
    "memory",
    "edits history",
    "claims records",
    "rules location",
    "engine report",
    "repair review",
    "hooks",
    "status",
    "api",
    "guard",
    "cli",
    "__main__",
]
LAYER_OF = {part: row for row, parts in enumerate(LAYERS) for part in parts.split()}
HEAVY = {
    "chardet",
    "pydantic",
    "git",
    "detect_secrets",
    "rich",
    "pyromark",
    "re2",
    "yaml",
    "dataclasses",
    "pathlib",
}


def modules():
    files = {
        ".".join(path.relative_to(PACKAGE).with_suffix("").parts): path
        for path in PACKAGE.rglob("*.py")
    }
    return {name.removesuffix(".__init__"): path for name, path in files.items()}


def imports_of(path, known):
    """The modules that a file imports when it runs. Naming a type is no dependency."""
    tree = ast.parse(path.read_bytes())
    tree.body = [n for n in tree.body if not ast.unparse(n).startswith("if TYPE_CHECKING")]
    for node in ast.walk(tree):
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


# What only these modules may do, as it reads in the source.
ONLY_IN = {
    r"sys\.std(out|err)|(?<![\w.])print\(|\bConsole\(|\b(logging|warnings|traceback)\.": {
        "cli.console"
    },
    r"(?<!class )\b(Finding|Excerpt)\(": {"engine.findings", "redaction"},
    r"replace_spans\(.*(REDACTED|mark)": {"decoding", "redaction", "records.format1", "text"},
    r"open\(.*\"[wxa]b?\"|write_(text|bytes)": {
        "state",
        "cli.console",  # report files
        "guard.claude",  # paths, times and checksums
        "git.ignores",  # copies of ignore files, for git to read
        "repair.replacing",  # the user's own files
    },
    r"(?<!def )write_private\(": {
        "cache",  # spans and digests
        "records.copies",  # masked text
        "git.merging",  # the versions of a shared file, for git to merge, deleted on return
        "git.revisions",  # digests
        "guard.watching",  # digests
        "history.first_seen",  # digests of masked lines
        "repair.journal",  # the backup for `undo`, the one stored text that is not masked
        "cli.plumbing",  # the scratch file in which git wants a merge's result
        "cli.reminders",  # counts
        "cli.editor",  # an entry on its way to the user's editor, deleted on return
    },
    r"(?<!class )\b(Runner|Loader|Run)\(": {"engine.core"},
    r"\.log\(\s*\*_PLAIN|run\(\s*\"log\"": {"git.log"},
    r"(?<!class )\bWorkspace\(": {"memory.loader"},
    r"(?<!guard)\.claude\b": {"stores.writers", "stores.instructions"},
    r"\.handbook, \S*\.summary|\.summary, \S*\.handbook": {"stores.layout"},
}


@pytest.mark.parametrize(("deed", "allowed"), ONLY_IN.items())
def test_nothing_goes_around_the_linter_the_redactor_or_the_table_of_writers(deed, allowed):
    doers = {name for name, path in modules().items() if re.search(deed, path.read_text("utf-8"))}
    assert doers == allowed


def test_the_console_writes_only_what_has_passed_the_redactor():
    source = (PACKAGE / "cli/console.py").read_text("utf-8")
    writes = re.findall(r"(?<!def )\b_(?:write|save)\(.*", source)
    assert len(writes) > 5
    assert [w for w in writes if not re.search(r"redactor\.mask|report\.render", w)] == [
        # The guard's answers, which each project's own redactor has masked.
        '_write(sys.stdout, f"{json.dumps(document)}\\n")'
    ]


def test_rules_reach_neither_git_nor_the_cache():
    known = modules()
    for name, path in known.items():
        if name.startswith("rules"):
            parts = {module.partition(".")[0] for module in imports_of(path, known)}
            assert parts.isdisjoint({"git", "cache"}), name
            assert not re.search(r"\.(repository|_?cache|_?analyser)\b", path.read_text("utf-8")), (
                name
            )


def test_a_commit_that_changes_no_memory_imports_nothing_heavy(piagent):
    piagent.append(HANDBOOK, entry("Paths", "See `src/shop.py` and `text/html`.", recorded=None))
    piagent.write("shop.py", "")
    piagent.git("add", "--all")
    piagent.findings("--staged")
    result = piagent.spawn(
        sys.executable, "-X", "importtime", "-m", "pi_memlint", "check", "--staged"
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.status == 0 and "pi_memlint.rules" in imported
    startup = piagent.spawn(sys.executable, "-X", "importtime", "-c", "pass").stderr
    assert {name for name in HEAVY & imported if f" {name}\n" not in startup} == set()


def test_the_architecture_pages_kind_of_claim_works(repo):
    page = (ROOT / "docs/reference/architecture.md").read_text("utf-8")
    kind = page.split("## Add a kind of claim")[1].split("```python")[1].split("```")[0]
    repo.write(HANDBOOK, entry("Web", "It listens on port 8080."))
    for port in (8080, 9090):
        repo.write("Dockerfile", f"EXPOSE {port}\n")
        repo.commit()
    fix = "from pi_memlint.cli.main import main\nmain(['fix', '--unsafe'])"
    assert repo.spawn(sys.executable, "-c", f"{kind}\n{fix}").status == 0
    assert "It listens on port 9090." in repo.read(HANDBOOK)
