"""Runs the examples in `rules/*.md`, each in a new piagent project.

An example is a row of code blocks. An `sh` block is run. Any other is written to the file that
its caption names, and the rest of the caption says how.
"""

import json
import re
import shlex
import sys

import pytest

from pi_memlint import catalog
from pi_memlint.engine.suppressions import UNUSED_SUPPRESSION
from pi_memlint.rules import RULES
from samples import change_profile, write_index
from support import PROFILE, ROOT, token

BLOCK = re.compile(r"(?ms)^(?:`([^`\n]+)`(?:, ([^\n]+))?:\n\n)?```(\w+)\n(.*?)^```\n")
SECTIONS = ["Why it matters", "When it fires", "What to do", "Bad", "Good"]
each_rule = pytest.mark.parametrize("rule", catalog.rule_ids())


def example(rule, section):
    text = f"{catalog.page(rule).body}\n".partition(f"\n## {section}\n")[2]
    return text.partition("\n## Good\n")[0]


def expanded(text):
    def repeated(match):
        count = int(match[2].replace(",", "")) + 1
        return "".join(match[1].replace(" 1", f" {n}") for n in range(1, count + 1))

    text = re.sub(r"(?m)^(.*\n)\[([\d,]+) more lines like it\]\n", repeated, text)
    text = re.sub(r"<U\+([0-9A-F]+)>", lambda match: chr(int(match[1], 16)), text)
    return text.replace("<a GitHub token>", token())


def write(project, path, manner, text):
    match manner.replace("`", "").split():
        case []:
            project.write(path, text)
        case ["saved", "as", encoding]:
            project.write(path, text.encode(encoding))
        case ["in", "part"]:
            (change_profile if path == PROFILE else write_index)(project, **json.loads(text))
        case ["and", count, "more", "like", "it"]:
            for number in range(1, int(count) + 2):
                project.write(path.replace("1", str(number)), text)
        case ["committed"]:
            project.write(path, text)
            project.commit("2026-05-01")
        case ["committed", "on", "the", "branch", branch]:
            project.git("switch", "--create", branch)
            project.write(path, text)
            project.git("add", "--force", path)
            project.commit("2026-05-01")
            project.git("switch", "main")
        case _:
            pytest.fail(f"unknown caption: {manner}")


def act_out(project, text):
    assert not BLOCK.sub("", text).strip(), "an example holds only captions and code blocks"
    for path, manner, language, content in BLOCK.findall(text):
        if language != "sh":
            write(project, path, manner, expanded(content))
            continue
        for line in content.splitlines():
            command, *arguments = shlex.split(line)
            is_ours = command == "pi-memlint"
            assert (
                project.run(*arguments) if is_ours else project.spawn("sh", "-c", line)
            ).status == 0


@each_rule
def test_the_bad_example_fires_and_the_page_gives_its_severity(piagent, rule):
    act_out(piagent, example(rule, "Bad"))
    assert piagent.rules("--select", rule) == {rule: catalog.page(rule).severity}


@each_rule
def test_the_good_example_does_not(piagent, rule):
    assert example(rule, "Good")
    act_out(piagent, example(rule, "Good"))
    assert piagent.rules("--select", rule) == {}


def test_pages_and_functions_correspond():
    assert {*(rule.id for rule in RULES), UNUSED_SUPPRESSION} == set(catalog.rule_ids())


@each_rule
def test_explain_shows_every_section(plain, rule):
    page, shown = catalog.page(rule), plain.run("explain", rule).stdout
    prose = BLOCK.sub("", shown)
    assert re.findall(r"(?m)^## (.*)", prose) == SECTIONS
    assert f"Severity: {page.severity}." in shown
    assert page.summary.endswith(".") and page.reason.endswith(".")


def test_rules_lists_every_page(plain):
    listed = json.loads(plain.run("rules", "--format", "json").stdout)
    assert [item["id"] for item in listed] == list(catalog.rule_ids())
    assert all(item["severity"] and item["summary"] for item in listed)
    assert all(rule in plain.run("rules").stdout for rule in ("secret", "stale-entry"))


def test_an_unknown_rule_gets_the_nearest(plain):
    result = plain.run("explain", "stale-entri")
    assert result.status == 2 and "`stale-entry`" in result.stderr


def test_the_generated_docs_are_current(plain):
    plain.spawn(sys.executable, ROOT / "docs/generate.py", plain.root)
    assert set(plain.files()) == {"reference/rules.md", "config.schema.json"}
    for name in plain.files():
        current = (ROOT / "docs" / name).read_text(encoding="utf-8")
        assert current == plain.read(name), "run `python docs/generate.py`"
