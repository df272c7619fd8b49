"""Whether a MEMORY.md is an index, as the findings show: an index's missing file is an error."""

import pytest

from support import HANDBOOK, STORE, sentence

INTRODUCTION = "".join(f"{sentence(n)}\n" for n in range(12))
INDEXES = {
    "links": "- [Here](here.md) — kept\n- [Gone](gone.md) — lost\n",
    "groups": "## People\n\n- [Here](here.md)\n\n## Work\n\n* [Gone](./gone.md): lost\n",
    "backticks": "# Files\n\n- `here.md`\n- `gone.md`\n",
    "bare names": "- here.md\n- gone.md\n",
    "wiki names": "- [[here]]\n- [[just-a-tag]]\n- gone.md\n",
    "described names": "- `here.md` — people\n- [[here]]: again\n- gone.md\n",
    "labels": "- People → [here](here.md)\n- Work: [gone](gone.md)\n",
    "see": "- See [here](here.md) for people\n- See [gone](gone.md) for work\n",
    "table": "| What | File |\n|---|---|\n| People | [a](here.md) |\n| Work | [b](gone.md) |\n",
    "long introduction": f"# Memory\n\n{INTRODUCTION}\n- [Here](here.md)\n- [Gone](gone.md)\n",
    "dated": "# Memory\n\nUpdated: 2020-01-01\n\n- [Here](here.md)\n- [Gone](gone.md)\n",
    "wrapped rows": "- [Here](here.md) — a\n  b\n  c\n- [Gone](gone.md) — a\n  b\n  c\n",
    "generated": "## 文件清单 (2)\n\n| # | 文件 | 关键词 |\n|---|---|---|\n| 1 | here | a |\n\n"
    "- [here](here.md)\n- [gone](gone.md)\n",
}
HANDBOOKS = {
    "a link in a sentence": "## Build\n\nThe steps are in [the guide](gone.md).\n",
    "a link in a fact": "- Always use pnpm, as [the guide](gone.md) explains.\n",
    "notes and a list": f"## Build\n\n{INTRODUCTION}\n## More\n\n- [Gone](gone.md)\n",
    "a dated note": "## Build (2026-06-01)\n\nUse just.\n\n## More\n\n- [Gone](gone.md)\n",
    "piagent": "## Entries\n\n- [Gone](gone.md)\n",
}


def broken_links(project, text):
    project.write(f"{STORE}/here.md", "---\nname: here\ncreated: 2026-06-01\n---\nWords.\n")
    project.write(HANDBOOK, text)
    found = project.findings(rule="broken-link")
    start = text.index("./gone.md" if "./gone.md" in text else "gone.md")
    place = text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)
    assert [(finding["line"], finding["column"]) for finding in found] == [place]
    return found[0]["severity"]


@pytest.mark.parametrize("text", INDEXES.values(), ids=INDEXES)
def test_indexes(plain, text):
    assert broken_links(plain, text) == "error"
    assert plain.rules().keys() <= {"broken-link", "file-name"}


@pytest.mark.parametrize("text", HANDBOOKS.values(), ids=HANDBOOKS)
def test_handbooks(plain, text):
    assert broken_links(plain, text) == "warning"


def test_the_rows_in_a_handbook_are_no_entries(plain):
    plain.write(f"{STORE}/here.md", "")
    plain.write(HANDBOOK, f"## Build\n\n{INTRODUCTION}\n## More\n\n- [Here](here.md) — people\n")
    assert [finding["line"] for finding in plain.findings(rule="undated-entry")] == [1]
