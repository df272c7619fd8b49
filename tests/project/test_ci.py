"""The action's own steps, and the jobs in docs/ci.md."""

import json
import re
import shutil
import sys

import pytest
import yaml

from support import ROOT, token

DOCUMENTED = re.findall(
    r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(encoding="utf-8"), re.S
)
CONTEXT = ".pi/project-context.md"


@pytest.fixture
def pull_request(piagent):
    """A branch that adds a secret and removes it again. Returns the base, which has a warning."""
    piagent.write("AGENTS.md", "Read `README.md` first.\n")
    piagent.commit()
    piagent.git("rm", "--quiet", "README.md")
    base = piagent.commit()
    piagent.git("switch", "--quiet", "--create", "feature")
    for text in (token(), "the vault"):
        piagent.write(CONTEXT, f"Push with {text}.\n")
        piagent.commit()
    return base


def test_the_actions_steps_in_a_shallow_clone(upstream, piagent, pull_request, installer, tmp_path):
    action = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))
    install, check = (step["run"] for step in action["runs"]["steps"] if "run" in step)
    clone = piagent.clone("--depth=1")

    def run(step, **env):
        return clone.spawn("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step, env=env)

    runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_ENV": str(tmp_path / "env")}
    installed = run(
        install, PYTHON=sys.executable, GITHUB_ACTION_PATH=str(upstream.root), **runner, **installer
    )
    assert installed.status == 0, installed.output
    clone.env |= dict([(tmp_path / "env").read_text().strip().split("=", 1)])

    failed = run(check, BASE=pull_request, SARIF_FILE="out/memory.sarif")
    assert failed.status == 1 and f"::error file={CONTEXT}," in failed.stdout
    assert json.loads(clone.read("out/memory.sarif"))["version"] == "2.1.0"
    assert run(check, BASE="0" * 40).status == 1
    assert run(check, BASE=pull_request, FAIL_ON="never").status == 0
    assert run(check, BASE="", FAIL_ON="warning").status == 1
    assert run(check, BASE="HEAD~1", FAIL_ON="warning", SARIF_FILE="memory.sarif").status == 0
    assert run(check, BASE="").status == run(check, BASE="HEAD~1").status == 0


def test_the_gitlab_job(piagent, pull_request):
    (job,) = (yaml.safe_load(text)["memory"] for text in DOCUMENTED if text.startswith("memory:"))
    script, clone = "\n".join(job["before_script"][1:] + job["script"]), piagent.clone()
    failed = clone.spawn("sh", "-ec", script, env={"CI_MERGE_REQUEST_DIFF_BASE_SHA": pull_request})
    assert failed.status == 1 and "error[secret]" in failed.stdout
    assert "dead-reference" not in failed.stdout
    assert len(json.loads(clone.read(job["artifacts"]["reports"]["codequality"]))) == 1
    assert clone.spawn("sh", "-ec", script, env={"CI_COMMIT_BEFORE_SHA": "HEAD~1"}).status == 0


@pytest.mark.skipif(shutil.which("actionlint") is None, reason="actionlint is not installed")
def test_the_workflows_pass_actionlint(upstream):
    workflow, scanning_steps, _ = DOCUMENTED
    with_scanning = workflow.removesuffix(scanning_steps.splitlines(True)[0]) + scanning_steps
    for number, text in enumerate([workflow, with_scanning]):
        # As a local action, ours has its metadata and inputs checked too.
        upstream.write(
            f".github/workflows/{number}.yml", text.replace("OWNER/pi-memlint@REV", "./")
        )
    result = upstream.spawn("actionlint")
    assert result.status == 0, result.output
