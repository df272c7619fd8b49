"""Valid pieces of memory, for tests to change one thing in."""

import json
import re
from pathlib import Path

import pytest

from pi_memlint.markdown.parser import Scan
from support import CONTEXT_INDEX, PROFILE, STORE, entry, sentence

WRITTEN = "2026-06-01T12:00:00Z"
MARK = re.compile(r"⟦[^|]*\||⟧")
LAYOUTS = [
    pytest.param(name, marked, id=f"{file.stem}: {title}")
    for file in sorted(Path(__file__).parent.glob("markdown/samples/*.txt"))
    for name, title, marked in re.findall(
        r"^=== (\S+): ([^\n]+)\n(.*?)(?=^=== |\Z)", file.read_text("utf-8"), re.M | re.S
    )
]
"""Files of every layout, each entry between two `MARK`s."""


def node(name="api", **members):
    cited = {"citations": [{"path": "README.md"}]}
    return {"id": name, "kind": "module", "label": "A module", **cited, **members}


def write_index(project, **members):
    policy = {
        "enabled": True,
        "path": CONTEXT_INDEX,
        "writePolicy": "onboarding-record",
        "requireCitations": True,
        "maxNodes": 120,
        "maxEdges": 240,
        "includeTechStack": True,
        "includeMemoryPointers": True,
    }
    index = {
        "schemaVersion": 1,
        "source": "manual",
        "summary": "A small web shop.",
        "generatedAt": WRITTEN,
        "updatedAt": WRITTEN,
        "policy": policy,
        "nodes": [node()],
        "edges": [],
        "citations": [{"path": "README.md"}],
        "warnings": [],
    }
    project.write(CONTEXT_INDEX, json.dumps(index | members, indent=2) + "\n")


def change_profile(project, **members):
    project.write(PROFILE, json.dumps(json.loads(project.read(PROFILE)) | members, indent=2) + "\n")


def write_topic(project, name, body=None, store=STORE):
    """A dated topic file with its header. `name` is `topic--keyword,keyword`."""
    topic, _, keywords = name.partition("--")
    header = f"# {topic}\n\nKeywords: {keywords}\nUpdated: 2026-06-01\n\n"
    project.write(path := f"{store}/{name}.md", f"{header}{body or sentence(name)}\n")
    return path


def write_stale(project, *paths):
    for path in paths:
        project.write(path, entry(path, recorded="2020-01-01"))


def index_of(*names):
    return "# Memory index\n\n" + "".join(f"- [Note]({name})\n" for name in names)


def severities(project, rule, *arguments, **options):
    return [found["severity"] for found in project.findings(*arguments, rule=rule, **options)]


def paths_of(project, rule, *arguments, **options):
    return [found["path"] for found in project.findings(*arguments, rule=rule, **options)]


def parse(text, name, order, reading="notes"):
    return Scan(text, name, order, reading).document()
