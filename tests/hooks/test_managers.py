"""The hooks under the real husky, lefthook, pre-commit and prek, and what `status` says of them."""

import json
import shutil
import sys

import pytest

from support import CONFIG, HANDBOOK, STORE, entry, needs, token

LEFTHOOK = {
    "commands": "# Ours\npre-commit:\n  commands:\n    lint:\n      run: echo lint\n# End\n",
    "jobs": "pre-commit:\n    jobs:\n        - run: echo lint\npre-push:\n",
    "flow": "pre-commit: {commands: {lint: {run: echo lint}}}\n",
    "toml": '[pre-commit.commands.lint]\nrun = "echo lint"\n',
}
ITS_OWN = '{ id = "a", name = "a", entry = "true", language = "system" }'
PREK = {
    "tables": f'# Ours\n[[repos]]\nrepo = "local"\nhooks = [{ITS_OWN}]\n',
    "inline": f'repos = [{{ repo = "local", hooks = [{ITS_OWN}] }}]\n',
    "empty": "repos = []\n",
}


def husky(project, folder=".husky"):
    needs("husky")
    project.write("package.json", json.dumps({"scripts": {"prepare": f"husky {folder}"}}))
    project.write(f"{folder}/pre-commit", "echo lint\n")
    return ["husky", folder]


def husky_elsewhere(project):
    return husky(project, "tools/hooks")


def lefthook(project, form="commands"):
    needs("lefthook")
    project.write("lefthook.toml" if form == "toml" else "lefthook.yml", LEFTHOOK[form])
    return ["lefthook", "install"]


def pre_commit(project):
    project.write(
        ".pre-commit-config.yaml", "repos:\n  - repo: meta\n    hooks: [{id: identity}]\n"
    )
    return ["pre-commit", "install", "-t", "pre-commit", "-t", "pre-push"]


def prek(project, form="tables"):
    project.write("prek.toml", PREK[form])
    return ["prek", "install", "-t", "pre-commit", "-t", "pre-push"]


def running(project):
    hooks = json.loads(project.run("status", "--format", "json").stdout)["hooks"]
    return [hook["runs"] for hook in hooks]


def as_a_gui_client(project, *command):
    return project.spawn("git", *command, env={"PATH": f"/usr/bin:/bin:{shutil.which('git')}/.."})


def assert_guarded(project):
    project.write(CONFIG, 'sharing = "open"\n')
    project.git("add", "--all")
    passed = as_a_gui_client(project, "commit", "--message", "Adopt")
    assert passed.status == 0, passed.output
    project.git("init", "--quiet", "--bare", "../remote.git")
    project.git("remote", "add", "origin", "../remote.git")
    pushed = as_a_gui_client(project, "push", "--set-upstream", "origin", "main")
    assert pushed.status == 0, pushed.output

    project.write(f"{STORE}/a/key.md", entry("Key", token()))
    project.git("add", "--all")
    assert "error[secret]" in as_a_gui_client(project, "commit", "--message", "Leak").output
    project.commit()
    project.git("rm", "--quiet", f"{STORE}/a/key.md")
    project.commit()
    refused = as_a_gui_client(project, "push")
    assert refused.status != 0 and "error[secret]" in refused.output


@pytest.mark.parametrize("is_installed", [True, False])
@pytest.mark.parametrize("manager", [husky, husky_elsewhere, lefthook, pre_commit, prek])
def test_the_hooks_outlast_their_managers_installer(piagent, manager, is_installed):
    installer = manager(piagent)
    piagent.commit()
    if is_installed:
        piagent.spawn(*installer)
    assert running(piagent) == [False, False]
    said, runs = piagent.run("init").stderr, is_installed or manager in (pre_commit, prek)
    assert running(piagent) == [runs, runs] and ("Not installed" in said) != runs
    assert piagent.spawn(*installer).status == 0 and running(piagent) == [True, True]
    assert_guarded(piagent)
    assert piagent.spawn("git", "grep", "--fixed-strings", sys.prefix).status == 1


@pytest.mark.parametrize("form", ["jobs", "flow", "toml"])
def test_other_forms_of_lefthooks_configuration(piagent, form):
    piagent.spawn(*lefthook(piagent, form))
    piagent.run("init")
    assert_guarded(piagent)


def test_plain_hooks_outlast_pre_commits_installer(piagent):
    installer = pre_commit(piagent)
    piagent.spawn(*installer)
    piagent.run("init", "--hook", "git")
    piagent.spawn(*installer)
    assert running(piagent) == [True, True]
    assert_guarded(piagent)


@pytest.mark.parametrize("form", ["husky", "pre-commit", "prek", "commands", "flow", "toml"])
def test_removing_leaves_the_teams_files_as_they_were(piagent, form):
    managers = {"husky": husky, "pre-commit": pre_commit, "prek": prek}
    piagent.spawn(*(managers[form](piagent) if form in managers else lefthook(piagent, form)))
    before = piagent.files()
    piagent.run("init")
    assert piagent.run("init", "--remove").status == 0 and piagent.files() == before
    assert running(piagent) == [False, False] and "memlint" not in piagent.read(".git/config")


def test_removing_gives_a_hook_in_another_language_its_place_back(piagent):
    hook, theirs = piagent.root / ".git/hooks/pre-commit", f"#!{sys.executable}\nprint('ran')\n"
    piagent.write(hook, theirs)
    hook.chmod(0o750)
    piagent.run("init")
    piagent.run("init", "--remove")
    assert hook.read_text() == theirs and hook.stat().st_mode & 0o777 == 0o750
    assert [path.name for path in hook.parent.glob("*") if path.suffix != ".sample"] == [hook.name]


def test_removing_from_a_configuration_that_init_made_leaves_a_valid_one(piagent):
    piagent.run("init", "--hook", "pre-commit")
    piagent.run("init", "--remove")
    piagent.append(HANDBOOK, entry("Key", token()))
    piagent.git("add", "--all")
    assert piagent.spawn("git", "commit", "--message", "Free").status == 0


def test_the_first_releases_lines_are_brought_up_to_date(piagent):
    entry_line = "entry: pi-memlint check --staged"
    hook = f"repos:\n- repo: local\n  hooks:\n  - id: pi-memlint\n    name: x\n    {entry_line}\n"
    piagent.write(
        ".pre-commit-config.yaml",
        f"{hook}    language: system\n    always_run: true\n    pass_filenames: false\n",
    )
    piagent.run("init")
    assert_guarded(piagent)


@pytest.mark.parametrize("fault", ["hooks path", "mode", "new worktree"])
def test_status_sees_a_hook_that_would_not_run(piagent, fault):
    piagent.spawn(*husky(piagent))
    piagent.run("init")
    piagent.commit()
    if fault == "hooks path":
        piagent.git("config", "core.hooksPath", "elsewhere")
    elif fault == "mode":
        (piagent.root / ".husky/_/pre-commit").chmod(0o644)
    else:
        piagent.git("worktree", "add", "--quiet", "../other")
        piagent.root = piagent.root.parent / "other"
    assert not running(piagent)[0] and "not installed" in piagent.run("status").stdout


@pytest.mark.parametrize("runner", ["prek", "pre-commit"])
@pytest.mark.parametrize("form", ["tables", "inline"])
def test_with_both_files_the_hooks_go_into_the_one_that_is_read(piagent, runner, form):
    installers = {"prek": prek(piagent, form), "pre-commit": pre_commit(piagent)}
    piagent.spawn(*installers[runner])
    piagent.run("init")
    assert running(piagent) == [True, True]
    assert_guarded(piagent)


def test_a_new_prek_toml_displaces_the_hooks(piagent):
    pre_commit(piagent)
    piagent.spawn("prek", "install")
    piagent.run("init")
    prek(piagent)
    assert running(piagent) == [False, False]


@pytest.mark.parametrize("config", [".pre-commit-config.yaml", "prek.toml"])
def test_removing_preks_only_hooks_blocks_no_commit(piagent, config):
    piagent.write(".git/hooks/pre-commit", "#!/bin/sh\necho earlier\n")
    (piagent.root / ".git/hooks/pre-commit").chmod(0o755)
    piagent.write(config, PREK["empty"] if config == "prek.toml" else "repos: []\n")
    piagent.spawn("prek", "install")
    piagent.run("init")
    piagent.run("init", "--remove")
    piagent.git("add", "--all")
    committed = piagent.spawn("git", "commit", "--message", "Free")
    assert committed.status == 0 and "earlier" in committed.output


@pytest.mark.parametrize(
    ("manager", "path", "old", "new"),
    [
        (lefthook, "lefthook.yml", "pre-commit:\n", "pre-commit:\n  exclude: ['*.yml']\n"),
        (lefthook, "lefthook.yml", "pre-commit:\n", "pre-commit:\n  only: [{ref: release}]\n"),
        (lefthook, "lefthook.yml", "    pi-memlint:\n", "    pi-memlint:\n      glob: '*.js'\n"),
        (lefthook, "lefthook-local.yml", "", "pre-commit: {commands: {pi-memlint: {skip: true}}}"),
        (lefthook, "lefthook-local.yml", "", "pre-commit: {exclude_tags: [pi-memlint]}"),
        (pre_commit, ".pre-commit-config.yaml", "always_run: true", "files: js$"),
        (
            pre_commit,
            ".pre-commit-config.yaml",
            "always_run: true",
            "always_run: true\n        args: [--ignore=secret]",
        ),
        (prek, ".git/hooks/pre-commit", "hook-impl", "hook-impl --skip=pi-memlint"),
        (husky, ".husky/pre-commit", "# Added by", "exit 0\n# Added by"),
        (husky, ".husky/pre-commit", "# Added by", "[ -d .git ] && exit 0\n# Added by"),
        (husky, "../home/.config/husky/init.sh", "", "export HUSKY=0\n"),
    ],
)
def test_status_is_not_sure_where_a_secret_would_commit(piagent, manager, path, old, new):
    piagent.spawn(*manager(piagent))
    piagent.run("init")
    piagent.write(path, piagent.read(path).replace(old, new, 1) if old else new)
    assert not running(piagent)[0] and "not sure" in piagent.run("status").stdout
    piagent.append(HANDBOOK, entry("Key", token()))
    piagent.git("add", "--all")
    assert piagent.spawn("git", "commit", "--message", "Passes").status == 0


@pytest.mark.parametrize("manager", [husky, lefthook])
def test_hook_git_says_that_it_goes_through_the_manager(piagent, manager):
    piagent.spawn(*manager(piagent))
    assert "would replace git's own hooks" in piagent.run("init", "--hook", "git").stderr
    assert_guarded(piagent)


def test_a_launcher_that_drops_exe_from_its_name(piagent, monkeypatch):
    piagent.write("bin/pi-memlint.exe", "")
    (piagent.root / "bin/pi-memlint.exe").chmod(0o755)
    monkeypatch.setattr(sys, "argv", [str(piagent.root / "bin/pi-memlint")])
    piagent.run("init", "--hook", "none", "--agent", "pi", "--agent", "claude")
    guards = json.loads(piagent.run("status", "--format", "json").stdout)["guards"]
    assert [guard["runs"] for guard in guards] == [True, True]
