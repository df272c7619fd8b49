import json
import re
import tomllib

import jsonschema
import pytest

from support import CONFIG, HANDBOOK, ROOT, entry

STRICT = '[rules]\nstale-entry = "error"\n'


@pytest.fixture
def stale(plain):
    plain.write(HANDBOOK, entry("Old", recorded="2020-01-01"))
    return plain


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('fail_on = "error"', "`fail-on`"),
        ('fail-on = "info"', "'warning'"),
        ("[limits]\nmax-line = 1", "`max-lines`"),
        ('[limits]\nmax-lines = "200"', "limits.max-lines"),
        ("limits = 3", "table"),
        ('[rules]\nstale-entri = "off"', "`stale-entry`"),
        ("[rules]\nsecret = false", "'off'"),
        ('[ttl]\ndefault = "5m"', "ttl.default"),
        ('stores = ["../notes"]', "inside the repository"),
        ('exclude = "a"', "list"),
        ('[secrets]\nallow = ["(?=a)"]', "RE2"),
        ('[secrets]\npatterns = { a = "x*" }', "empty"),
        ("sharing = “open”", "straight quotes"),
        ("[tool.pi_memlint]", "hyphen"),
        ("a = " + "[" * 5000, "TOML"),
    ],
    ids=lambda value: value[:24],
)
def test_a_fault_is_one_line_that_names_it(plain, text, named):
    plain.write(CONFIG, text)
    result = plain.run("check")
    assert (result.status, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert CONFIG in result.stderr and named in result.stderr


def test_which_file_wins(stale):
    stale.write("pyproject.toml", "another tool's [ mistake")
    assert stale.rules() == {"stale-entry": "warning"}
    stale.write("pyproject.toml", STRICT.replace("[", "[tool.pi-memlint."))
    assert stale.rules(cwd=".pi") == {"stale-entry": "error"}
    stale.write(CONFIG, STRICT.replace("error", "info"))
    assert stale.rules() == {"stale-entry": "info"}
    assert stale.rules("--config", "pyproject.toml") == {"stale-entry": "error"}
    assert stale.run("--config", "missing.toml").status == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(stale, encoding):
    stale.write(CONFIG, STRICT.replace("\n", "\r\n").encode(encoding))
    assert stale.rules() == {"stale-entry": "error"}


def test_stores_and_exclusions(stale):
    for path in ("notes/a.md", "notes/drafts/b.md", "one.md"):
        stale.write(path, entry(path, recorded="2020-01-01"))
    stale.write(CONFIG, 'stores = ["./notes/", "one.md", "gone"]\nexclude = ["drafts", ".pi/**"]\n')
    assert [found["path"] for found in stale.findings()] == ["notes/a.md", "one.md"]
    assert "gone does not exist" in stale.run().stderr


def test_the_documented_example_suits_the_program_and_its_schema(stale):
    page = (ROOT / "docs/reference/configuration.md").read_text(encoding="utf-8")
    example = re.search(r"(?s)```toml\n(.*?)```", page)[1]
    stale.write(CONFIG, example)
    assert stale.rules() == {"stale-entry": "error"}
    validator = jsonschema.Draft202012Validator(json.loads(stale.run("schema").stdout))
    validator.validate(tomllib.loads(example))
    assert not validator.is_valid({"rules": {"stale-entri": "off"}})
    assert all(f"| `{key}" in page for key in validator.schema["properties"])
