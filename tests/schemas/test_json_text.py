import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pi_memlint.schemas.json_text import JsonError, Positions, parse

TEXTS = st.text('ab"\\{}[]:, \n密😀', max_size=5)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | TEXTS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXTS, inner, max_size=4),
    max_leaves=12,
)
seeded = settings(derandomize=True, database=None, deadline=None)


@pytest.mark.parametrize(
    ("text", "offset", "cause"),
    [
        (" \n", 0, "empty"),
        ('{"a": 1,\n}', 7, "trailing comma"),
        ("[1, ]", 2, "trailing comma"),
        ('{"a": 1,,}', 8, "comma too many"),
        ('{"a": 1 // why\n}', 8, "comments"),
        ("{'a': 1}", 1, "single quotes"),
        ('{"a": “b”}', 6, "curly quotes"),
        ('{"a"：1}', 4, "full-width"),
        ('["NaN", NaN]', 8, "NaN"),
        ("[-Infinity]", 1, "Infinity"),
        ("[True]", 1, "bare words"),
        ("[01]", 2, "number"),
        ("{a: 1}", 1, "key in double quotes"),
        ('{"a": 1 "b": 2}', 8, "comma"),
        ('["a\nb"]', 3, "line break"),
        ('["C:\\Users"]', 4, "backslash"),
        ('["a', 1, "closing quote"),
        ('{"a": [1]\n', 8, "ends before"),
        ("{} {}", 3, "more text"),
        pytest.param("[" * 100_000, 100, "nested", id="deep"),
    ],
)
def test_syntax_errors(text, offset, cause):
    with pytest.raises(JsonError, match=cause) as caught:
        parse(text)
    assert caught.value.offset == offset


def test_odd_but_valid_documents():
    assert parse('{"a": 1, "a": 2}') == {"a": 2}
    assert parse("9" * 9000) > 10**300
    assert parse("[" * 100 + "]" * 100)
    assert parse(json.dumps(['\\"' + "[" * 200]))


def members(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield from members(value[step], (*path, step))


@seeded
@given(VALUES, st.sampled_from([None, 0, "\t"]), st.booleans())
def test_every_span_holds_its_value_or_key(root, indent, escaped):
    text = f" {json.dumps(root, indent=indent, ensure_ascii=escaped, separators=(' ,', ' : '))}\n"
    assert parse(text) == root
    positions = Positions(text)
    assert positions.repeated_keys == []
    for path, value in members(root):
        source = text[slice(*positions.value(path))]
        assert json.loads(source) == value and source == source.strip()
        assert positions.value((*path, "absent", 0)) == positions.value(path)
        if path and isinstance(path[-1], str):
            assert json.loads(text[slice(*positions.key(path))]) == path[-1]


@seeded
@given(st.text('{}[]",:\\ 1-eN/\n', max_size=12))
def test_any_text_parses_or_names_a_place(text):
    try:
        parse(text)
    except JsonError as error:
        assert 0 <= error.offset <= max(0, len(text) - 1)


def test_repeated_keys():
    positions = Positions('{"a": {"a": 1}, "\\u0061": 2}')
    assert positions.repeated_keys == [(16, 24)]
    assert positions.value(("a",)) == (26, 27)


def test_reading_json_does_not_import_pydantic():
    code = "import sys, pi_memlint.schemas.json_text; sys.exit('pydantic' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
