"""Every sample in `rules/declarations.toml`."""

import re

import pytest

from pi_memlint.history import declarations

TABLE = declarations.table()


def samples(kind, place):
    return [
        (known, known[place][0], sample) for known in TABLE[kind] for sample in known["samples"]
    ]


def read(sample):
    text, _, declared = sample.rpartition(" -> ") if " -> " in sample else (sample, "", "")
    return text, *declared.partition(" = ")[::2]


@pytest.mark.parametrize(("_", "suffix", "sample"), samples("language", "suffixes"))
def test_languages(_, suffix, sample):
    (text, name, value), path = read(sample), f".env.{suffix}" if suffix == "env" else f"a.{suffix}"
    words = re.findall(r"\w+", text)
    assert {word for word in words if declarations.declares(path, text, word)} == {name} - {""}
    if value:
        assert set(declarations.values_of(path, text, name)) == {value}


@pytest.mark.parametrize(("known", "file", "sample"), samples("manifest", "files"))
def test_manifests(known, file, sample):
    text, name, value = read(sample)
    listed = list(declarations.listed(known["kind"], file.replace("*", "a"), text))
    assert (name, value) in listed if name else listed == []


@pytest.mark.parametrize("code", ["process.env.API_HOST", 'os.environ.get("API_HOST")'])
def test_reading_a_variable_declares_it(code):
    assert declarations.declares("a.ts", f"use({code})", "API_HOST")
