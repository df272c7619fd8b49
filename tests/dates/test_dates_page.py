"""The examples in docs/reference/dates.md do what the page says."""

import re

import pytest

from samples import parse
from support import CONFIG, HANDBOOK, ROOT, TODAY

PAGE = (ROOT / "docs/reference/dates.md").read_text("utf-8")
EXAMPLES = re.findall(
    r"(?:```toml\n([^`]*)```\n\n)?```markdown\n([^`]*)```\n\nResult: (.*)\.", PAGE
)


def listed(row):
    return re.findall(r"`([^`]+)`", re.search(rf"^\| {row} \|.*", PAGE, re.MULTILINE)[0])


def test_every_example_has_a_result():
    assert len(EXAMPLES) == PAGE.count("```markdown")
    assert f"as on {TODAY}" in PAGE


@pytest.mark.parametrize(("configuration", "text", "result"), EXAMPLES)
def test_examples(repo, configuration, text, result):
    repo.write(CONFIG, configuration)
    repo.write(HANDBOOK, text)
    found = [f"`{f['rule']}` ({f['severity']}) on line {f['line']}" for f in repo.findings()]
    assert (", ".join(found) or "no findings") == result


@pytest.mark.parametrize(
    ("keys", "values", "kind"),
    [
        ("Written or checked", "A date", "written"),
        ("Lifetime", "A lifetime", "lifetime"),
        ("Expiry", "A date", "expiry"),
    ],
)
def test_every_key_takes_every_form(keys, values, kind):
    for key in listed(keys):
        for value in listed(values):
            (entry,) = parse(f"## Title\n\n{key}: {value}\n", "MEMORY.md", None).entries
            assert [(f.kind, f.fault, f.own) for f in entry.fields] == [(kind, "", True)], key
