"""Every sample in `rules/declarations.toml` and `rules/manifests.toml`, and ranges of versions."""

import re

import pytest

from pi_memlint import catalog
from pi_memlint.history import declarations, ranges
from pi_memlint.history.manifests import Manifest


def samples(table, kind, place):
    rows = catalog.table(table)[kind]
    return [(row[place][0], sample) for row in rows for sample in row["samples"]]


def read(sample):
    text, _, declared = sample.rpartition(" -> ") if " -> " in sample else (sample, "", "")
    return text, *declared.partition(" = ")[::2]


@pytest.mark.parametrize(("suffix", "sample"), samples("declarations", "language", "suffixes"))
def test_languages(suffix, sample):
    (text, name, value), path = read(sample), f".env.{suffix}" if suffix == "env" else f"a.{suffix}"
    words = re.findall(r"\w+", text)
    assert {word for word in words if declarations.declares(path, text, word)} == {name} - {""}
    if value:
        assert set(declarations.values_of(path, text, name)) == {value}


@pytest.mark.parametrize(("suffix", "sample"), samples("declarations", "comments", "suffixes"))
def test_comments(suffix, sample):
    code = declarations.without_comments(f"a.{suffix}", sample)
    assert "alive" in code and "dead" not in code


@pytest.mark.parametrize(("file", "sample"), samples("manifests", "manifest", "files"))
def test_manifests(file, sample):
    text, name, lowest = read(sample)
    manifest = Manifest(file.replace("*", "a"), text)
    commands = [command for listed in manifest.commands.values() for command in listed]
    if lowest:
        assert [".".join(map(str, found.lowest)) for found in manifest.ranges_of(name)] == [lowest]
    elif name:
        assert name in commands
    else:
        words = re.findall(r"\w+", text)
        assert manifest.is_readable and not commands and not any(map(manifest.ranges_of, words))


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("package.json", '{"scripts": {'),
        ("package.json", "[" * 100_000),
        ("pyproject.toml", "<<<<<<< HEAD"),
        ("compose.yaml", "a: [b"),
        ("pom.xml", "<project>"),
        ("setup.py", "print 'old'"),
        ("setup.py", "\0"),
        ("setup.cfg", "no section"),
    ],
    ids=lambda given: given[:16],
)
def test_a_broken_manifest_is_known_for_one(file, text):
    assert not Manifest(file, text).is_readable


@pytest.mark.parametrize(
    ("notation", "written", "admitted", "refused"),
    [
        ("npm", "^17.0.0 || ^18.2.0", "17 18 18.3", "16 18.1 19"),
        ("npm", "~1.2", "1 1.2.9", "1.3"),
        ("npm", "1.2.3 - 2.0", "1.9 2.0", "2.1 1.2.2"),
        ("npm", "^0.4.18", "0.4", "0.5 0.4.17"),
        ("npm", "^19.0.0-rc.1", "19", "18"),
        ("npm", "latest", "1 30", ""),
        ("python", ">=3.10,!=3.11.*", "3 3.10 3.12", "3.9 3.11"),
        ("poetry", "^3.9,<3.12", "3.11", "3.12 3.8"),
        ("poetry", "2.3.1", "2.3", "2.4"),
        ("cargo", "1.37", "1.40", "1.36 2"),
        ("composer", "~7.1|^8.0@dev", "7.4 8", "7.0 9"),
        ("ruby", '"~> 7"', "7.2", "8"),
        ("conda", "=3.11", "3.11.4", "3.12"),
        ("image", "3-slim", "3.12", "2"),
        ("image", "alpine3.20", "22", ""),
    ],
)
def test_ranges(notation, written, admitted, refused):
    allowed = ranges.read(written, notation)
    versions = f"{admitted} {refused}".split()
    found = [v for v in versions if allowed.admits(tuple(map(int, v.split("."))))]
    assert found == admitted.split()


@pytest.mark.parametrize("written", ["workspace:*", "catalog:", "github:a/b#v2", "next", "${v}"])
def test_what_gives_no_version(written):
    assert ranges.read(written, "npm") is None


@pytest.mark.parametrize("code", ["process.env.API_HOST", 'os.environ.get("API_HOST")'])
def test_reading_a_variable_declares_it(code):
    assert declarations.declares("a.ts", f"use({code})", "API_HOST")
