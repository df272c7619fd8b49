"""Writes the generated files of `docs/`, there or into the folder given."""

import sys
from pathlib import Path

from pi_memlint import catalog
from pi_memlint.config.schema import json_schema
from pi_memlint.report.machine import dump

_INTRODUCTION = """\
<!-- Generated from rules/ by `python docs/generate.py`. -->

# Rules

Each rule's page says when it fires and what to do, with a bad and a good example that the tests
run as on 2026-06-15. `pi-memlint explain RULE` shows the same page. Severities are defaults: a
page names the cases that differ, and the [configuration](configuration.md) can change them.

A safe fix neither removes nor rewords what a person wrote, and `pi-memlint fix` applies it. An
unsafe one needs `fix --unsafe`.

| Rule | Severity | Fix | Finds |
|---|---|---|---|
"""


def rule_table() -> str:
    rows = []
    for page in map(catalog.page, catalog.rule_ids()):
        fix = page.fix if page.fix in ("", "safe", "unsafe") else f"`{page.fix}`"
        link = f"[`{page.id}`](../../rules/{page.id}.md)"
        rows.append(f"| {link} | {page.severity} | {fix} | {page.summary} |\n")
    return _INTRODUCTION + "".join(rows)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parent.parent / "docs"
    (folder / "reference").mkdir(exist_ok=True)
    (folder / "reference/rules.md").write_bytes(rule_table().encode())
    (folder / "config.schema.json").write_bytes(dump(json_schema()).encode())
