import json
import os
import re
import subprocess
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from pi_memlint.report import FORMATS
from support import STORE, entry

PATH = f"{STORE}/数据库 100%/库--a,b&c.md"
TITLE = "连接 <b>&amp; 5%0A ]]> \x1b[31m\x07\x9b ::error::x ##[group]"


@pytest.fixture
def awkward(plain):
    plain.write(PATH, entry(TITLE, "Text.", "2020-01-01", TTL="1d"))
    return plain


def report(project, name, **options):
    return project.run("check", "--format", name, "--select", "expired-entry", **options).stdout


@pytest.mark.parametrize("name", FORMATS)
def test_control_characters_never_get_out_and_output_is_the_same_report(awkward, name):
    shown = report(awkward, name)
    assert "连接" in shown and not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", shown)
    result = awkward.run("--format", name, "--select", "expired-entry", "--output", "out/report")
    assert result == (1, "", "") and awkward.read("out/report") == shown


def test_empty_reports_are_well_formed(plain):
    assert json.loads(report(plain, "sarif"))["runs"][0]["results"] == []
    assert json.loads(report(plain, "gitlab")) == []
    assert ElementTree.fromstring(report(plain, "junit")).get("failures") == "0"
    assert report(plain, "github") == report(plain, "concise") == ""


def test_json(awkward):
    document = json.loads(report(awkward, "json"))
    assert document["summary"] == {"files": 1, "errors": 1, "warnings": 0, "infos": 0}
    (found,) = document["findings"]
    assert (found["path"], found["line"], found["column"], found["commit"]) == (PATH, 2, 1, None)
    assert (found["end_line"], found["end_column"]) == (2, len(f"### {TITLE}") + 1)


def test_concise(awkward):
    assert report(awkward, "concise").startswith(f"{PATH}:2:1: error[expired-entry]: ")


def test_sarif(awkward):
    (run,) = json.loads(report(awkward, "sarif"))["runs"]
    (result,) = run["results"]
    place = result["locations"][0]["physicalLocation"]
    uri = place["artifactLocation"]["uri"]
    assert uri.isascii() and " " not in uri and unquote(uri) == PATH
    assert set(place["region"]) == {"startLine", "startColumn", "endLine", "endColumn"}
    rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
    assert rule["id"] == result["ruleId"] and "## Good" in rule["help"]["markdown"]


def test_github(awkward):
    command = re.fullmatch(r"::error ([^:]*)::(.*)\n", report(awkward, "github"))
    properties = dict(pair.split("=") for pair in command[1].split(","))
    assert unquote(properties["file"]) == PATH and "5%250A" in command[2]


def test_gitlab_keeps_equal_findings_apart(awkward):
    awkward.append(PATH, awkward.read(PATH))
    first, second = json.loads(report(awkward, "gitlab"))
    assert first["location"] == {"path": PATH, "lines": {"begin": 2}}
    assert first["fingerprint"] != second["fingerprint"]


def test_junit(awkward):
    (failure,) = ElementTree.fromstring(report(awkward, "junit")).iter("failure")
    assert "<b>&amp; 5%0A ]]>" in failure.get("message")


def test_colour(awkward):
    assert "\x1b[1;31m" in report(awkward, "text", env={"FORCE_COLOR": "1"})
    assert "\x1b" not in report(awkward, "text", env={"FORCE_COLOR": "1", "NO_COLOR": "1"})


def test_a_console_that_is_not_utf8(awkward):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert PATH in awkward.spawn("pi-memlint", env=ascii_only).stdout


def test_a_closed_pipe_changes_nothing(awkward):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        ["pi-memlint"], cwd=awkward.root, env=awkward.env, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")
