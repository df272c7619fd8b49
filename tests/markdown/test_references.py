import pytest

from pi_memlint.claims.claim import find_claims
from pi_memlint.markdown.parser import Scan
from pi_memlint.markdown.topic_name import mended_name, name_fault, parse_topic_name
from samples import parse


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("中文 [a](a.md) and ![b](<b c.png>)", [("link", "a.md"), ("link", "b c.png")]),
        ("- [a](two words.md)", [("link", "two words.md")]),
        ("[a][x]\n\n[x]: a.md", [("link", "a.md")]),
        ("- `a.md`\n- b.md\n- `c.md` too", [("item", "a.md"), ("item", "b.md"), ("name", "c.md")]),
        ("- `docs/a.md`", [("name", "docs/a.md")]),
        ("See [[a|label]].", [("wiki", "a")]),
        ("[a](https://example.com/a.md) [b](#part) [c](/etc/c.md)", [("link", "#part")]),
        ("[[b]](check first)，[[c]](先确认)", [("wiki", "b"), ("wiki", "c")]),
        ("```\n- [a](a.md)\n```\n<!--\n- [b](b.md)\n-->", []),
    ],
)
def test_pointers(text, expected):
    pointers = parse(text, "MEMORY.md", None, "maybe an index").pointers
    assert [(kind, text[slice(*span)]) for kind, span in pointers] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("见 `src/a.py:12`，和 lib/b.ts。", ["src/a.py", "lib/b.ts"]),
        ("Run `python ./tools/x.py -v`, and/or `Makefile`.", ["tools/x.py", "Makefile"]),
        ("~~`src/a.py`~~ is now `src/b.py`", ["src/b.py"]),
        ("- `src/a.py` (Superseded)\n- `src/b.py`", ["src/b.py"]),
        ("## Old\n\nStatus: deprecated\n\n`src/a.py`\n\n## New\n\n`src/b.py`", ["src/b.py"]),
        ("## Pay\nUpdated: 2026-10-05\nGo through `src/a.py`.", ["src/a.py"]),
        ("Intro.\n**Added 2026-10-05**\nGo through `src/a.py`.", ["src/a.py"]),
        ("Removed: 2026-10-05\nGo through `src/a.py`.", []),
        ("- Removed:\n  - one\n\n    `src/a.py`\n- `src/b.py`", ["src/b.py"]),
        ("| a | b |\n|-|-|\n| `src/a.py` | deleted |\n| `src/b.py` | kept |", ["src/b.py"]),
        ("https://example.com/src/a.py\n\n```\ncat src/b.py > src/c.py\n```", ["src/b.py"]),
    ],
)
def test_paths_that_are_mentioned(text, expected):
    places = find_claims(Scan(text, "MEMORY.md", None))
    assert [text[slice(*name)] for kind, name, _ in places if kind == "PathClaim"] == expected


@pytest.mark.parametrize(
    ("key", "value"),
    [("关键词：", "`a` `b`"), ("关键词: ", "a b"), ("`关键词`: ", "a b"), ("Keywords: ", "a, b")],
)
def test_keywords_lines(key, value):
    text = f"# Title\n\n{key}{value}\n"
    assert text[slice(*parse(text, "t--a,b.md", None).keywords)] == value


@pytest.mark.parametrize(
    ("name", "parsed", "mended"),
    [
        ("缓存--Redis,v7.2,a--b.md", ("缓存", ("Redis", "v7.2", "a--b")), None),
        ("db--a，b.md", ("db", ("a，b",)), "db--a,b.md"),
        ("my db--a b.md", ("my db", ("a b",)), "my-db--a-b.md"),
        ("db.md", None, "db--hint.md"),
        ("db--.md", None, "db--hint.md"),
    ],
)
def test_topic_names(name, parsed, mended):
    assert parse_topic_name(name) == parsed
    assert (name_fault(name) and str(mended_name(name, "hint"))) == mended
