"""`private-file-packaged` says what the real hatchling and npm do, and its fix cures them."""

import json
import sys
import tarfile

import pytest

from support import HANDBOOK, LOCAL, entry, needs

RULE = "private-file-packaged"
PROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]  # Ours.
name = "shop"
version = "1.0"
"""
SDIST = "\n[tool.hatch.build.targets.sdist]\n"
HATCH = {
    "as it comes": (True, {}),
    "root ignore file": (False, {".gitignore": ".pi/memory/\n"}),
    "only-include": (False, {"pyproject.toml": f'{SDIST}only-include = ["shop"]\n'}),
    "only-include all": (True, {"pyproject.toml": f'{SDIST}only-include = ["./.pi", "shop"]\n'}),
    "include": (False, {"pyproject.toml": f'{SDIST}include = ["/shop"]\n'}),
    "include by suffix": (True, {"pyproject.toml": f'{SDIST}include = ["shop", "*.md"]\n'}),
    "packages": (False, {"pyproject.toml": '[tool.hatch.build]\npackages = ["shop"]\n'}),
    "wheel's packages": (
        True,
        {"pyproject.toml": '[tool.hatch.build.targets.wheel]\npackages = ["shop"]\n'},
    ),
    "exclude": (False, {"pyproject.toml": f'{SDIST}exclude = [".pi"]\n'}),
    "other exclude": (True, {"pyproject.toml": f'{SDIST}exclude = [\n  "docs",  # Big.\n]\n'}),
    "common exclude": (True, {"pyproject.toml": '[tool.hatch.build]\nexclude = ["docs"]\n'}),
    "ignore-vcs": (True, {".gitignore": ".pi/\n", "pyproject.toml": f"{SDIST}ignore-vcs = true\n"}),
    "only-packages": (False, {"pyproject.toml": f"{SDIST}only-packages = true\n"}),
    "hatch.toml": (True, {"hatch.toml": '[build.targets.sdist]\nexclude = ["docs"]\n'}),
}
IGNORED = {".gitignore": ".pi/\n"}
NPM = {
    "gitignore": (False, {}, IGNORED),
    "npmignore": (True, {}, IGNORED | {".npmignore": "test/\n"}),
    "npmignore with it": (False, {}, IGNORED | {".npmignore": ".pi/\n"}),
    "nested gitignore": (False, {}, {".pi/.gitignore": "memory/\n", ".npmignore": "test/\n"}),
    "nested npmignore": (True, {}, {".pi/.gitignore": "memory/\n", ".pi/.npmignore": "x\n"}),
    "personal rule": (True, {}, {".git/info/exclude": ".pi/\n", ".gitignore": "docs\n"}),
    "files": (False, {"files": ["shop"]}, IGNORED | {".npmignore": "test/\n"}),
    "files with a dot": (False, {"files": ["."]}, IGNORED),
    "files with it": (True, {"files": ["shop", ".pi"]}, IGNORED),
    "files without it": (False, {"files": [".pi", "!.pi/memory"]}, IGNORED),
}


def write_memory(project, folder="."):
    for path in (HANDBOOK, f"{LOCAL}/pay.md"):
        project.write(f"{folder}/{path}", entry(f"Private {path}"))
    for path in ("shop/__init__.py", "docs/big.txt"):
        project.write(f"{folder}/{path}", "")


def sdist(project, folder="."):
    out = project.home / "dist"
    command = sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", str(out)
    assert project.spawn(*command, cwd=folder).status == 0
    with tarfile.open(out / "shop-1.0.tar.gz") as archive:
        return {name.partition("/")[2] for name in archive.getnames()}


def tarball(project, folder="."):
    needs("npm")
    listing = project.spawn("npm", "pack", "--dry-run", "--json", "--offline", cwd=folder)
    return {file["path"] for file in json.loads(listing.stdout)[0]["files"]}


def assert_told_and_cured(project, pack, leaks, folder="."):
    before = pack(project, folder)
    assert (HANDBOOK in before) == leaks == (len(project.findings(rule=RULE)) == 1)
    project.run("fix", "--unsafe", "--select", RULE)
    after = pack(project, folder)
    assert after == {name for name in before if not name.startswith(".pi/memory/")}
    assert project.findings(rule=RULE) == []


@pytest.mark.parametrize(("leaks", "files"), HATCH.values(), ids=HATCH)
def test_hatchling(piagent, leaks, files):
    write_memory(piagent)
    piagent.write("pyproject.toml", PROJECT)
    for path, text in files.items():
        piagent.append(path, text)
    assert_told_and_cured(piagent, sdist, leaks)
    assert piagent.read("pyproject.toml").startswith(PROJECT)


@pytest.mark.parametrize(("leaks", "fields", "files"), NPM.values(), ids=NPM)
def test_npm(repo, leaks, fields, files):
    write_memory(repo)
    repo.write("package.json", json.dumps({"name": "shop", "version": "1.0.0", **fields}, indent=2))
    for path, text in files.items():
        repo.write(path, text)
    assert_told_and_cured(repo, tarball, leaks)


@pytest.mark.parametrize("packer", ["hatchling", "npm", "workspace"])
def test_a_package_in_a_subfolder(repo, packer):
    write_memory(repo, "app")
    repo.write(".gitignore", ".pi/\n")
    if packer == "hatchling":
        repo.write("app/pyproject.toml", PROJECT)
    else:
        repo.write("app/package.json", '{"name": "shop", "version": "1.0.0"}')
    if packer == "workspace":
        repo.write("package.json", '{"private": true, "workspaces": ["app"]}')
    pack = sdist if packer == "hatchling" else tarball
    assert_told_and_cured(repo, pack, packer == "npm", "app")


def test_the_cure_leaves_a_shared_handbook_to_git(piagent):
    write_memory(piagent)
    piagent.run("share", "--yes")
    piagent.commit()
    piagent.write("package.json", '{"name": "shop", "version": "1.0.0"}')
    piagent.write(".pi/.npmignore", "")
    piagent.run("fix", "--unsafe")
    assert {name for name in tarball(piagent) if "memory/" in name} == {HANDBOOK}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("pyproject.toml", f'{PROJECT}classifiers = ["Private :: Do Not Upload"]\n'),
        ("pyproject.toml", PROJECT.replace("hatchling.build", "setuptools.build_meta")),
        ("pyproject.toml", "hatchling = ["),
        ("package.json", '{"name": "shop", "version": "1.0.0", "private": true}'),
        ("package.json", "[1"),
    ],
)
def test_nothing_is_published_from_these(piagent, path, text):
    piagent.write(".pi/.npmignore", "")
    piagent.write(path, text)
    assert piagent.findings(rule=RULE) == []
